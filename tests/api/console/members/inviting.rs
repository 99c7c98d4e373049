//! Inviting members, changing their scope, and removing them.

use chrono::TimeDelta;
use futures_util::future::join;
use growthlog::domain::access::credential::Scope;
use serde_json::json;

use super::*;
use crate::console::browser::Form;
use crate::console::confined;

#[tokio::test]
async fn an_invitation_has_fixed_text_and_makes_a_member_who_signs_their_actions() {
    let host = Host::new().await;
    let mut anna = host.sign_up(ANNA, "Win a prize").await;
    anna.press(SETTINGS, "Invite", &[("email", "Ben@example.com"), ("scope", "read")]).await.shows(200, "Invited");
    let mail = host.mail.take().remove(0);
    assert!(!format!("{mail:?}").contains("prize") && !format!("{mail:?}").contains(ANNA), "{mail:?}");
    let acme = host.signed_up().await.remove(0).id;
    assert!(!accounts::members::is_member(&host.app.app, &acme, BEN).await.unwrap());

    let mut ben = host.add_member(&mut anna, BEN, "write").await;
    assert!(accounts::members::is_member(&host.app.app, &acme, " BEN@example.com").await.unwrap());
    assert!(!accounts::members::is_member(&host.app.app, &host.app.workspace, BEN).await.unwrap());
    ben.submit(&Form::made_up(&[("do", "log"), ("contact", "Pat"), ("summary", "Said hello")]))
        .await
        .shows(200, "Logged");
    anna.open("/console/activity").await.shows(200, BEN);
    anna.press(SETTINGS, "Invite", &[("email", BEN), ("scope", "admin")]).await.shows(400, "a member already");
}

#[tokio::test]
async fn a_removed_member_loses_the_console_and_their_keys_at_once() {
    let host = Host::new().await;
    let mut anna = host.sign_up(ANNA, "Acme").await;
    let mut ben = host.add_member(&mut anna, BEN, "admin").await;
    let (ending, kept) = (host.new_key(&mut ben, "write").await, host.new_key(&mut ben, "read").await);
    let mut cleo = host.add_member(&mut ben, "cleo@example.com", "read").await;
    let invitation = host.invite(&mut ben, "ben.again@example.com", "admin").await;
    let unused = host.link(SIGN_IN, BEN).await;
    ending.briefing().await;

    let kept_id = kept.key_id().0;
    anna.press(&host.page_of(BEN).await, "Remove", &[(&kept_id, "true")]).await.shows(200, "Invitation lapsed");

    assert!(home(&mut ben).await.asks_to_sign_in());
    assert_eq!(ending.call("get_briefing", json!({})).await.status, 401);
    for link in [invitation, unused] {
        host.browser().open(&link).await.shows(401, "not in that workspace");
    }
    kept.briefing().await;
    assert!(!home(&mut cleo).await.asks_to_sign_in());
    host.add_member(&mut anna, BEN, "read").await;
    assert!(home(&mut ben).await.asks_to_sign_in(), "an old session does not come back");
}

#[tokio::test]
async fn an_invitation_ends_when_it_is_withdrawn_or_a_week_old() {
    let host = Host::new().await;
    let mut admin = Browser::signed_in(&host.app).await;
    let (withdrawn, old) = (host.invite(&mut admin, ANNA, "read").await, host.invite(&mut admin, BEN, "read").await);
    admin.press(&host.page_of(ANNA).await, "Remove", &[]).await.shows(200, "Removed");
    host.browser().open(&withdrawn).await.shows(401, "not in that workspace");
    host.app.advance(TimeDelta::days(7) + TimeDelta::minutes(1));
    host.browser().open(&old).await.shows(401, "expired");
    host.browser().open(&host.link(SIGN_IN, BEN).await).await.shows(401, "lapsed");
}

