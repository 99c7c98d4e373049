//! The built function in a process of its own, between a loopback Runtime API and a loopback DynamoDB.

use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Path, State};
use axum::http::{HeaderMap, HeaderName, StatusCode};
use axum::response::IntoResponse;
use axum::routing::{get, post};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tempfile::NamedTempFile;
use tokio::net::TcpListener;
use tokio::sync::{Mutex, mpsc};
use tokio::task::JoinHandle;

use super::upstream::sources_at;
use super::wire::Wire;
use super::{Response, TestApp};

/// The gateway's domain in every [`Event`].
pub const DOMAIN: &str = "a1b2c3d4e5.execute-api.us-east-1.amazonaws.com";
pub const AWS_SECRET: &str = "notARealAwsSecret";

/// Takes one event at a time, as on Lambda. It is killed when dropped.
pub struct Function {
    process: Child,
    server: JoinHandle<()>,
    events: mpsc::UnboundedSender<Value>,
    replies: Mutex<mpsc::UnboundedReceiver<Result<Value, Value>>>,
    output: NamedTempFile,
}

struct Platform {
    events: Mutex<mpsc::UnboundedReceiver<Value>>,
    replies: mpsc::UnboundedSender<Result<Value, Value>>,
    invocations: AtomicU32,
    wire: Arc<Wire>,
}

impl Function {
    /// On the app's table, with the app's settings and the real clock.
    pub async fn start(app: &TestApp) -> Self {
        Self::start_with(app, |_, _| {}).await
    }

    /// `adjust` may change the environment, and is given the URL of the loopback DynamoDB.
    pub async fn start_with(app: &TestApp, adjust: impl FnOnce(&mut Command, &str)) -> Self {
        let ((events, queued), (answered, replies)) = (mpsc::unbounded_channel(), mpsc::unbounded_channel());
        let platform =
            Platform { events: queued.into(), replies: answered, invocations: 0.into(), wire: app.wire.clone() };
        let routes = Router::new()
            .route("/", post(dynamodb))
            .route("/2018-06-01/runtime/invocation/next", get(next))
            .route("/2018-06-01/runtime/invocation/{id}/{outcome}", post(finish))
            .layer(DefaultBodyLimit::disable())
            .with_state(Arc::new(platform));
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let server = tokio::spawn(async { axum::serve(listener, routes).await.unwrap() });

        let (endpoint, output) = (format!("http://{address}"), NamedTempFile::new().unwrap());
        // The variable names another build, such as the one from `sam build`.
        let binary = std::env::var_os("GROWTHLOG_TEST_FUNCTION");
        let mut command = Command::new(binary.unwrap_or(env!("CARGO_BIN_EXE_growthlog-lambda").into()));
        command.env_clear().envs([
            ("AWS_LAMBDA_RUNTIME_API", address.as_str()),
            ("AWS_LAMBDA_FUNCTION_NAME", "growthlog"),
            ("AWS_LAMBDA_FUNCTION_VERSION", "$LATEST"),
            ("AWS_LAMBDA_FUNCTION_MEMORY_SIZE", "512"),
            ("AWS_REGION", "us-east-1"),
            ("AWS_ACCESS_KEY_ID", "local"),
            ("AWS_SECRET_ACCESS_KEY", AWS_SECRET),
            ("AWS_EC2_METADATA_DISABLED", "true"),
            ("AWS_ENDPOINT_URL_DYNAMODB", &endpoint),
            ("GROWTHLOG_TABLE", "growthlog"),
        ]);
        command.envs(sources_at(&endpoint));
        adjust(command.envs(app.settings.iter()), &endpoint);
        let sink = || output.as_file().try_clone().unwrap();
        let process = command.stdin(Stdio::null()).stdout(sink()).stderr(sink()).spawn().unwrap();
        Self { process, server, events, replies: replies.into(), output }
    }

    /// The reply as the gateway gets it, or the error that the function reported in its place.
    /// The `n`th invocation has the request id `request-n`.
    pub async fn invoke(&self, event: Value) -> Result<Value, Value> {
        let mut replies = self.replies.lock().await;
        self.events.send(event).unwrap();
        let reply = tokio::time::timeout(Duration::from_secs(30), replies.recv()).await;
        reply.unwrap_or_else(|_| panic!("the function gave no reply, and logged: {}", self.output())).unwrap()
    }

    /// The reply as the caller gets it, with its `cookies` as `set-cookie` headers.
    pub async fn send(&self, event: Event) -> Response {
        let reply = self.invoke(event.0).await.unwrap();
        let plain = reply["headers"].as_object().into_iter().flatten().map(|(name, value)| (name.as_str(), value));
        let cookies = reply["cookies"].as_array().into_iter().flatten().map(|cookie| ("set-cookie", cookie));
        let headers = (plain.chain(cookies))
            .map(|(name, value)| (name.parse::<HeaderName>().unwrap(), value.as_str().unwrap().parse().unwrap()))
            .collect();
        let mut text = reply["body"].as_str().unwrap_or_default().to_owned();
        if reply["isBase64Encoded"] == true {
            text = String::from_utf8(BASE64_STANDARD.decode(text).unwrap()).unwrap();
        }
        let json = serde_json::from_str(&text).unwrap_or_default();
        Response { status: reply["statusCode"].as_u64().unwrap().try_into().unwrap(), headers, text, json }
    }

