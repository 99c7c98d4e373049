//! Requests to addresses that users give, such as feeds and webhooks. The address guard judges each connection.

use std::net::SocketAddr;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::redirect::Policy;
use reqwest::{Client, Method, RequestBuilder, Response};
use tokio::net::lookup_host;
use url::Url;

use crate::domain::access::address_guard::{AddressGuard, Barred};

/// For all of a request: the name's look-up, the connection, redirects and the body.
const PATIENCE: Duration = Duration::from_secs(8);

/// Its clients are built at first use, so that a cold start does not pay for them.
pub struct Outbound {
    pub guard: AddressGuard,
    following_redirects: OnceLock<Client>,
    direct: OnceLock<Client>,
}

/// Why there was no answer. The text reads on from "The feed" or "The target", and never quotes the address.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum NoAnswer {
    #[error(transparent)]
    Barred(#[from] Barred),
    #[error("did not answer within {} seconds", PATIENCE.as_secs())]
    TimedOut,
    #[error("could not be reached")]
    Unreachable,
    #[error("sent more than {} KiB", .limit >> 10)]
    TooLarge { limit: usize },
}

impl Outbound {
    pub fn new(guard: AddressGuard) -> Self {
        Self { guard, following_redirects: OnceLock::new(), direct: OnceLock::new() }
    }

    /// A GET that follows the redirects which the guard allows.
    pub fn get(&self, url: &Url) -> Result<RequestBuilder, NoAnswer> {
        let guard = self.guard;
        guard.check(url)?;
        let redirects =
            Policy::custom(move |attempt| match guard.check_redirect(attempt.url(), attempt.previous().len()) {
                Ok(()) => attempt.follow(),
                Err(barred) => attempt.error(barred),
            });
        Ok(self.following_redirects.get_or_init(|| client(guard, redirects)).get(url.clone()))
    }

    /// A POST follows no redirect, since most would drop the body and the message would seem to have been delivered.
    pub fn post(&self, url: &Url) -> Result<RequestBuilder, NoAnswer> {
        self.without_redirects(Method::POST, url)
    }

    pub fn without_redirects(&self, method: Method, url: &Url) -> Result<RequestBuilder, NoAnswer> {
        self.guard.check(url)?;
        Ok(self.direct.get_or_init(|| client(self.guard, Policy::none())).request(method, url.clone()))
    }
}

/// `limit` is in bytes, counted after decompression.
pub async fn read_body(mut response: Response, limit: usize) -> Result<Vec<u8>, NoAnswer> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > limit {
            return Err(NoAnswer::TooLarge { limit });
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

/// The client uses no proxy, which would look the name up again where the guard can't see. It sends no `Referer`,
/// because a URL can hold a secret.
fn client(guard: AddressGuard, redirects: Policy) -> Client {
    let builder = crate::net::client().no_proxy().referer(false).dns_resolver(Arc::new(GuardedResolver(guard)));
    let builder = builder.redirect(redirects).timeout(PATIENCE).pool_max_idle_per_host(0);
    builder.build().expect("the client's settings are fixed")
}

/// Gives the connection only addresses that are allowed, so a name can't change its answer after a check.
struct GuardedResolver(AddressGuard);

impl Resolve for GuardedResolver {
    fn resolve(&self, name: Name) -> Resolving {
        let guard = self.0;
        Box::pin(async move {
            let found = lookup_host((name.as_str(), 0)).await.into_iter().flatten();
            let allowed: Vec<SocketAddr> = found.filter(|address| guard.allows(address.ip())).collect();
            if allowed.is_empty() {
                return Err(Barred::NotPublic.into());
            }
            Ok(Box::new(allowed.into_iter()) as Addrs)
        })
    }
}

impl From<reqwest::Error> for NoAnswer {
    fn from(error: reqwest::Error) -> Self {
        let first: &dyn std::error::Error = &error;
        let mut causes = std::iter::successors(Some(first), |cause| cause.source());
        match causes.find_map(|cause| cause.downcast_ref::<Barred>()) {
            Some(barred) => Self::Barred(*barred),
            None if error.is_timeout() => Self::TimedOut,
            None => Self::Unreachable,
        }
    }
}
