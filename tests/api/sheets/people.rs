//! One opportunity a person, within a sheet and from one import to the next.

use serde_json::{Value, json};

use super::*;
use crate::files::import;
use crate::support::TestApp;

const HEADINGS: &str = "Name,Email,Company,Status\n";
const TESSELLATE: &str = "Wei Zhang,wei@tessellate.example,Tessellate,Won\n";
const QUILLON: &str = "Wei Zhang,wzhang@quillon.example,Quillon,Contacted\n";

/// Each notice as `row kind`.
fn notices(report: &Value) -> Vec<String> {
    let line = |notice: &Value| format!("{} {}", notice["row"], notice["kind"].as_str().unwrap());
    report["people"].as_array().unwrap().iter().map(line).collect()
}

#[track_caller]
fn assert_people(sheet: &str, subjects: &[&str], expected_notices: &[&str]) {
    let sheet = read(sheet, None).unwrap();
    let outline = outline(&sheet.rows);
    assert_eq!(outline.iter().map(|row| row.split(" | ").next().unwrap()).collect::<Vec<_>>(), subjects);
    assert_eq!(notices(&json!(sheet.report)), expected_notices);
}

#[test]
fn rows_for_one_person_stay_one() {
    assert_people("Name,Email,Company\nAnn,a@x.example,Acme\nAnn,A@x.example,Globex\nAnn,,", &["Ann"; 3], &[]);
    assert_people("Name,Email,Phone\n,a@x.example,5550100\nAnn,a@x.example,", &["Ann"; 2], &["2 recognized"]);
    let sheet = "Record ID,Name,LinkedIn\n1,Ann,linkedin.com/in/a\n1,Ann,linkedin.com/in/b";
    assert_people(sheet, &["linkedin.com/in/a"; 2], &["3 recognized"]);
    assert_people("Record ID,Name,Company\n7,Ann,Acme\n7.0,Ann,Globex\n,Ann,Ａｃｍｅ", &["Ann"; 3], &[]);
    let sheet = "Name,Email,Company,LinkedIn,Website\nAnn,a@x.example,Acme,,acme.example\n\
                 Ann,a@x.example,,linkedin.com/in/a,\nBo,,,,acme.example";
    assert_people(sheet, &["linkedin.com/in/a", "linkedin.com/in/a", "Bo"], &["2 recognized", "4 kept_apart"]);
    assert_people("ID,Name,Company\n1,Ann,Acme\n2,Ann,\"ACME, Inc.\"", &["Ann"; 2], &[]);
    assert_people("Name,Phone\nAnn,+1 512 555 0101\nAnn,(512) 555-0101", &["Ann"; 2], &[]);
    assert_people("Name,Website\nAcme,acme.example\nAcme Inc,acme.example", &["acme.example/"; 2], &[]);
}

#[test]
fn one_persons_posts_and_sites_stay_several() {
    let sheet = "URL,Name,Email\nx.example/p/1,Ann,a@x.example\nx.example/p/2,Ann,a@x.example\n\
                 one.example,Ann,a@x.example\ntwo.example,Ann,a@x.example";
    assert_people(sheet, &["x.example/p/1", "x.example/p/2", "one.example/", "two.example/"], &[]);
    let sheet = "Reddit link,Name,LinkedIn URL\nx.example/p/1,Ann,linkedin.com/in/ann";
    assert_people(sheet, &["x.example/p/1"], &[]);
}

#[test]
fn people_who_plainly_differ_stay_apart() {
    let apart = ["2 kept_apart", "3 kept_apart"];
    let sheet = "Name,Company,Email\nAnn,Acme,a@acme.example\nAnn,Acme,b@acme.example";
    assert_people(sheet, &["Ann (a@acme.example)", "Ann (b@acme.example)"], &apart);
    let sheet = "Name,Company,Phone,Email\nAnn,Acme,5550100,a@acme.example\nAnn,Acme,5550100,b@acme.example";
    assert_people(sheet, &["Ann (a@acme.example)", "Ann (b@acme.example)"], &apart);
    assert_people("Record ID,First Name\n1,Ann\n2,Ann", &["Ann (1)", "Ann (2)"], &apart);
    let sheet = "Record ID,Name,Company\n8.6E+10,Ann,Acme\n8.6E+10,Ann,Globex";
    assert_people(sheet, &["Ann (Acme)", "Ann (Globex)"], &apart);
    let sheet = "Name,LinkedIn,Email\nAnn,linkedin.com/in/a,a@x.example\nBo,linkedin.com/in/a,b@x.example";
    assert_people(sheet, &["Ann", "Bo"], &apart);
    assert_people("Name,Surname\nAnn,Lee\nAnn,Wu", &["Ann (Lee)", "Ann (Wu)"], &apart);
    assert_people("Name,Handle\nAnn,@al\nAnn,@aw", &["Ann (al)", "Ann (aw)"], &apart);
    assert_people("Name,Website\nAnn,acme.example\nBo,acme.example", &["Ann", "Bo"], &apart);
    assert_people(
        "Name,URL,Email\nAnn,x.example/p/1,a@x.example\nBo,x.example/p/1,b@x.example",
        &["Ann", "Bo"],
        &apart,
    );
    assert_people("Name,Email\nAnn,info@acme.example\nBo,info@acme.example", &["Ann", "Bo"], &[]);
}

