//! Discovery and registration.

use growthlog::domain::access::oauth::client::Client;
use proptest::prelude::*;

use super::*;
use crate::support::seeded;

#[tokio::test]
async fn a_401_leads_to_every_endpoint_without_touching_the_store() {
    let app = TestApp::new().await;
    app.wire.take_tally();
    let refusal = post(&app, "/mcp", &[], "{}".into()).await;
    let pointer = refusal.header("www-authenticate").split('"').nth(1).unwrap();
    let resource = app.get(pointer.strip_prefix(BASE_URL).unwrap(), &[("host", "evil.example.com")]).await.json;
    assert_eq!(resource["resource"], format!("{BASE_URL}/mcp"));
    assert_eq!(resource["authorization_servers"], json!([BASE_URL]));
    assert_eq!(app.get("/.well-known/oauth-protected-resource/mcp", &[]).await.json, resource);

    let server = app.get("/.well-known/oauth-authorization-server", &[]).await.json;
    assert_eq!(server["issuer"], BASE_URL);
    assert_eq!(server["code_challenge_methods_supported"], json!(["S256"]));
    assert_eq!(server["token_endpoint_auth_methods_supported"], json!(["none"]));
    assert_eq!(server["client_id_metadata_document_supported"], true);
    for (name, status) in [("authorization", 303), ("token", 400), ("registration", 400), ("revocation", 400)] {
        let path = text(&server, &format!("{name}_endpoint")).strip_prefix(BASE_URL).unwrap();
        assert_eq!(post(&app, path, &[], String::new()).await.status, status, "{name}");
    }
    assert_eq!(register(&app, json!({ "redirect_uris": [CALLBACK] })).await.status, 201);
    assert_eq!(app.wire.take_tally().trips, 0);
}

#[tokio::test]
async fn other_origins_may_read_the_endpoints_but_not_the_consent_page() {
    let flow = Flow::new().await;
    let preflight = async |path| flow.app.send(Request::options(path).body(Body::empty()).unwrap()).await;
    for path in ["/.well-known/oauth-protected-resource/mcp", "/register", "/token", "/revoke"] {
        let answer = preflight(path).await;
        assert_eq!((answer.status, answer.header("access-control-allow-origin")), (204, "*"), "{path}");
        assert!(answer.header("access-control-allow-headers").contains("mcp-protocol-version"));
    }
    assert_eq!(flow.redeem("wrong", &[]).await.header("access-control-allow-origin"), "*");
    assert_eq!(preflight("/authorize").await.status, 405);
    assert_eq!(flow.ask(&[]).await.header("access-control-allow-origin"), "");
}

#[tokio::test]
async fn every_client_is_registered_as_public_whatever_it_asks_for() {
    let metadata = json!({
        "client_name": "  Agent\u{202e}\n one ",
        "redirect_uris": [CALLBACK],
        "grant_types": ["authorization_code", "urn:ietf:params:oauth:grant-type:device_code"],
        "token_endpoint_auth_method": "client_secret_post",
        "logo_uri": null,
    });
    let client = register(&TestApp::new().await, metadata).await.json;
    assert_eq!(client["client_name"], "Agent one");
    assert_eq!(client["grant_types"], json!(["authorization_code", "refresh_token"]));
    assert_eq!((&client["token_endpoint_auth_method"], client.get("client_secret")), (&json!("none"), None));
}

#[tokio::test]
async fn only_safe_redirect_uris_can_be_registered() {
    let app = TestApp::new().await;
    let safe = "https://a.example.com/cb?x=1 http://localhost/cb http://127.0.0.1:33418 http://[::1]:1/cb \
                cursor://anysphere.cursor-mcp/oauth/callback com.example.app:/callback";
    for uri in safe.split(' ') {
        let answer = register(&app, json!({ "redirect_uris": [uri] })).await;
        assert_eq!((answer.status, &answer.json["redirect_uris"]), (201, &json!([uri])));
    }
    let dangerous = "javascript:alert(1) JavaScript://a/%0aalert(1) java\tscript://a/ data:text/html,x data://a/,x \
                     vbscript://a file:///etc/hosts blob:https://a.example.com/1 about:blank intent://a/ ms-msdt:/id \
                     ftp://a.example.com/ wss://a.example.com/ mailto:a@example.com http://a.example.com/cb \
                     http://localhost.example.com/ http://localhost@a.example.com/ \
                     https://a.example.com@b.example.com/ https://a.example.com\\.b.example.com/ \
                     https://a.example.com/cb# https://a.example.com/\r\nx:y /cb";
    for uri in dangerous.split(' ') {
        let answer = register(&app, json!({ "redirect_uris": [CALLBACK, uri] })).await;
        assert_eq!((answer.status, &answer.json["error"]), (400, &json!("invalid_redirect_uri")), "{uri}");
    }
}

#[tokio::test]
async fn a_registration_is_bounded() {
    let app = TestApp::new().await;
    for (metadata, error) in [
        (json!([]), "invalid_client_metadata"),
        (json!({}), "invalid_redirect_uri"),
        (json!({ "redirect_uris": CALLBACK }), "invalid_redirect_uri"),
        (json!({ "redirect_uris": vec![CALLBACK; 50] }), "invalid_client_metadata"),
        (json!({ "redirect_uris": [CALLBACK], "client_name": "x".repeat(70_000) }), "invalid_request"),
    ] {
        assert_eq!(refused(register(&app, metadata).await), error);
    }
    let largest = Flow::of(&app, &"🦀".repeat(500), &format!("{CALLBACK}/{}", "x".repeat(1160))).await;
    assert!(largest.works(&largest.connect().await).await);
}

#[test]
fn an_id_gives_back_its_registration_and_a_damaged_one_nothing() {
    let cases = (any::<String>(), "[a-z]{1,20}", any::<prop::sample::Index>());
    let check = |(name, path, cut): (String, String, prop::sample::Index)| {
        let metadata = json!({ "client_name": name, "redirect_uris": [format!("{CALLBACK}/{path}")] });
        let client = Client::register(&metadata, "nonce").unwrap();
        prop_assert_eq!(&Client::registered(&client.id).unwrap(), &client);
        let mut damaged = client.id.clone();
        damaged.remove(cut.index(damaged.len()));
        prop_assert!(Client::registered(&damaged).is_err());
        Ok(())
    };
    seeded(256).run(&cases, check).unwrap();
}
