//! Who is looking at which project, and so how its addresses, times and texts are written.

use maud::{Markup, html};

use super::fields::{Fields, NONCE};
use super::request::PageRequest;
use crate::accounts::Identity;
use crate::domain::access::credential::{Credential, Scope, Token};
use crate::domain::access::workspace::{Project, Workspace};
use crate::domain::ids::OpportunityId;
use crate::domain::text::excerpt;
use crate::domain::time::{self, Time};
use crate::error::{Error, Result};
use crate::random;
use crate::web::address;

const NONCE_WIDTH: usize = 16;
/// The longest that a text may be shown, tried in turn until the page is small enough.
pub const ROOMS: [usize; 5] = [usize::MAX, 500, 150, 40, 12];

/// What came of the form that this page answers.
pub enum Sent {
    Nothing,
    Refused(Error, Fields),
    NewKey(Token),
}

pub struct View<'a> {
    pub request: &'a PageRequest,
    pub workspace: Workspace,
    pub credential: Credential,
    pub project: Project,
    pub now: Time,
    pub keeps: &'a [&'a str],
    pub sent: Sent,
    pub nonce: String,
    /// The most characters of one text that are shown.
    pub room: usize,
}

impl Sent {
    pub fn error(&self) -> Option<&Error> {
        if let Self::Refused(error, _) = self { Some(error) } else { None }
    }

    pub fn refused(&self) -> Option<&Fields> {
        if let Self::Refused(_, form) = self { Some(form) } else { None }
    }
}

impl<'a> View<'a> {
    pub fn new(request: &'a PageRequest, identity: Identity, keeps: &'a [&'a str], sent: Sent) -> Result<Self> {
        let Identity { workspace, credential } = identity;
        let name = request.project().unwrap_or(&workspace.default_for(Some(&credential)).0);
        let project = workspace.project(name, credential.only_project())?.clone();
        // A form that met a silent store may have been recorded, so it goes again under the same key.
        let earlier = sent.refused().map(|form| form.get(NONCE)).filter(|nonce| nonce.len() == NONCE_WIDTH);
        let nonce = earlier.map_or_else(|| random::text(NONCE_WIDTH), Into::into);
        let (now, room) = (request.visit.app.now(), ROOMS[0]);
        Ok(Self { request, workspace, credential, project, now, keeps, sent, nonce, room })
    }

    pub fn may(&self, scope: Scope) -> bool {
        self.credential.scope >= scope
    }

    pub fn is_confined(&self) -> bool {
        self.credential.only_project().is_some()
    }

    pub fn projects(&self) -> impl Iterator<Item = &Project> {
        self.workspace.projects_within(self.credential.only_project())
    }

    /// A page of this project.
    pub fn link(&self, path: &str, parameters: &[(&str, &str)]) -> String {
        address::with_query(path, &[parameters, &[("project", self.named_project())]].concat())
    }

    /// Empty if the page's own address names none.
    fn named_project(&self) -> &str {
        self.request.project().map_or("", |_| &self.project.slug)
    }

    pub fn opportunity_link(&self, id: &OpportunityId) -> String {
        self.link(&format!("/console/opportunities/{id}"), &[])
    }

    /// This page, with one parameter set anew.
    pub fn here_with(&self, name: &str, value: &str) -> String {
        let others: Vec<_> = self.keeps.iter().copied().filter(|other| *other != name).collect();
        address::with_query(&self.request.address(&others, self.named_project()), &[(name, value)])
    }

    pub fn text(&self, text: &str) -> String {
        excerpt(text, self.room)
    }

    /// A link to another site, written as people would read it out.
    pub fn outside(&self, url: &str) -> Markup {
        let readable = percent_encoding::percent_decode_str(url).decode_utf8_lossy();
        let readable = readable.trim_start_matches("https://").trim_start_matches("www.").trim_end_matches('/');
        let label = excerpt(readable, self.room.min(120));
        html! { @if self.opens(url) { a.url href=(url) rel="noreferrer" { (label) } } @else { span.url { (label) } } }
    }

    /// Whether it may be a link. One that is cut short would lead elsewhere.
    pub fn opens(&self, url: &str) -> bool {
        url.len() <= self.room && (url.starts_with("https://") || url.starts_with("http://"))
    }

    /// Negative for a day in the past.
    pub fn days_until(&self, time: Time) -> i64 {
        (time::today(time, self.project.timezone) - time::today(self.now, self.project.timezone)).num_days()
    }

    pub fn day(&self, time: Time) -> String {
        match self.days_until(time) {
            -1 => "Yesterday".into(),
            0 => "Today".into(),
            1 => "Tomorrow".into(),
            -90..=90 => self.local(time, "%-d %b"),
            _ => self.local(time, "%-d %b %Y"),
        }
    }

    pub fn local(&self, time: Time, format: &str) -> String {
        time.with_timezone(&self.project.timezone).format(format).to_string()
    }

    pub fn time(&self, time: Time) -> Markup {
        html! { time datetime=(self.local(time, "%FT%R%:z")) { (self.day(time)) ", " (self.local(time, "%R")) } }
    }
}
