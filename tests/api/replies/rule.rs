//! What counts as a reply on each site, and how it is logged.

use chrono::SecondsFormat;

use super::answers::stackexchange_user;
use super::sites::THEIR_WORDS;
use super::*;

#[tokio::test]
async fn a_reply_is_an_incoming_action_that_names_its_writer_and_holds_none_of_their_text() {
    let watching = Watching::new().await;
    let Watching { app, sites } = &watching;
    let id = watching.answered_on_hackernews(1).await;

    assert_eq!(watching.look().await, [item(3)]);

    let reply = &noticed(app).await[0];
    let written_at = sites.time_of(3).to_rfc3339_opts(SecondsFormat::Millis, true);
    assert_eq!(
        json!([reply["opportunity_id"], reply["direction"], reply["stage"], reply["summary"], reply["occurred_at"]]),
        json!([id, "in", null, "ann replied on Hacker News", written_at])
    );
    assert!(!app.table_text().contains(THEIR_WORDS));
    // Our comment was logged an hour after it was answered, and the reply still waits for us.
    let unanswered = &app.briefing().await["unanswered"][0];
    assert_eq!(json!([unanswered["id"], unanswered["stage"], unanswered["author"]]), json!([id, "contacted", null]));
    assert_eq!(app.differences().await, [""; 0]);

    watching.wrote(&item(1), &item(4)).await;
    assert_eq!(app.briefing().await["unanswered"], json!([]));
}

#[tokio::test]
async fn on_hacker_news_a_reply_stands_right_under_a_comment_of_ours() {
    for is_in_algolia in [true, false] {
        let watching = Watching::new().await;
        let sites = &watching.sites;
        watching.answered_on_hackernews(1).await;
        sites.comment(4, 1, "beside", "");
        sites.comment(5, 3, "under_ann", "");
        sites.comment(6, 2, "us", "");
        sites.comment(7, 2, "deleted", "");
        sites.delete(7);
        sites.put(8, Some(2), "dead", "", json!({ "dead": true }));
        sites.put(9, Some(2), "flagged", "", json!({ "text": "[flagged]" }));
        sites.comment(10, 6, "under_our_unlogged_comment", "");
        if is_in_algolia {
            assert_eq!(watching.look().await, [item(3), item(10)]);
            assert_eq!(sites.take_requests(), ["/api/v1/items/2"]);
        } else {
            sites.answer_with("/api/v1", 404, &[], json!({ "error": "Not Found" }));
            assert_eq!(watching.look().await, [item(3)]);
        }
    }
}

#[tokio::test]
async fn our_own_story_has_replies_and_one_that_we_only_commented_on_has_none() {
    let watching = Watching::new().await;
    let Watching { app, sites } = &watching;
    for (story, by, kind) in [(1, "us", "post"), (3, "op", "comment")] {
        sites.post(story, by);
        sites.comment(story + 1, story, "ann", "");
        app.log(json!({ "url": item(story), "action": { "kind": kind, "url": item(story) } })).await;
    }
    sites.post(5, "us");
    sites.comment(6, 5, "bob", "");
    app.log(json!({ "action": { "kind": "post", "url": item(5) } })).await;

    assert_eq!(watching.look().await, [item(2), item(6)]);
    assert_eq!(noticed(app).await[1]["opportunity_id"], Value::Null);
}

