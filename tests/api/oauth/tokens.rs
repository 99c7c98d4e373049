//! Using, refreshing and revoking tokens.

use chrono::TimeDelta;
use futures_util::future::join_all;

use super::*;
use crate::support::thread;
use crate::support::wire::Fault;

#[tokio::test]
async fn an_access_token_lasts_an_hour_and_a_refresh_replaces_both_tokens() {
    let flow = Flow::new().await;
    let first = flow.connect().await;
    flow.app.advance(TimeDelta::minutes(58));
    let second = granted(flow.refresh(&first, &[]).await);
    assert!(second["access_token"] != first["access_token"] && second["refresh_token"] != first["refresh_token"]);
    assert!(flow.works(&first).await);
    flow.app.advance(TimeDelta::minutes(2));
    assert!(!flow.works(&first).await && flow.works(&second).await);
    granted(flow.refresh(&second, &[]).await);
    assert_eq!(flow.apps().await[0].secrets.len(), 3, "the root, and the two access tokens that have not expired");
}

#[tokio::test]
async fn refreshes_that_race_all_get_the_one_answer() {
    let flow = Flow::new().await;
    let first = flow.connect().await;
    let mut answers: Vec<_> = join_all((0..8).map(|_| flow.refresh(&first, &[]))).await;
    flow.app.advance(TimeDelta::seconds(10));
    answers.push(flow.refresh(&first, &[]).await);
    let answers: Vec<_> = answers.into_iter().map(granted).collect();
    for answer in &answers {
        assert!(answer["refresh_token"] == answers[0]["refresh_token"] && flow.works(answer).await);
    }
    flow.app.advance(TimeDelta::days(1));
    assert!(flow.works(&granted(flow.refresh(&answers[0], &[]).await)).await);
}

#[tokio::test]
async fn a_straggler_within_the_grace_gets_the_newest_tokens() {
    let flow = Flow::new().await;
    let first = flow.connect().await;
    let mut newest = first.clone();
    for _ in 0..4 {
        newest = granted(flow.refresh(&newest, &[]).await);
    }
    assert_eq!(granted(flow.refresh(&first, &[]).await)["refresh_token"], newest["refresh_token"]);
}

#[tokio::test]
async fn a_second_window_that_refreshes_within_the_hour_gets_an_hour_of_access() {
    let flow = Flow::new().await;
    let shared = flow.connect().await;
    let first_window = granted(flow.refresh(&shared, &[]).await);
    flow.app.advance(TimeDelta::minutes(59));
    let second_window = granted(flow.refresh(&shared, &[]).await);
    assert_eq!(second_window["expires_in"], 3600);
    flow.app.advance(TimeDelta::minutes(58));
    assert!(flow.works(&second_window).await);

    // The first window's refresh token has never been used, so it is good however long that window sleeps.
    flow.app.advance(TimeDelta::days(2));
    assert!(flow.works(&granted(flow.refresh(&first_window, &[]).await)).await);
    assert!(flow.works(&granted(flow.refresh(&second_window, &[]).await)).await);
}

#[tokio::test]
async fn an_old_refresh_token_after_its_grace_ends_the_connection() {
    let flow = Flow::new().await;
    let first = flow.connect().await;
    let second = granted(flow.refresh(&first, &[]).await);
    flow.app.advance(TimeDelta::minutes(61));
    let third = granted(flow.refresh(&second, &[]).await);
    assert_eq!(refused(flow.refresh(&first, &[]).await), "invalid_grant");
    assert_eq!(refused(flow.refresh(&third, &[]).await), "invalid_grant");
    assert!(!flow.works(&third).await && flow.apps().await[0].revoked_at.is_some());
}

#[tokio::test]
async fn a_refresh_token_that_is_wrong_or_another_clients_is_refused_and_harms_nothing() {
    let flow = Flow::new().await;
    let (first, twin) = (flow.connect().await, Flow::of(&flow.app, "Agent", CALLBACK).await);
    let second = granted(flow.refresh(&first, &[]).await);
    flow.app.advance(TimeDelta::minutes(1));
    let (old, access) = (text(&first, "refresh_token"), text(&second, "access_token"));
    for wrong in [&old.replace(".0.", ".1."), &old.replace(".0.", ".2."), access, &format!("{access}.0.x"), "é.1.é"] {
        assert_eq!(refused(flow.refresh(&second, &[("refresh_token", wrong)]).await), "invalid_grant", "{wrong}");
    }
    assert_eq!(refused(twin.refresh(&second, &[]).await), "invalid_grant");
    granted(flow.refresh(&second, &[]).await);
}

