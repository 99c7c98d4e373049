//! The forms that connect a project to Stripe.

use super::done::Done;
use crate::accounts::stripe::StripeEdit;
use crate::console::fields::{Fields, SECRET};
use crate::console::notice::Notice;
use crate::console::request::PageRequest;
use crate::domain::stripe::SigningSecret;
use crate::error::Result;

pub async fn connect(request: &PageRequest, form: &Fields) -> Result<Done> {
    let admin = request.admin().await?;
    let project = admin.project(request.project())?;
    let secret = Some(SigningSecret::parse(form.get(SECRET))?);
    admin.connect_stripe(project, StripeEdit { secret, test_mode: None }).await?;
    Ok(Done::here(Notice::new("Stripe is connected", &project.slug).saying("Its next payment will be recorded.")))
}

pub async fn switch_test_mode(request: &PageRequest, is_on: bool) -> Result<Done> {
    let admin = request.admin().await?;
    let project = admin.project(request.project())?;
    admin.connect_stripe(project, StripeEdit { secret: None, test_mode: Some(is_on) }).await?;
    let detail = if is_on { "Test payments now count like real ones." } else { "Test payments are now ignored." };
    Ok(Done::here(Notice::new("Saved", &project.slug).saying(detail)))
}

pub async fn disconnect(request: &PageRequest) -> Result<Done> {
    let admin = request.admin().await?;
    let project = admin.project(request.project())?;
    admin.disconnect_stripe(project).await?;
    Ok(Done::here(Notice::new("Stripe is disconnected", &project.slug).saying("What was recorded stays.")))
}
