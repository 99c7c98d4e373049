//! What both a search and a thread read of a Bluesky post.

use serde_json::Value;

/// The parts of a post's URI, `at://DID/app.bsky.feed.post/KEY`.
pub fn did_and_key(uri: &str) -> Option<(&str, &str)> {
    uri.strip_prefix("at://")?.split_once("/app.bsky.feed.post/")
}

/// The handle of the post's author, unless Bluesky could not verify it.
pub fn author_handle(post: &Value) -> Option<&str> {
    post["author"]["handle"].as_str().filter(|&handle| handle != "handle.invalid")
}

pub fn author_has_label(post: &Value, name: &str) -> bool {
    post["author"]["labels"].as_array().into_iter().flatten().any(|label| label["val"] == name)
}

/// `account` is a handle or a DID.
pub fn post_url(account: &str, key: &str) -> String {
    format!("https://bsky.app/profile/{account}/post/{key}")
}
