//! An import respects people who were forgotten or who asked us to stop.

use growthlog::files::export::Format;
use serde_json::{Value, json};

use super::{everyone, refusal};
use crate::files::{export, import};
use crate::support::TestApp;

async fn verdict(app: &TestApp, target: Value) -> Value {
    app.ok("get_opportunity", target).await["advice"]["verdict"].take()
}

async fn forget(app: &TestApp, target: Value) {
    let id = app.ok("get_opportunity", target).await["opportunity"]["id"].take();
    app.ok("forget", json!({ "opportunity_id": id })).await;
}

#[tokio::test]
async fn whoever_was_forgotten_under_another_url_or_name_stays_out() {
    let app = TestApp::new().await;
    import(&app, "Name,Website\nAnn Lee,https://annco.example\nBo Ek,\n").await;
    forget(&app, json!({ "url": "https://annco.example" })).await;
    forget(&app, json!({ "contact": "Bo Ek" })).await;
    let sheet = "Name,Website,LinkedIn\nAnn Lee,https://annco.example,https://www.linkedin.com/in/ann-lee\n\
                 Bo Ek,,https://www.linkedin.com/in/bo-ek\nCy,,\n";
    assert_eq!(import(&app, sheet).await["forgotten"], json!(["2", "3"]));
    assert_eq!(everyone(&app).await, ["Cy: discovered"]);

    // This Bo Ek is a namesake.
    app.ok("track", json!({ "type": "opportunity", "url": "https://www.linkedin.com/in/bo-ek", "title": "Bo Ek" }))
        .await;
    assert_eq!(import(&app, sheet).await["forgotten"], json!(["2"]));
}

#[tokio::test]
async fn a_request_to_stop_is_kept_without_text_although_its_row_is_left_out_as_forgotten() {
    let app = TestApp::new().await;
    import(&app, "Name\nBo Ek\nCy Orr\n").await;
    forget(&app, json!({ "contact": "Bo Ek" })).await;
    forget(&app, json!({ "contact": "Cy Orr" })).await;
    let profile = "https://www.linkedin.com/in/bo-ek";
    let sheet = format!("Name,LinkedIn,Status\nBo Ek,{profile},Unsubscribed\nCy Orr,,Unsubscribed\n");
    assert_eq!(import(&app, &sheet).await["forgotten"], json!(["2", "3"]));
    let items = app.wire.items();
    assert!(["Bo Ek", "bo-ek", "Cy Orr"].iter().all(|text| !json!(items).to_string().contains(text)));
    import(&app, &sheet).await;
    assert_eq!((app.wire.items(), app.differences().await.len()), (items, 0));

    let copy = app.another_workspace().await;
    import(&copy, &export(&app, Format::Jsonl).await).await;
    for app in [app, copy] {
        for mut target in [json!({ "url": profile }), json!({ "contact": "Cy Orr" })] {
            target["type"] = "opportunity".into();
            assert_eq!(app.ok("track", target).await["opportunity"]["do_not_contact"], true);
        }
    }
}

#[tokio::test]
async fn a_request_to_stop_covers_the_rows_own_profile_and_no_colleague() {
    let app = TestApp::new().await;
    let profile = "https://www.linkedin.com/in/cat-poe";
    let note = format!("LinkedIn: {profile}");
    app.ok("track", json!({ "type": "opportunity", "url": "https://catco.example", "title": "Cat Poe", "note": note }))
        .await;
    app.log(json!({ "contact": "cat@catco.example" })).await;
    import(&app, "Name,Website\nDee Fox,https://deeco.example\n").await;
    let sheet = format!(
        "Name,Website,LinkedIn,Email,Status,Notes\nCat Poe,https://catco.example,{profile},cat@catco.example,Do not contact,\n\
         Eli Gray,https://deeco.example,,,Do not contact,https://x.com/friend\n"
    );
    import(&app, &sheet).await;
    for target in [
        json!({ "url": profile }),
        json!({ "url": "https://catco.example" }),
        json!({ "contact": "cat@catco.example" }),
    ] {
        assert_eq!(verdict(&app, target.clone()).await, "do_not_contact", "{target}");
    }
    for url in ["https://deeco.example", "https://x.com/friend"] {
        assert_ne!(verdict(&app, json!({ "url": url })).await, "do_not_contact", "{url}");
    }
    assert_eq!(import(&app, &sheet).await["imported"], 0);
    assert_eq!(app.differences().await, [""; 0]);
}

#[tokio::test]
async fn a_request_to_stop_holds_for_its_email_under_any_name() {
    let (ray, raymond) = ("Ray Yu,ray@example.com,Unsubscribed\n", "Raymond Yu,ray@example.com,Contacted\n");
    let together = format!("{raymond}{ray}");
    for sheets in [&[ray, raymond][..], &[raymond, ray], &[together.as_str()]] {
        let app = TestApp::new().await;
        for rows in sheets {
            import(&app, &format!("Name,Email,Status\n{rows}")).await;
        }
        assert_eq!(verdict(&app, json!({ "contact": "Raymond Yu" })).await, "do_not_contact", "{sheets:?}");
        let by_email = app.log(json!({ "contact": "ray@example.com" })).await;
        assert!(by_email["hints"].to_string().contains("asked not to be contacted"), "{sheets:?}");
        assert_eq!(app.differences().await, [""; 0]);
    }
}

