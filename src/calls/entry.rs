//! A tool with its types erased, as the edges list it and call it by name.

use std::sync::OnceLock;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::Value;

use super::run::run;
use super::{Reply, Request, Spec, Tool};
use crate::app::App;
use crate::calls::arguments;
use crate::domain::access::pack::Pack;
use crate::domain::access::workspace::Workspace;
use crate::domain::amount::Amount;
use crate::error::{Error, Result};
use crate::settings::Settings;

type Runner = for<'a> fn(&'a App, &'a Request, &'a Value, Result<Value>) -> BoxFuture<'a, Result<Value>>;

pub struct Entry {
    pub spec: Spec,
    /// Built on first use, so that a cold start pays only for the tool that is called.
    schema: OnceLock<Value>,
    make_schema: fn() -> Value,
    make_output_schema: fn() -> Value,
    read: fn(&Value, Value, &Request) -> Result<()>,
    run: Runner,
}

impl Entry {
    pub const fn of<T: Tool>() -> Self {
        Self {
            spec: T::SPEC,
            schema: OnceLock::new(),
            make_schema: arguments::schema::of_arguments::<T::Args>,
            make_output_schema: arguments::schema::of_result::<Reply<T::Output>>,
            read: |schema, given, request| arguments::read::<T::Args>(schema, given, request).map(drop),
            run: |app, request, schema, arguments| {
                let to_json =
                    |reply| serde_json::to_value(reply).map_err(|_| Error::internal("a result does not encode"));
                run::<T>(app, request, schema, arguments).map(move |reply| reply.and_then(to_json)).boxed()
            },
        }
    }

    /// `arguments` may be the error of reading them, which only an admitted caller is told.
    pub async fn call(&self, app: &App, request: &Request, arguments: Result<Value>) -> Result<Value> {
        (self.run)(app, request, self.schema(), arguments).await
    }

    /// Reads the arguments as a call would, and calls nothing.
    pub fn check_arguments(&self, request: &Request, given: Value) -> Result<()> {
        (self.read)(self.schema(), given, request)
    }

    pub fn schema(&self) -> &Value {
        self.schema.get_or_init(self.make_schema)
    }

    pub fn input_schema(&self) -> Value {
        arguments::schema::published(self.schema().clone())
    }

    pub fn output_schema(&self) -> Value {
        (self.make_output_schema)()
    }

    /// It says whether the tool's pack is off, if the reader's workspace is known.
    pub fn description(&self, workspace: Option<&Workspace>) -> String {
        let Spec { description, pack, .. } = self.spec;
        let state = match workspace {
            _ if pack == Pack::Core => return description.to_owned(),
            Some(workspace) if workspace.has_pack(pack) => return description.to_owned(),
            Some(_) => "which is off for this workspace until the user has it switched on",
            None => "which is off until the operator switches it on for a workspace",
        };
        format!("{description} Requires the {} pack ({}), {state}.", pack.title(), pack.name())
    }

    pub fn cost_usd(&self, settings: &Settings) -> Amount {
        match self.spec.pack {
            Pack::Core => Amount::ZERO,
            Pack::Seo => settings.brave_cost_usd,
        }
    }
}
