//! The SDK's client, pointed at DynamoDB or at a function in this process.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use aws_config::environment::EnvironmentVariableCredentialsProvider;
use aws_sdk_dynamodb::config::retry::RetryConfig;
use aws_sdk_dynamodb::config::timeout::TimeoutConfig;
use aws_sdk_dynamodb::config::{
    BehaviorVersion, Builder, Credentials, IdentityCache, Region, StalledStreamProtectionConfig,
};
use aws_sdk_dynamodb::{Client, Config};
use aws_smithy_runtime_api::client::http::{
    HttpConnector, HttpConnectorFuture, SharedHttpClient, SharedHttpConnector, http_client_fn,
};
use aws_smithy_runtime_api::client::orchestrator::{HttpRequest, HttpResponse};
use aws_smithy_runtime_api::client::result::ConnectorError;
use aws_smithy_types::body::SdkBody;
use tokio::time::timeout;

use super::reply::{NoReply, Reply};
use super::{Store, Table};
use crate::error::{Error, Result};
use crate::net::root_cause;
use crate::settings::variable;

/// Shorter than one try of a request, so that a connection that never opens is known to have carried nothing.
const CONNECT_TIMEOUT_IN_LAMBDA: Duration = Duration::from_millis(1500);
/// How long DynamoDB may take to begin its reply, once a request has had time to reach it.
const REPLY_TIMEOUT: Duration = Duration::from_secs(5);
/// Enough for a page of 1 MB on a slow line.
const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(60);
const SLOWEST_UPLOAD_BYTES_PER_SECOND: f64 = 32_000.0;

impl Store {
    /// Lambda puts its region and credentials in the environment, so the SDK's search for them can be skipped.
    pub fn in_lambda(table: &str) -> Result<Self> {
        let config = Config::builder()
            .region(variable("AWS_REGION").map(Region::new))
            .credentials_provider(EnvironmentVariableCredentialsProvider::new())
            .identity_cache(IdentityCache::no_cache())
            .http_client(over_network(CONNECT_TIMEOUT_IN_LAMBDA)?);
        Ok(Self::new(table, config, Self::endpoint_override()))
    }

    /// Finds a region and credentials as the AWS CLI does.
    #[cfg(feature = "local")]
    pub async fn on_aws(table: &str) -> Result<Self> {
        const CONNECT_TIMEOUT: Duration = Duration::from_secs(4);
        const PATIENCE: Duration = Duration::from_secs(10);
        // A profile may run a program that waits for a person to type a code.
        const CREDENTIALS_TIMEOUT: Duration = Duration::from_secs(5 * 60);

        let found = aws_config::defaults(BehaviorVersion::latest())
            .identity_cache(IdentityCache::lazy().load_timeout(CREDENTIALS_TIMEOUT).build())
            .http_client(over_network(CONNECT_TIMEOUT)?)
            .load()
            .await;
        if found.region().is_none() {
            return Err(Error::invalid_request("GROWTHLOG_TABLE is set, but no AWS region is. Set AWS_REGION."));
        }
        let mut store = Self::new(table, Builder::from(&found), Self::endpoint_override()).with_patience(PATIENCE);
        // A try includes getting credentials, so only its time on the network is limited.
        store.table.limits_tries = false;
        Ok(store)
    }

    pub fn endpoint_override() -> Option<String> {
        variable("AWS_ENDPOINT_URL_DYNAMODB").or_else(|| variable("AWS_ENDPOINT_URL"))
    }

