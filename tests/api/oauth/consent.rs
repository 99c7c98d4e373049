//! The consent page, and what a person can give there.

use growthlog::accounts;
use growthlog::domain::access::credential::Scope;

use super::*;

#[tokio::test]
async fn a_stranger_signs_in_and_comes_back_to_the_question() {
    let flow = Flow::new().await;
    let next = sent_back(&flow.app.get(&flow.page(&[]), &[]).await)["next"].clone();
    let signed_in = post(&flow.app, "/console/sign-in", &[], encode(&[("key", &flow.app.key), ("next", &next)], &[]));
    assert_eq!(signed_in.await.header("location"), flow.page(&[]));
}

#[tokio::test]
async fn the_page_says_who_asks_and_where_the_answer_goes_and_cannot_be_framed() {
    let flow = Flow::of(&TestApp::new().await, "<img src=x>\"Agent", "https://аgent.example.com/cb").await;
    let page = flow.ask(&[("state", "\"><script>")]).await;
    assert!(page.text.contains("&lt;img src=x&gt;&quot;Agent") && !page.text.contains("<script"), "{}", page.text);
    assert!(page.text.contains("<strong>xn--gent-43d.example.com</strong>"), "{}", page.text);
    assert!(page.header("content-security-policy").contains("frame-ancestors 'none'"));
    assert_eq!((page.header("x-frame-options"), page.header("cache-control")), ("DENY", "no-store"));

    let disguised = Flow::of(&flow.app, "Agent", "other://claude.ai/callback").await.ask(&[]).await;
    assert!(disguised.text.contains("<strong>other://</strong>"));
}

#[tokio::test]
async fn either_answer_carries_the_state_and_the_issuer() {
    let flow = Flow::of(&TestApp::new().await, "Agent", "https://agent.example.com/cb?tenant=7").await;
    let denied = sent_back(&flow.answer(&[], &[("decision", "deny")]).await);
    assert_eq!((denied["error"].as_str(), denied.get("code"), flow.items("G#").len()), ("access_denied", None, 0));
    for answer in [denied, sent_back(&flow.answer(&[], &[]).await)] {
        assert_eq!([&answer["tenant"], &answer["state"], &answer["iss"]], ["7", STATE, BASE_URL]);
    }
}

#[tokio::test]
async fn a_form_from_another_origin_or_with_no_decision_gives_nothing() {
    let flow = Flow::new().await;
    let headers = [("cookie", flow.cookie.as_str()), ("origin", "https://agent.example.com")];
    assert_eq!(post(&flow.app, &flow.page(&[]), &headers, encode(&ALLOW, &[])).await.status, 403);
    assert_eq!(flow.answer(&[], &[("decision", "")]).await.status, 400);
    assert_eq!(flow.ask(&ALLOW).await.status, 200);
    assert!(flow.items("G#").is_empty());
}

#[tokio::test]
async fn a_redirect_uri_must_be_the_registered_one_except_for_a_loopback_port() {
    let app = TestApp::new().await;
    for (registered, asked, is_admitted) in [
        (CALLBACK, "https://agent.example.com/callback/", false),
        (CALLBACK, "https://agent.example.com/callback?x=1", false),
        (CALLBACK, "https://agent.example.com:8443/callback", false),
        (CALLBACK, "https://AGENT.example.com/callback", false),
        (CALLBACK, "", false),
        ("cursor://a/callback", "cursor://a/callback", true),
        ("cursor://localhost/callback", "cursor://localhost:1/callback", false),
        ("http://127.0.0.1/cb", "http://127.0.0.1:50123/cb", true),
        ("http://localhost:1/cb", "http://localhost:50123/cb", true),
        ("http://[::1]:1/cb", "http://[::1]/cb", true),
        ("http://127.0.0.1/cb", "http://127.0.0.1:50123/other", false),
        ("http://127.0.0.1/cb", "http://127.0.0.2/cb", false),
    ] {
        let answer = Flow::of(&app, "Agent", registered).await.answer(&[("redirect_uri", asked)], &[]).await;
        let address = answer.header("location").split('?').next().unwrap();
        assert_eq!((answer.status, address), if is_admitted { (303, asked) } else { (400, "") }, "{asked}");
    }
}