#[tokio::test]
async fn a_column_of_authors_ties_each_post_to_its_author() {
    let app = TestApp::new().await;
    import(
        &app,
        "URL,Author,Status\nhttps://redd.it/1hh001,u/shauth,Do not contact\nhttps://redd.it/1hh002,shauth,New\n",
    )
    .await;
    import(&app, "URL,Author\nhttps://redd.it/1hh003,u/shauth\n").await;
    for url in ["https://www.reddit.com/user/shauth", "https://redd.it/1hh002", "https://redd.it/1hh003"] {
        assert_eq!(verdict(&app, json!({ "url": url })).await, "do_not_contact", "{url}");
    }
    assert_eq!(app.differences().await, [""; 0]);
}

#[tokio::test]
async fn a_list_of_emails_finds_the_people_who_have_them() {
    let app = TestApp::new().await;
    import(&app, "Name,Email,Status\nBe Ho,be@x.example,Sent\nCy Li,cy@x.example,Won\n").await;
    for sheet in
        ["Email\nbe@x.example\n", "Name\nbe@x.example\n", "Email,Unsubscribed\nbe@x.example,yes\ncy@x.example,yes\n"]
    {
        assert_eq!(import(&app, sheet).await["new_opportunities"], 0, "{sheet}");
    }
    assert_eq!(everyone(&app).await, ["Be Ho: dropped", "Cy Li: converted"]);
    for contact in ["Be Ho", "Cy Li"] {
        assert_eq!(verdict(&app, json!({ "contact": contact })).await, "do_not_contact");
    }
    assert!(refusal("Reddit\nEmail\nForum\n").starts_with("no row of headings"));
}

#[tokio::test]
async fn those_who_left_a_mailing_list_are_found_under_any_of_its_headings() {
    for (heading, left, stayed) in [
        ("UNSUB_TIME", "2018-07-23 12:19:27", ""),
        ("unsubscribed_at", "2024-03-01T10:00:00Z", ""),
        ("unsubscription_date", "2024-03-01", ""),
        ("subscriber_type", "unsubscribed", "regular"),
        ("Newsletter", "Opted out", "no"),
        ("Opted out of email: Marketing Information", "Yes", "No"),
        ("Opted out of email: One to One", "true", ""),
        ("email_disabled", "TRUE", "FALSE"),
        ("subscribed_to_emails", "false", "true"),
        ("subscribed_to_emails", "no", "Subscribed"),
        ("Email status", "complained", "no"),
    ] {
        let app = TestApp::new().await;
        import(&app, &format!("Email,{heading}\nleft@a.example,{left}\nstayed@a.example,{stayed}\n")).await;
        for (contact, expected) in [("left@a.example", "do_not_contact"), ("stayed@a.example", "go")] {
            assert_eq!(verdict(&app, json!({ "contact": contact })).await, expected, "{heading}: {contact}");
        }
    }
}

const KIM: &str = "https://www.linkedin.com/in/kimkay";

/// Each way gives a lead with an address and a profile. Only in the last is the profile its own URL.
fn ways_to_import_kim() -> [Vec<String>; 4] {
    let connections = format!("First Name,Last Name,URL,Email Address\nKim,Kay,{KIM},kim@k.example\n");
    [
        vec!["Email\nkim@k.example\n".into(), connections.clone()],
        vec!["Name,Email,Channel\nKim Kay,kim@k.example,X\n".into(), connections.clone()],
        vec![format!("Name,URL,LinkedIn,Email\nKim Kay,https://x.com/kim,{KIM},kim@k.example\n")],
        vec![connections],
    ]
}

#[tokio::test]
async fn a_stop_on_a_leads_address_or_profile_holds_for_both_also_through_a_csv_export() {
    let targets = [json!({ "url": KIM }), json!({ "contact": "kim@k.example" })];
    for (sheets, stop) in ways_to_import_kim().iter().flat_map(|sheets| targets.clone().map(|stop| (sheets, stop))) {
        let app = TestApp::new().await;
        for sheet in sheets {
            import(&app, sheet).await;
        }
        let mut stop = stop;
        stop["do_not_contact"] = true.into();
        app.log(stop.clone()).await;
        let copy = app.another_workspace().await;
        import(&copy, &export(&app, Format::OpportunitiesCsv).await).await;
        for app in [app, copy] {
            for target in &targets {
                assert_eq!(
                    verdict(&app, target.clone()).await,
                    "do_not_contact",
                    "{target} after {stop} in {sheets:?}"
                );
            }
            assert_ne!(verdict(&app, json!({ "url": "https://x.com/kimkay" })).await, "do_not_contact");
            assert_eq!(app.differences().await, [""; 0]);
        }
    }
}

