//! Every door gives the same verdict and the same value.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let text = String::from_utf8_lossy(input);
    jmend_testkit::doors::check(&text);
    // A long first string moves the rest of the value past a small horizon.
    if let Some((head, rest)) = text.split_once(": \"") {
        jmend_testkit::doors::check(&format!("{head}: \"{}{rest}", "a".repeat(input.len() % 600)));
    }
});
