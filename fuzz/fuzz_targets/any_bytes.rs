//! Promises 1 to 4 and 6 on any bytes, for one value and for `repair_all`.

#![no_main]

use jmend_testkit::promises;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Ok(outcome) = promises::check(input) {
        assert!(promises::is_strict(outcome.report().to_json().as_bytes()));
    }
    for outcome in jmend::Options::new().repair_all(input).unwrap_or_default() {
        assert!(promises::is_strict(outcome.json().as_bytes()), "{:?}", outcome.json());
        assert_eq!(outcome.report().verdict, outcome.verdict());
    }
});
