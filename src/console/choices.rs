//! What forms offer to choose from.

use futures_util::future::try_join;
use serde_json::json;

use super::controls::Choice;
use super::request::PageRequest;
use super::view::View;
use super::{records, words};
use crate::calls::views::{ExperimentView, LinkView};
use crate::domain::experiment::Status;
use crate::domain::opportunity::stage::Stage;
use crate::domain::text::excerpt;
use crate::error::Result;
use crate::tools::list_links::ListLinks;

const LONGEST_LABEL: usize = 60;
/// An older link is chosen from its own page.
pub const LATEST_LINKS: usize = 40;

/// What `log_action` takes for no stage.
pub const UNCHANGED_STAGE: &str = "unchanged";

pub const SCOPES: [(&str, &str); 3] = [("read", "Read"), ("write", "Read and write"), ("admin", "Admin")];

/// What an action can be part of.
pub struct Choices {
    pub experiments: Vec<ExperimentView>,
    pub links: Vec<LinkView>,
}

impl Choices {
    pub async fn read(request: &PageRequest) -> Result<Self> {
        let links = request.call::<ListLinks>(json!({ "limit": LATEST_LINKS }));
        let (experiments, links) = try_join(records::current_experiments(request), links).await?;
        Ok(Self { experiments, links: links.links })
    }
}

/// The time zones that are named after a place, and UTC. Any other can be typed in the settings.
pub fn zones() -> impl Iterator<Item = &'static str> {
    let names = chrono_tz::TZ_VARIANTS.iter().map(|zone| zone.name());
    std::iter::once("UTC").chain(names.filter(|name| name.contains('/') && !name.starts_with("Etc/")))
}

/// `blank` is the label of choosing none.
pub fn stages(blank: Option<&str>) -> Vec<Choice> {
    let mut choices: Vec<_> = blank.map(none).into_iter().collect();
    choices.extend(Stage::ALL.map(|stage| (stage.name().to_owned(), words::stage(stage).to_owned())));
    choices
}

/// For the log form, where no choice lets the stage follow from who wrote.
pub fn stages_of_an_action() -> Vec<Choice> {
    let mut choices = stages(Some("By who wrote"));
    choices.insert(1, (UNCHANGED_STAGE.into(), "Unchanged".into()));
    choices
}

pub fn experiments(view: &View, blank: &str, all: &[ExperimentView]) -> Vec<Choice> {
    let mut choices = vec![none(blank)];
    choices.extend(view.first_of(all).iter().map(|it| experiment(view, it)));
    choices
}

pub fn experiment(view: &View, experiment: &ExperimentView) -> Choice {
    (experiment.progress.id.to_string(), label(view, &experiment.name))
}

/// Those of the experiments that something can still count in.
pub fn open_experiments(view: &View, all: &[ExperimentView]) -> Vec<Choice> {
    let open: Vec<_> = all.iter().filter(|experiment| is_open(view, experiment)).cloned().collect();
    experiments(view, "None", &open)
}

pub fn is_open(view: &View, experiment: &ExperimentView) -> bool {
    experiment.status != Status::Cancelled && experiment.progress.deadline_at.0 > view.calendar.now
}

pub fn links(view: &View, links: &[LinkView]) -> Vec<Choice> {
    let mut choices = vec![none("None")];
    for link in view.first_of(links) {
        // Links often share a target and have no title, so the code tells them apart.
        choices.push((link.code.to_string(), format!("{} ({})", label(view, &words::link(link)), link.code)));
    }
    choices
}

fn none(label: &str) -> Choice {
    (String::new(), label.to_owned())
}

fn label(view: &View, name: &str) -> String {
    view.text(&excerpt(name, LONGEST_LABEL))
}