#[tokio::test]
async fn a_token_is_good_for_one_purpose_at_one_server_and_is_not_stored() {
    let flow = Flow::new().await;
    let tokens = flow.connect().await;
    let (access, refresh) = (text(&tokens, "access_token"), text(&tokens, "refresh_token"));
    assert!(!flow.elsewhere().works(&tokens).await);
    assert_eq!(refused(flow.elsewhere().refresh(&tokens, &[]).await), "invalid_grant");
    let other = [("resource", "https://other.example.com/mcp")];
    assert_eq!(refused(flow.refresh(&tokens, &other).await), "invalid_target");
    let root = refresh.split('.').next().unwrap();
    for misused in [refresh, root, &access.replace("glt_", "gl_")] {
        assert!(!flow.works(&json!({ "access_token": misused })).await);
    }
    let as_person = Flow { cookie: format!("__Host-growthlog={access}"), ..flow.clone() };
    assert!(as_person.ask(&[]).await.header("location").starts_with("/console/sign-in"));

    let code = flow.code().await;
    let table = json!(flow.items("")).to_string();
    assert!([access, refresh, root, &code].iter().all(|secret| !table.contains(&secret[secret.len() - 32..])));
}

#[tokio::test]
async fn a_failing_store_never_costs_a_client_its_tokens() {
    let flow = Flow::new().await;
    let first = flow.connect().await;
    flow.app.wire.fail_next("UpdateItem", &[Fault::LoseReply]);
    let second = granted(flow.refresh(&first, &[]).await);

    flow.app.wire.inject(|asked, _| (asked == "UpdateItem").then_some(Fault::Throttle));
    let answer = Flow { app: flow.app.impatient(), ..flow.clone() }.refresh(&second, &[]).await;
    assert_eq!((answer.status, text(&answer.json, "error")), (503, "temporarily_unavailable"));
    flow.app.wire.heal();
    flow.app.advance(TimeDelta::hours(2));
    assert!(flow.works(&granted(flow.refresh(&second, &[]).await)).await);
}

#[tokio::test]
async fn revoking_either_token_ends_the_connection() {
    let flow = Flow::new().await;
    let revoke = async |token: &str, client_id: &str| {
        post(&flow.app, "/revoke", &[], encode(&[("token", token), ("client_id", client_id)], &[])).await
    };
    for kind in ["access_token", "refresh_token"] {
        let tokens = flow.connect().await;
        let token = text(&tokens, kind);
        assert_eq!(refused(revoke(token, "another").await), "invalid_grant");
        for wrong in ["unknown", &format!("{}{}", &token[..34], "0".repeat(32)), &flow.app.key] {
            assert_eq!(revoke(wrong, &flow.client_id).await.status, 200);
        }
        assert!(flow.works(&tokens).await);
        assert_eq!(revoke(token, &flow.client_id).await.status, 200);
        assert!(!flow.works(&tokens).await);
        assert_eq!(refused(flow.refresh(&tokens, &[]).await), "invalid_grant");
    }
}

#[tokio::test]
async fn a_token_costs_log_action_no_more_round_trips_than_a_key() {
    let flow = Flow::new().await;
    let mut trips = Vec::new();
    for (n, caller) in [flow.app.cold(), flow.with(&flow.connect().await).cold()].iter().enumerate() {
        for call in ["cold", "warm"] {
            caller.wire.take_tally();
            caller.log(json!({ "url": thread(format!("{n}{call}")), "stage": "contacted" })).await;
            trips.push(caller.wire.take_tally().trips);
        }
    }
    assert_eq!((&trips[2..], trips[3]), (&trips[..2], 2));
}

#[tokio::test]
async fn a_busy_app_with_a_long_name_stays_within_one_write_unit() {
    let flow = Flow::of(&TestApp::new().await, &"🦀".repeat(100), CALLBACK).await;
    let mut tokens = flow.connect().await;
    for _ in 0..30 {
        flow.app.advance(TimeDelta::minutes(1));
        flow.with(&tokens).log(json!({})).await;
        flow.app.wire.take_tally();
        tokens = granted(flow.refresh(&tokens, &[]).await);
        assert_eq!(flow.app.wire.take_tally().write_units, 1.0);
    }
}
