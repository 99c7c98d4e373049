//! Redeeming a code.

use chrono::TimeDelta;
use futures_util::future::join_all;
use growthlog::domain::access::credential::{MAX_LIVE, Scope};

use super::*;
use crate::support::wire::Fault;

#[tokio::test]
async fn a_code_becomes_a_credential_that_is_named_metered_and_revocable() {
    let flow = Flow::new().await;
    let code = flow.code().await;
    assert!(flow.apps().await.is_empty());
    let tokens = granted(flow.redeem(&code, &[]).await);
    assert_eq!([&tokens["token_type"], &tokens["scope"]], ["Bearer", "read write"]);
    assert!((3540..=3600).contains(&tokens["expires_in"].as_i64().unwrap()));
    flow.with(&tokens).cold().log(json!({})).await;

    let (store, now) = (&flow.app.app.store, flow.app.app.now());
    let usage = store.usage(&flow.app.workspace, &now.format("%Y-%m").to_string()).await.unwrap();
    let credential = usage.lines[0].credential.as_ref().unwrap();
    assert_eq!((credential.name.as_str(), credential.scope, usage.lines[0].calls), ("Agent", Scope::Write, 1));
    store.revoke_credential(&flow.app.workspace, &credential.id, now).await.unwrap();
    assert!(!flow.works(&tokens).await);
    assert_eq!(refused(flow.refresh(&tokens, &[]).await), "invalid_grant");
}

#[tokio::test]
async fn a_code_works_once_even_in_a_race() {
    let flow = Flow::new().await;
    let code = flow.code().await;
    let answers = join_all((0..4).map(|_| flow.redeem(&code, &[]))).await;
    assert_eq!(answers.iter().filter(|answer| answer.status == 200).count(), 1);
    assert_eq!(refused(flow.redeem(&code, &[]).await), "invalid_grant");
    assert_eq!(flow.apps().await.len(), 1);
}

#[tokio::test]
async fn a_code_survives_lost_replies_from_the_store() {
    let flow = Flow::new().await;
    let code = flow.code().await;
    let mut loses = [true, false].into_iter().cycle();
    flow.app.wire.inject(move |asked, _| (asked == "TransactWriteItems" && loses.next()?).then_some(Fault::LoseReply));
    assert!(flow.works(&granted(flow.redeem(&code, &[]).await)).await);
    assert_eq!(flow.apps().await.len(), 1);
}

#[tokio::test]
async fn a_code_expires_and_the_next_consent_clears_it_away() {
    let flow = Flow::new().await;
    let code = flow.code().await;
    let expires: i64 = text(&flow.items("G#")[0]["expires"], "N").parse().unwrap();
    assert!((240..=300).contains(&(expires - flow.app.app.now().timestamp())));
    flow.app.advance(TimeDelta::minutes(5));
    assert_eq!(refused(flow.redeem(&code, &[]).await), "invalid_grant");
    flow.code().await;
    assert_eq!(flow.items("G#").len(), 1);
}

#[tokio::test]
async fn a_code_is_bound_to_its_client_redirect_uri_verifier_and_resource() {
    let flow = Flow::of(&TestApp::new().await, "Agent", "http://127.0.0.1:50123/cb").await;
    let twin = Flow::of(&flow.app, "Agent", &flow.redirect_uri).await;
    let code = flow.code().await;
    for (change, error) in [
        (("client_id", twin.client_id.as_str()), "invalid_grant"),
        (("redirect_uri", "http://127.0.0.1:50124/cb"), "invalid_grant"),
        (("code_verifier", &VERIFIER.replace('d', "e")), "invalid_grant"),
        (("code_verifier", CHALLENGE), "invalid_grant"),
        (("code_verifier", ""), "invalid_request"),
        (("resource", "https://other.example.com/mcp"), "invalid_target"),
        (("grant_type", "client_credentials"), "unsupported_grant_type"),
    ] {
        assert_eq!(refused(flow.redeem(&code, &[change]).await), error, "{change:?}");
    }
    assert_eq!(refused(flow.elsewhere().redeem(&code, &[("resource", "")]).await), "invalid_grant");
    assert!(!flow.works(&json!({ "access_token": code })).await);
    granted(flow.redeem(&code, &[]).await);
}

#[tokio::test]
async fn a_verifier_short_enough_to_guess_is_refused_though_it_matches() {
    let flow = Flow::new().await;
    let hash_of_abc = [("code_challenge", "ungWv48Bz-pBQUDeXa4iI7ADYaOWF3qctBD_YfIAFa0")];
    let code = sent_back(&flow.answer(&hash_of_abc, &[]).await)["code"].clone();
    assert_eq!(refused(flow.redeem(&code, &[("code_verifier", "abc")]).await), "invalid_grant");
}

#[tokio::test]
async fn a_revoked_signer_gives_nothing() {
    let flow = Flow::new().await;
    let code = flow.code().await;
    flow.app.revoke_credential().await;
    assert_eq!(refused(flow.redeem(&code, &[]).await), "invalid_grant");
    assert!(flow.answer(&[], &[]).await.header("location").starts_with("/console/sign-in"));
    assert!(flow.apps().await.is_empty());
}

#[tokio::test]
async fn suspension_stops_codes_and_refreshes_and_deletion_leaves_nothing() {
    let flow = Flow::new().await;
    let (tokens, code, store) = (flow.connect().await, flow.code().await, &flow.app.app.store);
    store.set_suspended(&flow.app.workspace, true).await.unwrap();
    assert_eq!(refused(flow.redeem(&code, &[]).await), "invalid_grant");
    assert_eq!(refused(flow.refresh(&tokens, &[]).await), "invalid_grant");
    store.set_suspended(&flow.app.workspace, false).await.unwrap();
    granted(flow.refresh(&tokens, &[]).await);
    growthlog::accounts::deletion::delete_workspace(&flow.app.app, &flow.app.workspace).await.unwrap();
    assert_eq!(flow.items(""), Vec::<Value>::new());
}

#[tokio::test]
async fn unredeemed_codes_are_bounded_and_take_no_place() {
    let flow = Flow::new().await;
    for _ in 0..=MAX_LIVE {
        flow.code().await;
    }
    assert_eq!(flow.items("G#").len(), MAX_LIVE);
    flow.connect().await;
}

#[tokio::test]
async fn an_abandoned_app_lapses_and_gives_up_its_place() {
    let flow = Flow::new().await;
    let (abandoned, used) = (flow.connect().await, flow.connect().await);
    for _ in 3..MAX_LIVE {
        flow.app.with_key(Scope::Read, None).await;
    }
    let full = flow.answer(&[], &[]).await;
    assert!(full.status == 400 && full.text.contains("at most 100 live credentials"));

    flow.app.advance(TimeDelta::days(89));
    let used = granted(flow.refresh(&used, &[]).await);
    flow.app.advance(TimeDelta::days(1));
    assert_eq!(refused(flow.refresh(&abandoned, &[]).await), "invalid_grant");
    granted(flow.refresh(&used, &[]).await);
    let later = Flow::of(&flow.app, "Agent", CALLBACK).await;
    later.connect().await;
    assert_eq!(later.answer(&[], &[]).await.status, 400);
}
