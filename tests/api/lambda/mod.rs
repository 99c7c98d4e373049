//! The built function, driven as Lambda and the gateway drive it.

mod events;
mod template;

use serde_json::{Value, json};

use crate::support::function::{AWS_SECRET, DOMAIN, Event, Function};
use crate::support::upstream::{SECRET, Service, Upstream};
use crate::support::wire::Fault;
use crate::support::{TestApp, action, thread};

async fn actions(app: &TestApp) -> Vec<Value> {
    app.ok("list_actions", json!({})).await["actions"].as_array().unwrap().clone()
}

#[tokio::test]
async fn a_call_killed_at_its_commit_and_repeated_elsewhere_is_recorded_once() {
    for (fault, was_recorded) in [(Fault::ApplyAndHang, true), (Fault::Hang, false)] {
        let app = TestApp::new().await;
        let arguments = action(json!({ "url": thread(1), "stage": "contacted", "idempotency_key": "once" }));
        let (event, function) = (Event::call(&app, "log_action", &arguments), Function::start(&app).await);
        app.wire.take_tally();
        app.wire.inject(move |operation, _| (operation == "TransactWriteItems").then_some(fault));
        tokio::select! {
            reply = function.send(event.clone()) => panic!("it answered {reply:?}"),
            () = app.wire.wait_for_transaction() => {}
        }
        function.kill();
        app.wire.heal();
        assert_eq!(actions(&app).await.len(), usize::from(was_recorded));

        let retry = Function::start(&app).await.send(event).await;
        assert_eq!((retry.status, retry.json["duplicate"] == true), (200, was_recorded), "{}", retry.text);
        assert_eq!(retry.json["opportunity"]["events"], 1);
        assert_eq!(actions(&app).await.len(), 1);
    }
}

#[tokio::test]
async fn each_call_logs_one_line_with_no_secret_and_no_text() {
    let app = TestApp::new().await;
    let function = Function::start(&app).await;
    let good = json!({ "contact": "PRIVATE", "action": { "summary": "PRIVATE" }, "idempotency_key": "PRIVATE" });
    let mcp = json!({ "jsonrpc": "2.0", "id": "PRIVATE", "method": "tools/call", "params": { "name": "log_action", "arguments": good } });
    let call = |arguments: Value| Event::call(&app, "log_action", &arguments);
    let calls = [
        (call(good.clone()).cookies(&["PRIVATE=PRIVATE"]), "ok"),
        (Event::new("POST", "/mcp?PRIVATE").bearer(&app.key).json(&mcp), "ok"),
        (call(action(json!({ "stage": "PRIVATE" }))), "invalid_input"),
        (call(json!({ "PRIVATE": 1 })), "invalid_input"),
        (call(json!({})).body("{PRIVATE"), "invalid_input"),
        (call(good.clone()).header("x-growthlog-project", "PRIVATE"), "project_not_found"),
        (call(good.clone()).bearer("PRIVATE"), "unauthorized"),
    ];
    let mut codes = Vec::new();
    for (event, code) in calls {
        function.send(event).await;
        codes.push(code);
    }
    app.wire.inject(|_, _| Some(Fault::ServerError));
    let failed = function.send(call(good)).await;
    codes.push("unavailable");

    let logs = function.logs();
    assert_eq!(logs.len(), codes.len(), "{logs:#?}");
    for (number, (line, code)) in (1..).zip(logs.iter().zip(codes)) {
        assert_eq!(line["request_id"], format!("request-{number}"));
        assert_eq!((&line["tool"], &line["code"]), (&json!("log_action"), &json!(code)));
        assert!(line["duration_ms"].as_f64().unwrap() > 0.0);
    }
    let last = logs.last().unwrap();
    assert_eq!((failed.status, &failed.json["details"]["request_id"]), (503, &last["request_id"]));
    assert_eq!(last["cause"], "InternalServerError");

    app.wire.heal();
    assert_eq!(function.send(Event::call(&app, "PRIVATE", &json!({}))).await.status, 404);
    assert_eq!(function.logs().last().unwrap()["code"], "tool_not_found");
    let output = function.output().to_lowercase();
    for secret in ["PRIVATE", &app.key[app.key.len() - 16..], AWS_SECRET] {
        assert!(!output.contains(&secret.to_lowercase()), "{secret} is in {output}");
    }
}

#[tokio::test]
async fn a_failure_outside_a_tool_call_logs_its_cause_under_the_id_that_the_caller_gets() {
    let app = TestApp::new().await;
    let function = Function::start(&app).await;
    let token = app.key.replace("gl_", "glt_");
    let list = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/list" });
    let refresh = format!("grant_type=refresh_token&client_id=PRIVATE&refresh_token={token}.0.x");
    app.wire.inject(|_, _| Some(Fault::AccessDenied));
    for (route, event) in [
        ("l", Event::new("GET", "/l/PRIVATE000")),
        ("mcp", Event::new("POST", "/mcp").bearer(&app.key).json(&list)),
        ("token", Event::new("POST", "/token").body(&refresh)),
        ("console", Event::new("POST", "/console/sign-in").body(&format!("key={}", app.key))),
        ("console", Event::new("GET", "/console/settings").cookies(&[&format!("__Host-growthlog={token}")])),
    ] {
        let response = function.send(event).await;
        let line = function.logs().pop().unwrap();
        assert_eq!(
            json!([response.status, line["level"], line["route"], line["code"]]),
            json!([500, "ERROR", route, "internal"])
        );
        assert_eq!(line["request_id"], response.header("x-request-id"));
        assert!(line["cause"].as_str().unwrap().contains("AccessDenied"), "{line}");
    }
    assert!(!function.output().contains("PRIVATE"));
}

