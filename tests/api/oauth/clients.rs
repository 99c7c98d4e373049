//! Discovery and registration.

use base64::prelude::{BASE64_STANDARD, Engine};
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
    assert_eq!(
        server["token_endpoint_auth_methods_supported"],
        json!(["none", "client_secret_basic", "client_secret_post"])
    );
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
async fn a_client_that_asks_for_what_we_lack_is_registered_without_it() {
    let metadata = json!({
        "client_name": "  Agent\u{202e}\n one ",
        "redirect_uris": [CALLBACK],
        "grant_types": ["authorization_code", "urn:ietf:params:oauth:grant-type:device_code"],
        "token_endpoint_auth_method": "private_key_jwt",
        "logo_uri": null,
    });
    let client = register(&TestApp::new().await, metadata).await.json;
    assert_eq!(client["client_name"], "Agent one");
    assert_eq!(client["grant_types"], json!(["authorization_code", "refresh_token"]));
    assert_eq!((&client["token_endpoint_auth_method"], client.get("client_secret")), (&json!("none"), None));
}

/// A flow for a client that registers with this method, and the registration.
async fn registered_with(method: Value) -> (Flow, Value) {
    let flow = Flow::new().await;
    let client =
        register(&flow.app, json!({ "redirect_uris": [CALLBACK], "token_endpoint_auth_method": method })).await;
    (Flow { client_id: text(&client.json, "client_id").into(), ..flow }, client.json)
}

async fn post_as(flow: &Flow, secret: &str, path: &str, form: String) -> Response {
    let basic = format!("Basic {}", BASE64_STANDARD.encode(format!("{}:{secret}", flow.client_id)));
    post(&flow.app, path, &[("authorization", &basic)], form).await
}

#[tokio::test]
async fn a_client_that_asks_for_a_secret_must_send_it_in_the_header_or_the_form() {
    for method in ["client_secret_basic", "client_secret_post"] {
        let (flow, client) = registered_with(method.into()).await;
        let secret = text(&client, "client_secret");
        assert_eq!(
            json!([client["token_endpoint_auth_method"], client["client_secret_expires_at"]]),
            json!([method, 0])
        );
        let code = flow.code().await;
        let form = flow.redemption(&code, &[("client_id", "")]);
        for refusal in [flow.redeem(&code, &[]).await, post_as(&flow, "wrong", "/token", form.clone()).await] {
            assert_eq!((refusal.status, text(&refusal.json, "error")), (401, "invalid_client"));
            assert!(refusal.header("www-authenticate").starts_with("Basic"));
        }
        let first = granted(post_as(&flow, secret, "/token", form).await);
        assert_eq!(flow.refresh(&first, &[]).await.status, 401);
        let second = granted(flow.refresh(&first, &[("client_secret", secret)]).await);

        let form = encode(&[("token", text(&second, "refresh_token"))], &[]);
        assert_eq!(post_as(&flow, "wrong", "/revoke", form.clone()).await.status, 401);
        assert!(flow.works(&second).await);
        assert_eq!(post_as(&flow, secret, "/revoke", form).await.status, 200);
        assert!(!flow.works(&second).await);
    }
}

#[tokio::test]
async fn a_client_that_names_no_method_gets_a_secret_that_it_may_leave_out() {
    let (flow, client) = registered_with(Value::Null).await;
    assert_eq!(client["token_endpoint_auth_method"], "client_secret_basic");
    let tokens = flow.connect().await;
    assert_eq!(flow.refresh(&tokens, &[("client_secret", "wrong")]).await.status, 401);
    granted(flow.refresh(&tokens, &[("client_secret", text(&client, "client_secret"))]).await);
}

#[tokio::test]
async fn a_public_client_may_name_itself_in_a_basic_header() {
    let (flow, client) = registered_with("none".into()).await;
    assert_eq!(client.get("client_secret"), None);
    let code = flow.code().await;
    let as_another = flow.redemption(&code, &[("client_id", "another")]);
    assert_eq!(refused(post_as(&flow, "", "/token", as_another).await), "invalid_request");
    granted(post_as(&flow, "", "/token", flow.redemption(&code, &[("client_id", "")])).await);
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
        let client = Client::register(&metadata, "nonce", "secret").unwrap();
        prop_assert_eq!(&Client::registered(&client.id).unwrap(), &client);
        let mut damaged = client.id.clone();
        damaged.remove(cut.index(damaged.len()));
        prop_assert!(Client::registered(&damaged).is_err());
        Ok(())
    };
    seeded(256).run(&cases, check).unwrap();
}