    /// Sends each request to `answer(operation, body)` and opens no socket.
    pub fn in_process<Answer>(answer: impl Fn(String, Vec<u8>) -> Answer + Send + Sync + 'static) -> Self
    where
        Answer: Future<Output = Result<Reply, NoReply>> + Send + 'static,
    {
        let connector = connector(move |request| {
            let target = request.headers().get("x-amz-target").unwrap_or_default();
            let operation = target.rsplit('.').next().unwrap_or_default().to_owned();
            let answer = answer(operation, request.body().bytes().unwrap_or_default().to_vec());
            async move {
                let reply = answer.await?;
                let status = reply.status.try_into().map_err(lost)?;
                Ok(HttpResponse::new(status, reply.body.into()))
            }
        });
        let config = Config::builder()
            .region(Region::from_static("local"))
            .credentials_provider(Credentials::new("local", "local", None, None, "local"))
            .identity_cache(IdentityCache::no_cache())
            .http_client(connector);
        let mut store = Self::new("growthlog", config, Some("http://localhost".into()));
        store.table.is_remote = false;
        store
    }

    /// The SDK neither retries nor times out: [`Table`] does both, since it must know when an outcome is unknown.
    fn new(table: &str, mut config: Builder, endpoint: Option<String>) -> Self {
        config.set_endpoint_url(endpoint);
        let config = config
            .behavior_version(BehaviorVersion::latest())
            .retry_config(RetryConfig::disabled())
            .timeout_config(TimeoutConfig::disabled())
            .stalled_stream_protection(StalledStreamProtectionConfig::disabled());
        Self {
            table: Table::new(Client::from_conf(config.build()), table),
            experimenting: Arc::new(crate::memory::Memory::new(2000)),
        }
    }
}

fn over_network(connect_timeout: Duration) -> Result<SharedHttpClient> {
    let client = crate::net::client().no_gzip().connect_timeout(connect_timeout).build();
    let client = client.map_err(|error| Error::internal(error.to_string()))?;
    Ok(connector(move |request| exchange(client.clone(), request)))
}

/// If a pooled connection closes before the request is written to it, the HTTP client itself tries another.
async fn exchange(client: reqwest::Client, request: HttpRequest) -> Result<HttpResponse, NoReply> {
    let request = request.try_into_http1x().map_err(never_sent)?;
    let request = request.map(|body| body.bytes().unwrap_or_default().to_vec());
    let upload_time = Duration::from_secs_f64(request.body().len() as f64 / SLOWEST_UPLOAD_BYTES_PER_SECOND);
    let sending = client.execute(request.try_into().map_err(never_sent)?);
    let mut response = match timeout(upload_time + REPLY_TIMEOUT, sending).await {
        Ok(Ok(response)) => response,
        Ok(Err(error)) if error.is_connect() => return Err(never_sent(error)),
        Ok(Err(error)) => return Err(lost(error)),
        Err(_) => return Err(NoReply::Lost("no answer in time".into())),
    };

    let status = response.status();
    let headers = std::mem::take(response.headers_mut());
    let body = timeout(DOWNLOAD_TIMEOUT, response.bytes()).await.map_err(lost)?.map_err(lost)?;
    let mut reply = HttpResponse::new(status.into(), SdkBody::from(body));
    *reply.headers_mut() = headers.try_into().map_err(lost)?;
    Ok(reply)
}

fn never_sent(error: impl std::error::Error) -> NoReply {
    NoReply::NeverSent(root_cause(&error))
}

fn lost(error: impl std::error::Error) -> NoReply {
    NoReply::Lost(root_cause(&error))
}

fn connector<Response>(send: impl Fn(HttpRequest) -> Response + Send + Sync + 'static) -> SharedHttpClient
where
    Response: Future<Output = Result<HttpResponse, NoReply>> + Send + 'static,
{
    let connector = SharedHttpConnector::new(Connector(Box::new(move |request| {
        let response = send(request);
        HttpConnectorFuture::new(async { response.await.map_err(|no_reply| ConnectorError::io(no_reply.into())) })
    })));
    http_client_fn(move |_, _| connector.clone())
}

struct Connector(Box<dyn Fn(HttpRequest) -> HttpConnectorFuture + Send + Sync>);

impl HttpConnector for Connector {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        self.0(request)
    }
}

impl fmt::Debug for Connector {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Connector")
    }
}
