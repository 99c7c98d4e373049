//! Who is calling, whether they may, and in which project.

use chrono::Timelike;

use super::fees::Fee;
use super::{Call, Caller, Request, Spec};
use crate::accounts::seen_tokens;
use crate::app::App;
use crate::domain::access::credential::{Credential, Token};
use crate::domain::access::workspace::Workspace;
use crate::domain::billing::status::WithoutCredit;
use crate::domain::ids::WorkspaceId;
use crate::error::{Code, Error, Result};
use crate::settings::Settings;
use crate::store::{Count, Limit};

/// A page of the console calls several tools, so its limit is the same number in pages.
const READS_PER_PAGE: u64 = 4;
/// The console may show this many pages however low the operator sets the limit for agents.
const LEAST_PAGES_PER_MINUTE: u64 = 120;

impl Caller {
    /// The workspace that the caller claims. A token that was refused lately is refused again here, without a read.
    pub(super) fn workspace(&self, app: &App) -> Result<&WorkspaceId> {
        match self {
            Self::Token(token) if seen_tokens::was_refused(app, token) => Err(Error::unauthorized()),
            Self::Nobody => Err(Error::unauthorized()),
            Self::Token(Token { workspace, .. }) | Self::Operator { workspace, .. } => Ok(workspace),
        }
    }

    /// Checks the credential and its scope, and counts `calls` against its rate limit and on its bill.
    pub(super) async fn check(&self, app: &App, spec: &Spec, calls: u32, fee: &Fee) -> Result<Option<Credential>> {
        let Self::Token(token) = self else { return Ok(None) };
        let (now, needed) = (app.now(), spec.effect.scope());
        let limit = match spec.effect.limit() {
            Limit::Reads if self.is_console() => Limit::ConsoleReads,
            limit => limit,
        };
        let count = Count { limit, calls, is_by_console: self.is_console(), fee: Fee::due(app, self, calls) };
        let metered = app.store.meter(token, count, now).await?;
        if metered.is_some() {
            fee.note_metered(count.fee);
        }
        let Some(metered) = metered.filter(|metered| metered.credential.accepts(&token.proof(), now)) else {
            seen_tokens::note_refused(app, token);
            return Err(Error::unauthorized());
        };
        if metered.credential.scope < needed {
            let (tool, needed, has) = (spec.name, needed.name(), metered.credential.scope.name());
            return Err(Error::forbidden(format!("`{tool}` needs the scope {needed}, and this credential has {has}.")));
        }
        if metered.this_minute > allowed_per_minute(&app.settings, limit) {
            return Err(Error::rate_limited(60 - now.second().min(59)));
        }
        Ok(Some(metered.credential))
    }
}

fn allowed_per_minute(settings: &Settings, limit: Limit) -> u64 {
    match limit {
        Limit::Writes => settings.writes_per_minute,
        Limit::Searches => settings.searches_per_minute,
        Limit::Reads => settings.reads_per_minute,
        Limit::ConsoleReads => settings.reads_per_minute.max(LEAST_PAGES_PER_MINUTE).saturating_mul(READS_PER_PAGE),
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
        let workspace = match &request.caller {
            Caller::Token(token) => {
                let workspace =
                    Workspace::in_service(workspace).inspect_err(|_| seen_tokens::note_doubtful(app, token))?;
                seen_tokens::note_good(app, token);
                workspace
            }
            // An operator may work in a suspended workspace.
            _ => workspace.ok_or_else(Error::unauthorized)?,
        };
        let records = app.store.records(workspace.project_for(credential.as_ref(), named)?.clone());
        records.project.require_whole()?;
        let signature = match &request.caller {
            Caller::Operator { name, .. } => name.clone(),
            _ => credential.as_ref().map(Credential::signature).unwrap_or_default(),
        };
        Ok(Self { app, request, workspace, credential, signature, records, now: app.now() })
    }

    /// The console, the operator, hooks and jobs go on without credit.
    pub(super) fn require_credit(&self, rule: WithoutCredit) -> Result<()> {
        if !self.request.caller.pays() {
            return Ok(());
        }
        self.app.terms.require_credit(&self.workspace, rule, self.now, &self.request.base_url)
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
}
