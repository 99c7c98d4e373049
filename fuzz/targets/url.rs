//! The URL reader never panics, and the URL that it shows names the same place again.
#![no_main]

use growthlog::domain::place::Place;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(first) = Place::parse(text) {
        let again = Place::parse(&first.url).expect("the URL shown is a URL");
        assert_eq!((again.identity(), &again.url), (first.identity(), &first.url), "from {text:?}");
    }
});