#[test]
fn rows_that_may_be_two_people_are_named() {
    let sheet = "Name,URL\nAnn,x.example/p/1\nBo,x.example/p/1";
    assert_people(sheet, &["x.example/p/1"; 2], &["2 maybe_shared", "3 maybe_shared"]);
    let sheet = "Name,Company\nAnn,Acme\nAnn,Globex\nAnn,";
    assert_people(sheet, &["Ann (Acme)", "Ann (Globex)", "Ann"], &["2 kept_apart", "3 kept_apart", "4 maybe_shared"]);
}

#[test]
fn a_name_has_a_bounded_number_of_people() {
    let rows: String = (0..=sheet::MAX_NAMESAKES).map(|n| format!("Ann,{n:04}@x.example\n")).collect();
    let sheet = read(format!("Name,Email\n{rows}"), None).unwrap();
    assert_problems(&sheet, &["row 1002: \"Ann\" is the name of more than 1000 different people"]);
}

#[tokio::test]
async fn namesakes_are_known_again_in_any_order_and_alone() {
    let app = TestApp::new().await;
    import(&app, &[HEADINGS, TESSELLATE, QUILLON].concat()).await;
    for again in [[HEADINGS, QUILLON, TESSELLATE].concat(), [HEADINGS, QUILLON].concat()] {
        assert_eq!(import(&app, &again).await["imported"], 0);
    }
    import(&app, &[HEADINGS, "Wei Zhang,wzhang@quillon.example,Harrow,Replied"].concat()).await;
    assert_eq!(everyone(&app).await, ["Wei Zhang (Quillon): replied", "Wei Zhang (Tessellate): converted"]);
}

#[tokio::test]
async fn a_namesake_from_a_later_file_stays_apart_even_after_the_notes_are_rewritten() {
    let app = TestApp::new().await;
    import(&app, &[HEADINGS, TESSELLATE].concat()).await;
    let summary = import(&app, &[HEADINGS, QUILLON].concat()).await;
    assert_eq!(notices(&summary["reading"]), ["2 kept_apart"]);
    for contact in ["Wei Zhang", "Wei Zhang (Quillon)"] {
        app.ok("track", json!({ "type": "opportunity", "contact": contact, "note": "Rewritten" })).await;
    }
    assert_eq!(import(&app, &[HEADINGS, QUILLON, TESSELLATE].concat()).await["imported"], 0);
    assert_eq!(everyone(&app).await, ["Wei Zhang (Quillon): contacted", "Wei Zhang: converted"]);
}

#[tokio::test]
async fn namesakes_that_a_user_merged_stay_merged() {
    let app = TestApp::new().await;
    import(&app, &[HEADINGS, TESSELLATE, QUILLON].concat()).await;
    let both = app.ok("list_opportunities", json!({})).await["opportunities"].take();
    app.ok("merge_opportunities", json!({ "from_id": both[0]["id"], "into_id": both[1]["id"] })).await;
    assert_eq!(import(&app, &[HEADINGS, QUILLON, TESSELLATE].concat()).await["imported"], 0);
    assert_eq!(everyone(&app).await.len(), 1);
}

