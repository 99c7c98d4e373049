//! An email address identifies a person.

use futures_util::future::join_all;
use growthlog::domain::people::email::addresses_in;
use serde_json::{Value, json};

use super::{advice, briefed, claim_one, has_hint, logged_on};
use crate::files::import;
use crate::files::moved;
use crate::support::{TestApp, action, thread};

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
    assert_eq!(addresses_in("No@Email.com na@na.com test@test.com none@a.example na@li.example"), ["na@li.example"]);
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
        assert_eq!((briefed(&app).await.len(), app.differences().await), (1, Vec::new()));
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
async fn every_spelling_leads_to_the_first_contact() {
    for first in SPELLINGS {
        let app = TestApp::new().await;
        let id = logged_on(&app, json!({ "contact": first, "stage": "contacted" })).await;
        for contact in SPELLINGS {
            let claimed = claim_one(&app, json!({ "contact": contact })).await;
            assert_eq!([&claimed["verdict"], &claimed["opportunity_id"]], [&json!("answered"), &id], "{contact}");
            let reply = json!({ "contact": contact, "action": { "direction": "in" }, "idempotency_key": contact });
            assert_eq!(logged_on(&app, reply.clone()).await, id);
            assert_eq!(app.log(reply).await["duplicate"], true);
            let answer = json!({ "contact": "ＧＩＮＡ＠shop.example", "action": { "direction": "out" } });
            assert_eq!(logged_on(&app, answer).await, id);
            let tracked = app.ok("track", json!({ "type": "opportunity", "contact": contact })).await;
            assert_eq!([&tracked["opportunity"]["id"], &tracked["created"]], [&id, &json!(false)]);
        }
        let briefing = app.briefing().await;
        assert_eq!([&briefing["funnel"]["contacted"], &briefing["totals"]["unanswered"]], [1, 0]);
        assert_eq!(app.differences().await, [""; 0]);
    }
}

#[tokio::test]
async fn of_agents_that_spell_a_new_address_differently_one_may_write() {
    let app = TestApp::new().await;
    let claims = join_all(SPELLINGS.map(|contact| claim_one(&app, json!({ "contact": contact })))).await;
    assert_eq!(claims.iter().filter(|claim| claim["verdict"] == "go").count(), 1);
    assert_eq!(claims.iter().filter(|claim| claim["verdict"] == "claimed").count(), 4);

    app.ok("track", json!({ "type": "opportunity", "contact": SPELLINGS[1] })).await;
    assert_eq!(verdict(&app, SPELLINGS[1]).await, "claimed");
    app.log(json!({ "contact": SPELLINGS[2], "stage": "contacted" })).await;
    assert_eq!(verdict(&app, SPELLINGS[0]).await, "answered");
}

#[tokio::test]
async fn a_mail_that_was_claimed_and_sent_counts_once_against_the_pace() {
    let app = TestApp::new().await;
    app.ok("remember", json!({ "community": "email", "max_per_week": 2 })).await;
    for (contact, expected) in [("A <a@a.example>", "go"), ("B <b@b.example>", "go"), ("C <c@c.example>", "too_often")]
    {
        assert_eq!(claim_one(&app, json!({ "contact": contact })).await["verdict"], expected, "{contact}");
        app.log(json!({ "contact": contact, "action": { "direction": "out", "channel": "email" } })).await;
    }
}