#[tokio::test]
async fn an_event_of_no_known_kind_is_logged_without_its_text() {
    let function = Function::start(&TestApp::new().await).await;
    assert!(function.invoke(json!("PRIVATE")).await.is_err());
    let line = function.logs().pop().unwrap();
    assert!(line["level"] == "ERROR" && line["cause"].as_str().unwrap().contains("neither"), "{line}");
    assert!(!function.output().contains("PRIVATE"));
}

#[tokio::test]
async fn the_base_url_is_the_gateways_domain_and_never_a_header() {
    let app = TestApp::new().await;
    let link = json!({ "type": "link", "url": "https://acme.example.com/pricing" });
    let forged = (Event::call(&app, "track", &link).header("host", "forged.example"))
        .header("x-forwarded-host", "forged.example")
        .header("x-forwarded-proto", "http")
        .header("forwarded", "host=forged.example;proto=http");
    let mut local = forged.clone();
    local.0["requestContext"]["domainName"] = "localhost".into();
    let function = Function::start(&app).await;
    let custom = Function::start_with(&app, |it, _| _ = it.env("GROWTHLOG_PUBLIC_URL", "https://go.example.com")).await;

    for (function, event, base_url) in [
        (&function, &forged, format!("https://{DOMAIN}")),
        (&function, &local, "http://localhost".into()),
        (&custom, &forged, "https://go.example.com".into()),
    ] {
        let link = function.send(event.clone()).await.json["link"].take();
        assert_eq!(link["short_url"], format!("{base_url}/l/{}", link["code"].as_str().unwrap()));
        let refusal = function.send(event.clone().bearer("wrong")).await;
        assert!(refusal.header("www-authenticate").contains(&format!("\"{base_url}/.well-known/")), "{refusal:?}");
    }
}

#[tokio::test]
async fn a_body_in_base64_is_read_like_any_other() {
    let app = TestApp::new().await;
    let function = Function::start(&app).await;
    let arguments = json!({ "action": { "summary": "在小红书回复了 🎉" } });
    let event = Event::call(&app, "log_action", &arguments);

    assert_eq!(function.send(event.clone().base64_body(arguments.to_string())).await.status, 200);
    assert_eq!(function.send(event.base64_body([0xff, 0xfe, 0])).await.json["code"], "invalid_input");
    let summaries: Vec<_> = actions(&app).await.iter().map(|action| action["summary"].clone()).collect();
    assert_eq!(summaries, ["在小红书回复了 🎉"]);
}

#[tokio::test]
async fn a_body_of_megabytes_is_too_large() {
    let app = TestApp::new().await;
    let function = Function::start(&app).await;
    let body = action(json!({ "note": "x".repeat(4 << 20) })).to_string();

    for path in ["/v1/tools/log_action", "/mcp"] {
        let event = Event::new("POST", path).bearer(&app.key);
        for event in [event.clone().body(&body), event.base64_body(&body)] {
            let response = function.send(event).await;
            assert_eq!((response.status, &response.json["code"]), (413, &json!("payload_too_large")));
        }
    }
    assert!(actions(&app).await.is_empty());
}

#[tokio::test]
async fn odd_paths_queries_and_headers_get_an_answer() {
    let app = TestApp::new().await;
    let function = Function::start(&app).await;
    let long = format!("/l/{}", "a".repeat(8000));
    for path in ["", "//", "/%", "/a b", "/<\"{|}^`>", "/小红书", "/../..", "/\0", "/l/", "/l/%ff", "/l/é", &long] {
        assert_eq!(function.send(Event::new("GET", path)).await.status, 404, "{path:?}");
    }
    for query in ["%", "a=%ff&&=", "a b", "a=\"<b>\"", "a={|}^`\\", "a=小红书", "a=\n\0\x7f", "a#b#c"] {
        assert_eq!(function.send(Event::new("GET", &format!("/healthz?{query}"))).await.status, 200, "{query:?}");
    }
    let call = Event::call(&app, "list_projects", &json!({}));
    for name in ["host", "x-forwarded-proto", "user-agent", "content-type", "content-length", "cookie"] {
        for value in ["", "[", "a b, c", "小红书", "a/b?c#d"] {
            assert_eq!(function.send(call.clone().header(name, value)).await.status, 200, "{name}: {value}");
        }
    }
    assert_eq!(function.send(call.bearer("小红书")).await.status, 401);
    assert_eq!(function.send(Event::new("PURGE", "/healthz")).await.status, 405);
}

#[tokio::test]
async fn an_empty_dynamodb_endpoint_counts_as_unset() {
    let app = TestApp::new().await;
    // Only when the first is unset does the second apply.
    let function = Function::start_with(&app, |command, endpoint| {
        command.env("AWS_ENDPOINT_URL_DYNAMODB", "").env("AWS_ENDPOINT_URL", endpoint);
    })
    .await;

    assert_eq!(function.send(Event::call(&app, "log_action", &action(json!({})))).await.status, 200);
    assert_eq!(actions(&app).await.len(), 1);
}

#[tokio::test]
async fn a_cold_start_spends_no_bluesky_sign_in_and_logs_no_token() {
    let upstream = Upstream::start().await;
    let app = TestApp::with(upstream.settings()).await;
    for _ in 0..2 {
        let function = Function::start(&app).await;
        let found = function.send(Event::call(&app, "search_signals", &json!({ "query": "crm" }))).await;
        assert_eq!(found.json["sources"][3]["status"], "ok");
        assert!(!function.output().contains(SECRET));
    }
    assert_eq!(upstream.requests(Service::BlueskySignIn).len(), 1);
}
