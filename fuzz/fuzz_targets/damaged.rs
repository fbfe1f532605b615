//! Promise 4: a known value with one fault, or cut, never passes the gate as anything else.
//! Promise 8: nor does it pass beside an unknown word.

#![no_main]

use std::sync::LazyLock;

use fastrand::Rng;
use jmend_testkit::document::Document;
use jmend_testkit::words::Words;
use jmend_testkit::{cosmetic, damage, gate_past_words, is_value, promises};

static WORDS: LazyLock<Words> = LazyLock::new(Words::own);

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    // The first bytes choose the document and the fault; the rest is one of its strings.
    let Some((seed, text)) = input.split_first_chunk() else { return };
    let mut rng = Rng::with_seed(u64::from_le_bytes(*seed));
    let mut document = Document::generate(&mut rng, &WORDS);
    promises::check_unknown_word(&document.text(), &String::from_utf8_lossy(text));
    document.plant(&mut rng, &String::from_utf8_lossy(text));

    let mut respelled = document.clone();
    cosmetic::respell(&mut respelled, &mut rng);
    let whole = respelled.text();
    let cut = &whole.as_bytes()[..rng.usize(..whole.len())];
    assert!(gate_past_words(cut).is_err(), "{:?}", String::from_utf8_lossy(cut));

    let damaged = damage::with_one_fault(document, &mut rng, &WORDS);
    for case in damaged.into_iter().chain([respelled.case()]) {
        drop(promises::check(case.text.as_bytes()));
        if let Ok(passed) = gate_past_words(&case.text) {
            assert!(is_value(passed.json(), &case.meant), "{:?}", case.text);
        }
    }
});
