//! One call, from its arguments to its reply: admit and read side by side, upgrade the project if it needs that, and run the tool.

use std::panic::AssertUnwindSafe;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::try_join;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::fees::Fee;
use super::{Call, Kind, Reading, Request, Tool, guesses};
use crate::app::App;
use crate::calls::arguments;
use crate::calls::views::ProjectRef;
use crate::domain::access::workspace::{Project, Workspace};
use crate::error::{Code, Error, Result};
use crate::progress::Silent;
use crate::upgrade;

/// A call is cut off just before the function's own timeout. Each request to the store gives up far sooner.
const LONGEST_CALL: Duration = Duration::from_secs(25);
/// How long a call works on its project's upgrade before it tells its caller to come back.
const UPGRADE_TIME: Duration = Duration::from_secs(18);

#[derive(Debug, Serialize, JsonSchema)]
pub struct Reply<Output> {
    pub project: ProjectRef,
    #[serde(flatten)]
    pub output: Output,
}

/// `arguments` may be the error of reading them, which only an admitted caller is told.
pub async fn run<T: Tool>(
    app: &App,
    request: &Request,
    schema: &Value,
    arguments: Result<Value>,
) -> Result<Reply<T::Output>> {
    let started = Instant::now();
    let fee = Fee::default();
    let work = AssertUnwindSafe(admit_and_run::<T>(app, request, schema, arguments, &fee).boxed()).catch_unwind();
    let longest = if request.caller.has_deadline() { LONGEST_CALL } else { Duration::MAX };
    let result = match tokio::time::timeout(longest, work).await {
        Ok(Ok(result)) => result,
        Ok(Err(_)) => Err(Error::internal("a panic")),
        Err(_) => Err(Error::unavailable("the call ran out of time")),
    };
    if let Err(refusal) = &result {
        fee.waive_if_free(app, request, refusal).boxed().await;
    }
    log(request, T::SPEC.name, started, result.as_ref().err());
    result.map_err(|error| if error.status >= 500 { error.with("request_id", request.id.as_str()) } else { error })
}

pub fn log(request: &Request, tool: &str, started: Instant, error: Option<&Error>) {
    let code = error.map_or_else(|| "ok".into(), |error| serde_json::json!(error.code));
    let duration_ms = started.elapsed().as_micros() as f64 / 1000.0;
    let cause = error.and_then(|error| error.cause.as_deref());
    tracing::info!(request_id = request.id, tool, code = code.as_str(), duration_ms, cause, "call");
}

/// Checks the credential and, on a guess at the project, begins the tool's reads in the same round trip.
async fn admit_and_run<T: Tool>(
    app: &App,
    request: &Request,
    schema: &Value,
    arguments: Result<Value>,
    fee: &Fee,
) -> Result<Reply<T::Output>> {
    let workspace = request.caller.workspace(app)?;
    let (named, args) = match arguments.and_then(|given| arguments::read::<T::Args>(schema, given, request)) {
        Ok((named, args)) => (named, Ok(args)),
        Err(error) => (None, Err(error)),
    };
    let named = named.as_deref();
    let started_at = app.now();
    let guess = guesses::guess(app, &request.caller, named, T::Kind::READS_BY_ZONE);
    let read_ahead = async {
        let (Some(guess), Ok(args)) = (&guess, &args) else {
            return Ok((None, app.store.find_workspace(workspace).await?));
        };
        let records = app.store.records(guess.clone()).with_workspace(workspace);
        if !guesses::is_trusted(app, &request.caller) && !T::Kind::reads_little(&records, args) {
            return Ok((None, records.workspace().await?));
        }
        let reading = Reading { records: &records, now: started_at, base_url: &request.base_url };
        match T::Kind::begin(&reading, args).await {
            Err(error) if error.code == Code::Unavailable => Err(error),
            early => Ok((Some(early), records.workspace().await?)),
        }
    };
    let calls = args.as_ref().map_or(1, T::calls_in);
    let check = request.caller.check(app, &T::SPEC, calls, fee);
    let (credential, (early, workspace)) = try_join(check, read_ahead).await?;

    let mut call = Call::admit(app, request, credential, workspace, named)?;
    call.require_credit(T::without_credit(args.as_ref().ok()))?;
    call.require_pack(&T::SPEC)?;
    let args = args?;
    let project = call.project();
    if guess.as_ref() != Some(project) {
        guesses::remember(app, &request.caller, named, project);
    }
    let is_usable = guess.is_some_and(|guess| was_right(&guess, project, T::Kind::READS_BY_ZONE))
        && !project.needs_rebuild()
        && project.rebuilt_at.is_none_or(|rebuilt_at| rebuilt_at < started_at);
    if project.needs_rebuild() {
        let time = request.caller.has_deadline().then_some(UPGRADE_TIME);
        let project = upgrade::advance(app, &call.workspace.id, project, time, &mut Silent).boxed().await?;
        call.records = app.store.records(project);
    }
    let output = T::Kind::complete(&mut call, &args, early.filter(|_| is_usable)).await?;
    Ok(Reply { project: ProjectRef::of(call.project()), output })
}

/// A call for a hook, whose sender has proved itself by a signature. Its caller is [`super::Caller::Operator`].
pub async fn admit_hook<'a>(app: &'a App, request: &'a Request) -> Result<Call<'a>> {
    let workspace = Workspace::in_service(app.store.find_workspace(request.caller.workspace(app)?).await?)?;
    let mut call = Call::admit(app, request, None, Some(workspace), request.project.as_deref())?;
    let project =
        upgrade::advance(app, &call.workspace.id, call.project(), Some(UPGRADE_TIME), &mut Silent).boxed().await?;
    call.records = app.store.records(project);
    Ok(call)
}

fn was_right(guess: &Project, project: &Project, needs_zone: bool) -> bool {
    guess.id == project.id && guess.salt == project.salt && (guess.timezone == project.timezone || !needs_zone)
}
