//! The tools over MCP's streamable HTTP, and the routes that describe them.

use growthlog::domain::access::credential::Token;
use serde_json::{Value, json};

use crate::support::{BASE_URL, Response, TestApp, action, thread};

async fn rpc(app: &TestApp, headers: &[(&str, &str)], method: &str, params: Value) -> Response {
    let message = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
    app.post(
        "/mcp",
        &[&[("host", "growthlog.example.com"), ("content-type", "application/json")], headers].concat(),
        message.to_string(),
    )
    .await
}

async fn call(app: &TestApp, headers: &[(&str, &str)], tool: &str, arguments: Value) -> Value {
    rpc(app, headers, "tools/call", json!({ "name": tool, "arguments": arguments })).await.json["result"].take()
}

fn text_of(result: &Value) -> Value {
    serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap()
}

#[tokio::test]
async fn a_client_may_start_with_initialize_whatever_it_accepts() {
    let app = TestApp::new().await;
    let hello =
        json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "t", "version": "1" } });
    for accept in ["*/*", "application/json", "application/json, text/event-stream"] {
        let response = rpc(&app, &[("accept", accept)], "initialize", hello.clone()).await;
        assert_eq!(
            (&response.json["result"]["protocolVersion"], response.header("mcp-session-id")),
            (&json!("2025-06-18"), "")
        );
        assert!(response.json["result"]["instructions"].as_str().unwrap().contains("get_briefing"));
    }
}

#[tokio::test]
async fn results_and_refusals_are_those_of_rest() {
    let app = TestApp::new().await;
    let arguments = action(json!({ "url": thread(1), "idempotency_key": "k" }));
    app.ok("log_action", arguments.clone()).await;
    app.wire.take_tally();
    let replay = call(&app, &[], "log_action", arguments.clone()).await;
    assert_eq!(app.wire.take_tally().trips, 1);
    let over_rest = app.ok("log_action", arguments).await;
    assert_eq!((&replay["structuredContent"], &text_of(&replay)), (&over_rest, &over_rest));

    for (tool, arguments) in
        [("log_action", json!({ "summary": "x" })), ("nope", json!({})), ("search_web", json!({ "query": "x" }))]
    {
        let refusal = call(&app, &[], tool, arguments.clone()).await;
        assert_eq!((&refusal["isError"], &refusal["structuredContent"]), (&json!(true), &Value::Null));
        assert_eq!(text_of(&refusal), app.call(tool, arguments).await.json);
    }
    let as_text = call(&app, &[], "list_links", json!({ "limit": 1 }).to_string().into()).await;
    assert_eq!(as_text["structuredContent"]["links"], json!([]));
    let elsewhere = call(&app, &[("x-growthlog-project", "nope")], "get_briefing", Value::Null).await;
    assert_eq!(text_of(&elsewhere)["code"], "project_not_found");
}

#[tokio::test]
async fn a_bad_credential_is_an_http_401_and_a_foreign_page_a_403() {
    let app = TestApp::new().await;
    assert_eq!(rpc(&app, &[("origin", BASE_URL)], "tools/list", json!({})).await.status, 200);
    assert_eq!(rpc(&app, &[("origin", "https://other.example.com")], "tools/list", json!({})).await.status, 403);
    assert_eq!(app.get("/mcp", &[]).await.status, 401);
    let id = Token::parse(&app.key, None).unwrap().key;
    app.app.store.revoke_credential(&app.workspace, &id, app.app.now()).await.unwrap();
    for (method, params) in [
        ("tools/list", json!({})),
        ("tools/call", json!({ "name": "get_briefing" })),
        ("tools/call", json!({ "name": "nope" })),
    ] {
        let refusal = rpc(&app, &[], method, params).await;
        assert!(
            refusal.status == 401 && refusal.header("www-authenticate").contains("resource_metadata"),
            "{refusal:?}"
        );
    }
}

#[tokio::test]
async fn every_listing_has_the_same_tools_and_schemas() {
    let app = TestApp::new().await;
    let over_mcp = rpc(&app, &[], "tools/list", json!({})).await.json["result"]["tools"].take();
    let (listed, openapi) = (app.get("/v1/tools", &[]).await.json, app.get("/openapi.json", &[]).await.json);
    assert_eq!([over_mcp.as_array().unwrap().len(), openapi["paths"].as_object().unwrap().len()], [16, 16]);
    for (tool, listed) in over_mcp.as_array().unwrap().iter().zip(listed["tools"].as_array().unwrap()) {
        let name = tool["name"].as_str().unwrap();
        let body = &openapi["paths"][format!("/v1/tools/{name}")]["post"]["requestBody"]["content"]["application/json"];
        assert_eq!((&tool["inputSchema"], &tool["inputSchema"]), (&listed["input_schema"], &body["schema"]));
        assert_eq!(tool["annotations"]["readOnlyHint"], listed["scope"] == "read");
        assert_eq!(tool["annotations"]["openWorldHint"], name.starts_with("search_"));
        assert_eq!(tool["description"].as_str().unwrap().contains("off for this workspace"), listed["pack"] == "seo");
    }
}
