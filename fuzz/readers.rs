//! Every reader as a libFuzzer target. The variable `READER` says which.

#![no_main]

use std::sync::LazyLock;

static READER: LazyLock<String> = LazyLock::new(|| std::env::var("READER").expect("READER is set"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = nerode::internal::fuzz_reader(&READER, bytes);
});
