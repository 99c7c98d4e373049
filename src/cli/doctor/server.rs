//! The server that is being tried, as a client reaches it.

use std::time::Duration;

use reqwest::header::{ACCEPT, HeaderMap};
use reqwest::{Client, RequestBuilder};
use serde_json::Value;
use url::Url;

use super::Problem;
use crate::domain::place::host::is_loopback;
use crate::error::{Error, Result};
use crate::outbound::read_body;

/// As long as the gateway waits.
const PATIENCE: Duration = Duration::from_secs(30);
const MAX_BODY: usize = 1 << 20;

pub struct Server {
    /// With no path.
    pub url: String,
    pub key: String,
    client: Client,
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    /// Null if the body is not JSON.
    pub json: Value,
}

impl Server {
    /// A path is dropped, so that any of the stack's URLs will do.
    pub fn new(url: &str, key: &str) -> Result<Self> {
        let is_safe = |url: &Url| url.scheme() == "https" || (url.scheme() == "http" && is_loopback(url));
        let rule = "must be like https://go.example.com. Plain http would show the key, so it is only for this machine";
        let url = Url::parse(url.trim()).ok().filter(is_safe).ok_or_else(|| Error::invalid_input("URL", rule))?;
        let client = crate::net::client().timeout(PATIENCE).build().expect("the client's settings are fixed");
        Ok(Self { url: url.origin().ascii_serialization(), key: key.trim().to_owned(), client })
    }

    pub fn get(&self, path: &str) -> RequestBuilder {
        self.client.get(format!("{}{path}", self.url))
    }

    pub fn post(&self, path: &str, body: &Value) -> RequestBuilder {
        self.client.post(format!("{}{path}", self.url)).json(body)
    }
}

pub async fn send(request: RequestBuilder) -> Result<Reply, Problem> {
    let no_answer = |error: &dyn std::error::Error| Problem {
        problem: format!("There was no answer: {}.", crate::net::root_cause(error)),
        remedy: "Check the address, its DNS record and its certificate, and that the server is running.",
    };
    let response = request.header(ACCEPT, "application/json").send().await.map_err(|error| no_answer(&error))?;
    let (status, headers) = (response.status().as_u16(), response.headers().clone());
    let body = read_body(response, MAX_BODY).await.map_err(|error| no_answer(&error))?;
    Ok(Reply { status, headers, json: serde_json::from_slice(&body).unwrap_or_default() })
}

impl Reply {
    /// The problem with a reply that is not the expected one. `otherwise` is the remedy if its status suggests none.
    pub fn unexpected(&self, otherwise: &'static str) -> Problem {
        let remedy = match (self.status, self.json["code"].as_str()) {
            (_, Some("unauthorized")) => {
                "Use a key of this server's table, from `growthlog key create`. If it is one, see that no proxy drops \
                 the Authorization header."
            }
            (429, _) => "Wait a minute. If it lasts, find the busy caller with `growthlog usage`, or raise the limit.",
            (500.., _) => {
                "Read the `cause` in the server's log. The table may be missing, or the role may lack a right."
            }
            _ => otherwise,
        };
        let message = self.json["message"].as_str().map_or_else(|| ".".to_owned(), |message| format!(": {message}"));
        Problem { problem: format!("The answer was HTTP {}{message}", self.status), remedy }
    }
}
