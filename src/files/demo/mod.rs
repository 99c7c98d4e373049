//! A project with a month of invented activity, made by the real tools on a clock that is wound back.

mod cast;
mod story;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use chrono::TimeDelta;
use chrono_tz::Tz;
use serde_json::Value;

use self::story::{Act, Step};
use crate::accounts;
use crate::app::App;
use crate::calls::{Caller, Request};
use crate::domain::ids::{LinkCode, WorkspaceId};
use crate::domain::time::{self, Time};
use crate::error::{Error, Result};
use crate::tools;

pub const SLUG: &str = "demo";

/// False if there is a project `demo` with something in it, which is then left as it is.
pub async fn make(app: &App, workspace: &WorkspaceId, zone: Tz) -> Result<bool> {
    let project = match app.store.workspace(workspace).await?.project(SLUG, None) {
        Ok(project) => project.clone(),
        Err(_) => accounts::create_project(app, workspace, SLUG, zone).await?,
    };
    let zone = project.timezone;
    if !app.store.records(project).is_empty().await? {
        return Ok(false);
    }
    let (today, clock) = (time::today(app.now(), zone), Arc::new(Mutex::new(app.now())));
    let hands = clock.clone();
    let past = App::with_clock(app.store.clone(), |_| None, move || hands.lock().map(|now| *now).unwrap_or_default())?;
    let mut player = Player { app: &past, workspace, named: HashMap::new() };
    for Step { days_ago, minutes, act } in story::steps(today) {
        let now: Time = time::morning(today - TimeDelta::days(days_ago), zone) + TimeDelta::minutes(minutes);
        _ = clock.lock().map(|mut clock| *clock = now);
        player.play(act).await?;
    }
    Ok(true)
}

struct Player<'a> {
    app: &'a App,
    workspace: &'a WorkspaceId,
    /// The ids and codes that earlier steps were given, by the names that the story knows them by.
    named: HashMap<String, Value>,
}

impl Player<'_> {
    async fn play(&mut self, act: Act) -> Result<()> {
        match act {
            Act::Call { by, tool, mut arguments, keep } => {
                for value in arguments.as_object_mut().into_iter().flat_map(|fields| fields.values_mut()) {
                    *value = value.as_str().and_then(|name| self.named.get(name)).unwrap_or(value).clone();
                }
                arguments["project"] = SLUG.into();
                let request = Request::new(Caller::Operator { workspace: self.workspace.clone(), name: by.into() }, "");
                let result = tools::call(self.app, &request, tool, Ok(arguments)).await?;
                self.named.extend(keep.and_then(|(name, path)| Some((name, result.pointer(path)?.clone()))));
            }
            Act::Clicks { link, people, bots } => {
                let code = self.named.get(link).and_then(Value::as_str).unwrap_or_default();
                let link = self.app.store.link(&LinkCode(code.into())).await?.ok_or_else(Error::link_not_found)?;
                for _ in 0..people {
                    self.app.store.count_click(&link, self.app.now()).await?;
                }
                for _ in 0..bots {
                    self.app.store.count_bot_click(&link).await?;
                }
            }
        }
        Ok(())
    }
}
