//! Adding and removing targets.

use futures_util::future::join_all;
use growthlog::accounts::deletion;
use growthlog::domain::access::address_guard::AddressGuard;
use growthlog::domain::notification::destination::Destination;
use growthlog::files::export::Format;
use serde_json::json;

use super::{add, as_operator, morning, reply, target, targets};
use crate::files::export;
use crate::support::laptop::Laptop;

#[test]
fn a_urls_kind_is_read_from_its_host_and_a_refusal_does_not_quote_it() {
    let read = |url| Destination::of_url(url, None, String::new(), AddressGuard { allows_local: false });
    for (url, kind) in [
        ("https://hooks.slack.com/services/s3cret", "slack"),
        ("https://ptb.discord.com/api/webhooks/1/s3cret", "discord"),
        ("https://open.feishu.cn/open-apis/bot/v2/hook/s3cret", "feishu"),
        ("https://open.larksuite.com/open-apis/bot/v2/hook/s3cret", "feishu"),
        ("https://me:s3cret@slack.com.example.com/?s3cret", "webhook"),
    ] {
        let destination = read(url).unwrap();
        assert_eq!((destination.kind(), destination.shown().contains("s3cret")), (kind, false));
    }
    let too_long = format!("https://example.com/{}", "s3cret".repeat(400));
    for url in ["http://example.com/s3cret", "https://10.0.0.1/s3cret", "s3cret", "mailto:s3cret", &too_long] {
        assert!(!read(url).err().unwrap().message.contains("s3cret"));
    }
}

#[tokio::test]
async fn a_project_has_at_most_ten_targets_even_if_they_are_added_at_once() {
    let app = morning().await;
    let add_one = || add(&app, "http://127.0.0.1:9/", None, "digest");
    join_all((0..12).map(|_| add_one())).await;
    assert!(targets(&app).await.len() <= 10);

    while add_one().await.is_ok() {}

    assert_eq!(targets(&app).await.len(), 10);
}

#[tokio::test]
async fn a_removed_target_gets_nothing_more_and_leaves_nothing_behind() {
    let app = morning().await;
    let hook = target(&app, "webhook", "reply").await;
    hook.answer(500);
    reply(&app, 1).await;
    app.tick().await;
    hook.one();
    assert!(!export(&app, Format::Jsonl).await.contains("T0pS3cretPath"));
    let id = targets(&app).await.remove(0).id.0;

    as_operator(&app, &app.project().await).remove(&id).await.unwrap();
    app.tick_all().await;

    assert_eq!(hook.take(), []);
    assert!(!app.table_text().contains(&id));
}

#[tokio::test]
async fn a_target_hears_only_of_its_own_project_and_ends_with_its_workspace() {
    let app = morning().await;
    let hook = target(&app, "webhook", "digest,reply").await;
    as_operator(&app, &app.project().await).calendar().await.unwrap();
    reply(&app.another_workspace().await, 1).await;
    app.tick_all().await;
    assert_eq!(hook.take(), []);

    deletion::delete_workspace(&app.app, &app.workspace).await.unwrap();

    assert!(!app.table_text().contains(&app.workspace.0));
}

#[test]
fn the_command_finds_a_target_in_any_project_and_names_what_is_wrong() {
    let laptop = Laptop::new();
    laptop.json(&["init", "--project", "acme"]);
    laptop.json(&["project", "create", "other"]);
    let added =
        laptop.json(&["notify", "add", "https://example.com/s3cret", "--on", "reply,digest", "--project", "other"]);
    assert!(added["secret"].as_str().unwrap().starts_with("whsec_"));
    assert_eq!(laptop.json(&["notify", "list"]), json!([]));
    let listed = laptop.json(&["notify", "list", "--project", "other"]);
    assert_eq!((&listed[0]["target"], &listed[0]["on"]), (&json!("example.com/…"), &json!(["digest", "reply"])));
    assert!(!listed.to_string().contains("whsec_"));

    laptop.json(&["notify", "remove", added["id"].as_str().unwrap()]);

    for (arguments, problem) in [
        (&["remove", added["id"].as_str().unwrap()][..], "no target with that id"),
        (&["add", "anna@example.com"], "GROWTHLOG_SMTP_URL"),
        (&["add", "https://example.com/", "--on", "replys"], "takes digest, reply, outcome and match"),
    ] {
        let ran = laptop.run(&[&["notify"], arguments].concat());
        assert!(ran.code != 0 && ran.err.contains(problem), "{}", ran.err);
    }
}
