//! The targets that read one reply.

use std::sync::LazyLock;

use fastrand::Rng;
use jmend::__private::{Tuning, on_each_backend};
use jmend::{Options, Retry};
use jmend_testkit::damage::{self, Damage};
use jmend_testkit::document::Document;
use jmend_testkit::promises::{self, is_strict};
use jmend_testkit::words::Words;
use jmend_testkit::{cosmetic, gate_past_words, is_value};

use crate::seeds::{self, Seeds};
use crate::{fired, text_parts};

const HORIZON: usize = Tuning::DEFAULT.horizon;
pub static WORDS: LazyLock<Words> = LazyLock::new(Words::own);

/// Promises 1 to 4 and 6, for one value and for `repair_all`.
pub fn any_bytes(input: &[u8]) {
    if let Ok(outcome) = promises::check(input) {
        let report = outcome.report();
        assert!(is_strict(report.to_json().as_bytes()));
        fired::note(&report);
    }
    for outcome in Options::new().repair_all(input).unwrap_or_default() {
        assert!(is_strict(outcome.json().as_bytes()), "{:?}", outcome.json());
        assert_eq!(outcome.report().verdict, outcome.verdict());
    }
}

/// Promise 5: chunkings and CPU back ends against each other.
pub fn chunking(input: &[u8]) {
    promises::check_chunked(input, input.iter().map(|&byte| 1 + usize::from(byte % 67)));
    promises::check_small(input);

    let hash =
        input.iter().fold(0usize, |hash, &byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
    // No input is as long as the 4 KiB piece in which tokens are read, so some are stretched.
    if hash % 16 == 2 {
        let (head, rest) = input.split_at(hash / 16 % input.len());
        let letter = ["x", "ж", "語", "😀", "7", " "][hash / 1024 % 6];
        let stretch = letter.repeat((4080 + hash / 8192 % 32) / letter.len());
        drop(promises::check(&[head, stretch.as_bytes(), rest].concat()));
    }
    // At the real horizon, short inputs settle in one window. Now and then, white space inside the
    // input moves the rest of it onto a place where a window's walk or reading stops.
    if hash % 1024 == 1 {
        let (head, rest) = input.split_at(hash / 1024 % input.len());
        let stop = [HORIZON / 2, HORIZON - (64 << 10)][hash / 2048 % 2];
        let gap = vec![b' '; stop - input.len() + hash / 4096 % (1 + rest.len())];
        let long = [head, &gap, rest, &vec![b'\n'; HORIZON / 2 + 1]].concat();
        drop(promises::check(&long));
        promises::check_chunked(&long, [HORIZON, 1].into_iter());
    }
}

/// On each back end, there is no record exactly when `serde_json` finds the input strict, and the
/// gate's one pass clears nothing that the full inspection refuses.
pub fn validity(input: &[u8]) {
    // A back end sifts short inputs in one way, and longer ones in another.
    let padded = [&b" ".repeat(129 + input.len() % 383), input].concat();
    for options in on_each_backend(Options::new().max_depth(usize::MAX)) {
        let outcome = options.repair(input);
        let is_untouched = outcome.is_ok_and(|outcome| outcome.records().next().is_none());
        assert_eq!(is_untouched, is_strict(input));
        if is_untouched {
            // A repair makes the inspection look at every string.
            let repaired = ["\u{FEFF}".as_bytes(), input].concat();
            let passes = options.gate(input).is_ok();
            assert_eq!(passes, options.gate(&padded).is_ok());
            assert!(passes || options.gate(&repaired).is_err());
        }
    }
}

/// Promise 4: a known value with one fault, or cut, never passes the gate as anything else.
/// Promise 8: nor does it pass beside an unknown word.
pub fn damaged(input: &[u8]) {
    damaged_by(damage::KINDS, input);
}

/// The first bytes choose the document and the fault; the rest is one of its strings.
pub fn damaged_by(kinds: &[Damage], input: &[u8]) {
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

    let damaged = rng.choice(kinds).and_then(|kind| kind.done_to(document, &mut rng, &WORDS));
    for case in damaged.into_iter().chain([respelled.case()]) {
        drop(promises::check(case.text.as_bytes()));
        if let Ok(passed) = gate_past_words(&case.text) {
            assert!(is_value(passed.json(), &case.meant), "{:?}", case.text);
        }
    }
}

/// Live events add up to the repaired value, under any chunking.
pub fn events(input: &[u8]) {
    use jmend_testkit::events::check;
    let screen = check(input, input.iter().map(|&byte| 1 + usize::from(byte % 5)));
    check(input, std::iter::empty());
    // Keys come with colons, so without one no key is repeated.
    if !input.contains(&b':') && is_strict(input) {
        assert_eq!(screen.revisions, 0);
    }
}

/// Every door gives the same verdict and the same value. A second part answers a retry.
pub fn doors(input: &[u8]) {
    use jmend_testkit::doors::check;
    let [text, next_reply] = text_parts(input);
    check(&text);
    // A long first string moves the rest of the value past a small horizon.
    if let Some((head, rest)) = text.split_once(": \"") {
        check(&format!("{head}: \"{}{rest}", "a".repeat(input.len() % 600)));
    }

    let ask = |_: &str| Ok::<_, String>(&next_reply);
    let retry = Retry::new(Options::new()).prompt("Give a value.").retries(1);
    if let Ok(passed) = retry.run(&text, ask).and_then(jmend::Outcome::gate) {
        let is_from =
            |reply: &String| jmend::gate(reply).is_ok_and(|own| own.json() == passed.json());
        assert!(is_from(&text) || is_from(&next_reply), "{text:?} and {next_reply:?}");
    }
    if let Ok(outcome) = retry.best_effort().run(&text, ask) {
        assert!(is_strict(outcome.json().as_bytes()), "{text:?} and {next_reply:?}");
        fired::note(&outcome.report());
    }
}

pub fn seeds_with_retries() -> Seeds {
    seeds::examples(&["reply"]).chain(seeds::texts()).collect()
}
