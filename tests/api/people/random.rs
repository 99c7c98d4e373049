//! Random histories of authors, refusals, merges, undo, forget and import, against a recount from the manual's rules.

use std::collections::BTreeSet;

use proptest::prelude::*;
use serde_json::{Value, json};

use super::briefed;
use crate::files::moved;
use crate::support::{TestApp, runtime, seeded, thread};

/// Subjects by number: two Reddit profiles, an X profile, two of its posts, two contacts and three Reddit threads.
const SUBJECTS: usize = 10;
const X_PROFILE: usize = 2;
const FIRST_THREAD: usize = 7;

fn named(subject: usize) -> Value {
    match subject {
        0 | 1 => json!({ "url": format!("https://www.reddit.com/user/name{subject}") }),
        X_PROFILE => json!({ "url": "https://x.com/cara" }),
        3 | 4 => json!({ "url": format!("https://x.com/cara/status/180000000000000000{subject}") }),
        5 | 6 => json!({ "contact": format!("Contact {subject}") }),
        _ => json!({ "url": thread(subject) }),
    }
}

fn shown_author(subject: usize) -> Option<usize> {
    matches!(subject, 3 | 4).then_some(X_PROFILE)
}

#[derive(Clone, Debug)]
enum Step {
    Log { subject: usize, author: Option<usize>, refuses: bool },
    Merge(usize, usize),
    Undo(usize),
    ForgetAction(usize),
    Forget(usize),
    Import,
}

fn step() -> impl Strategy<Value = Step> {
    let log = (0..SUBJECTS, proptest::option::of(0..2usize), proptest::bool::weighted(0.15));
    prop_oneof![
        12 => log.prop_map(|(subject, author, refuses)| Step::Log { subject, author, refuses }),
        5 => (0..SUBJECTS, 0..SUBJECTS).prop_map(|(from, into)| Step::Merge(from, into)),
        6 => any::<usize>().prop_map(Step::Undo),
        1 => any::<usize>().prop_map(Step::ForgetAction),
        2 => (0..SUBJECTS).prop_map(Step::Forget),
        1 => Just(Step::Import),
    ]
}

/// An action or a merge that stands.
#[derive(Default)]
struct Event {
    id: Value,
    on: usize,
    author: Option<usize>,
    refuses: bool,
    /// Everyone whom a refusal named when it was logged.
    refusers: Vec<usize>,
    merges: Option<usize>,
}

#[derive(Default)]
struct Model {
    /// Of the subjects that are registered.
    ids: [Option<Value>; SUBJECTS],
    events: Vec<Event>,
    /// Pairs of a subject and itself or its author, which refused in text that is erased.
    hashes: BTreeSet<(usize, usize)>,
}

impl Model {
    fn root(&self, subject: usize) -> usize {
        let merge = self.events.iter().find(|event| event.merges == Some(subject));
        merge.map_or(subject, |merge| self.root(merge.on))
    }

    fn family(&self, subject: usize) -> Vec<usize> {
        (0..SUBJECTS).filter(|other| self.root(*other) == self.root(subject)).collect()
    }

    fn authors(&self, subject: usize) -> Vec<usize> {
        let given = self.events.iter().filter(|event| event.on == subject).find_map(|event| event.author);
        given.into_iter().chain(shown_author(subject)).collect()
    }

    fn people(&self, subject: usize) -> Vec<usize> {
        let events = self.events.iter().filter(|event| event.on == subject);
        events.flat_map(|event| event.refusers.clone()).chain(self.authors(subject)).collect()
    }

    fn holds_refusal(&self, subject: usize) -> bool {
        self.events.iter().any(|event| event.on == subject && event.refuses)
            || self.hashes.iter().any(|(holder, _)| *holder == subject)
    }

    fn refuses(&self, subject: usize) -> bool {
        let mut ties: Vec<_> = self.hashes.iter().copied().collect();
        for one in (0..SUBJECTS).filter(|one| self.ids[*one].is_some() || *one == subject) {
            ties.extend(self.people(one).into_iter().chain([self.root(one)]).map(|other| (one, other)));
        }
        let mut person = BTreeSet::from([subject]);
        for _ in 0..SUBJECTS {
            for (one, other) in &ties {
                if person.contains(one) || person.contains(other) {
                    person.extend([*one, *other]);
                }
            }
        }
        person.into_iter().any(|one| self.holds_refusal(one))
    }

