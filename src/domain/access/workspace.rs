//! One customer, and its projects.

use std::collections::BTreeMap;

use chrono_tz::Tz;
use serde::{Deserialize, Serialize};

use crate::domain::access::credential::Credential;
use crate::domain::access::pack::{Pack, PackGrant};
use crate::domain::billing::status::CreditStatus;
use crate::domain::format::FORMAT;
use crate::domain::ids::{ProjectId, WorkspaceId};
use crate::domain::text::{excerpt, is_invisible, single_spaced};
use crate::domain::time::Time;
use crate::error::{Code, Error, Result};

/// All of a workspace's projects are in one item, which every call reads.
const MAX_PROJECTS: usize = 100;
pub const MAX_SLUG: usize = 50;
pub const MAX_WORKSPACE_NAME: usize = 60;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Workspace {
    pub id: WorkspaceId,
    pub version: u32,
    pub created_at: Time,
    pub suspended: bool,
    pub default_project: ProjectId,
    pub projects: Vec<Project>,
    pub packs: BTreeMap<Pack, PackGrant>,
    /// Its customer's own text. One that the operator made has none at first.
    pub name: Option<String>,
    /// A stranger made it, and not the operator.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub signed_up: bool,
    /// Nobody can use it any more, and it is being erased.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_deleted: bool,
    /// Former projects whose items are still being erased.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub deleted_projects: Vec<ProjectId>,
    /// `None` unless the price applies to it.
    pub credit: Option<CreditStatus>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Project {
    pub id: ProjectId,
    pub slug: String,
    pub timezone: Tz,
    /// Goes into its opportunities' ids. It is the project's id, unless the project was filled from an export.
    pub salt: String,
    pub restore: Option<Restore>,
    /// The format version of its records.
    #[serde(default = "first_format")]
    pub format: u32,
    /// Its states, counters and index entries are being worked out again, and no call is served meanwhile.
    #[serde(default)]
    pub is_rebuilding: bool,
    /// When the last rebuild ended. What a call read before then may have been half rebuilt.
    pub rebuilt_at: Option<Time>,
}

/// Version 1 did not record a project's format.
fn first_format() -> u32 {
    1
}

/// The export that a project is being filled from, or was.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Restore {
    pub digest: String,
    pub finished: bool,
}

impl Project {
    pub fn new(id: ProjectId, slug: &str, timezone: Tz) -> Result<Self> {
        let slug = slug.trim().to_lowercase();
        let is_plain = slug.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
        if !is_plain || slug.starts_with('-') || !(1..=MAX_SLUG).contains(&slug.len()) {
            let problem = format!("must be 1 to {MAX_SLUG} Latin letters, digits and hyphens, like acme-crm");
            return Err(Error::invalid_input("slug", problem));
        }
        Ok(Self { slug, timezone, ..Self::known_by_id(id) })
    }

    /// A stand-in for a project of which only the id is known, which is enough to address its items.
    pub fn known_by_id(id: ProjectId) -> Self {
        Self {
            salt: id.0.clone(),
            id,
            slug: String::new(),
            timezone: Tz::UTC,
            restore: None,
            format: FORMAT,
            is_rebuilding: false,
            rebuilt_at: None,
        }
    }

    /// Whether a rebuild must be begun or finished before a call can use it.
    pub fn needs_rebuild(&self) -> bool {
        self.is_rebuilding || self.format < FORMAT
    }

    /// Whether its records can be relied on, which they can't in the middle of a rebuild or an import.
    pub fn is_ready(&self) -> bool {
        !self.needs_rebuild() && !self.is_half_restored()
    }

    /// Whether the import of an export into it has begun and not ended.
    pub fn is_half_restored(&self) -> bool {
        self.restore.as_ref().is_some_and(|restore| !restore.finished)
    }

    /// Half a project would give wrong answers, and the rest of the import would overwrite what a call wrote.
    pub fn require_whole(&self) -> Result<()> {
        if !self.is_half_restored() {
            return Ok(());
        }
        let message = format!(
            "An export is being imported into the project {}. Call again when that is done. \
             If it was interrupted, run `growthlog import` again.",
            self.slug
        );
        Err(Error::new(409, Code::Conflict, message))
    }

    fn is_named(&self, name: &str) -> bool {
        self.id.0 == name || self.slug.eq_ignore_ascii_case(name)
    }
}

/// The slug for a project's name as a person types it: "My Product" is `my-product`.
pub fn slug_of(typed: &str) -> String {
    typed.split_whitespace().collect::<Vec<_>>().join("-").to_lowercase()
}

/// An IANA name, in any case.
pub fn timezone(name: &str) -> Result<Tz> {
    let known = chrono_tz::TZ_VARIANTS.into_iter().find(|zone| zone.name().eq_ignore_ascii_case(name.trim()));
    known
        .ok_or_else(|| Error::invalid_input("timezone", "is not an IANA time zone; write it like Asia/Shanghai or UTC"))
}

pub fn workspace_name(typed: &str) -> Result<String> {
    let name = single_spaced(&typed.replace(is_invisible, ""));
    if !(1..=MAX_WORKSPACE_NAME).contains(&name.chars().count()) {
        return Err(Error::invalid_input("name", format!("must be 1 to {MAX_WORKSPACE_NAME} characters")));
    }
    Ok(name)
}

impl Workspace {
    pub fn new(id: WorkspaceId, first: Project, now: Time) -> Self {
        Self {
            id,
            version: 0,
            created_at: now,
            suspended: false,
            default_project: first.id.clone(),
            projects: vec![first],
            packs: BTreeMap::new(),
            name: None,
            signed_up: false,
            is_deleted: false,
            deleted_projects: Vec::new(),
            credit: None,
        }
    }

