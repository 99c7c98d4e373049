//! Short links: the redirect, who counts as a person, and who gets the credit.

use axum::body::Body;
use axum::http::Request;
use chrono::TimeDelta;
use serde_json::{Value, json};
use tracing::instrument::WithSubscriber;

use crate::support::wire::Fault;
use crate::support::{BASE_URL, BROWSER, TestApp, thread};

async fn newest(app: &TestApp) -> Value {
    app.ok("list_links", json!({})).await["links"][0].take()
}

#[tokio::test]
async fn a_link_redirects_uncached_to_its_tagged_url() {
    let app = TestApp::new().await;
    let link =
        app.ok("track", json!({ "type": "link", "url": "https://acme.example.com/p?a=1#plans" })).await["link"].take();
    let code = link["code"].as_str().unwrap();
    assert_eq!(link["short_url"], format!("{BASE_URL}/l/{code}"));
    assert_eq!(link["tagged_url"], format!("https://acme.example.com/p?a=1&utm_content={code}#plans"));
    let response = app.click(code).await;
    assert_eq!((response.status, response.header("cache-control")), (302, "no-store"));
    assert_eq!(link["tagged_url"], response.header("location"));
    assert!(!app.table_text().contains("Chrome"));

    app.wire.inject(|operation, _| (operation == "UpdateItem").then_some(Fault::Hang));
    assert_eq!(app.click(code).await.status, 302);
    app.wire.heal();
    app.ok("track", json!({ "id": code, "closed": true })).await;
    assert_eq!([app.click(code).await.status, app.click("nope").await.status], [404, 404]);
}

#[tokio::test]
async fn previews_prefetches_and_scripts_are_not_people() {
    let app = TestApp::new().await;
    let path = format!("/l/{}", app.link(json!({})).await);
    let bots = [
        "Twitterbot/1.0",
        "facebookexternalhit/1.1 (+http://www.facebook.com/externalhit_uatext.php)",
        "Slackbot-LinkExpanding 1.0 (+https://api.slack.com/robots)",
        "Mozilla/5.0 (compatible; Discordbot/2.0; +https://discordapp.com)",
        "TelegramBot (like TwitterBot)",
        "LinkedInBot/1.0 (compatible; Mozilla/5.0; Apache-HttpClient +http://www.linkedin.com)",
        "WhatsApp/2.23.20.0 A",
        "Mozilla/5.0 (compatible; Bluesky Cardyb/1.1; +mailto:support@bsky.app)",
        "http.rb/5.1.1 (Mastodon/4.2.0; +https://mastodon.example/)",
        "Mozilla/5.0 (compatible; redditbot/1.0; +http://www.reddit.com/feedback)",
        "Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko); compatible; ChatGPT-User/1.0; +https://openai.com/bot",
        "Mozilla/5.0 (compatible; meta-externalagent/1.1)",
        "Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; Claude-User/1.0; +Claude-User@anthropic.com)",
        "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) HeadlessChrome/141.0.0.0 Safari/537.36",
        "Discourse Forum Onebox v3.3.0",
        "Microsoft Office Word 2014",
        "A library that comes out next year/1.0",
        "node",
        "Deno/2.1.4",
        "Dart/3.5 (dart:io)",
        "curl/8.5.0",
        "python-requests/2.32.0",
        "",
    ];
    let people = [
        BROWSER,
        "Mozilla/5.0 (Linux; Android 13; V2227A Build/TP1A.220624.014; wv) AppleWebKit/537.36 (KHTML, like Gecko) Version/4.0 Chrome/124.0.6367.180 Mobile Safari/537.36 AWP/2.0 SogouMSE,SogouMobileBrowser/5.30.8",
        "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0",
        "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Mobile/15E148 MicroMessenger/8.0.49(0x18003137) NetType/WIFI Language/zh_CN",
        "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Mobile/15E148 [LinkedInApp]/9.29.8",
        "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Mobile/21F90 Twitter for iPhone/10.44",
        "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Mobile/15E148 discover/8.40 (iPhone; iOS 17.5; Scale/3.00) NetType/WiFi",
        "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Mobile/15E148 Weibo (iPhone15,2__weibo__14.5.2__iphone__os17.5)",
        "Mozilla/5.0 (Linux; Android 13; CUBOT KingKong 9) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/124.0.0.0 Mobile Safari/537.36",
    ];
    let mut misjudged = Vec::new();
    for (agent, is_person) in bots.map(|agent| (agent, false)).into_iter().chain(people.map(|agent| (agent, true))) {
        let before = newest(&app).await["clicks"].take();
        assert_eq!(app.get(&path, &[("user-agent", agent)]).await.status, 302);
        misjudged.extend(((newest(&app).await["clicks"] != before) != is_person).then_some(agent));
    }
    assert_eq!(misjudged, [""; 0]);
    app.get(&path, &[("user-agent", BROWSER), ("sec-purpose", "prefetch;prerender")]).await;
    app.send(Request::head(&path).header("user-agent", BROWSER).body(Body::empty()).unwrap()).await;
    let link = newest(&app).await;
    assert_eq!([&link["clicks"], &link["bot_clicks"]], [people.len(), bots.len() + 2]);
}

#[tokio::test]
async fn a_project_links_to_three_safe_domains() {
    let app = TestApp::new().await;
    let make = async |url: &str| app.call("track", json!({ "type": "link", "url": url })).await;
    for url in
        ["http://example.com", "https://192.0.2.1/", "https://me@example.com", "https://bit.ly/x", "ftp://example.com"]
    {
        let refusal = make(url).await;
        assert_eq!((refusal.status, &refusal.json["code"]), (400, &json!("link_host_not_allowed")), "{url}");
    }
    let mut codes = Vec::new();
    for url in ["https://a.example.co.uk", "https://b.example.co.uk", "https://example.org", "https://example.net"] {
        codes.push(make(url).await.json["link"]["code"].take());
    }
    for code in &codes[..2] {
        let refusal = make("https://example.com").await;
        assert_eq!((refusal.status, &refusal.json["code"]), (403, &json!("link_host_not_allowed")));
        for _ in 0..2 {
            app.ok("track", json!({ "id": code, "closed": true })).await;
        }
    }
    assert_eq!(make("https://example.com").await.status, 200);
}

