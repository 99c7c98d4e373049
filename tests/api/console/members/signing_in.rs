//! Getting back in with no key.

use serde_json::{Value, json};

use super::*;

#[tokio::test]
async fn known_and_unknown_addresses_get_the_same_answer() {
    let host = Host::new().await;
    host.sign_up(ANNA, "Acme").await;
    for (is_down, status) in [(false, 200), (true, 503)] {
        host.mail.set_down(is_down);
        for path in [SIGN_IN, "/signup"] {
            let (known, unknown) = (host.ask(path, ANNA).await, host.ask(path, BEN).await);
            assert_eq!((known.status, unknown.status), (status, status));
            assert_eq!(known.text, unknown.text);
            assert!(known.headers.keys().eq(unknown.headers.keys()));
        }
    }
    let has_link: Vec<_> = host.mail.take().iter().map(|mail| mail.text.contains(BASE_URL)).collect();
    assert_eq!(has_link, [true, false, true, true]);
}

#[tokio::test]
async fn a_link_opens_only_the_workspaces_of_its_own_address() {
    let host = Host::new().await;
    let mut anna = host.sign_up(ANNA, "Acme").await;
    let mut ben = host.sign_up(BEN, "Bolt").await;
    let bolt = host.signed_up().await.pop().unwrap().id.0;
    let form = anna.open(&host.link(SIGN_IN, ANNA).await).await.form("Sign in");
    anna.submit(&form.with("workspace", &bolt).with("email", BEN)).await.shows(401, "not in that workspace");

    let invitation = host.invite(&mut ben, ANNA, "read").await;
    assert!(!anna.open(&invitation).await.text.contains("Acme"));
    anna.press(&invitation, "Accept and sign in", &[]).await.shows(200, "Bolt").shows(200, "anna@example.com · read");

    let choice = anna.open(&host.link(SIGN_IN, ANNA).await).await;
    choice.shows(200, "Choose a workspace").shows(200, "Bolt");
    anna.submit(&choice.form("Sign in")).await.shows(200, "Acme").shows(200, "anna@example.com · admin");
}

#[tokio::test]
async fn a_link_to_sign_in_makes_no_workspace_and_opens_no_suspended_one() {
    let host = Host::new().await;
    host.add_member(&mut Browser::signed_in(&host.app).await, ANNA, "admin").await;
    let form = host.browser().open(&host.link(SIGN_IN, ANNA).await).await.form("Sign in");
    assert_eq!(host.browser().submit(&form.clone().with("workspace", "")).await.response.status, 401);
    host.app.app.store.set_suspended(&host.app.workspace, true).await.unwrap();
    host.browser().submit(&form).await.shows(401, "suspended");
    assert!(host.signed_up().await.is_empty());
}

#[tokio::test]
async fn a_member_who_starts_signed_out_connects_an_app_which_ends_with_them() {
    let host = Host::new().await;
    let mut admin = Browser::signed_in(&host.app).await;
    host.add_member(&mut admin, ANNA, "write").await;
    let callback = "https://agent.example.com/callback";
    let client = json!({ "client_name": "Agent", "redirect_uris": [callback], "token_endpoint_auth_method": "none" });
    let client = host.app.post("/register", &[("content-type", "application/json")], client.to_string()).await.json;
    let shared = format!("client_id={}&redirect_uri={callback}", client["client_id"].as_str().unwrap());
    // The verifier and its challenge are the example in RFC 7636.
    let proof = "code_challenge_method=S256&code_challenge=E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";
    let verifier = "code_verifier=dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";

    let authorize = format!("/authorize?response_type=code&{shared}&{proof}");
    host.browser().press(&authorize, "E-mail me a link", &[("email", ANNA)]).await.shows(200, "Check your inbox");
    let mut anna = host.browser();
    let consent = anna.press(&host.mailed_link(ANNA), "Sign in", &[]).await;
    let allow = consent.shows(200, "Signed in as anna@example.com").form("Deny").with("decision", "allow");
    let allowed = anna.send(&allow.action, &[], Some(&allow)).await;
    let sent_back = url::Url::parse(allowed.header("location")).unwrap();
    let code = sent_back.query_pairs().find(|(name, _)| name == "code").unwrap().1;
    let redemption = format!("grant_type=authorization_code&code={code}&{shared}&{verifier}");
    let request = Request::post("/token").header("content-type", "application/x-www-form-urlencoded");
    let tokens: Value = host.app.send(request.body(Body::from(redemption)).unwrap()).await.json;
    let agent = host.app.holding(tokens["access_token"].as_str().unwrap());
    agent.log(json!({ "contact": "Pat" })).await;

    admin.press(&host.page_of(ANNA).await, "Remove", &[]).await.shows(200, "Removed");
    assert_eq!(agent.call("get_briefing", json!({})).await.status, 401);
}
