//! An email address identifies a person.

use growthlog::domain::people::email::addresses_in;
use serde_json::{Value, json};

use super::{advice, briefed, claim_one, has_hint, logged_on};
use crate::files::import;
use crate::files::moved;
use crate::support::TestApp;

const SPELLINGS: [&str; 5] = [
    "gina@shop.example",
    "Gina <Gina@Shop.example>",
    "gina@shop.example (Gina)",
    "mailto:gina@shop.example",
    "吉娜（gina＠shop.example）",
];

const SHEET: &str = "Name,Email,Status\nPia Roth,Pia@roth.example,Contacted\nQuin Fox,quin@fox.example,Contacted\n\
                     Ann Lee,info@acme.example,Contacted\nBo Kim,info@acme.example,Contacted\n";

async fn verdict(app: &TestApp, contact: &str) -> Value {
    advice(app, json!({ "contact": contact })).await["verdict"].take()
}

async fn stop(app: &TestApp, contact: &str) -> Value {
    app.log(json!({ "contact": contact, "do_not_contact": true, "action": { "direction": "in" } })).await
}

#[test]
fn an_address_is_found_in_the_text_around_it() {
    for text in ["'o'brien@a.example'.", "mailto:O'Brien@a.example?subject=Hi", "王芳o'brien@a.example"] {
        assert_eq!(addresses_in(text), ["o'brien@a.example"], "{text}");
    }
    assert_eq!(addresses_in("jürgen@müller.example; b+c@d.example"), ["jürgen@müller.example", "b+c@d.example"]);
    for text in ["@anna", "@anna@toot.example", "https://toot.example/@a@b.example", "Anna @ a.example", "anna@work"] {
        assert_eq!(addresses_in(text), [""; 0], "{text}");
    }
}

#[tokio::test]
async fn a_stop_in_one_spelling_holds_for_all_until_it_is_undone() {
    for (index, refusing) in SPELLINGS.into_iter().enumerate() {
        let app = TestApp::new().await;
        let earlier = SPELLINGS[(index + 1) % SPELLINGS.len()];
        app.log(json!({ "contact": earlier, "stage": "contacted" })).await;
        let refused = stop(&app, refusing).await;
        for contact in SPELLINGS {
            assert_eq!(claim_one(&app, json!({ "contact": contact })).await["verdict"], "do_not_contact", "{contact}");
        }
        assert_eq!(claim_one(&app, json!({ "author": earlier })).await["verdict"], "do_not_contact", "{earlier}");
        assert_eq!(verdict(&app, "Gina <gina@other.example>").await, "go");
        let later = app.log(json!({ "contact": "G. <gina@shop.example>", "stage": "contacted" })).await;
        assert!(has_hint(&later, "asked not to be contacted"));
        assert_eq!((briefed(&app).await.len(), app.differences().await), (0, Vec::new()));

        app.undo(&refused).await;
        assert_eq!((briefed(&app).await.len(), app.differences().await), (2, Vec::new()));
    }
}

#[tokio::test]
async fn a_stop_outlasts_forget_in_every_spelling() {
    for refusing in &SPELLINGS[..2] {
        let app = TestApp::new().await;
        let id = stop(&app, refusing).await["opportunity"]["id"].take();
        app.ok("forget", json!({ "opportunity_id": id })).await;
        assert!(!app.table_text().to_lowercase().contains("shop.example"));
        let copy = moved(&app).await;
        for contact in SPELLINGS {
            assert_eq!([verdict(&app, contact).await, verdict(&copy, contact).await], ["do_not_contact"; 2]);
        }
    }
}