#[tokio::test]
async fn a_later_export_finds_people_who_gained_a_profile_a_name_or_a_colleague() {
    let app = TestApp::new().await;
    let headings = "Record ID,Name,Email,LinkedIn,Website\n";
    import(&app, &format!("{headings}1,Ann Lee,a@x.example,,\n2,,b@x.example,,\n3,Cy Wu,,,acme.example")).await;
    let later = "1,Ann Wu,a@x.example,linkedin.com/in/ann,\n2,Bo Ek,b@x.example,,\n3,Cy Wu,,,acme.example\n\
                 4,Di Fox,,,acme.example";
    let summary = import(&app, &format!("{headings}{later}")).await;
    assert_eq!(notices(&summary["reading"]), ["2 recognized", "3 recognized", "5 kept_apart"]);
    assert_eq!(import(&app, &format!("{headings}4,Di Fox,,,acme.example")).await["imported"], 0);
    let expected = ["Ann Lee", "Di Fox", "b@x.example", "https://acme.example/"].map(|it| format!("{it}: discovered"));
    assert_eq!(everyone(&app).await, expected);
}

#[tokio::test]
async fn someone_who_was_imported_under_their_website_is_not_doubled_by_their_profile() {
    let app = TestApp::new().await;
    let note = "LinkedIn: linkedin.com/in/ann";
    app.ok("track", json!({ "type": "opportunity", "url": "acme.example", "title": "Ann Lee", "note": note })).await;
    import(&app, "Name,Website,LinkedIn,Stage\nAnn Lee,acme.example,linkedin.com/in/ann,replied").await;
    assert_eq!(everyone(&app).await, ["https://acme.example/: replied"]);
}

#[tokio::test]
async fn someone_who_was_imported_under_a_nickname_is_not_doubled_by_their_full_name() {
    let app = TestApp::new().await;
    let note = "First Name: Ann\nLast Name: Lee";
    app.ok("track", json!({ "type": "opportunity", "contact": "Annie", "note": note })).await;
    import(&app, "Nickname,First Name,Last Name,Stage\nAnnie,Ann,Lee,replied").await;
    assert_eq!(everyone(&app).await, ["Annie: replied"]);
}

#[tokio::test]
async fn later_wide_exports_are_never_refused_for_the_size_of_the_note() {
    let app = TestApp::new().await;
    let headings: String = (0..120).map(|n| format!(",Property {n}")).collect();
    for (round, stage) in ["New", "Connected", "Open Deal"].into_iter().enumerate() {
        let values = format!(",value of round {round}").repeat(120);
        let sheet = format!("Name,Email,Lead Status{headings}\nAnn,a@x.example,{stage}{values}");
        assert_eq!(import(&app, &sheet).await["imported"], 1);
        assert_eq!(import(&app, &sheet).await["imported"], 0);
    }
    assert_eq!(everyone(&app).await, ["Ann: willing_to_talk"]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 150,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn the_order_of_rows_never_changes_whom_they_are_about(
        lines in prop::collection::vec(
            "(Ann|Bo),([abc]@x\\.example)?,(Acme|Globex)?,(linkedin\\.com/in/[pq])?,(one\\.example)?",
            1..7,
        ),
    ) {
        let outline_of = |lines: &[String]| outline(&rows(format!("Name,Email,Company,LinkedIn,Website\n{}", lines.join("\n"))));
        let reversed: Vec<_> = lines.iter().rev().cloned().collect();
        let mut backward = outline_of(&reversed);
        backward.reverse();
        prop_assert_eq!(outline_of(&lines), backward);
    }
}

#[tokio::test]
async fn a_customer_stays_converted_beside_a_lost_deal_or_an_opt_out() {
    let app = TestApp::new().await;
    let deals =
        "Deal - Title,Deal - Organization,Deal - Status\nA,Acme,Won\nB,Acme,Lost\nC,Globex,Lost\nD,Globex,Won\n";
    import(&app, deals).await;
    assert_eq!(everyone(&app).await, ["Acme: converted", "Globex: converted"]);
    assert_eq!(import(&app, deals).await["imported"], 0);
    let sheet = "Name,Lifecycle Stage,Unsubscribed from all email\nAnn,Customer,true";
    assert_eq!(outline(&rows(sheet)), ["Ann | - | converted, do not contact"]);
}

#[test]
fn a_suffix_and_a_customers_id_tell_namesakes_apart() {
    let apart = ["2 kept_apart", "3 kept_apart"];
    assert_people(
        "First Name,Last Name,Suffix\nJohn,Roe,Jr.\nJohn,Roe,Sr.",
        &["John Roe (Jr.)", "John Roe (Sr.)"],
        &apart,
    );
    assert_people("First Name,Last Name,Suffix\nJohn,Roe,PhD\nJohn,Roe,MBA", &["John Roe"; 2], &[]);
    assert_people("客户ID,姓名\nC1,王芳\nC2,王芳", &["王芳 (C1)", "王芳 (C2)"], &apart);
}
