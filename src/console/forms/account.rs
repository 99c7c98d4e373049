//! The forms of a workspace's admin.

use super::done::{ALREADY, Done, FormResult};
use crate::accounts::{Identity, NewKey};
use crate::console::fields::Fields;
use crate::console::frame;
use crate::console::notice::Notice;
use crate::console::request::PageRequest;
use crate::domain::access::pack::Pack;
use crate::domain::access::workspace::{slug_of, timezone};
use crate::domain::ids::KeyId;
use crate::error::Result;
use crate::web::address::HOME;

pub async fn create_key(request: &PageRequest, form: &Fields) -> Result<FormResult> {
    let admin = request.admin().await?;
    let new = NewKey {
        name: form.get("name").into(),
        scope: form.get("scope").parse()?,
        project: form.given("key_project").map(Into::into),
        confined: form.given("only").is_some(),
    };
    let key = admin.create_key(new, &form.idempotency_key()).await?;
    Ok(key.map_or_else(|| FormResult::Done(Done::here(Notice::new(ALREADY, form.get("name")))), FormResult::NewKey))
}

pub async fn revoke(request: &PageRequest, form: &Fields) -> Result<Done> {
    let admin = request.admin().await?;
    let id = KeyId(form.get("id").into());
    let plan = admin.plan_revocation(&id).await?;
    let keep = plan.ids().into_iter().filter(|made| form.given(&made.0).is_some());
    admin.revoke(&id, keep.collect()).await?;
    let notice = Notice::new("Revoked", &plan.credential.signature()).saying("Its very next call will fail.");
    Ok(Done::at(frame::SETTINGS.path, notice))
}

pub async fn create_project(request: &PageRequest, identity: &Identity, form: &Fields) -> Result<Done> {
    let slug = slug_of(form.get("slug"));
    request.admin().await?.create_project(&slug, timezone(form.get("timezone"))?).await?;
    // Projects are in the order of their making. One that came after the page's is the first click's of a double click.
    let shown = form.seen("projects").and_then(|count| count.parse().ok()).unwrap_or(usize::MAX);
    let was_shown = identity.workspace.projects.iter().take(shown).any(|project| project.slug == slug);
    let headline = if was_shown { "You have this project already" } else { "Project made" };
    Ok(Done::at(HOME, Notice::new(headline, &slug)).in_project(&slug))
}

pub async fn set_zone(request: &PageRequest, form: &Fields) -> Result<Done> {
    let admin = request.admin().await?;
    let project = admin.project(request.project())?;
    let zone = timezone(form.get("timezone"))?;
    admin.set_zone(project, zone).await?;
    Ok(Done::here(Notice::new("Saved", &project.slug).saying(format!("Its times are in {zone}."))))
}

pub async fn make_default(request: &PageRequest) -> Result<Done> {
    let admin = request.admin().await?;
    let project = admin.project(request.project())?;
    admin.make_default(project).await?;
    Ok(Done::here(Notice::new("The default project is now", &project.slug)))
}

pub async fn switch_pack(request: &PageRequest, form: &Fields, enabled: bool) -> Result<Done> {
    let admin = request.admin().await?;
    let pack: Pack = form.get("id").parse()?;
    admin.switch_pack(pack, enabled).await?;
    Ok(Done::here(Notice::new(if enabled { "Switched on" } else { "Switched off" }, pack.title())))
}