    /// What people know it by: its name, or else its id.
    pub fn title(&self) -> &str {
        self.name.as_deref().unwrap_or(&self.id.0)
    }

    /// The workspace of a caller whose credential was good, or their refusal if it is deleted or suspended.
    pub fn in_service(found: Option<Workspace>) -> Result<Workspace> {
        let suspended = || Error::new(401, Code::Unauthorized, "This workspace is suspended. Ask its operator.");
        let workspace = found.filter(|workspace| !workspace.is_deleted).ok_or_else(Error::unauthorized)?;
        if workspace.suspended { Err(suspended()) } else { Ok(workspace) }
    }

    pub fn has_pack(&self, pack: Pack) -> bool {
        pack == Pack::Core || self.packs.get(&pack).is_some_and(|grant| grant.enabled)
    }

    /// Whether its short links redirect. Those of a stranger who has not paid don't, or anyone could send phishing
    /// links from the operator's domain.
    pub fn has_redirects(&self) -> bool {
        !self.signed_up || self.credit.is_some_and(|credit| credit.has_paid)
    }

    /// What a new link of this workspace has as [`crate::domain::link::Link::awaits_payment_by`].
    pub fn links_await_payment_by(&self) -> Option<WorkspaceId> {
        (!self.has_redirects()).then(|| self.id.clone())
    }

    pub fn add_project(&mut self, project: Project) -> Result<()> {
        if self.projects.iter().any(|other| other.slug == project.slug) {
            return Err(Error::invalid_request(format!("There is a project `{}` already.", project.slug)));
        }
        if self.projects.len() >= MAX_PROJECTS {
            return Err(Error::invalid_request(format!("A workspace has at most {MAX_PROJECTS} projects.")));
        }
        self.projects.push(project);
        Ok(())
    }

    /// Calls that name no project must always have one to go to, and which that is must be somebody's choice.
    /// So the last project stays, and the default one goes only if a `successor` is named.
    pub fn delete_project(&mut self, name: &str, successor: Option<&str>) -> Result<()> {
        let id = self.project(name, None)?.id.clone();
        if self.projects.len() == 1 {
            return Err(Error::invalid_request("That is the only project. Make another, or delete the workspace."));
        }
        if self.deleted_projects.len() >= MAX_PROJECTS {
            return Err(Error::invalid_request("Many projects are still being erased. Try again in a few minutes."));
        }
        if self.default_project == id {
            let successor = successor.map(|name| self.project(name, None)).transpose()?.filter(|it| it.id != id);
            let refusal = || Error::invalid_request("That is the default project. Make another the default first.");
            self.default_project = successor.ok_or_else(refusal)?.id.clone();
        }
        self.projects.retain(|project| project.id != id);
        self.deleted_projects.push(id);
        Ok(())
    }

    /// Leaves none of the customer's text, and only the ids that the erasing needs.
    pub fn delete(&mut self) {
        self.is_deleted = true;
        self.suspended = true;
        self.name = None;
        self.deleted_projects.extend(self.projects.drain(..).map(|project| project.id));
    }

    /// Where a call goes that names no project.
    pub fn default_for<'a>(&'a self, credential: Option<&'a Credential>) -> &'a ProjectId {
        credential.and_then(|credential| credential.project.as_ref()).unwrap_or(&self.default_project)
    }

    /// The projects that a caller may use, who may be confined to one.
    pub fn projects_within(&self, only: Option<&ProjectId>) -> impl Iterator<Item = &Project> {
        self.projects.iter().filter(move |project| only.is_none_or(|only| project.id == *only))
    }

    /// The project that a caller names, or else their default.
    pub fn project_for(&self, credential: Option<&Credential>, named: Option<&str>) -> Result<&Project> {
        let only = credential.and_then(Credential::only_project);
        if let Some(name) = named {
            return self.project(name, only);
        }
        self.project(&self.default_for(credential).0, only).map_err(|_| {
            let slugs = self.slugs_within(only);
            let choices = slugs.join(", ");
            let message = format!("This credential's default project was deleted. Pass `project`, one of: {choices}.");
            Error::new(404, Code::ProjectNotFound, message).with("projects", slugs)
        })
    }

    fn slugs_within(&self, only: Option<&ProjectId>) -> Vec<&str> {
        self.projects_within(only).map(|project| project.slug.as_str()).collect()
    }

    /// The project with this slug or id.
    pub fn project(&self, name: &str, only: Option<&ProjectId>) -> Result<&Project> {
        if let Some(project) = self.projects_within(only).find(|project| project.is_named(name)) {
            return Ok(project);
        }
        let slugs = self.slugs_within(only);
        let (name, choices) = (excerpt(name, MAX_SLUG), slugs.join(", "));
        let refusal = if self.projects.iter().any(|project| project.is_named(&name)) {
            Error::forbidden(format!("This credential is confined to the project {choices}."))
        } else {
            Error::new(
                404,
                Code::ProjectNotFound,
                format!("There is no `project` named {name}. Use one of: {choices}."),
            )
        };
        Err(refusal.with("projects", slugs))
    }

    pub fn project_mut(&mut self, name: &str) -> Result<&mut Project> {
        let id = self.project(name, None)?.id.clone();
        self.projects.iter_mut().find(|project| project.id == id).ok_or_else(|| Error::internal("project vanished"))
    }
}
