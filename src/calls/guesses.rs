//! Which project a call will probably need, so that its reads can leave together with the check of its credential.
//! Nothing read on a guess is used until that check has confirmed it.

use super::Caller;
use crate::accounts::seen_tokens;
use crate::app::App;
use crate::domain::access::workspace::Project;

pub(super) fn guess(app: &App, caller: &Caller, named: Option<&str>, needs_zone: bool) -> Option<Project> {
    if let Some(project) = app.guesses.get(&key(caller, named)) {
        return Some(project);
    }
    // A token tells its project but not the zone. Reading by a wrong zone would only hold up the right read.
    match caller {
        Caller::Token(token) if named.is_none() && !needs_zone => Some(Project::known_by_id(token.project.clone())),
        _ => None,
    }
}

/// Whether the caller may set off any amount of reading before its credential has been checked. Anyone else gets only
/// a read of at most 4 units, since the operator pays for what a made-up or revoked key makes us read.
pub(super) fn is_trusted(app: &App, caller: &Caller) -> bool {
    match caller {
        Caller::Nobody => false,
        Caller::Token(token) => seen_tokens::was_good(app, token),
        Caller::Operator { .. } => true,
    }
}

pub(super) fn remember(app: &App, caller: &Caller, named: Option<&str>, project: &Project) {
    app.guesses.insert(key(caller, named), project.clone());
}

fn key(caller: &Caller, named: Option<&str>) -> (String, Option<String>) {
    let who = match caller {
        Caller::Nobody => String::new(),
        Caller::Token(token) => format!("{}{}", token.workspace, token.key),
        Caller::Operator { workspace, .. } => workspace.to_string(),
    };
    (who, named.map(str::to_owned))
}
