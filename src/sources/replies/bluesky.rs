//! What was written under a Bluesky post. Reading a thread needs no account.

use serde_json::Value;

use super::{Look, writer};
use crate::domain::replies::post::{EntryId, is_plain_name};
use crate::domain::replies::thread::{Entry, Thread};
use crate::sources::Failure;
use crate::sources::bluesky::post::{author_handle, author_has_label, did_and_key, post_url};
use crate::sources::bluesky::{Bluesky, check};
use crate::sources::item::time;

/// Three levels hold a reply, our answer to it, and their answer to that.
const DEPTH: &str = "3";

/// `account` is a handle or a DID. Bluesky resolves a handle itself.
pub async fn thread(source: &Bluesky, look: &Look<'_>, account: &str, key: &str) -> Result<Thread, Failure> {
    let request = look
        .get(format!("{}/xrpc/app.bsky.feed.getPostThread", source.public_origin))
        .query(&[("uri", format!("at://{account}/app.bsky.feed.post/{key}"))])
        .query(&[("depth", DEPTH), ("parentHeight", "0")]);
    let answer = look.ask(request).await?;
    if answer.json["error"] == "NotFound" {
        return Ok(Thread::default());
    }
    check(&answer)?;
    if !answer.json["thread"].is_object() {
        return Err(Failure::unreadable());
    }
    let mut thread = Thread::default();
    let mut unvisited = vec![(&answer.json["thread"], None)];
    while let Some((node, parent)) = unvisited.pop() {
        // One that is deleted or blocked has no post.
        if node["post"].is_null() {
            continue;
        }
        let entry = entry(&node["post"], parent).ok_or_else(Failure::unreadable)?;
        let replies = node["replies"].as_array().into_iter().flatten();
        unvisited.extend(replies.rev().map(|reply| (reply, Some(entry.id.clone()))));
        thread.entries.push(entry);
    }
    Ok(thread)
}

fn entry(post: &Value, parent: Option<EntryId>) -> Option<Entry> {
    let uri = post["uri"].as_str()?;
    let (did, key) = did_and_key(uri)?;
    let account = author_handle(post).filter(|handle| is_plain_name(handle)).unwrap_or(did);
    let is_bot = author_has_label(post, "bot");
    // The writer's app gives `createdAt`, and its clock may be ahead.
    let written_at = [time(&post["record"]["createdAt"]), time(&post["indexedAt"])].into_iter().flatten().min()?;
    let id = if parent.is_some() { EntryId::Uri(uri.into()) } else { EntryId::Top };
    Some(Entry {
        opens_thread: parent.is_none() && post["record"]["reply"].is_null(),
        parent,
        lasting_name: uri.into(),
        other_url: Some(post_url(did, key)),
        ..Entry::new(id, writer(did, &format!("@{account}"), is_bot), written_at, post_url(account, key))
    })
}
