//! The forms of a workspace's admin.

use super::{Answer, Done};
use crate::accounts::NewKey;
use crate::console::HOME;
use crate::console::fields::Fields;
use crate::console::page::Asked;
use crate::domain::access::workspace::timezone;
use crate::domain::ids::KeyId;
use crate::error::Result;

pub async fn create_key(asked: &Asked, form: &Fields) -> Result<Answer> {
    let admin = asked.admin().await?;
    let new = NewKey {
        name: form.get("name").into(),
        scope: form.get("scope").parse()?,
        project: form.given("key_project").map(Into::into),
        confined: form.given("only").is_some(),
    };
    let key = admin.create_key(new, &form.idempotency_key()).await?;
    Ok(key.map_or_else(|| Answer::Done(Done::new("already")), Answer::NewKey))
}

pub async fn revoke(asked: &Asked, form: &Fields) -> Result<Done> {
    asked.admin().await?.revoke(&KeyId(form.get("id").into())).await?;
    Ok(Done::new("revoked"))
}

pub async fn create_project(asked: &Asked, form: &Fields) -> Result<Done> {
    let slug = form.get("slug");
    let is_new = asked.admin().await?.create_project(slug, timezone(form.get("timezone"))?).await?;
    let done = Done::new(if is_new { "project" } else { "already" });
    Ok(Done { path: Some(HOME.into()), project: Some(slug.to_lowercase()), ..done })
}

pub async fn set_zone(asked: &Asked, form: &Fields) -> Result<Done> {
    let admin = asked.admin().await?;
    admin.set_zone(admin.project(asked.project())?, timezone(form.get("timezone"))?).await?;
    Ok(Done::new("saved"))
}

pub async fn make_default(asked: &Asked) -> Result<Done> {
    let admin = asked.admin().await?;
    admin.make_default(admin.project(asked.project())?).await?;
    Ok(Done::new("saved"))
}

pub async fn switch_pack(asked: &Asked, form: &Fields, enabled: bool) -> Result<Done> {
    asked.admin().await?.switch_pack(form.get("id").parse()?, enabled).await?;
    Ok(Done::new("saved"))
}
