//! Which project a call will probably need, so that its reads can leave together with the check of its credential.
//! Nothing read on a guess is used until that check has confirmed it.

use std::collections::HashMap;
use std::sync::Mutex;

use chrono_tz::Tz;

use super::Caller;
use crate::domain::access::workspace::Project;

const MAX_REMEMBERED: usize = 2000;

/// By the caller, and the project that it named if any.
#[derive(Default)]
pub struct Guesses(Mutex<HashMap<(String, Option<String>), Project>>);

impl Guesses {
    /// A token tells its project but not the zone. Reading by a wrong zone would only hold up the right read.
    pub(super) fn guess(&self, caller: &Caller, named: Option<&str>, needs_zone: bool) -> Option<Project> {
        let remembered = self.0.lock().ok()?.get(&key(caller, named)).cloned();
        remembered.or_else(|| match caller {
            Caller::Token(token) if named.is_none() && !needs_zone => {
                Project::new(token.project.clone(), "guess", Tz::UTC).ok()
            }
            _ => None,
        })
    }

    pub(super) fn remember(&self, caller: &Caller, named: Option<&str>, project: &Project) {
        let Ok(mut remembered) = self.0.lock() else { return };
        if remembered.len() >= MAX_REMEMBERED {
            remembered.clear();
        }
        remembered.insert(key(caller, named), project.clone());
    }
}

fn key(caller: &Caller, named: Option<&str>) -> (String, Option<String>) {
    let who = match caller {
        Caller::Nobody => String::new(),
        Caller::Token(token) => format!("{}{}", token.workspace, token.key),
        Caller::Operator { workspace, .. } => workspace.to_string(),
    };
    (who, named.map(str::to_owned))
}
