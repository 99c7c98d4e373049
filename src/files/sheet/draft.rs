//! Makes the rows of a sheet from its entries, once it is known what the project holds.

use std::collections::{BTreeSet, HashMap};

use super::entry::Entry;
use super::identity::{PageKind, SharedSubject, is_email};
use super::note::{self, NoteLine, Origin, Worth};
use super::people::{self, StoredOpportunity};
use super::{Options, Problem, Report, Row, Sheet, TITLE_LIMIT};
use crate::domain::opportunity::stage::Stage;
use crate::domain::people::author::Author;
use crate::domain::place::channel;
use crate::domain::text::{excerpt, folded};

/// A file that has been read and checked, but whose rows are not yet matched with opportunities.
#[derive(Debug)]
pub struct Draft {
    pub(super) entries: Vec<Entry>,
    pub(super) problems: Vec<Problem>,
    pub(super) report: Report,
    options: Options,
}

impl Draft {
    pub(super) fn new(options: Options) -> Self {
        Self { entries: Vec::new(), problems: Vec::new(), report: Report::default(), options }
    }

    pub fn into_report(self) -> Report {
        self.report
    }

    /// `stored` is all that the project holds, so that nobody is added twice or taken for a namesake.
    pub fn into_sheet(self, stored: &[StoredOpportunity]) -> Sheet {
        let Self { entries, mut problems, mut report, options } = self;
        let matches = people::identify(&entries, stored, &options);
        let mut placed = Vec::with_capacity(entries.len());
        for (mut entry, found) in entries.into_iter().zip(matches) {
            match found {
                Ok(found) => {
                    report.people.extend(found.notice(&entry));
                    choose_title(&mut entry, &found.subject);
                    entry.author = displaced_profile(&entry, &found.subject).or(entry.author);
                    if let Some(covered) = found.covered {
                        entry.do_not_contact = true;
                        entry.aliases.covered.extend(covered.into_iter().map(Into::into));
                    }
                    placed.push((entry, found.subject));
                }
                Err(problem) => problems.push(*problem),
            }
        }
        keep_customers(&mut placed);
        for (entry, _) in &mut placed {
            entry.note.fit_alone(&mut report);
        }
        fit_notes(&mut placed, stored, &mut report);
        let rows = placed.into_iter().map(|(entry, subject)| row(entry, subject)).collect();
        Sheet { rows, problems, report }
    }
}

/// The row's own profile, if the row goes to an opportunity under another name or URL.
fn displaced_profile(entry: &Entry, subject: &SharedSubject) -> Option<Author> {
    let page = entry.page.as_ref().filter(|page| page.kind == PageKind::Profile)?;
    let is_subject = matches!(subject, SharedSubject::Place(place) if *place == page.place);
    (!is_subject).then(|| Author::Profile(page.place.url.clone()))
}

/// The title is the row's own, or else the name beside a URL, or else a link's label. The others stay in the note.
fn choose_title(entry: &mut Entry, subject: &SharedSubject) {
    let mut used = Vec::new();
    // An email that stands in for a name is no title for someone who is known by more.
    let name = entry.name.clone().filter(|name| entry.page.is_some() || !is_email(name));
    match (subject, &entry.page, &entry.name) {
        (SharedSubject::Place(place), Some(page), _) if *place == page.place => used.push(Origin::Url),
        (SharedSubject::Contact(contact), _, Some(name)) if folded(contact).starts_with(&folded(name)) => {
            used.push(Origin::Name);
        }
        _ => {}
    }
    for (origin, text) in [(Origin::Name, &name), (Origin::LinkLabel, &entry.link_label)] {
        if let Some(text) = text
            && entry.title.is_none()
            && !used.contains(&Origin::Name)
        {
            entry.title = Some(excerpt(text, TITLE_LIMIT));
            used.push(origin);
        }
    }
    entry.note.lines.retain(|line| !used.contains(&line.origin));
}

/// Someone with a won deal is a customer, whatever became of their other deals. A stage that would undo that is noted.
fn keep_customers(placed: &mut [(Entry, SharedSubject)]) {
    let mut won_at = HashMap::new();
    for (entry, subject) in placed.iter().filter(|(entry, _)| entry.stage == Some(Stage::Converted)) {
        let latest = won_at.entry(subject.key()).or_insert(entry.last_contact);
        *latest = entry.last_contact.max(*latest);
    }
    for (entry, subject) in placed {
        let Some(stage) = entry.stage.filter(|stage| *stage != Stage::Converted) else { continue };
        let Some(won_at) = won_at.get(&subject.key()) else { continue };
        let is_later = won_at.is_some() && entry.last_contact >= *won_at;
        if stage == Stage::Dropped || is_later {
            entry.stage = None;
            let text = format!("Stage in another row: {stage}");
            entry.note.lines.push(NoteLine { text, origin: Origin::Leftover, worth: Worth::Words, report_index: None });
        }
    }
}

/// Makes each opportunity's rows fit beside each other and beside the note that it has.
fn fit_notes(placed: &mut [(Entry, SharedSubject)], stored: &[StoredOpportunity], report: &mut Report) {
    let mut receivers = HashMap::new();
    for opportunity in stored {
        let receiver = opportunity.merged_into.map_or(opportunity, |index| &stored[index]);
        receivers.insert(opportunity.subject.key(), receiver);
    }
    let mut groups: HashMap<_, Vec<_>> = HashMap::new();
    for (entry, subject) in placed {
        let subject = receivers.get(&subject.key()).map_or(&*subject, |receiver| &receiver.subject);
        groups.entry(subject.key()).or_default().push(entry);
    }
    for (key, entries) in groups {
        let stored = receivers.get(&key).copied();
        if stored.is_none() && entries.len() == 1 {
            continue;
        }
        let fixed = fixed_texts(&entries, stored);
        let mut notes: Vec<_> = entries.into_iter().map(|entry| &mut entry.note).collect();
        note::fit_together(&mut notes, &fixed, report);
    }
}

/// The stored note, and the lines that an import adds to it for a second title or channel.
fn fixed_texts(entries: &[&mut Entry], stored: Option<&StoredOpportunity>) -> Vec<String> {
    let mut texts: Vec<_> = stored.and_then(|it| it.note.clone()).into_iter().collect();
    let stored_title = stored.and_then(|it| it.title.as_ref());
    let titles: BTreeSet<_> = entries.iter().filter_map(|entry| entry.title.as_ref()).chain(stored_title).collect();
    if titles.len() > 1 {
        let others = titles.into_iter().filter(|title| Some(*title) != stored_title);
        texts.extend(others.map(|title| format!("Title: {title}")));
    }
    for name in entries.iter().filter_map(|entry| entry.channel.as_deref()) {
        texts.push(format!("Channel: {}", channel::canonical(name)));
    }
    texts
}

fn row(entry: Entry, subject: SharedSubject) -> Row {
    // With its other copy gone, the subject's place is moved and not cloned.
    drop(entry.page);
    Row {
        number: entry.at.row,
        subject: subject.into(),
        title: entry.title,
        stage: entry.stage,
        do_not_contact: entry.do_not_contact,
        channel: entry.channel,
        last_contact: entry.last_contact,
        followup: entry.followup,
        note: entry.note.into_text(),
        author: entry.author,
        aliases: entry.aliases,
    }
}
