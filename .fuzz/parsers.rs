//! Fuzzes the parser that the variable `PARSER` names. From the project's root, with cargo-fuzz installed:
//!
//! ```sh
//! export PARSER=sql
//! mkdir -p .fuzz/corpus/$PARSER
//! cargo fuzz run --fuzz-dir .fuzz --sanitizer none parsers .fuzz/corpus/$PARSER tests/seeds/$PARSER -- -timeout=10
//! ```
//!
//! Copy each finding into `tests/seeds/$PARSER/`, where the tests will feed it again.
#![no_main]

#[path = "../tests/native/parsers/feeds.rs"]
mod feeds;

use std::sync::LazyLock;

static FEED: LazyLock<feeds::Feed> = LazyLock::new(|| {
    let name = std::env::var("PARSER").unwrap_or_default();
    let found = feeds::ALL.iter().find(|feed| feed.0 == name);
    found.unwrap_or_else(|| panic!("PARSER must be one of {:?}", feeds::ALL.map(|feed| feed.0))).1
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| drop(FEED(bytes)));
