//! The promises that hold for any input, as checks that panic.

use std::borrow::Cow;

use jmend::__private::{Slice, Tuning};
use jmend::parts::Record;
use jmend::{Error, ErrorKind, Options, Outcome, Stream, Verdict};
use serde_json::value::RawValue;

/// Whether `serde_json` finds `bytes` to be strict JSON, with no limit on depth or number size.
pub fn is_strict(bytes: &[u8]) -> bool {
    std::str::from_utf8(bytes).is_ok_and(|text| {
        serde_json::from_str::<&RawValue>(text).is_ok() && !has_lone_surrogate(text)
    })
}

/// Skipping a string does not check its surrogates, so each is decoded here.
fn has_lone_surrogate(json: &str) -> bool {
    let mut rest = json;
    while let Some(start) = rest.find('"') {
        let mut strings =
            serde_json::Deserializer::from_str(rest.part(start..)).into_iter::<String>();
        if !matches!(strings.next(), Some(Ok(_))) {
            return true;
        }
        rest = rest.part(start + strings.byte_offset()..);
    }
    false
}

/// Promises 1 to 4, as far as they can be checked without knowing what was meant.
pub fn check(input: &[u8]) -> Result<Outcome<'_>, Error> {
    let shown = || format!("{:?}", String::from_utf8_lossy(&input[..input.len().min(2000)]));
    let repaired = jmend::repair(input);
    assert!(shortcuts_agree(input, &repaired), "a shortcut differs on {}", shown());
    let outcome = match repaired {
        Ok(outcome) => outcome,
        Err(error) => {
            assert!(
                error.kind() == ErrorKind::TooDeep || !is_strict(input),
                "1: no value for {}",
                shown()
            );
            return Err(error);
        }
    };
    let json = outcome.json();
    if is_strict(input) {
        assert!(
            outcome.records().next().is_none() && json.as_bytes() == input,
            "1: changed {}",
            shown()
        );
        assert!(matches!(outcome.clone().into_json(), Cow::Borrowed(_)), "1: copied {}", shown());
    }
    assert!(is_strict(json.as_bytes()), "2: {} gave {json:?}", shown());
    // Joining values into an array adds a level.
    let deeper = Options::new().max_depth(Options::DEFAULT_MAX_DEPTH + 1);
    assert!(
        deeper.repair(json).is_ok_and(|again| again.records().next().is_none()),
        "2: {} is not settled",
        shown()
    );
    assert!(
        replay(input, outcome.records()) == json.as_bytes(),
        "3: the records of {} give other output",
        shown()
    );

    let report = outcome.report();
    let doubted = outcome.records().any(|record| record.is_lossy()) || !report.findings.is_empty();
    assert_eq!(report.verdict == Verdict::Review, doubted, "4: the verdict on {}", shown());
    assert_eq!(report.feedback.is_some(), doubted, "4: the feedback on {}", shown());
    assert_eq!(outcome.clone().gate().is_err(), doubted, "4: the gate on {}", shown());
    Ok(outcome)
}

/// The gate stops early, and a caller who wants only the value is spared the words around it.
fn shortcuts_agree(input: &[u8], repaired: &Result<Outcome, Error>) -> bool {
    let alone = jmend::__private::value_alone(&Options::new(), input);
    let gated = jmend::gate(input);
    let has_report = gated.as_ref().is_err_and(jmend::__private::has_report);
    match (repaired, alone, gated) {
        (Ok(outcome), Ok(alone), gated) => {
            let passed = gated.ok().map(Outcome::into_json);
            alone.json().trim() == outcome.json().trim()
                && passed.as_deref() == outcome.is_accepted().then(|| outcome.json())
        }
        (Err(error), Err(alone), Err(gated)) => {
            [alone.kind(), gated.kind()] == [error.kind(); 2]
                && has_report == error.report().is_some()
        }
        _ => false,
    }
}

/// Applies the records by hand, one stage after the other.
pub fn replay(input: &[u8], records: impl IntoIterator<Item = Record>) -> Vec<u8> {
    let records = Vec::from_iter(records);
    let stages = records.chunk_by(|a, b| a.rule().stage() == b.rule().stage());
    stages.fold(input.to_vec(), |text, stage| replay_stage(&text, stage))
}

/// The records must be in order and must not overlap.
fn replay_stage(input: &[u8], records: &[Record]) -> Vec<u8> {
    let (mut output, mut at) = (Vec::new(), 0);
    for record in records {
        let span = record.span().start as usize..record.span().end as usize;
        assert!(
            at <= span.start && span.start <= span.end,
            "3: {record:?} overlaps the one before"
        );
        output.extend(&input[at..span.start]);
        output.extend(record.replacement().as_bytes());
        at = span.end;
    }
    output.extend(&input[at..]);
    output
}

