//! A project as results show it.

use schemars::JsonSchema;
use serde::Serialize;

use crate::domain::access::workspace::Project;
use crate::domain::ids::ProjectId;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ProjectRef {
    pub id: ProjectId,
    pub slug: String,
}

impl ProjectRef {
    pub fn of(project: &Project) -> Self {
        Self { id: project.id.clone(), slug: project.slug.clone() }
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ProjectView {
    pub id: ProjectId,
    pub slug: String,
    pub timezone: &'static str,
    /// Whether calls that name no project go to it.
    pub default: bool,
}

impl ProjectView {
    pub fn of(project: &Project, default: &ProjectId) -> Self {
        let Project { id, slug, timezone, .. } = project;
        Self { id: id.clone(), slug: slug.clone(), timezone: timezone.name(), default: id == default }
    }
}
