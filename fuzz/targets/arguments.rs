//! The argument reader never panics, for any tool, and blames the caller for whatever it refuses.
#![no_main]

use std::sync::LazyLock;

use growthlog::calls::{Caller, Request, arguments};
use growthlog::tools::TOOLS;

static REQUEST: LazyLock<Request> = LazyLock::new(|| Request::new(Caller::Nobody, "http://localhost"));

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    let Ok(given) = arguments::from_bytes(body) else { return };
    for tool in &TOOLS {
        if let Err(error) = tool.check_arguments(&REQUEST, given.clone()) {
            assert_eq!(error.status, 400, "{error:?}");
        }
    }
});
