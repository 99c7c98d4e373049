//! The console through the built function, in the gateway's payload format 2.0.

use growthlog::files::export::Format;
use serde_json::json;

use super::browser::Browser;
use super::budgets::heaviest;
use super::{due, opportunity, page_of};
use crate::files::export;
use crate::support::TestApp;
use crate::support::function::Function;

#[tokio::test]
async fn cookies_forms_redirects_and_downloads_pass_the_gateway() {
    let app = TestApp::new().await;
    let (id, function) = (due(&app, 1, "contacted").await, Function::start(&app).await);
    let mut browser = Browser::new(&app, Some(&function));
    browser.cookies.extend([("A".into(), "1".into()), ("theme".into(), "dark".into())]);
    let search = "/console/opportunities?query=looking+for%26";
    assert_eq!(browser.sign_in(search, &app.key).await.form("Search").fields["query"], "looking for&");

    browser.press(&page_of(&id), "Log action", &[("summary", "回复了 a+b&c")]).await.shows(200, "回复了 a+b&c");
    assert_eq!(opportunity(&app, &id).await["events"], 2);
    let (drop, settings) = (browser.open(&page_of(&id)).await.form("Drop"), browser.open("/console/settings").await);
    assert_eq!(browser.send(&drop.action, &[("origin", "https://example.net")], Some(&drop)).await.status, 403);
    assert!(browser.open("/console/style.css").await.response.text.contains("prefers-color-scheme"));

    for (label, format, name) in [
        ("Everything, as JSONL", Format::Jsonl, "acme-crm-everything.jsonl"),
        ("Opportunities, as CSV", Format::OpportunitiesCsv, "acme-crm-opportunities.csv"),
        ("Actions, as CSV", Format::ActionsCsv, "acme-crm-actions.csv"),
    ] {
        let file = browser.open(&settings.link(label).unwrap()).await.response;
        assert_eq!(file.header("content-disposition"), format!("attachment; filename=\"{name}\""));
        assert_eq!(file.text, export(&app, format).await);
        assert_eq!(file.text.starts_with('\u{feff}'), format != Format::Jsonl);
    }
    assert!(browser.press("/console", "Sign out", &[]).await.asks_to_sign_in());
    assert!(!function.output().contains(&app.key[app.key.len() - 32..]));
}

#[tokio::test]
async fn a_large_project_is_downloaded_in_parts_that_each_fit_a_reply() {
    let app = TestApp::new().await;
    for n in 0..200 {
        app.log(heaviest(n, n)).await;
    }
    app.log(json!({})).await;
    let function = Function::start(&app).await;
    let mut browser = Browser::new(&app, Some(&function));
    let settings = browser.sign_in("/console/settings", &app.key).await;
    for (label, format) in [("Everything, as JSONL", Format::Jsonl), ("Actions, as CSV", Format::ActionsCsv)] {
        let first = browser.open(&settings.link(label).unwrap()).await;
        let mut page = browser.open(&first.link("Continue").unwrap()).await;
        page.shows(200, "Download this part first");
        let mut files = Vec::new();
        while let Some(link) = page.link(&format!("Download part {}", files.len() + 1)) {
            files.push(browser.open(&link).await.response.text);
            page = browser.open(&page.link("Continue").unwrap()).await;
        }
        page.shows(200, "last part");
        assert!(files.len() > 1 && files.iter().all(|file| file.len() * 4 / 3 < 6_000_000));
        let bodies: String = files.iter().map(|file| file.strip_prefix(&format.headings()).unwrap()).collect();
        assert!(format.headings() + &bodies == export(&app, format).await);
    }
}