#[tokio::test]
async fn on_bluesky_our_post_is_found_by_handle_or_did() {
    for account in ["us.example", "did:plc:us"] {
        let watching = Watching::new().await;
        let sites = &watching.sites;
        sites.post(1, "op");
        for (id, parent, by) in [(2, 1, "us"), (3, 2, "ann"), (4, 2, "us"), (5, 3, "bob"), (6, 2, "gone")] {
            sites.comment(id, parent, by, "");
        }
        sites.delete(6);
        sites.put(7, Some(2), "cy", "", json!({ "author": { "did": "did:plc:cy", "handle": "handle.invalid" } }));
        sites.put(
            8,
            Some(2),
            "bot",
            "",
            json!({ "author": { "handle": "bot.example", "labels": [{ "val": "bot" }] } }),
        );
        watching.wrote(&bluesky_post("op.example", 1), &bluesky_post(account, 2)).await;

        assert_eq!(watching.look().await, [bluesky_post("ann.example", 3), bluesky_post("did:plc:cy", 7)]);
        assert_eq!(noticed(&watching.app).await[0]["summary"], "@ann.example replied on Bluesky");
    }
}

#[tokio::test]
async fn on_github_a_reply_mentions_us_or_is_the_authors_next_comment() {
    let watching = Watching::new().await;
    let sites = &watching.sites;
    sites.post(1, "op");
    for (id, by, text) in [
        (2, "op", "Before we came, @us"),
        (3, "Us", "Try this"),
        (4, "bystander", "+1"),
        (5, "op", "Thanks"),
        (6, "op", "Anyone else?"),
        (7, "ann", "@uS does it scale?"),
        (8, "bob", "> @us does it scale?\n\nSee `@us` and @us-two"),
        (9, "stale[bot]", "@us this is stale"),
        (10, "Us", "It does, says @us"),
        (11, "op", "Good"),
    ] {
        sites.comment(id, 1, by, text);
    }
    watching.wrote(ISSUE, &issue_comment(3)).await;

    assert_eq!(watching.look().await, [5, 7, 11].map(issue_comment));
}

#[tokio::test]
async fn on_a_pull_request_lines_and_reviews_are_followed_and_on_our_own_the_maintainers() {
    let line = |id| format!("{ISSUE}#discussion_r{id}");
    for (published, replies) in [
        ("https://github.com/acme/app/pull/1/files#r3", vec![line(4), issue_comment(7)]),
        ("https://github.com/acme/app/pull/1#pullrequestreview-2", vec![line(4), issue_comment(7)]),
        ("https://github.com/acme/app/pull/1", vec![issue_comment(6)]),
    ] {
        let watching = Watching::new().await;
        let sites = &watching.sites;
        sites.put(1, None, "op", "", json!({ "pull_request": {} }));
        sites.put(2, Some(1), "reviewer", "", json!({ "state": "COMMENTED" }));
        sites.put(3, Some(1), "reviewer", "", json!({ "path": "a.rs" }));
        sites.put(4, Some(1), "ann", "", json!({ "path": "a.rs", "in_reply_to_id": 3 }));
        sites.put(5, Some(1), "ann", "", json!({ "path": "b.rs" }));
        sites.put(6, Some(1), "maintainer", "", json!({ "author_association": "OWNER" }));
        sites.comment(7, 1, "op", "");
        watching.wrote(ISSUE, published).await;

        assert_eq!(watching.look().await, replies, "{published}");
    }
}

#[tokio::test]
async fn a_long_github_thread_is_paged_and_a_renamed_repository_is_followed() {
    let watching = Watching::new().await;
    let sites = &watching.sites;
    sites.post(1, "op");
    (2..250).for_each(|id| sites.comment(id, 1, if id == 120 { "us" } else { "bystander" }, ""));
    sites.comment(250, 1, "ann", "@us");
    watching.wrote(ISSUE, &issue_comment(120)).await;
    assert_eq!(watching.look().await, [issue_comment(250)]);
    assert_eq!(sites.take_requests().iter().filter(|request| request.contains("since=")).count(), 3);

    sites.post(300, "op");
    sites.comment(301, 300, "us", "");
    sites.comment(302, 300, "op", "");
    let old = "https://github.com/acme/old/issues/300";
    for rest in ["", "/comments"] {
        let moved_to = format!("{}/repositories/7/issues/300{rest}?per_page=100&page=1", sites.origin);
        sites.answer_with(&format!("/repos/acme/old/issues/300{rest}"), 301, &[("location", &moved_to)], json!({}));
    }
    watching.wrote(old, &format!("{old}#issuecomment-301")).await;
    assert_eq!(watching.look().await[1], "https://github.com/acme/app/issues/300#issuecomment-302");
}