#[tokio::test]
async fn a_sign_up_with_only_the_code_is_credited_to_link_thread_channel_and_experiment() {
    let app = TestApp::new().await;
    let (experiment, code) = (app.experiment("signup", 5).await, app.link(json!({})).await);
    app.click(&code).await;
    let posted = app.log(json!({ "url": thread(1), "link_code": code, "experiment_id": experiment })).await;
    app.click(&code).await;

    let signup = app.cold().log(json!({ "link_code": code, "outcome": { "type": "signup" } })).await;
    assert_eq!(
        (&signup["opportunity"]["id"], &signup["outcome"]["attribution"]),
        (&posted["opportunity"]["id"], &json!("direct"))
    );
    assert_eq!([&signup["experiment_progress"]["current"], &newest(&app).await["outcomes"]], [1, 1]);
    let channel = app.briefing().await["channels"][0].take();
    assert_eq!(json!([channel["channel"], channel["clicks"], channel["outcomes"]]), json!(["reddit", 2, 1]));

    app.undo(&posted).await;
    assert_eq!(
        (newest(&app).await["opportunity_id"].take(), app.briefing().await["experiments"][0]["current"].take()),
        (Value::Null, json!(0))
    );
}

#[tokio::test]
async fn clicks_count_in_an_experiment_until_its_deadline() {
    let app = TestApp::new().await;
    let code = app.link(json!({ "experiment_id": app.experiment("clicks", 5).await })).await;
    app.click(&code).await;
    app.advance(TimeDelta::days(15));
    app.click(&code).await;
    app.log(json!({ "url": thread(1), "link_code": code })).await;
    let briefing = app.briefing().await;
    assert_eq!([&briefing["experiments"][0]["current"], &briefing["channels"][0]["clicks"]], [1, 2]);
}

#[tokio::test]
async fn a_server_on_loopback_says_to_publish_the_tagged_url() {
    let app = TestApp::with([("GROWTHLOG_PUBLIC_URL", "http://localhost:8787/")]).await;
    let made = app.ok("track", json!({ "type": "link", "url": "https://example.com" })).await;
    assert!(made["hints"][0].as_str().unwrap().contains("tagged_url"));
    assert!(made["link"]["short_url"].as_str().unwrap().starts_with("http://localhost:8787/l/"));
}

#[tokio::test]
async fn whatever_a_site_finds_in_utm_content_credits_this_link() {
    let app = TestApp::new().await;
    let other = app.link(json!({})).await;
    let longest = "a".repeat(21);
    let too_long = "a".repeat(22);
    let pasted_twice = format!("spring-{other}");
    for own in ["spring-sale", "春季 促销", &longest, &too_long, &other, &pasted_twice] {
        let url = format!("https://acme.example.com/?utm_content={}", own.replace(' ', "+"));
        let made = app.ok("track", json!({ "type": "link", "url": url })).await;
        let code = made["link"]["code"].as_str().unwrap();
        let landed = url::Url::parse(app.click(code).await.header("location")).unwrap();
        let found: Vec<_> = landed.query_pairs().filter(|(name, _)| name == "utm_content").collect();
        let (expected, hints) = if own == too_long { (code.to_owned(), 1) } else { (format!("{own}-{code}"), 0) };
        assert_eq!((found.len(), &*found[0].1, made["hints"].as_array().unwrap().len()), (1, &*expected, hints));

        app.log(json!({ "link_code": expected, "outcome": { "type": "signup" } })).await;
        assert_eq!(newest(&app).await["outcomes"], 1, "{own}");
    }
}

#[tokio::test]
async fn a_click_counts_in_every_figure_or_in_none_and_a_lost_one_is_logged() {
    let app = TestApp::new().await;
    let code = app.link(json!({ "channel": "x", "experiment_id": app.experiment("clicks", 99).await })).await;
    app.click(&code).await;
    // With one subscriber alone, tracing lets whichever thread logs first switch an event off for all.
    let _second = tracing::Dispatch::new(tracing::subscriber::NoSubscriber::default());
    let mut clicks = 1;
    for (operation, fault, is_counted) in [
        ("UpdateItem", Fault::NeverSent, false),
        ("UpdateItem", Fault::StaleConnection, false),
        ("UpdateItem", Fault::ServerError, false),
        ("UpdateItem", Fault::Conflict(0), false),
        ("UpdateItem", Fault::LoseReply, true),
        ("Query", Fault::Throttle, false),
    ] {
        let log = tempfile::NamedTempFile::new().unwrap();
        let subscriber = tracing_subscriber::fmt().with_writer(log.reopen().unwrap()).finish();
        app.wire.inject(move |asked, _| (asked == operation).then_some(fault));
        assert_eq!(app.click(&code).with_subscriber(subscriber).await.status, 302);
        app.wire.heal();
        assert!(std::fs::read_to_string(log.path()).unwrap().contains("a click may not have been counted"));

        clicks += i32::from(is_counted);
        let briefing = app.briefing().await;
        let link = newest(&app).await;
        let figures = [&link["clicks"], &briefing["channels"][0]["clicks"], &briefing["experiments"][0]["current"]];
        assert_eq!(figures, [clicks; 3], "{fault:?}");
    }
}
