//! An MCP client's way from a bare URL to a credential, with a person who consents in between.

mod clients;
mod codes;
mod consent;
mod documents;
mod function;
mod makers;
mod tokens;

use std::collections::HashMap;

use axum::body::Body;
use axum::http::Request;
use growthlog::domain::access::credential::Credential;
use serde_json::{Value, json};
use url::{Url, form_urlencoded};

use crate::support::{BASE_URL, Response, TestApp};

const CALLBACK: &str = "https://agent.example.com/callback";
/// The example in RFC 7636.
const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";
const STATE: &str = "a b&c=d/é+%20";
const ALLOW: [(&str, &str); 3] = [("decision", "allow"), ("project", "acme-crm"), ("scope", "write")];

/// Parameters that replace the usual ones. An empty one leaves its own out.
type Changes<'a> = &'a [(&'a str, &'a str)];

/// A registered client, and a browser that is signed in with the app's key.
#[derive(Clone)]
struct Flow {
    app: TestApp,
    cookie: String,
    client_id: String,
    redirect_uri: String,
}

impl Flow {
    async fn new() -> Self {
        Self::of(&TestApp::new().await, "Agent", CALLBACK).await
    }

    async fn of(app: &TestApp, name: &str, redirect_uri: &str) -> Self {
        let client = register(app, json!({ "client_name": name, "redirect_uris": [redirect_uri] })).await;
        let signed_in = post(app, "/console/sign-in", &[], encode(&[("key", &app.key)], &[])).await;
        let (client_id, cookie) = (text(&client.json, "client_id").into(), cookie(&signed_in).into());
        Self { app: app.clone(), cookie, client_id, redirect_uri: redirect_uri.into() }
    }

    fn page(&self, changes: Changes) -> String {
        let usual = [
            ("response_type", "code"),
            ("client_id", &self.client_id),
            ("redirect_uri", &self.redirect_uri),
            ("code_challenge", CHALLENGE),
            ("code_challenge_method", "S256"),
            ("state", STATE),
            ("scope", "read write"),
            ("resource", &format!("{BASE_URL}/mcp")),
        ];
        format!("/authorize?{}", encode(&usual, changes))
    }

    async fn ask(&self, changes: Changes<'_>) -> Response {
        self.app.get(&self.page(changes), &[("cookie", &self.cookie)]).await
    }

    async fn answer(&self, query: Changes<'_>, form: Changes<'_>) -> Response {
        let headers = [("cookie", self.cookie.as_str()), ("origin", BASE_URL)];
        post(&self.app, &self.page(query), &headers, encode(&ALLOW, form)).await
    }

    async fn code(&self) -> String {
        sent_back(&self.answer(&[], &[]).await)["code"].clone()
    }

    fn redemption(&self, code: &str, changes: Changes) -> String {
        let usual = [
            ("grant_type", "authorization_code"),
            ("code", code),
            ("code_verifier", VERIFIER),
            ("client_id", &self.client_id),
            ("redirect_uri", &self.redirect_uri),
            ("resource", &format!("{BASE_URL}/mcp")),
        ];
        encode(&usual, changes)
    }

    async fn redeem(&self, code: &str, changes: Changes<'_>) -> Response {
        post(&self.app, "/token", &[], self.redemption(code, changes)).await
    }

    async fn connect(&self) -> Value {
        granted(self.redeem(&self.code().await, &[]).await)
    }

    async fn refresh(&self, tokens: &Value, changes: Changes<'_>) -> Response {
        let token = text(tokens, "refresh_token");
        let usual = [("grant_type", "refresh_token"), ("refresh_token", token), ("client_id", &self.client_id)];
        post(&self.app, "/token", &[], encode(&usual, changes)).await
    }

    /// The server as the client calls it.
    fn with(&self, tokens: &Value) -> TestApp {
        self.app.holding(text(tokens, "access_token"))
    }

    async fn works(&self, tokens: &Value) -> bool {
        let status = self.with(tokens).call("get_briefing", json!({})).await.status;
        assert!(matches!(status, 200 | 401), "{status}");
        status == 200
    }

    async fn apps(&self) -> Vec<Credential> {
        let credentials = self.app.app.store.credentials(&self.app.workspace).await.unwrap();
        credentials.into_iter().filter(|credential| credential.connection.is_some()).collect()
    }

    /// The items whose sort keys begin so.
    fn items(&self, prefix: &str) -> Vec<Value> {
        self.app.wire.items().into_iter().filter(|item| text(&item["sk"], "S").starts_with(prefix)).collect()
    }

    /// The same table, served under another address.
    fn elsewhere(&self) -> Self {
        Self { app: self.app.at("https://other.example.com"), ..self.clone() }
    }
}

/// With no key.
async fn post(app: &TestApp, path: &str, headers: Changes<'_>, body: String) -> Response {
    let request = headers.iter().fold(Request::post(path), |request, (name, value)| request.header(*name, *value));
    app.send(request.body(Body::from(body)).unwrap()).await
}

async fn register(app: &TestApp, metadata: Value) -> Response {
    post(app, "/register", &[], metadata.to_string()).await
}

fn encode(usual: Changes, changes: Changes) -> String {
    let kept = usual.iter().filter(|(name, _)| changes.iter().all(|(changed, _)| changed != name));
    let given = kept.chain(changes).filter(|(_, value)| !value.is_empty());
    form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish()
}

fn text<'a>(object: &'a Value, name: &str) -> &'a str {
    object[name].as_str().unwrap_or_else(|| panic!("{object} has no {name}"))
}

fn cookie(response: &Response) -> &str {
    response.header("set-cookie").split(';').next().unwrap()
}

/// The parameters of the address that the browser is sent to.
#[track_caller]
fn sent_back(response: &Response) -> HashMap<String, String> {
    assert_eq!(response.status, 303, "{}", response.text);
    let address = Url::parse(BASE_URL).unwrap().join(response.header("location")).unwrap();
    address.query_pairs().into_owned().collect()
}

#[track_caller]
fn granted(response: Response) -> Value {
    assert_eq!((response.status, response.header("cache-control")), (200, "no-store"), "{}", response.text);
    response.json
}

/// The error of a request that must be refused.
#[track_caller]
fn refused(response: Response) -> String {
    assert_eq!(response.status, 400, "{}", response.text);
    text(&response.json, "error").to_owned()
}