#[tokio::test]
async fn a_narrower_scope_holds_at_once_and_ends_wider_keys() {
    let host = Host::new().await;
    let mut anna = host.sign_up(ANNA, "Acme").await;
    let mut ben = host.add_member(&mut anna, BEN, "admin").await;
    let (wide, narrow) = (host.new_key(&mut ben, "admin").await, host.new_key(&mut ben, "write").await);
    anna.press(&host.page_of(BEN).await, "Save scope", &[("scope", "write")]).await.shows(200, "Saved");

    ben.open(SETTINGS).await.shows(200, "Only an admin");
    assert_eq!(wide.call("get_briefing", json!({})).await.status, 401);
    narrow.briefing().await;
}

#[tokio::test]
async fn the_last_admin_stays_even_when_two_leave_at_once() {
    let host = Host::new().await;
    let mut anna = host.sign_up(ANNA, "Acme").await;
    let own = host.page_of(ANNA).await;
    host.invite(&mut anna, "cleo@example.com", "admin").await;
    anna.press(&own, "Remove", &[]).await.shows(400, "last admin");
    anna.press(&own, "Save scope", &[("scope", "read")]).await.shows(400, "last admin");
    let revoke = Form::made_up(&[("do", "revoke"), ("id", own.rsplit('/').next().unwrap())]);
    anna.submit(&revoke).await.shows(400, "Remove the member");

    let mut ben = host.add_member(&mut anna, BEN, "admin").await;
    let forms = (anna.open(&own).await.form("Remove"), ben.open(&host.page_of(BEN).await).await.form("Remove"));
    join(anna.submit(&forms.0), ben.submit(&forms.1)).await;
    let acme = host.signed_up().await.remove(0).id;
    assert_eq!(accounts::members::admin_addresses(&host.app.app, &acme).await.unwrap().len(), 1);
}

#[tokio::test]
async fn the_holder_of_a_key_invites_themselves_and_outlives_that_key() {
    let host = Host::new().await;
    let mut anna = host.add_member(&mut Browser::signed_in(&host.app).await, ANNA, "admin").await;
    let revoke = anna.open(SETTINGS).await.link("Revoke…").unwrap();
    anna.press(&revoke, "Revoke", &[]).await.shows(200, "Revoked");

    assert_eq!(host.app.call("get_briefing", json!({})).await.status, 401);
    host.browser().press(&host.link(SIGN_IN, ANNA).await, "Sign in", &[]).await.shows(200, "acme-crm");
}

#[tokio::test]
async fn only_an_admin_of_the_whole_workspace_manages_it() {
    let host = Host::new().await;
    let mut anna = host.add_member(&mut Browser::signed_in(&host.app).await, ANNA, "write").await;
    let mut confined = Browser::signed_in(&confined(&host.app, Scope::Admin).await).await;
    let mut stranger = host.sign_up(BEN, "Bolt").await;
    let page = host.page_of(ANNA).await;
    let (member, workspace) = (page.rsplit('/').next().unwrap(), host.app.workspace.0.as_str());
    let on_this_workspace = [
        Form::made_up(&[("do", "member-scope"), ("id", member), ("scope", "admin")]),
        Form::made_up(&[("do", "remove-member"), ("id", member)]),
        Form::made_up(&[("do", "delete-project"), ("id", "other"), ("confirm", "other")]),
        Form::made_up(&[("do", "delete-workspace"), ("id", workspace), ("confirm", workspace)]),
    ];
    let on_ones_own = [
        Form::made_up(&[("do", "invite"), ("email", "cleo@example.com"), ("scope", "admin")]),
        Form::made_up(&[("do", "rename"), ("name", "Mine")]),
    ];

    for browser in [&mut anna, &mut confined] {
        for form in on_this_workspace.iter().chain(&on_ones_own) {
            assert_eq!(browser.submit(form).await.response.status, 403, "{form:?}");
        }
    }
    for form in &on_this_workspace {
        assert!([400, 404].contains(&stranger.submit(form).await.response.status), "{form:?}");
    }
    for browser in [&mut confined, &mut stranger] {
        assert!(!browser.open(&page).await.text.contains(ANNA) && !browser.open(SETTINGS).await.text.contains(ANNA));
    }
    assert!(host.mail.take().is_empty());
}
