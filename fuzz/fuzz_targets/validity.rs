//! jmend makes no record exactly when `serde_json` finds the input strict, on each back end.

#![no_main]

use jmend::Options;
use jmend_testkit::promises;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    for options in jmend::__private::on_each_backend(Options::new()) {
        let outcome = options.max_depth(usize::MAX).repair(input);
        assert_eq!(
            outcome.is_ok_and(|outcome| outcome.records().next().is_none()),
            promises::is_strict(input)
        );
    }
});