    /// All that it has written to stdout and stderr.
    pub fn output(&self) -> String {
        std::fs::read_to_string(&self.output).unwrap()
    }

    pub fn logs(&self) -> Vec<Value> {
        let parse = |line| serde_json::from_str(line).unwrap_or_else(|_| panic!("this line is not JSON: {line}"));
        self.output().lines().map(parse).collect()
    }

    /// With SIGKILL.
    pub fn kill(self) {}
}

impl Drop for Function {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
        self.server.abort();
    }
}

async fn next(State(platform): State<Arc<Platform>>) -> impl IntoResponse {
    let event = platform.events.lock().await.recv().await.unwrap_or_default();
    let number = platform.invocations.fetch_add(1, Ordering::Relaxed) + 1;
    let headers = [
        ("lambda-runtime-aws-request-id", format!("request-{number}")),
        ("lambda-runtime-deadline-ms", (chrono::Utc::now().timestamp_millis() + 28_000).to_string()),
        ("lambda-runtime-invoked-function-arn", "arn:aws:lambda:us-east-1:123456789012:function:growthlog".into()),
    ];
    (headers, event.to_string())
}

async fn finish(
    State(platform): State<Arc<Platform>>,
    Path((_, outcome)): Path<(String, String)>,
    body: Bytes,
) -> StatusCode {
    let body = serde_json::from_slice(&body).unwrap();
    _ = platform.replies.send(if outcome == "response" { Ok(body) } else { Err(body) });
    StatusCode::ACCEPTED
}

async fn dynamodb(State(platform): State<Arc<Platform>>, headers: HeaderMap, body: Bytes) -> impl IntoResponse {
    let operation = headers["x-amz-target"].to_str().unwrap().rsplit('.').next().unwrap();
    match platform.wire.clone().answer(operation.into(), body.into()).await {
        Ok(reply) => (StatusCode::from_u16(reply.status).unwrap(), reply.body),
        Err(_) => (StatusCode::BAD_GATEWAY, String::new()),
    }
}

/// A request in the gateway's payload format 2.0.
#[derive(Clone, Debug)]
pub struct Event(pub Value);

impl Event {
    /// `target` is a path, perhaps with a query.
    pub fn new(method: &str, target: &str) -> Self {
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let mut event = json!({
            "version": "2.0",
            "routeKey": "$default",
            "rawPath": path,
            "rawQueryString": query,
            "headers": { "host": DOMAIN, "x-forwarded-port": "443", "x-forwarded-proto": "https" },
            "requestContext": {
                "accountId": "123456789012",
                "apiId": "a1b2c3d4e5",
                "domainName": DOMAIN,
                "domainPrefix": "a1b2c3d4e5",
                "http": { "method": method, "path": path, "protocol": "HTTP/1.1", "sourceIp": "192.0.2.1", "userAgent": "" },
                "requestId": "Jx8kQhWVoAMEbXg=",
                "routeKey": "$default",
                "stage": "$default",
                "time": "19/Oct/2026:09:30:00 +0000",
                "timeEpoch": 1_792_402_200_000_u64,
            },
            "isBase64Encoded": false,
        });
        for (name, value) in url::form_urlencoded::parse(query.as_bytes()) {
            append(&mut event["queryStringParameters"][&*name], &value);
        }
        Self(event)
    }

    /// A REST call with the app's key.
    pub fn call(app: &TestApp, tool: &str, arguments: &Value) -> Self {
        Self::new("POST", &format!("/v1/tools/{tool}")).bearer(&app.key).json(arguments)
    }

    /// Replaces any header of that name.
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.0["headers"][name.to_lowercase()] = value.into();
        self
    }

    pub fn bearer(self, token: &str) -> Self {
        self.header("authorization", &format!("Bearer {token}"))
    }

    /// Each is `name=value`.
    pub fn cookies(mut self, cookies: &[&str]) -> Self {
        self.0["cookies"] = cookies.into();
        self
    }

    pub fn body(mut self, text: &str) -> Self {
        (self.0["body"], self.0["isBase64Encoded"]) = (text.into(), false.into());
        self
    }

    pub fn json(self, body: &Value) -> Self {
        self.header("content-type", "application/json").body(&body.to_string())
    }

    /// As the gateway sends forms, and any other body that it does not take for text.
    pub fn base64_body(mut self, bytes: impl AsRef<[u8]>) -> Self {
        (self.0["body"], self.0["isBase64Encoded"]) = (BASE64_STANDARD.encode(bytes).into(), true.into());
        self
    }
}

/// The gateway joins a repeated parameter with commas.
fn append(slot: &mut Value, value: &str) {
    *slot = slot.as_str().map_or_else(|| value.to_owned(), |earlier| format!("{earlier},{value}")).into();
}
