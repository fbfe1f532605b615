//! The proxy's rewriting: whatever the upstream sends, no call goes out that the gate did not pass.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    jmend_testkit::relayed::check(input, 1 + input.len() % 61);
});
