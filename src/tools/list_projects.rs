//! `list_projects`.

use schemars::JsonSchema;
use serde::Serialize;

use crate::calls::paging::Paging;
use crate::calls::views::ProjectView;
use crate::calls::{Call, Decision, Effect, Spec, Tool};
use crate::domain::access::pack::Pack;
use crate::domain::time::Time;
use crate::error::Result;
use crate::store::Records;

pub struct ListProjects;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Output {
    pub projects: Vec<ProjectView>,
    pub next_cursor: Option<String>,
}

impl Tool for ListProjects {
    const SPEC: Spec = Spec {
        name: "list_projects",
        title: "List projects",
        description: "List the projects that this credential may use. Every tool takes one as `project`.",
        effect: Effect::Reads,
        pack: Pack::Core,
    };

    type Args = Paging;
    type Found = ();
    type Output = Output;

    async fn read(_: &Records, _: &Paging, _: Time) -> Result<()> {
        Ok(())
    }

    async fn decide(call: &Call<'_>, paging: &Paging, (): ()) -> Result<Decision<Output>> {
        let default = call.workspace.default_for(call.credential.as_ref());
        let projects: Vec<_> = call.workspace.projects_within(call.only_project()).collect();
        let shown = paging.position()?.and_then(|last| projects.iter().position(|project| project.id.0 == last));
        let rest = projects[shown.map_or(0, |last| last + 1)..].iter().map(|project| ProjectView::of(project, default));
        let page = paging.cut(rest.collect(), |project| project.id.to_string());
        Ok(Decision::Answer(Output { projects: page.rows, next_cursor: page.next_cursor }))
    }
}
