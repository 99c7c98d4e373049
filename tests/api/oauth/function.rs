//! The whole flow through the built function, in the gateway's payload format 2.0.

use super::*;
use crate::support::function::{DOMAIN, Event, Function};

#[tokio::test]
async fn a_client_connects_logs_refreshes_and_is_revoked() {
    let mut flow = Flow::new().await;
    let (function, base_url) = (Function::start(&flow.app).await, format!("https://{DOMAIN}"));
    let form = |path: &str, body: String| {
        Event::new("POST", path).header("content-type", "application/x-www-form-urlencoded").base64_body(body)
    };
    let found = function.send(Event::new("GET", "/.well-known/oauth-protected-resource/mcp")).await.json;
    assert_eq!(found["resource"], format!("{base_url}/mcp"));
    let resource = [("resource", text(&found, "resource"))];
    let metadata = json!({ "client_name": "助手", "redirect_uris": [CALLBACK] });
    let client = function.send(Event::new("POST", "/register").json(&metadata)).await.json;
    flow.client_id = text(&client, "client_id").into();

    let next = sent_back(&function.send(Event::new("GET", &flow.page(&resource))).await)["next"].clone();
    let sign_in = form("/console/sign-in", encode(&[("key", &flow.app.key), ("next", &next)], &[]));
    let signed_in = function.send(sign_in).await;
    let (page, cookies) = (signed_in.header("location"), ["other=1", cookie(&signed_in)]);
    assert!(function.send(Event::new("GET", page).cookies(&cookies)).await.text.contains("助手"));
    let allow = form(page, encode(&ALLOW, &[])).cookies(&cookies).header("origin", &base_url);
    let answer = sent_back(&function.send(allow).await);
    assert_eq!([&answer["state"], &answer["iss"]], [STATE, &base_url]);

    let first = granted(function.send(form("/token", flow.redemption(&answer["code"], &resource))).await);
    let refresh = [("grant_type", "refresh_token"), ("refresh_token", text(&first, "refresh_token"))];
    let client_id = [("client_id", flow.client_id.as_str())];
    let second = granted(function.send(form("/token", encode(&refresh, &client_id))).await);
    let access = text(&second, "access_token");
    let params = json!({ "name": "log_action", "arguments": { "action": { "summary": "Posted" } } });
    let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
    let log = Event::new("POST", "/mcp").bearer(access).json(&call);
    assert_eq!(function.send(log.clone()).await.status, 200);
    let listed = flow.app.ok("list_actions", json!({})).await;
    assert!(text(&listed["actions"][0], "credential").starts_with("助手 (app "));

    granted(function.send(form("/revoke", encode(&[("token", access)], &client_id))).await);
    assert_eq!(function.send(log).await.status, 401);
    assert_eq!(refused(function.send(form("/token", encode(&refresh, &client_id))).await), "invalid_grant");
    let logs = function.output();
    assert!(logs.contains("invalid_grant") && !logs.contains("glt_") && !logs.contains("助手"), "{logs}");
}
