//! The rules for stages and follow-ups, on one opportunity and in a merge.

use super::ledger::{DAY, Edit, Time};

/// From the coldest to the warmest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Dropped,
    #[default]
    Discovered,
    Contacted,
    Replied,
    WillingToTalk,
    Converted,
}

#[derive(Default)]
pub struct Progress {
    pub stage: Stage,
    /// The latest date among the changes of stage.
    changed: Option<Time>,
    followup: Option<Followup>,
    /// Every stage that an action gave, even one that came too late to be applied.
    reports: Vec<Report>,
}

#[derive(Clone, Copy)]
struct Followup {
    due: Time,
    set: Time,
}

#[derive(Clone, Copy)]
pub struct Report {
    pub stage: Stage,
    pub occurred: Time,
    pub recorded: Time,
    /// Of its entry in the ledger.
    pub position: usize,
}

impl Stage {
    pub const ALL: [Self; 6] =
        [Self::Dropped, Self::Discovered, Self::Contacted, Self::Replied, Self::WillingToTalk, Self::Converted];

    pub fn name(self) -> &'static str {
        ["dropped", "discovered", "contacted", "replied", "willing_to_talk", "converted"][self as usize]
    }

    pub fn is_closed(self) -> bool {
        self == Self::Converted || self == Self::Dropped
    }
}

impl Progress {
    pub fn due(&self) -> Option<Time> {
        self.followup.map(|followup| followup.due)
    }

    pub fn report(&mut self, report: Report) {
        self.reports.push(report);
        let Report { stage, occurred, .. } = report;
        let is_old = Some(occurred) < self.changed;
        let is_forward = stage > self.stage && self.stage != Stage::Dropped;
        if stage == self.stage || (is_old && !is_forward) {
            return;
        }
        self.stage = stage;
        self.changed = self.changed.max(Some(occurred));
        let followup = match stage {
            Stage::Discovered => Edit::Keep,
            Stage::Contacted => Edit::Set(occurred + 3 * DAY),
            Stage::Replied | Stage::WillingToTalk => Edit::Set(occurred + 2 * DAY),
            Stage::Converted | Stage::Dropped => Edit::Clear,
        };
        self.edit_followup(followup, occurred);
    }

    pub fn edit_followup(&mut self, edit: Edit<Time>, set: Time) {
        match edit {
            Edit::Keep => {}
            Edit::Set(due) => self.followup = Some(Followup { due, set }),
            Edit::Clear => self.followup = None,
        }
    }

    pub fn merge(&mut self, other: Self) {
        let has_dropped_side = self.stage == Stage::Dropped || other.stage == Stage::Dropped;
        let other_wins = if has_dropped_side {
            (other.changed, other.stage == Stage::Dropped) > (self.changed, self.stage == Stage::Dropped)
        } else {
            (other.stage, other.changed) > (self.stage, self.changed)
        };
        let Self { stage, changed, .. } = *if other_wins { &other } else { &*self };

        let mut followups = Vec::new();
        for side in [&*self, &other] {
            let Some(followup) = side.followup else { continue };
            let came_with_the_closing = Some(followup.set) == changed && side.stage.is_closed();
            if !stage.is_closed() || Some(followup.set) > changed || came_with_the_closing {
                followups.push(followup);
            }
        }
        self.followup = followups.into_iter().min_by_key(|followup| (followup.due, followup.set));
        self.stage = stage;
        self.changed = self.changed.max(other.changed);
        self.reports.extend(other.reports);
        self.reports.sort_by_key(|report| report.position);
    }

    /// Of two merged sides, the one with the lesser start gives the channel.
    pub fn start(&self) -> (Time, Time) {
        let contact = self.conversation().map(|report| report.occurred).min();
        let conversion = self.conversion().map(|report| report.occurred);
        (contact.unwrap_or(Time::MAX), conversion.unwrap_or(Time::MAX))
    }

    /// The first report that shows that it got as far as `goal`.
    pub fn first_reaching(&self, goal: Stage) -> Option<&Report> {
        let mut reaching: Vec<_> = self.conversation().filter(|report| report.stage >= goal).collect();
        if let Some(conversion) = self.conversion() {
            let led_to_it = |talk: &Report| talk.position < conversion.position || talk.occurred <= conversion.occurred;
            if goal == Stage::Converted || self.conversation().any(led_to_it) {
                reaching.push(conversion);
            }
        }
        reaching.into_iter().min_by_key(|report| report.position)
    }

    fn conversation(&self) -> impl Iterator<Item = &Report> {
        self.reports.iter().filter(|report| report.stage >= Stage::Contacted && report.stage < Stage::Converted)
    }

    fn conversion(&self) -> Option<&Report> {
        self.reports.iter().find(|report| report.stage == Stage::Converted)
    }
}
