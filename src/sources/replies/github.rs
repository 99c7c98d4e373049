//! The comments on a GitHub issue or pull request.

use chrono::SecondsFormat;
use serde_json::Value;

use super::{Look, MAX_PAGES, PAGE_SIZE, writer};
use crate::domain::replies::mentions;
use crate::domain::replies::post::{EntryId, PostBatch, WATCHED_FOR};
use crate::domain::replies::thread::{Entry, Thread};
use crate::sources::Failure;
use crate::sources::github::Github;
use crate::sources::http::Answer;
use crate::sources::item::{text_in, time};

/// The values of `author_association` for those who run a repository.
const MAINTAINERS: [&str; 3] = ["OWNER", "MEMBER", "COLLABORATOR"];

struct Issue<'a> {
    source: &'a Github,
    look: &'a Look<'a>,
    batch: &'a PostBatch,
    repository: &'a str,
    number: u64,
}

pub async fn thread(
    source: &Github,
    look: &Look<'_>,
    batch: &PostBatch,
    repository: &str,
    number: u64,
) -> Result<Thread, Failure> {
    Issue { source, look, batch, repository, number }.read().await
}

impl Issue<'_> {
    async fn read(&self) -> Result<Thread, Failure> {
        let number = self.number;
        let mut thread = Thread::default();
        if self.is_private().await? {
            return Ok(thread);
        }
        let Some(Answer { json: issue, .. }) = self.get(&format!("/issues/{number}"), &[]).await? else {
            return Ok(thread);
        };
        let top = self.entry(EntryId::Top, &issue, &issue)?;
        thread.entries.extend(top.map(|top| Entry { opens_thread: true, ..top }));
        self.add_list(&mut thread, &format!("/issues/{number}/comments"), EntryId::Comment, &issue).await?;

        let mut needs_line_comments = self.batch.has(&EntryId::Top) && issue["pull_request"].is_object();
        for post in &self.batch.posts {
            needs_line_comments |= matches!(post.entry, EntryId::Line(_) | EntryId::Review(_));
            if let EntryId::Review(id) = post.entry
                && let Some(review) = self.get(&format!("/pulls/{number}/reviews/{id}"), &[]).await?
            {
                thread.entries.extend(self.entry(EntryId::Review(id), &review.json, &issue)?);
            }
        }
        if needs_line_comments {
            self.add_list(&mut thread, &format!("/pulls/{number}/comments"), EntryId::Line, &issue).await?;
        }
        Ok(thread)
    }

    /// The operator's token may see private repositories, and no workspace may learn who writes there.
    async fn is_private(&self) -> Result<bool, Failure> {
        if !self.source.has_token() {
            return Ok(false);
        }
        Ok(self.get("", &[]).await?.is_some_and(|repository| repository.json["private"] == true))
    }

    async fn add_list(
        &self,
        thread: &mut Thread,
        path: &str,
        id_of: fn(u64) -> EntryId,
        issue: &Value,
    ) -> Result<(), Failure> {
        for page in 1..=MAX_PAGES {
            let mut query = vec![("per_page", PAGE_SIZE.to_string()), ("page", page.to_string())];
            query.extend(self.since(issue).map(|since| ("since", since)));
            let Some(answer) = self.get(path, &query).await? else { return Ok(()) };
            for comment in answer.json.as_array().ok_or_else(Failure::unreadable)? {
                let id = comment["id"].as_u64().ok_or_else(Failure::unreadable)?;
                thread.entries.extend(self.entry(id_of(id), comment, issue)?);
            }
            if !answer.header("link").is_some_and(|links| links.contains(r#"rel="next""#)) {
                return Ok(());
            }
        }
        thread.is_cut = true;
        Ok(())
    }

    /// Leaves out the old part of a long thread. It starts well before our action, which may have been logged late.
    fn since(&self, issue: &Value) -> Option<String> {
        let is_long = issue["comments"].as_u64()? > PAGE_SIZE as u64;
        let first_sent_at = self.batch.posts.iter().map(|post| post.sent_at).min()?;
        is_long.then(|| (first_sent_at - WATCHED_FOR).to_rfc3339_opts(SecondsFormat::Secs, true))
    }

    /// `path` is within the repository. `None` for what was deleted or taken down, or is not ours to see.
    async fn get(&self, path: &str, query: &[(&str, String)]) -> Result<Option<Answer>, Failure> {
        let request = self.look.get(format!("{}/repos/{}{path}", self.source.origin, self.repository)).query(query);
        let mut answer = self.look.ask(self.source.signed(request)).await?;
        // A repository that was renamed answers with its new address. The token must go to no other host.
        if let Some(address) = answer.header("location").filter(|_| answer.status.is_redirection())
            && address.starts_with(&format!("{}/", self.source.origin))
        {
            answer = self.look.ask(self.source.signed(self.look.get(address.to_owned()))).await?;
        }
        if matches!(answer.status.as_u16(), 404 | 410 | 451) {
            return if answer.is_web_page { Err(Failure::unreadable()) } else { Ok(None) };
        }
        self.source.check(&answer)?;
        if answer.success()?.is_null() { Err(Failure::unreadable()) } else { Ok(Some(answer)) }
    }

    /// `None` if its writer's account was deleted, or it is a review that is not yet submitted.
    fn entry(&self, id: EntryId, comment: &Value, issue: &Value) -> Result<Option<Entry>, Failure> {
        let login = text_in(&comment["user"], &["login"]);
        if login.is_empty() || login == "ghost" || comment["state"] == "PENDING" {
            return Ok(None);
        }
        let is_bot = comment["user"]["type"] == "Bot" || login.ends_with("[bot]");
        let writer = writer(&login.to_ascii_lowercase(), &format!("@{login}"), is_bot);
        let written_at = time(&comment["created_at"]).or(time(&comment["submitted_at"]));
        let written_at = written_at.ok_or_else(Failure::unreadable)?;
        let anchor = match id {
            EntryId::Comment(id) => format!("#issuecomment-{id}"),
            EntryId::Line(id) => format!("#discussion_r{id}"),
            _ => String::new(),
        };
        let url_as_logged = format!("https://github.com/{}/issues/{}{anchor}", self.repository, self.number);
        let url = comment["html_url"].as_str().filter(|url| url.starts_with("https://github.com/"));
        // On an issue of our own, it is the maintainers whom we came to talk to.
        let is_by_maintainer = MAINTAINERS.contains(&text_in(comment, &["author_association"]));
        Ok(Some(Entry {
            parent: comment["in_reply_to_id"].as_u64().map(EntryId::Line),
            mentions: mentions::in_markdown(text_in(comment, &["body"])),
            is_by_host: issue["user"]["login"] == login || (self.was_opened_by_us(issue) && is_by_maintainer),
            lasting_name: format!("github{anchor}"),
            other_url: Some(url_as_logged.clone()),
            ..Entry::new(id, writer, written_at, url.map_or(url_as_logged, str::to_owned))
        }))
    }

    fn was_opened_by_us(&self, issue: &Value) -> bool {
        let login = text_in(&issue["user"], &["login"]);
        let opened_at = time(&issue["created_at"]).unwrap_or_default();
        self.batch.posts.iter().any(|post| post.entry == EntryId::Top && !post.is_someone_elses(login, opened_at, true))
    }
}