#[tokio::test]
async fn a_private_repository_that_the_operators_token_can_see_is_not_read() {
    let watching = Watching::with(&[("GROWTHLOG_GITHUB_TOKEN", "token")]).await;
    let sites = &watching.sites;
    sites.post(1, "op");
    sites.comment(2, 1, "us", "");
    sites.comment(3, 1, "op", "");
    watching.wrote(ISSUE, &issue_comment(2)).await;
    sites.answer_with("/repos/acme/app", 200, &[], json!({ "private": true }));

    assert_eq!(watching.look().await, [""; 0]);
    assert_eq!(sites.take_requests().len(), 1);
    sites.recover();
    assert_eq!(watching.look().await, [issue_comment(3)]);
}

#[tokio::test]
async fn on_stack_exchange_all_our_posts_of_a_site_are_read_in_four_requests() {
    let watching = Watching::new().await;
    let sites = &watching.sites;
    let url = |path: &str| format!("https://stackoverflow.com/{path}");
    let to = |name| json!({ "reply_to_user": stackexchange_user(name) });
    // Our answer.
    sites.post(1, "op");
    sites.put(2, Some(1), "us", "", json!({ "answer_id": 2 }));
    sites.comment(3, 2, "Zo&#235;", "");
    sites.put(4, Some(2), "bob", "", to("Zo&#235;"));
    sites.comment(5, 2, "us", "");
    sites.comment(6, 2, "Community", "");
    watching.wrote(&url("q/1"), &url("questions/1/title/2#2")).await;
    // Our comment on a question.
    sites.post(10, "op");
    sites.comment(11, 10, "us", "");
    sites.comment(12, 10, "bystander", "");
    sites.comment(13, 10, "op", "");
    sites.comment(14, 10, "op", "");
    sites.put(15, Some(10), "bob", "", to("us"));
    watching.wrote(&url("q/10"), &url("questions/10/title#comment11_10")).await;
    // Our question.
    sites.post(20, "us");
    sites.put(21, Some(20), "bob", "", json!({ "answer_id": 21 }));
    watching.wrote(&url("q/20"), &url("q/20")).await;

    let replies = ["posts/comments/3", "posts/comments/13", "posts/comments/15", "a/21"];
    assert_eq!(watching.look().await, replies.map(url));
    assert_eq!(noticed(&watching.app).await[0]["summary"], "Zoë replied on Stack Exchange");
    let requests = sites.take_requests();
    assert!(requests.len() == 4 && requests.iter().all(|it| it.contains("site=stackoverflow&")), "{requests:?}");
}

#[tokio::test]
async fn only_what_we_published_in_the_last_14_days_on_those_sites_is_asked_about() {
    let watching = Watching::new().await;
    let Watching { app, sites } = &watching;
    let long_ago = app.app.now() - TimeDelta::days(15);
    app.log(json!({ "url": item(1), "action": { "url": item(2), "occurred_at": long_ago } })).await;
    app.log(json!({ "url": item(1), "action": { "url": item(3), "direction": "in" } })).await;
    app.log(json!({ "url": item(1), "action": { "url": item(4) }, "stage": "replied" })).await;
    let undone = app.log(json!({ "url": item(1), "action": { "url": item(5) } })).await;
    app.undo(&undone).await;
    for elsewhere in ["https://github.com/acme/app/discussions/6", "https://forum.example.com/item?id=7"] {
        watching.wrote(elsewhere, elsewhere).await;
    }

    assert_eq!(watching.look().await, [""; 0]);
    assert_eq!(sites.take_requests(), [""; 0]);
    assert_eq!(watching.health().await["status"], "ok");
}