/// Promise 8: one unknown word refuses, whatever `words` stand beside it and whatever `json` holds.
pub fn check_unknown_word(json: &str, words: &str) {
    // Any mark could open reasoning or a call, which are outside the promise.
    let words = words.replace(|letter: char| !letter.is_alphabetic(), " ") + " zzyzx";
    for text in [
        format!("Sure! {words}:\n```json\n{json}\n```"),
        format!("{json}\n{words}. Hope this helps!"),
        format!("[/* {words} */ {json}]"),
    ] {
        assert!(jmend::gate(&text).is_err(), "{text:?}");
    }
}

/// Promise 5: a stream in chunks of `sizes`, on each back end, agrees with the whole input.
pub fn check_chunked(input: &[u8], sizes: impl Iterator<Item = usize> + Clone) {
    let whole = jmend::repair(input)
        .map(|outcome| (outcome.json().to_owned(), outcome.records().collect::<Vec<_>>()));
    let whole = whole.map_err(|error| error.to_string());
    for options in jmend::__private::on_each_backend(Options::new()) {
        let streamed = stream(input, options, sizes.clone()).map_err(|error| error.to_string());
        assert!(
            streamed == whole,
            "5: chunks change {:?}",
            String::from_utf8_lossy(&input[..input.len().min(2000)])
        );
    }
}

/// Promises 2, 3 and 5 with so little horizon, trail and budget that a short input meets them all.
pub fn check_small(input: &[u8]) {
    static TUNINGS: [Tuning; 3] = [
        Tuning { horizon: 256, ..Tuning::DEFAULT },
        Tuning { horizon: 512, trail: 2, ..Tuning::DEFAULT },
        Tuning { horizon: 384, allowance: 4000, per_byte: 8, ..Tuning::DEFAULT },
    ];
    for tuning in TUNINGS.iter().filter(|tuning| !has_comment_past_margin(input, tuning)) {
        let options = jmend::__private::tuned(Options::new(), tuning);
        let shown = || format!("{}: {:?}", tuning.horizon, String::from_utf8_lossy(input));
        let whole = options.repair(input).ok();
        let whole =
            whole.map(|outcome| (outcome.json().to_owned(), outcome.records().collect::<Vec<_>>()));
        if let Some((json, records)) = &whole {
            assert!(is_strict(json.as_bytes()), "2: {} gave {json:?}", shown());
            let replayed = replay(input, records.clone());
            assert!(replayed == json.as_bytes(), "3: {} gave {json:?} by {records:?}", shown());
        }
        // A strict slice is never cut into windows, and a token may be longer than their margin.
        let streamed = stream(input, options, std::iter::repeat(37)).ok();
        assert!(streamed == whole || is_strict(input), "5: {}", shown());
    }
}

/// A real window's margin is far longer than the piece of a comment that is read at once. Only in a
/// small one can the window's end be taken for the end of a comment's line.
pub fn has_comment_past_margin(input: &[u8], tuning: &'static Tuning) -> bool {
    let meets_margin = |record: Record| {
        let (span, margin) = (record.span(), tuning.horizon as u64 / 16);
        let is_line_comment = matches!(input[span.start as usize..], [b'/', b'/', ..] | [b'#', ..]);
        is_line_comment && span.end - span.start >= margin
    };
    let options = jmend::__private::tuned(Options::new(), tuning);
    input.len() > tuning.horizon
        && options.repair(input).is_ok_and(|value| value.records().any(meets_margin))
}

fn stream(
    mut input: &[u8],
    options: Options,
    sizes: impl Iterator<Item = usize>,
) -> Result<(String, Vec<Record>), Error> {
    let (mut stream, mut pieces) = (Stream::new(options), Vec::new());
    for size in sizes.chain([usize::MAX]) {
        let (chunk, rest) = input.split_at(size.min(input.len()));
        pieces.extend(
            Some(stream.feed(chunk)?)
                .filter(|piece| !piece.json().is_empty() || !piece.records().is_empty()),
        );
        input = rest;
        if input.is_empty() {
            break;
        }
    }
    pieces.push(stream.finish()?);
    Ok((
        pieces.iter().map(|piece| piece.json()).collect(),
        pieces.iter().flat_map(|piece| piece.records()).cloned().collect(),
    ))
}