#[tokio::test]
async fn a_faulty_request_is_sent_back_by_itself_only_to_loopback() {
    let hosted = Flow::new().await;
    let local = Flow::of(&hosted.app, "Agent", "http://127.0.0.1:50123/cb").await;
    let faults: [(Changes, &str); 8] = [
        (&[("response_type", "token")], "unsupported_response_type"),
        (&[("code_challenge", "")], "invalid_request"),
        (&[("code_challenge", "short")], "invalid_request"),
        (&[("code_challenge_method", "plain")], "invalid_request"),
        (&[("code_challenge_method", "")], "invalid_request"),
        (&[("scope", "read"), ("scope", "write")], "invalid_request"),
        (&[("resource", "https://other.example.com/mcp")], "invalid_target"),
        (&[("resource", BASE_URL), ("resource", "https://growthlog.example.com/other")], "invalid_target"),
    ];
    for (fault, error) in faults {
        let answer = sent_back(&local.ask(fault).await);
        assert_eq!([&answer["error"], &answer["state"]], [error, STATE]);
        let page = hosted.answer(fault, &[]).await;
        assert!(page.status == 400 && page.text.contains(&format!("href=\"{CALLBACK}?error={error}&")), "{fault:?}");
    }
    let unknown = local.ask(&[("client_id", "someone")]).await;
    assert!(unknown.status == 400 && !unknown.text.contains("127.0.0.1"));
    assert!(hosted.items("G#").is_empty());
}

#[tokio::test]
async fn the_resource_may_be_spelt_in_any_usual_way_or_left_out() {
    let flow = Flow::new().await;
    for resource in ["", BASE_URL, "https://growthlog.example.com/", "HTTPS://Growthlog.example.com:443/mcp/"] {
        assert_eq!(flow.ask(&[("resource", resource)]).await.status, 200, "{resource}");
    }
}

#[tokio::test]
async fn a_scope_is_never_above_write_the_request_or_the_signer() {
    let admin = Flow::new().await;
    let reader = Flow::of(&admin.app.with_key(Scope::Read, None).await, "Agent", CALLBACK).await;
    for (flow, asked, most, too_much) in [
        (&admin, "admin", "write", "admin"),
        (&admin, "offline_access", "write", "admin"),
        (&admin, "read offline_access", "read", "write"),
        (&reader, "read write", "read", "write"),
    ] {
        let page = flow.ask(&[("scope", asked)]).await.text;
        assert!(page.contains(&format!("value=\"{most}\" checked")) && !page.contains(&format!("value=\"{too_much}")));
        assert_eq!(flow.answer(&[("scope", asked)], &[("scope", too_much)]).await.status, 403);
    }
    let code = sent_back(&reader.answer(&[], &[("scope", "read")]).await)["code"].clone();
    let tokens = granted(reader.redeem(&code, &[("scope", "write")]).await);
    let tokens = granted(reader.refresh(&tokens, &[("scope", "read write")]).await);
    assert!(tokens["scope"] == "read" && reader.works(&tokens).await);
    let action = json!({ "action": { "summary": "Posted" } });
    assert_eq!(reader.with(&tokens).refused("log_action", action).await, (403, "forbidden".into()));
}

#[tokio::test]
async fn an_app_gets_the_one_project_that_was_picked_from_the_signers() {
    let admin = Flow::new().await;
    accounts::create_project(&admin.app.app, &admin.app.workspace, "side", chrono_tz::UTC).await.unwrap();
    let confined = Flow::of(&admin.app.with_key(Scope::Write, Some("side")).await, "Agent", CALLBACK).await;
    assert!(!confined.ask(&[]).await.text.contains("acme-crm"));
    assert_eq!(confined.answer(&[], &[("project", "acme-crm")]).await.status, 403);

    let code = sent_back(&admin.answer(&[], &[("project", "side")]).await)["code"].clone();
    let agent = admin.with(&granted(admin.redeem(&code, &[]).await));
    agent.log(json!({})).await;
    let listed = admin.app.ok("list_actions", json!({ "project": "side" })).await;
    assert!(text(&listed["actions"][0], "credential").starts_with("Agent (app "));
    assert_eq!(agent.refused("get_briefing", json!({ "project": "acme-crm" })).await.0, 403);
}
