//! Tracking and correcting opportunities, and what each one is after all that happened to it.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::ledger::{Channel, Edit, Entry, Fact, Ledger, Standing, Subject, Time, iso, minute_of};
use super::run::Run;
use super::stages::{Progress, Report};

/// The argument that names each subject, its value, and the channel that can be read from it.
pub const SUBJECTS: [(&str, &str, Option<Channel>); 6] = [
    ("url", "https://redd.it/1abc", Some("reddit")),
    ("url", "https://redd.it/1abd", Some("reddit")),
    ("url", "https://x.com/someone/status/1", Some("x")),
    ("url", "https://blog.example.com/post", Some("blog.example.com")),
    ("contact", "Pat", None),
    ("contact", "Mira", None),
];
pub const CHANNELS: [Channel; 3] = ["email", "x", "meetup"];
pub const TEXTS: [&str; 4] = ["Alpha", "Beta", "Gamma", "Delta"];

#[derive(Default)]
pub struct OpportunityChange {
    title: Edit<&'static str>,
    note: Edit<&'static str>,
    channel: Edit<Channel>,
    followup: Edit<Time>,
    experiment: Option<usize>,
}

#[derive(Default)]
pub struct Opportunity {
    /// False if all that registered it was undone or forgotten.
    pub is_counted: bool,
    pub progress: Progress,
    pub channel: Option<Channel>,
    /// That of its URL, or of the side that came first in a merge.
    community: Option<&'static str>,
    is_contact: bool,
    pub variant: Option<&'static str>,
    pub title: Option<&'static str>,
    pub note: Option<&'static str>,
    pub actions: usize,
    pub experiments: BTreeSet<usize>,
}

pub fn all_subjects() -> Vec<Subject> {
    (0..SUBJECTS.len()).collect()
}

pub fn name(subject: Subject, arguments: &mut Value) {
    let (argument, value, _) = SUBJECTS[subject];
    arguments[argument] = value.into();
}

pub async fn track(run: &mut Run) -> Option<()> {
    let subject = run.pick(&all_subjects())?;
    let mut change = random_change(run);
    for field in [&mut change.title, &mut change.note, &mut change.channel] {
        if *field == Edit::Clear {
            *field = Edit::Keep;
        }
    }
    let mut arguments = json!({ "type": "opportunity" });
    name(subject, &mut arguments);
    send(run, subject, change, arguments).await;
    Some(())
}

pub async fn correct(run: &mut Run) -> Option<()> {
    let subject = run.pick(&run.ledger.known_subjects())?;
    let change = random_change(run);
    let keeps_text = [change.title, change.note, change.channel] == [Edit::Keep; 3];
    if keeps_text && change.followup == Edit::Keep && change.experiment.is_none() {
        return None;
    }
    let arguments = json!({ "id": run.ids[&subject] });
    send(run, subject, change, arguments).await;
    Some(())
}

fn random_change(run: &mut Run) -> OpportunityChange {
    OpportunityChange {
        title: run.edit(25, &TEXTS),
        note: run.edit(25, &TEXTS),
        channel: run.edit(25, &CHANNELS),
        followup: run.followup(35),
        experiment: run.maybe(45, &run.ledger.all_experiments()),
    }
}

async fn send(run: &mut Run, subject: Subject, mut change: OpportunityChange, mut arguments: Value) {
    change.title.write(&mut arguments, "title", Value::from);
    change.note.write(&mut arguments, "note", Value::from);
    change.channel.write(&mut arguments, "channel", Value::from);
    change.followup.write_followup(&mut arguments);
    arguments["experiment_id"] = json!(change.experiment.map(|experiment| &run.ledger.experiments[experiment].id));
    let subject = run.ledger.leads_to(subject);
    let known = run.ledger.opportunity(subject);
    // Tracking a known opportunity again keeps its title and note.
    if arguments["type"] == "opportunity" && known.is_counted {
        for (edit, text) in [(&mut change.title, known.title), (&mut change.note, known.note)] {
            if text.is_some_and(|text| *edit != Edit::Set(text)) {
                *edit = Edit::Keep;
            }
        }
    }
    let result = run.call("track", arguments).await;
    run.ids.entry(subject).or_insert(result["opportunity"]["id"].clone());
    run.ledger.record(&result["action_id"], Some(subject), Fact::Opportunity(change));
}

impl Ledger {
    /// The opportunity that a subject's id and name lead to, after all merges.
    pub fn leads_to(&self, subject: Subject) -> Subject {
        for entry in self.live() {
            if matches!(entry.fact, Fact::Merge { from } if from == subject) {
                return self.leads_to(entry.on.unwrap());
            }
        }
        subject
    }

