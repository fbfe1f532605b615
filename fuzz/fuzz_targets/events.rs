//! Live events add up to the repaired value, under any chunking.

#![no_main]

use jmend_testkit::events;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let screen = events::check(input, input.iter().map(|&byte| 1 + usize::from(byte % 5)));
    events::check(input, std::iter::empty());
    // Keys come with colons, so without one no key is repeated.
    if !input.contains(&b':') && jmend_testkit::promises::is_strict(input) {
        assert_eq!(screen.revisions, 0);
    }
});
