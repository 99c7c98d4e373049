//! Fetching a client's metadata document, from an address that a stranger chose.

use std::time::Duration;

use reqwest::header::ACCEPT;
use reqwest::{Method, StatusCode};
use url::Url;

use crate::domain::access::address_guard::AddressGuard;
use crate::domain::access::oauth::document::FetchFailure;
use crate::outbound::{NoAnswer, Outbound, read_body};

/// For all of it: the name's look-up, the connection and the body.
const PATIENCE: Duration = Duration::from_secs(5);
/// Counted after decompression.
const MAX_KIB: usize = 16;

/// The address must be public even on a server that allows local targets, since its owner did not choose it.
pub async fn document(url: &Url) -> Result<Vec<u8>, FetchFailure> {
    download(url, AddressGuard { allows_local: false }).await
}

/// No redirect is followed, because the document must be at the very URL that is the client's id.
pub async fn download(url: &Url, guard: AddressGuard) -> Result<Vec<u8>, FetchFailure> {
    let request = Outbound::new(guard).without_redirects(Method::GET, url)?;
    let response = request.header(ACCEPT, "application/json").timeout(PATIENCE).send().await.map_err(NoAnswer::from)?;
    if response.status() != StatusCode::OK {
        return Err(FetchFailure::of_status(response.status().as_u16()));
    }
    Ok(read_body(response, MAX_KIB << 10).await?)
}

impl From<NoAnswer> for FetchFailure {
    fn from(no_answer: NoAnswer) -> Self {
        match no_answer {
            NoAnswer::TooLarge { .. } => Self::Rejected(format!("is over {MAX_KIB} KiB")),
            NoAnswer::Barred(barred) => Self::Unreachable(barred.to_string()),
            NoAnswer::TimedOut => Self::Unreachable("did not come in time".into()),
            NoAnswer::Unreachable => Self::Unreachable("could not be fetched".into()),
        }
    }
}