    /// The subjects that lead to an opportunity that is counted.
    pub fn known_subjects(&self) -> Vec<Subject> {
        all_subjects().into_iter().filter(|subject| self.opportunity(self.leads_to(*subject)).is_counted).collect()
    }

    /// The opportunities that are counted and listed.
    pub fn opportunities(&self) -> Vec<(Subject, Opportunity)> {
        let unmerged = self.known_subjects().into_iter().filter(|subject| self.leads_to(*subject) == *subject);
        unmerged.map(|subject| (subject, self.opportunity(subject))).collect()
    }

    pub fn opportunity(&self, subject: Subject) -> Opportunity {
        let (argument, _, channel) = SUBJECTS[subject];
        // The short form of a Reddit URL hides its community.
        let community = channel.filter(|channel| *channel != "reddit");
        let mut opportunity =
            Opportunity { channel, community, is_contact: argument == "contact", ..Opportunity::default() };
        for entry in self.entries.iter().filter(|entry| entry.on == Some(subject)) {
            match (entry.standing, &entry.fact) {
                (Standing::Live, Fact::Merge { from }) => opportunity.merge(self.opportunity(*from)),
                (Standing::Live, _) => opportunity.apply(subject, entry),
                // The title that an undone action gave stays.
                (Standing::Undone, Fact::Action(action)) => opportunity.title = opportunity.title.or(action.title),
                _ => {}
            }
        }
        opportunity
    }
}

impl Opportunity {
    pub fn community(&self) -> Option<&'static str> {
        self.community.or(self.channel.filter(|_| self.is_contact))
    }

    fn apply(&mut self, subject: Subject, entry: &Entry) {
        self.is_counted = true;
        match &entry.fact {
            Fact::Action(action) => {
                self.actions += 1;
                self.variant = self.variant.or(action.title);
                self.title = self.title.or(action.title);
                self.channel = self.channel.or(action.channel_for_opportunity);
                self.experiments.extend(action.experiment);
                if let Some(stage) = action.stage {
                    let Entry { recorded, position, .. } = *entry;
                    self.progress.report(Report { stage, occurred: action.occurred, recorded, position });
                }
                self.progress.edit_followup(action.followup, action.occurred);
            }
            Fact::Opportunity(change) => {
                change.title.apply(&mut self.title);
                change.note.apply(&mut self.note);
                change.channel.apply(&mut self.channel);
                self.channel = self.channel.or(SUBJECTS[subject].2);
                self.experiments.extend(change.experiment);
                self.progress.edit_followup(change.followup, entry.recorded);
            }
            _ => unreachable!("only actions, corrections and merges are recorded on an opportunity"),
        }
    }

    fn merge(&mut self, other: Self) {
        let other_was_first = other.progress.start() < self.progress.start();
        if other_was_first || self.community().is_none() {
            self.community = other.community().or(self.community);
        }
        self.variant = if other_was_first { other.variant.or(self.variant) } else { self.variant.or(other.variant) };
        self.channel = if other_was_first { other.channel.or(self.channel) } else { self.channel.or(other.channel) };
        self.title = self.title.or(other.title);
        self.is_counted |= other.is_counted;
        self.actions += other.actions;
        self.experiments.extend(other.experiments);
        self.progress.merge(other.progress);
    }
}

/// Every name leads to the right opportunity, and `list_opportunities` has those that count.
pub async fn compare(run: &Run) {
    for subject in run.ledger.known_subjects() {
        let mut arguments = json!({});
        name(subject, &mut arguments);
        let shown = run.app.ok("get_opportunity", arguments).await["opportunity"].take();
        let found = run.ledger.leads_to(subject);
        let expected = run.ledger.opportunity(found);
        assert_eq!(
            json!([shown["id"], shown["title"], shown["note"], shown["channel"], shown["events"]]),
            json!([run.ids[&found], expected.title, expected.note, expected.channel, expected.actions]),
        );
        assert_eq!(
            json!([shown["id"], shown["stage"], minute_of(&shown["next_followup_at"]).map(iso)]),
            json!([run.ids[&found], expected.progress.stage.name(), expected.progress.due().map(iso)]),
        );
    }
    let listed = run.app.all("list_opportunities", "opportunities", json!({ "limit": 4 })).await;
    let mut shown: Vec<_> = listed.iter().map(|it| it["id"].to_string()).collect();
    let mut expected: Vec<_> = run.ledger.opportunities().iter().map(|(it, _)| run.ids[it].to_string()).collect();
    shown.sort();
    expected.sort();
    assert_eq!(shown, expected);
}
