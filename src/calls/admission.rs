//! Who is calling, whether they may, and in which project.

use chrono::Timelike;

use super::Spec;
use crate::app::App;
use crate::domain::access::credential::{Credential, Token};
use crate::domain::access::workspace::{Project, Workspace};
use crate::domain::ids::{ProjectId, WorkspaceId};
use crate::domain::time::Time;
use crate::error::{Code, Error, Result};
use crate::store::{Limit, Records};

/// What an edge knows about a call, besides its tool and arguments.
#[derive(Clone, Debug)]
pub struct Request {
    pub id: String,
    pub caller: Caller,
    /// Where short links and the console are, with no trailing slash.
    pub base_url: String,
    /// For calls whose arguments give none.
    pub project: Option<String>,
    pub idempotency_key: Option<String>,
}

#[derive(Clone, Debug)]
pub enum Caller {
    Nobody,
    Token(Token),
    /// Someone with the store itself at hand, who needs no key. `name` is what their actions are signed with.
    Operator {
        workspace: WorkspaceId,
        name: &'static str,
    },
}

/// A call that has been admitted.
pub struct Call<'a> {
    pub app: &'a App,
    pub request: &'a Request,
    pub workspace: Workspace,
    /// `None` for an operator.
    pub credential: Option<Credential>,
    pub records: Records,
    /// Taken after the read, so that it is later than all that was read.
    pub now: Time,
}

impl Request {
    pub fn new(caller: Caller, base_url: &str) -> Self {
        Self { id: crate::random::text(16), caller, base_url: base_url.into(), project: None, idempotency_key: None }
    }
}

impl Caller {
    pub(super) fn workspace(&self) -> Result<&WorkspaceId> {
        match self {
            Self::Nobody => Err(Error::unauthorized()),
            Self::Token(Token { workspace, .. }) | Self::Operator { workspace, .. } => Ok(workspace),
        }
    }

    /// Checks the credential and its scope, and counts the call against its rate limit.
    pub(super) async fn check(&self, app: &App, spec: &Spec) -> Result<Option<Credential>> {
        let Self::Token(token) = self else { return Ok(None) };
        let (now, needed) = (app.now(), spec.effect.scope());
        let metered = app.store.meter(token, spec.effect.limit(), now).await?.ok_or_else(Error::unauthorized)?;
        if metered.credential.scope < needed {
            let (tool, needed, has) = (spec.name, needed.name(), metered.credential.scope.name());
            return Err(Error::forbidden(format!("`{tool}` needs the scope {needed}, and this credential has {has}.")));
        }
        let allowed = match spec.effect.limit() {
            Some(Limit::Writes) => app.settings.writes_per_minute,
            Some(Limit::Searches) => app.settings.searches_per_minute,
            None => u64::MAX,
        };
        if metered.this_minute > allowed {
            return Err(Error::rate_limited(60 - now.second().min(59)));
        }
        Ok(Some(metered.credential))
    }
}

impl<'a> Call<'a> {
    pub(super) fn admit(
        app: &'a App,
        request: &'a Request,
        credential: Option<Credential>,
        workspace: Option<Workspace>,
        named: Option<&str>,
    ) -> Result<Self> {
        let workspace = match (&credential, workspace) {
            (None, Some(workspace)) => workspace,
            (_, workspace) => Workspace::in_service(workspace)?,
        };
        let default = workspace.default_for(credential.as_ref());
        let only = credential.as_ref().and_then(Credential::only_project);
        let records = app.store.records(workspace.project(named.unwrap_or(&default.0), only)?.clone());
        records.project.require_whole()?;
        Ok(Self { app, request, workspace, credential, records, now: app.now() })
    }

    pub(super) fn require_pack(&self, spec: &Spec) -> Result<()> {
        if self.workspace.has_pack(spec.pack) {
            return Ok(());
        }
        Err(Error::new(403, Code::PackRequired, format!("This tool requires the {} pack", spec.pack.title()))
            .with("pack", spec.pack.name())
            .with("url", format!("{}/console/packs", self.request.base_url))
            .with("action", "give_up_and_tell_user"))
    }

    pub fn project(&self) -> &Project {
        &self.records.project
    }

    pub fn only_project(&self) -> Option<&ProjectId> {
        self.credential.as_ref().and_then(Credential::only_project)
    }

    /// The name that its events are signed with.
    pub fn by(&self) -> &str {
        match (&self.credential, &self.request.caller) {
            (Some(credential), _) => &credential.name,
            (None, Caller::Operator { name, .. }) => name,
            (None, _) => "",
        }
    }
}
