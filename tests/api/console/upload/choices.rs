//! Seeing how a sheet is read, and correcting it.

use serde_json::json;

use super::{Browser, PAGE, UPLOAD, WORKBOOK, kept, opportunities};
use crate::files::import;
use crate::support::TestApp;
use crate::support::function::Function;

#[tokio::test]
async fn a_column_a_stage_and_the_order_of_dates_are_corrected_before_anything_is_written() {
    let app = TestApp::new().await;
    let mut browser = Browser::signed_in(&app).await;
    for page in ["/console", "/console/settings"] {
        assert_eq!(browser.open(page).await.link("Import a sheet").unwrap(), PAGE);
    }
    assert_eq!(browser.open(PAGE).await.form("Upload").action, UPLOAD);

    let page = browser.upload("Wer,Status,Last contact\n<b>Ann</b>,Done,03/02/2025\nBo,New,\n").await;
    page.shows(200, "No column is known to hold a name").shows(200, "<b>Ann</b>").shows(200, "<my> leads");
    let page = browser.check_again(page.form("Check again").choosing("Wer", "name")).await;
    page.shows(200, "\"03/02/2025\" could be day first or month first");
    let page = browser.check_again(page.form("Check again").with("order", "day_first")).await;
    page.shows(200, "row 2, column B (Status): \"Done\"").shows(200, "say under “Stages” which it is");
    assert!(!page.text.contains("--"), "{}", page.text);
    let page = browser.submit(&page.form("Import")).await;
    page.shows(400, "some rows have problems");
    assert_eq!(opportunities(&app).await.len(), 0);

    let form = page.form("Import").choosing("Done", "converted");
    browser.submit(&form).await.shows(200, "Imported: 2 rows");
    let ann = app.ok("get_opportunity", json!({ "contact": "<b>Ann</b>" })).await["opportunity"].take();
    assert_eq!(ann["stage"], "converted");
    assert!(ann["last_action_at"].as_str().unwrap().starts_with("2025-02-03"), "{ann}");
    browser.submit(&form).await.shows(200, "Imported: 2 rows");
    assert_eq!((opportunities(&app).await.len(), kept(&app).len()), (2, 0));
}

#[tokio::test]
async fn an_untouched_form_imports_what_the_command_does() {
    let app = TestApp::new().await;
    let mut browser = Browser::signed_in(&app).await;
    for sheet in
        [include_str!("../../../cases/sheets/hubspot_wide.csv"), include_str!("../../../cases/sheets/apollo.csv")]
    {
        let page = browser.upload(sheet).await;
        assert!(page.response.text.len() < 100_000);
        browser.submit(&page.form("Import")).await.shows(200, "The last sheet is imported");
        let again = import(&app, sheet).await;
        assert!(again["imported"] == 0 && again["already_imported"] != 0, "{again}");
    }
}

#[tokio::test]
async fn any_column_of_a_wide_sheet_can_be_corrected_and_bad_rows_skipped() {
    let app = TestApp::new().await;
    let mut browser = Browser::signed_in(&app).await;
    let (headings, values): (String, String) = (0..200).map(|n| (format!("Extra {n},"), format!("v{n},"))).unzip();
    let page = browser.upload(format!("{headings}Name,Stage\n{values}Ann,New\n{values}Bo,Maybe?\n")).await;
    assert!(page.response.text.len() < 100_000 && !page.text.contains("shortened to keep"));
    let form = page.form("Import").with("about.column.other", "Extra 199").with("column.other", "channel");
    browser.submit(&form.with("skip_problems", "true")).await.shows(200, "Imported: 1 row");
    assert_eq!(opportunities(&app).await[0]["channel"], "v199");
}

#[tokio::test]
async fn the_encoding_is_asked_for() {
    let app = TestApp::new().await;
    let mut browser = Browser::signed_in(&app).await;
    let page = browser.upload(b"Name\nRen\xe9e\n").await;
    page.shows(200, "Line 2 is not UTF-8 text");
    let page = browser.check_again(page.form("Check again").with("encoding", "windows-1252")).await;
    browser.submit(&page.shows(200, "Renée").form("Import")).await;
    assert_eq!(opportunities(&app).await[0]["contact"], "Renée");
}

#[tokio::test]
async fn a_workbook_passes_the_gateway_and_its_tabs_can_be_left_out() {
    let app = TestApp::new().await;
    let function = Function::start(&app).await;
    let mut browser = Browser::new(&app, Some(&function));
    browser.sign_in(PAGE, &app.key).await;
    let whole = browser.upload(WORKBOOK).await.form("Import");
    let tabs: Vec<_> = whole.fields.keys().filter(|name| name.starts_with("tab.")).collect();
    assert!(tabs.len() > 1);
    let none = tabs.iter().fold(whole.clone(), |form, tab| form.with(tab, "skip"));
    browser.check_again(none).await.shows(200, "No column is known");
    browser.submit(&whole.with("skip_problems", "true")).await.shows(200, "The last sheet is imported");
    assert!(!opportunities(&app).await.is_empty());
}

#[tokio::test]
async fn an_unknown_word_is_one_line_however_many_rows_have_it_and_its_control_comes_first() {
    let app = TestApp::new().await;
    let rows: String = (0..30).map(|n| format!("Quenby {n},Parked\n")).collect();

    let page = Browser::signed_in(&app).await.upload(format!("Name,Stage\n{rows}Bo,Done\n")).await;

    page.shows(200, "30 rows, first in row 2, column B (Stage): \"Parked\"").shows(200, "row 32, column B");
    assert_eq!(page.text.matches("is not a known stage").count(), 2);
    assert!(page.text.find("Choose a stage").unwrap() < page.text.find("is not a known stage").unwrap());
    assert!(!page.text.contains("willing_to_talk"));
}