#[tokio::test]
async fn a_second_spelling_is_told_of_the_first() {
    for (first, second) in [(0, 1), (1, 0), (1, 2)] {
        let app = TestApp::new().await;
        let id = logged_on(&app, json!({ "contact": SPELLINGS[first] })).await;
        let reply = json!({ "contact": SPELLINGS[second], "action": { "direction": "in" } });
        assert!(has_hint(&app.log(reply.clone()).await, id.as_str().unwrap()));
        assert!(!has_hint(&app.log(reply).await, "same email address"));
        let person = app.ok("get_opportunity", json!({ "opportunity_id": id })).await["person"].take();
        assert_eq!(person["opportunities"].as_array().unwrap().len(), 2);
    }
}

#[tokio::test]
async fn the_rules_on_email_hold_for_a_first_mail() {
    let app = TestApp::new().await;
    app.ok("remember", json!({ "community": "email", "text": "Plain text only", "max_per_week": 1 })).await;
    let first = claim_one(&app, json!({ "contact": SPELLINGS[1] })).await;
    assert_eq!([&first["verdict"], &first["note"]], ["go", "Plain text only"]);
    assert_eq!(first["reason"], "We have not written here.");
    assert_eq!(claim_one(&app, json!({ "contact": "bo@b.example" })).await["verdict"], "too_often");
}

#[tokio::test]
async fn a_stop_goes_from_an_address_to_the_imported_lead_and_back() {
    let app = TestApp::new().await;
    assert_eq!(import(&app, SHEET).await["new_opportunities"], 4);
    let by_address = stop(&app, "pia@roth.example").await;
    let by_name = stop(&app, "Quin Fox").await;
    assert_eq!(import(&app, SHEET).await["already_imported"], 4);
    for app in [&app, &moved(&app).await] {
        for contact in ["Pia Roth", "quin@fox.example", "Q <quin@fox.example>"] {
            assert_eq!(verdict(app, contact).await, "do_not_contact", "{contact}");
        }
        assert_eq!((briefed(app).await.len(), app.differences().await), (2, Vec::new()));
    }
    app.undo(&by_address).await;
    assert_eq!(verdict(&app, "Pia Roth").await, "answered");

    app.ok("forget", json!({ "opportunity_id": by_name["opportunity"]["id"] })).await;
    assert!(!app.table_text().contains("fox.example"));
    assert!(has_hint(&app.log(json!({ "contact": "quin@fox.example" })).await, "asked not to be contacted"));
}

#[tokio::test]
async fn a_sheet_that_comes_after_the_stop_is_covered_and_so_are_colleagues_at_one_address() {
    let app = TestApp::new().await;
    stop(&app, "Acme <info@acme.example>").await;
    import(&app, SHEET).await;
    assert_eq!([verdict(&app, "Ann Lee").await, verdict(&app, "Bo Kim").await], ["do_not_contact"; 2]);
    assert_eq!((briefed(&app).await.len(), app.differences().await), (2, Vec::new()));
}

#[tokio::test]
async fn a_mail_to_an_imported_leads_address_names_the_lead_unless_that_is_forgotten() {
    let app = TestApp::new().await;
    import(&app, SHEET).await;
    let pia = logged_on(&app, json!({ "contact": "Pia Roth" })).await;
    assert!(has_hint(&app.log(json!({ "contact": "pia@roth.example" })).await, pia.as_str().unwrap()));

    let quin = logged_on(&app, json!({ "contact": "Quin Fox" })).await;
    app.ok("forget", json!({ "opportunity_id": quin })).await;
    assert!(!has_hint(&app.log(json!({ "contact": "quin@fox.example" })).await, "same email address"));
}

#[tokio::test]
async fn more_rows_with_several_addresses_than_a_transaction_holds_are_all_tied() {
    let app = TestApp::new().await;
    let rows: Vec<_> = (0..50).map(|n| format!("Lead {n},all@a.example l{n}@a.example l{n}@b.example\n")).collect();
    assert_eq!(import(&app, &format!("Name,Email\n{}", rows.concat())).await["new_opportunities"], 50);
    stop(&app, "all@a.example").await;
    assert_eq!(verdict(&app, "Lead 49").await, "do_not_contact");
    assert_eq!(app.differences().await, [""; 0]);
}
