//! The argument reader never panics, for any tool, and blames the caller for whatever it refuses.
#![no_main]

use std::sync::LazyLock;

use growthlog::error::Result;
use growthlog::calls::{Caller, Request, Tool, arguments};
use growthlog::tools::{self, TOOLS};
use serde_json::Value;

struct Reader {
    schema: Value,
    read: fn(&Value, Value, &Request) -> Result<()>,
}

fn reader<T: Tool>() -> Reader {
    Reader {
        schema: arguments::schema::of_arguments::<T::Args>(),
        read: |schema, given, request| arguments::read::<T::Args>(schema, given, request).map(drop),
    }
}

/// The length makes a new tool a compile error here.
static READERS: LazyLock<[Reader; TOOLS.len()]> = LazyLock::new(|| {
    [
        reader::<tools::log_action::LogAction>(),
        reader::<tools::track::Track>(),
        reader::<tools::get_briefing::GetBriefing>(),
        reader::<tools::get_opportunity::GetOpportunity>(),
        reader::<tools::list_opportunities::ListOpportunities>(),
        reader::<tools::list_actions::ListActions>(),
        reader::<tools::list_experiments::ListExperiments>(),
        reader::<tools::list_links::ListLinks>(),
        reader::<tools::list_projects::ListProjects>(),
        reader::<tools::undo_action::UndoAction>(),
        reader::<tools::merge_opportunities::MergeOpportunities>(),
        reader::<tools::forget::Forget>(),
        reader::<tools::search_signals::SearchSignals>(),
        reader::<tools::search_web::SearchWeb>(),
        reader::<tools::search_news::SearchNews>(),
        reader::<tools::get_usage::GetUsage>(),
    ]
});

static REQUEST: LazyLock<Request> = LazyLock::new(|| Request::new(Caller::Nobody, "http://localhost"));

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    let Ok(given) = arguments::from_bytes(body) else { return };
    for Reader { schema, read } in &*READERS {
        if let Err(error) = read(schema, given.clone(), &REQUEST) {
            assert_eq!(error.status, 400, "{error:?}");
        }
    }
});