#[tokio::test]
async fn a_batch_puts_two_spellings_on_one_contact() {
    let app = TestApp::new().await;
    let actions = SPELLINGS.map(|contact| action(json!({ "contact": contact, "stage": "contacted" })));
    app.ok("log_actions", json!({ "actions": actions })).await;
    assert_eq!(app.briefing().await["funnel"]["contacted"], 1);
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
async fn an_address_stands_for_the_one_lead_that_has_it_unless_that_is_forgotten() {
    let app = TestApp::new().await;
    import(&app, SHEET).await;
    import(&app, "Name,Email,Status,Channel\nNed,ned@a.example,Not interested,\nOda,oda@a.example,New,LinkedIn\n")
        .await;
    assert_eq!(
        [verdict(&app, "pia@roth.example").await, verdict(&app, "ned@a.example").await],
        ["answered", "dismissed"]
    );
    assert_eq!(claim_one(&app, json!({ "contact": "Oda" })).await["verdict"], "go");
    assert_eq!(verdict(&app, "O. <oda@a.example>").await, "claimed");
    let oda = logged_on(&app, json!({ "contact": "Oda" })).await;
    app.ok("remember", json!({ "community": "email", "off_limits": true })).await;
    assert_eq!([verdict(&app, "oda@a.example").await, verdict(&app, "Oda").await], ["off_limits", "go"]);
    assert_eq!(logged_on(&app, json!({ "contact": "oda@a.example" })).await, oda);

    app.ok("forget", json!({ "opportunity_id": oda })).await;
    assert_ne!(logged_on(&app, json!({ "contact": "oda@a.example" })).await, oda);
    assert_eq!(app.differences().await, [""; 0]);
}

#[tokio::test]
async fn an_address_that_leads_share_stands_for_none_of_them() {
    let app = TestApp::new().await;
    import(&app, SHEET).await;
    let first = app.log(json!({ "contact": "Acme <info@acme.example>" })).await;
    assert!(has_hint(&first, "same email address"));
    assert_eq!(first["opportunity"]["events"], 1);
    assert_eq!(logged_on(&app, json!({ "contact": "info@acme.example" })).await, first["opportunity"]["id"]);
}

#[tokio::test]
async fn a_row_goes_to_the_contact_that_was_logged_under_its_address() {
    for contact in ["pia@roth.example", "Pia <pia@roth.example>"] {
        let app = TestApp::new().await;
        app.log(json!({ "contact": contact, "stage": "contacted" })).await;
        import(&app, "Name,Email,Status\nPia Roth,Pia@roth.example,New\n").await;
        assert_eq!(app.briefing().await["funnel"]["discovered"], 0, "{contact}");
    }
}

#[tokio::test]
async fn only_one_colleague_takes_over_the_contact_of_a_shared_address() {
    let app = TestApp::new().await;
    app.log(json!({ "contact": "info@acme.example" })).await;
    assert_eq!(import(&app, SHEET).await["new_opportunities"], 3);
    assert_eq!(import(&app, SHEET).await["already_imported"], 4);
    assert_eq!(import(&app, "Name,Email\nCy Orr,info@acme.example\n").await["new_opportunities"], 1);
}

#[tokio::test]
async fn forgetting_a_lead_keeps_a_stop_that_reached_its_other_addresses_through_it() {
    let profile = "https://www.linkedin.com/in/camb";
    for refusing in [json!({ "contact": "cam@home.example" }), json!({ "url": thread(1), "author": profile })] {
        let app = TestApp::new().await;
        app.log(refusing.clone()).await;
        import(&app, &format!("Name,Email,LinkedIn\nCam Brown,cam@work.example;cam@home.example,{profile}\n")).await;
        let mut stop = refusing;
        stop["do_not_contact"] = true.into();
        app.log(stop).await;
        let lead =
            app.ok("get_opportunity", json!({ "contact": "cam@work.example" })).await["opportunity"]["id"].take();
        app.ok("forget", json!({ "opportunity_id": lead })).await;
        for contact in ["cam@work.example", "cam@home.example"] {
            assert_eq!(verdict(&app, contact).await, "do_not_contact", "{contact}");
        }
        assert_eq!(app.differences().await, [""; 0]);
    }
}

#[tokio::test]
async fn a_post_whose_author_is_an_address_is_that_persons_but_takes_none_of_their_mail() {
    let app = TestApp::new().await;
    let post = json!({ "url": "https://blog.example/p/1", "author": "Gina@shop.example" });
    assert!(advice(&app, post.clone()).await["reason"].as_str().unwrap().contains("new to us"));
    let id = logged_on(&app, post.clone()).await;
    assert_ne!(stop(&app, SPELLINGS[1]).await["opportunity"]["id"], id);
    assert_eq!(advice(&app, post).await["verdict"], "do_not_contact");
}

#[tokio::test]
async fn a_stop_under_a_name_that_is_new_says_that_it_covers_nobody_else() {
    let app = TestApp::new().await;
    import(&app, SHEET).await;
    for (contact, is_hinted) in [("Pia", true), ("Pia Roth", false), ("new@a.example", false), ("u/anna", false)] {
        assert_eq!(has_hint(&stop(&app, contact).await, "nickname is new"), is_hinted, "{contact}");
    }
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

#[tokio::test]
async fn a_shared_address_stands_for_the_one_lead_whom_we_have_written_to() {
    let app = TestApp::new().await;
    import(&app, "Name,Email\nBob Ray,bob@b.example\n").await;
    let bob = logged_on(&app, json!({ "contact": "bob@b.example", "stage": "contacted" })).await;
    assert_eq!(import(&app, "Name,Email\nRobert Ray,bob@b.example\n").await["new_opportunities"], 1);
    assert_eq!(verdict(&app, "bob@b.example").await, "answered");
    assert_eq!(logged_on(&app, json!({ "contact": "bob@b.example", "action": { "direction": "in" } })).await, bob);

    app.log(json!({ "contact": "Robert Ray", "stage": "contacted" })).await;
    assert_eq!(verdict(&app, "bob@b.example").await, "answered");
}

#[tokio::test]
async fn a_mail_counts_against_the_pace_of_email_whatever_the_channel_of_its_lead() {
    let with_profiles = "Name,Email,LinkedIn\nA,a@a.example,linkedin.com/in/aaa\nB,b@b.example,linkedin.com/in/bbb\n";
    for sheet in [with_profiles, "Name,Email\nA,a@a.example\nB,b@b.example\n", "Name\nSomeone Else\n"] {
        for channel in [Some("email"), None] {
            let app = TestApp::new().await;
            import(&app, sheet).await;
            app.ok("remember", json!({ "community": "email", "max_per_week": 1 })).await;
            assert_eq!(verdict(&app, "b@b.example").await, "go");
            app.log(json!({ "contact": "a@a.example", "action": { "direction": "out", "channel": channel } })).await;
            assert_eq!(verdict(&app, "b@b.example").await, "too_often", "{sheet} {channel:?}");
            assert_eq!(app.differences().await, [""; 0]);
        }
    }
}

#[tokio::test]
async fn a_stop_covers_a_leads_further_addresses_and_nobody_with_the_same_placeholder() {
    let app = TestApp::new().await;
    let sheet = "Name,Email,Additional email addresses,Status\n\
                 Hal Ito,email_not_unlocked@domain.com,hal@h.example;ito@h.example,Do not contact\n\
                 Ida Jo,email_not_unlocked@domain.com,,New\n";
    import(&app, sheet).await;
    assert_eq!([verdict(&app, "ito@h.example").await, verdict(&app, "Ida Jo").await], ["do_not_contact", "go"]);
}
