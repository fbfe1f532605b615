//! The stream readers: chunks change nothing, and a call passes only whole, after a normal end.

#![no_main]

use jmend_testkit::responses;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    for in_text in [false, true] {
        responses::check(input, 1 + input.len() % 7, in_text);
    }
});