    fn keep_refusal(&mut self, subject: usize, with_author: bool) {
        let people = if with_author { self.people(subject) } else { Vec::new() };
        self.hashes.extend(people.into_iter().chain([subject]).map(|other| (subject, other)));
    }

    async fn take(&mut self, app: &mut TestApp, step: &Step) {
        match *step {
            Step::Log { subject, author, refuses } => {
                let author = author.filter(|_| subject >= FIRST_THREAD);
                let mut arguments = named(subject);
                arguments["author"] = json!(author.map(|author| format!("u/name{author}")));
                arguments["do_not_contact"] = refuses.into();
                let mut result = app.log(arguments).await;
                self.ids[subject].get_or_insert(result["opportunity"]["id"].take());
                let on = self.root(subject);
                let mut refusers = self.authors(on);
                refusers.extend(
                    [author, shown_author(subject), Some(subject).filter(|_| subject != on)].into_iter().flatten(),
                );
                refusers.retain(|_| refuses);
                self.events.push(Event { id: result["action_id"].take(), on, author, refuses, refusers, merges: None });
            }
            Step::Merge(from, into) if self.root(from) != self.root(into) => {
                let (Some(from_id), Some(into_id)) = (&self.ids[from], &self.ids[into]) else { return };
                let id = super::merge(app, from_id, into_id).await["action_id"].take();
                self.events.push(Event { id, on: self.root(into), merges: Some(self.root(from)), ..Event::default() });
            }
            Step::Undo(pick) if !self.events.is_empty() => {
                let event = self.events.remove(pick % self.events.len());
                app.ok("undo_action", json!({ "action_id": event.id })).await;
            }
            Step::ForgetAction(pick) if !self.events.is_empty() => {
                let index = pick % self.events.len();
                if self.events[index].refuses {
                    self.keep_refusal(self.events[index].on, true);
                }
                app.ok("forget", json!({ "action_id": self.events.remove(index).id })).await;
            }
            Step::Forget(subject) if self.ids[subject].is_some() => {
                app.ok("forget", json!({ "opportunity_id": self.ids[subject] })).await;
                let family = self.family(subject);
                if self.refuses(subject) {
                    let with_authors = family.len() > 1 || self.holds_refusal(subject);
                    family.iter().for_each(|member| self.keep_refusal(*member, with_authors));
                }
                self.events.retain(|event| !family.contains(&event.on));
                family.iter().for_each(|member| self.ids[*member] = None);
            }
            Step::Import => *app = moved(app).await,
            _ => {}
        }
    }

    async fn compare(&self, app: &TestApp) {
        let targets: Vec<_> = (0..SUBJECTS).map(named).collect();
        let claimed = app.ok("claim", json!({ "targets": targets })).await;
        let listed = briefed(app).await;
        for subject in 0..SUBJECTS {
            let refuses = self.refuses(subject);
            assert_eq!(claimed["targets"][subject]["verdict"] == "do_not_contact", refuses, "{}", named(subject));
            let has_actions = self.events.iter().any(|event| self.root(event.on) == subject && event.merges.is_none());
            let is_listed = self.ids[subject].as_ref().is_some_and(|id| listed.contains(id));
            assert_eq!(is_listed, has_actions && !refuses, "{}", named(subject));
        }
    }
}

#[test]
fn someone_who_refused_is_never_go_and_never_in_the_briefing() {
    let runtime = runtime();
    let run = async |steps: Vec<Step>| {
        let mut app = TestApp::new().await;
        let mut model = Model::default();
        for steps in steps.chunks(4) {
            for step in steps {
                model.take(&mut app, step).await;
            }
            model.compare(&app).await;
        }
        assert_eq!(app.differences().await, [""; 0]);
    };
    let result = seeded(8).run(&proptest::collection::vec(step(), 20..40), |steps| {
        runtime.block_on(run(steps));
        Ok(())
    });
    result.unwrap();
}
