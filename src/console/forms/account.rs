//! The forms of a workspace's admin.

use super::{Done, FormResult};
use crate::accounts::NewKey;
use crate::console::fields::Fields;
use crate::console::request::PageRequest;
use crate::domain::access::workspace::timezone;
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
    Ok(key.map_or_else(|| FormResult::Done(Done::new("already")), FormResult::NewKey))
}

pub async fn revoke(request: &PageRequest, form: &Fields) -> Result<Done> {
    let admin = request.admin().await?;
    let id = KeyId(form.get("id").into());
    let dependents = admin.plan_revocation(&id).await?.dependents;
    let keep = dependents.into_iter().map(|made| made.id).filter(|made| form.given(&made.0).is_some());
    admin.revoke(&id, keep.collect()).await?;
    Ok(Done { path: Some("/console/settings".into()), ..Done::new("revoked") })
}

pub async fn create_project(request: &PageRequest, form: &Fields) -> Result<Done> {
    let slug = form.get("slug");
    let is_new = request.admin().await?.create_project(slug, timezone(form.get("timezone"))?).await?;
    let done = Done::new(if is_new { "project" } else { "already" });
    Ok(Done { path: Some(HOME.into()), project: Some(slug.to_lowercase()), ..done })
}

pub async fn set_zone(request: &PageRequest, form: &Fields) -> Result<Done> {
    let admin = request.admin().await?;
    admin.set_zone(admin.project(request.project())?, timezone(form.get("timezone"))?).await?;
    Ok(Done::new("saved"))
}

pub async fn make_default(request: &PageRequest) -> Result<Done> {
    let admin = request.admin().await?;
    admin.make_default(admin.project(request.project())?).await?;
    Ok(Done::new("saved"))
}

pub async fn switch_pack(request: &PageRequest, form: &Fields, enabled: bool) -> Result<Done> {
    request.admin().await?.switch_pack(form.get("id").parse()?, enabled).await?;
    Ok(Done::new("saved"))
}
