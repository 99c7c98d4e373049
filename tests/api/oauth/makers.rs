//! Whose app it is: how it signs, and how it ends with the key that connected it.

use futures_util::future::join;
use growthlog::accounts;
use growthlog::domain::access::credential::Scope;

use super::*;

async fn revoke_key(app: &TestApp) {
    accounts::revoke(&app.app, &app.workspace, &app.key_id(), &[]).await.unwrap();
}

#[tokio::test]
async fn an_app_ends_with_the_key_that_connected_it_and_no_other() {
    let owner = Flow::new().await;
    let colleague = Flow::of(&owner.app.with_key(Scope::Write, None).await, "Agent", CALLBACK).await;
    let (ours, theirs) = (owner.connect().await, colleague.connect().await);
    revoke_key(&colleague.app).await;
    assert!(!colleague.works(&theirs).await);
    assert_eq!(refused(colleague.refresh(&theirs, &[]).await), "invalid_grant");
    assert!(owner.works(&ours).await);
}

#[tokio::test]
async fn an_app_that_connects_while_its_key_is_being_revoked_does_not_slip_through() {
    let owner = TestApp::new().await;
    for head_start in 0..40 {
        let flow = Flow::of(&owner.with_key(Scope::Write, None).await, "Agent", CALLBACK).await;
        let code = flow.code().await;
        let revoking = async {
            for _ in 0..head_start {
                tokio::task::yield_now().await;
            }
            revoke_key(&flow.app).await;
        };
        join(flow.redeem(&code, &[]), revoking).await;
        assert!(flow.apps().await.iter().all(|app| app.revoked_at.is_some()), "{head_start}");
    }
}

#[tokio::test]
async fn apps_of_one_name_sign_differently_from_each_other_and_from_a_key() {
    let flow = Flow::of(&TestApp::new().await, "admin", CALLBACK).await;
    flow.app.log(json!({})).await;
    let mut expected = vec!["admin".to_owned()];
    for number in 0..2 {
        flow.with(&flow.connect().await).log(json!({})).await;
        let id = flow.apps().await.remove(number).id.0;
        expected.insert(0, format!("admin (app {})", &id[id.len() - 4..]));
    }
    let actions = flow.app.all("list_actions", "actions", json!({})).await;
    assert_eq!(actions.iter().map(|action| text(action, "credential")).collect::<Vec<_>>(), expected);
}
