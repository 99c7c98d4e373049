//! Short links as readers really open them.

use serde_json::json;

use crate::support::wire::Fault;
use crate::support::{BROWSER, TestApp};

#[tokio::test]
async fn what_a_sentence_puts_after_a_link_is_ignored() {
    let app = TestApp::new().await;
    let code = app.link(json!({})).await;
    let endings = ["/", ".", ",", ").", "!", "%22", "%3E", "**", "_", "%E3%80%82%E8%B0%A2", ".Thanks", "/.", "%FF"];
    for ending in endings {
        let response = app.click(&format!("{code}{ending}")).await;
        assert_eq!(response.header("location"), format!("https://acme.example.com/pricing?utm_content={code}"));
    }
    assert_eq!(app.ok("list_links", json!({})).await["links"][0]["clicks"], endings.len());
    for other in [format!("{code}x"), code[..9].to_owned(), format!("x/{code}")] {
        assert_eq!(app.click(&other).await.status, 404, "{other}");
    }
}

#[tokio::test]
async fn campaign_parameters_are_passed_on_and_never_displace_the_code() {
    let app = TestApp::new().await;
    let link = json!({ "type": "link", "url": "https://acme.example.com/?q=a%20b&utm_source=blog#plans" });
    let code = app.ok("track", link).await["link"]["code"].as_str().unwrap().to_owned();
    for (query, passed_on) in [
        ("utm_medium=email", "utm_source=blog&utm_content=CODE&utm_medium=email"),
        ("utm_source=one&UTM_SOURCE=two&utm_term=", "utm_content=CODE&utm_source=two"),
        ("utm_content=x&UTM_Content=x&utm_content[]=x&utm%5Fcontent=x&next=x", "utm_source=blog&utm_content=CODE"),
        ("utm_id=%26utm_content%3Dx%0D%0A%23", "utm_source=blog&utm_content=CODE&utm_id=%26utm_content%3Dx%0D%0A%23"),
    ] {
        let expected = format!("https://acme.example.com/?q=a%20b&{}#plans", passed_on.replace("CODE", &code));
        assert_eq!(app.click(&format!("{code}?{query}")).await.header("location"), expected);
    }
}

#[tokio::test]
async fn a_reader_of_a_dead_link_gets_a_page_and_a_program_gets_json() {
    let app = TestApp::new().await;
    let code = app.link(json!({})).await;
    app.ok("track", json!({ "id": code, "closed": true })).await;
    let path = format!("/l/{code}");
    for header in [("user-agent", BROWSER), ("accept", "text/html,*/*")] {
        let page = app.get(&path, &[header]).await;
        assert_eq!((page.status, page.header("cache-control")), (404, "no-store"));
        assert!(page.header("content-type").starts_with("text/html") && page.text.contains("has ended"));
    }
    assert_eq!(app.get(&path, &[("user-agent", "curl/8.5.0")]).await.json["code"], "link_not_found");

    app.wire.inject(|_, _| Some(Fault::ServerError));
    let page = app.impatient().click(&code).await;
    assert!(page.status == 503 && page.text.contains("Try again"), "{}", page.text);
}