#[tokio::test]
async fn a_profile_that_comes_after_the_stop_is_covered() {
    let app = TestApp::new().await;
    import(&app, "email,email_disabled\nkim@k.example,true\n").await;
    let connections = format!("First Name,Last Name,URL,Email Address\nKim,Kay,{KIM},kim@k.example\n");
    assert_eq!(import(&app, &connections).await["new_opportunities"], 0);
    assert_eq!(verdict(&app, json!({ "url": KIM })).await, "do_not_contact");
    assert_eq!(app.differences().await, [""; 0]);
}

#[tokio::test]
async fn a_stop_holds_for_both_leads_that_have_one_profile_under_different_names() {
    let targets =
        [json!({ "url": KIM }), json!({ "contact": "kim@k.example" }), json!({ "contact": "kay@new.example" })];
    for mut stop in targets.clone() {
        let app = TestApp::new().await;
        for lead in ["Kim Kay,kim@k.example", "Kimberly Kay,kay@new.example"] {
            assert_eq!(import(&app, &format!("Name,Email,LinkedIn\n{lead},{KIM}\n")).await["new_opportunities"], 1);
        }
        stop["do_not_contact"] = true.into();
        app.log(stop.clone()).await;
        for target in &targets {
            assert_eq!(verdict(&app, target.clone()).await, "do_not_contact", "{target} after {stop}");
        }
    }
}

#[tokio::test]
async fn a_csv_export_keeps_a_stop_for_all_that_its_person_is_known_by() {
    let app = TestApp::new().await;
    import(&app, "Name,Twitter,Unsubscribed\nAnn Lee,https://twitter.com/annlee,yes\n").await;
    import(&app, "Name,Email\nBo Ek,bo@b.example\n").await;
    let bo = app.log(json!({ "contact": "Bo Ek", "do_not_contact": true })).await["opportunity"]["id"].take();
    app.ok("track", json!({ "id": bo, "note": "Likes tea" })).await;
    let post = json!({ "url": "https://redd.it/1hh001", "author": "u/boek" });
    for other in [json!({ "contact": "Bo <ek@c.example>" }), json!({ "contact": "Bobo" }), post] {
        let id = app.log(other).await["opportunity"]["id"].take();
        app.ok("merge_opportunities", json!({ "from_id": id, "into_id": bo })).await;
    }

    let copy = app.another_workspace().await;
    import(&copy, &export(&app, Format::OpportunitiesCsv).await).await;

    let urls = ["x.com/annlee", "redd.it/1hh001", "reddit.com/user/boek"].map(|url| json!({ "url": url }));
    let contacts = ["bo@b.example", "ek@c.example", "Bobo"].map(|contact| json!({ "contact": contact }));
    for target in urls.into_iter().chain(contacts) {
        assert_eq!(verdict(&copy, target.clone()).await, "do_not_contact", "{target}");
    }
    assert_eq!(copy.differences().await, [""; 0]);
}

#[tokio::test]
async fn a_stop_covers_the_handles_in_its_row_and_not_whoever_referred_them() {
    let app = TestApp::new().await;
    let headings = "Name,Email,Reddit,Twitter Username,GitHub handle,Twitter followers,Referred by,Unsubscribed";
    let row = format!("Bo Li,bo@b.example,https://reddit.com/user/boli,@boli,boli,many,{KIM},yes");
    import(&app, &format!("{headings}\n{row}\n")).await;
    let copy = app.another_workspace().await;
    import(&copy, &export(&app, Format::OpportunitiesCsv).await).await;

    for app in [&app, &copy] {
        for url in ["reddit.com/user/boli", "x.com/boli", "github.com/boli"] {
            assert_eq!(verdict(app, json!({ "url": url })).await, "do_not_contact", "{url}");
        }
        for url in [KIM, "x.com/many"] {
            assert_eq!(verdict(app, json!({ "url": url })).await, "go", "{url}");
        }
    }
}

#[tokio::test]
async fn a_csv_export_keeps_the_stop_of_a_commenter_who_has_only_a_name() {
    let app = TestApp::new().await;
    let stop = async |name: &str| {
        let action = json!({ "direction": "in", "url": "https://forum.example/t/foo/12/3" });
        app.log(json!({ "author": name, "do_not_contact": true, "action": action })).await["opportunity"]["id"].take()
    };
    app.ok("merge_opportunities", json!({ "from_id": stop("Bobby").await, "into_id": stop("Bob Ray").await })).await;

    let copy = app.another_workspace().await;
    import(&copy, &export(&app, Format::OpportunitiesCsv).await).await;

    for name in ["Bob Ray", "Bobby"] {
        let on = |site: &str| json!({ "url": format!("https://{site}/t/bar/99"), "author": name });
        assert_eq!(verdict(&copy, on("forum.example")).await, "do_not_contact", "{name}");
        assert_eq!(verdict(&copy, on("other.example")).await, "go", "{name}");
    }
}
