//! The promises, as seeded property tests. `fuzz/` checks the same ones on any bytes.

use fastrand::Rng;
use jmend::__private::Slice;
use jmend::{ErrorKind, Options, Rule, Stream};
use jmend_testkit::document::Document;
use jmend_testkit::promises::{check, check_chunked, check_small, check_unknown_word};
use jmend_testkit::words::Words;
use jmend_testkit::{Case, cosmetic, damage, gate_past_words, is_value, pick};
use serde_json::Value;

const MIB: usize = 1 << 20;

fn seeded<T>(
    seed: u64,
    count: usize,
    make: impl Fn(&mut Rng, &Words) -> T,
) -> impl Iterator<Item = T> {
    let (mut rng, words) = (Rng::with_seed(seed), Words::own());
    (0..count).map(move |_| make(&mut rng, &words))
}

/// A valid document with a few bytes changed, moved or removed.
fn mutant(rng: &mut Rng, words: &Words) -> Vec<u8> {
    let mut bytes = Document::generate(rng, words).text().into_bytes();
    for _ in 0..rng.usize(1..4) {
        let (at, byte) =
            (rng.usize(..bytes.len()), pick(rng, b"\"\\{}[],:0019eE+-.tu \n\t'/#\x00\xC3\xFF"));
        match rng.usize(..3) {
            0 => bytes[at] = byte,
            1 if bytes.len() > 1 => drop(bytes.remove(at)),
            _ => bytes.insert(at, byte),
        }
    }
    bytes
}

/// The text before a respelled document, the document, and the text after it.
fn cosmetic_case(rng: &mut Rng, words: &Words) -> (&'static str, Case, &'static str) {
    let mut document = Document::generate(rng, words);
    cosmetic::respell(&mut document, rng);
    let (before, after) = if rng.bool() { cosmetic::surroundings(rng) } else { ("", "") };
    (before, document.case(), after)
}

#[test]
fn promise_1_valid_in_same_out() {
    for text in seeded(1, 5000, |rng, words| Document::generate(rng, words).text()) {
        assert!(check(text.as_bytes()).unwrap().records().next().is_none(), "{text}");
    }
}

/// Slides what the scan must get right across every edge of its 64-byte blocks.
#[test]
fn promise_1_at_every_alignment() {
    #[rustfmt::skip]
    let items = [
        r#""\\\\\"\\""#, r#""\ud83c\udf3f""#, r#""\ud83c""#, r#""\udf3f\udf3f""#, r#""\u12""#, r#""\x41""#, "\"é🌿\"", "\"a\tb\"",
        "-0.10e+12", "0", "-0", "00", "-01", "1.", "1.2.3", "1e", "1e5e5", "1e5.5", "1e+", "-", "1-2", "1+2", "1E-07", "12a", ".5",
        "true", "truee", "tru", "falsy", "null0", "{}", "[]", "{]", r#"{"a":1}"#, r#"{"a" 1}"#, r#"{"a":}"#, r#"{"a","b"}"#,
        r#"{1:2}"#, r#"{"a"::1}"#, r#"{"a":1:2}"#, r#"["a":1]"#, "[,]", "[1,]", "1 2", r#""a""b""#, r#""a"1"#, "[]1", "",
    ];
    for item in items {
        for padding in 0..140 {
            for text in [
                format!("[{}{item},1]", " ".repeat(padding)),
                format!(r#"{{"{}":{item}}}"#, "k".repeat(padding)),
            ] {
                drop(check(text.as_bytes()));
                check_chunked(text.as_bytes(), std::iter::empty());
            }
        }
    }
}

#[test]
fn promises_2_and_3_valid_out_and_nothing_unrecorded() {
    seeded(2, 20_000, mutant).for_each(|bytes| drop(check(&bytes)));
    seeded(3, 5000, damage::mixed_case).for_each(|case| drop(check(case.text.as_bytes())));
}

#[test]
fn promise_4_no_wrong_value_passes() {
    for case in seeded(4, 20_000, damage::mixed_case) {
        assert!(
            !gate_past_words(&case.text).is_ok_and(|passed| !is_value(passed.json(), &case.meant)),
            "{:?}",
            case.text
        );
    }
}

#[test]
fn promise_4_no_cut_document_passes() {
    for (before, case, _) in seeded(5, 400, cosmetic_case) {
        let text = [before, &case.text].concat();
        for end in before.len()..text.len() {
            drop(check(&text.as_bytes()[..end]));
            assert!(
                gate_past_words(&text.as_bytes()[..end]).is_err(),
                "{:?}",
                String::from_utf8_lossy(&text.as_bytes()[..end])
            );
        }
    }
}

/// Only what cannot stand is dropped, and nothing is added but closers and the rest of a literal.
#[test]
fn a_cut_keeps_what_was_written() {
    let (mut cuts, mut misread) = (0, Vec::new());
    for text in seeded(6, 400, |rng, words| Document::generate(rng, words).text()) {
        for end in 1..text.len() {
            let prefix = &text.as_bytes()[..end];
            let rules = jmend::repair(prefix)
                .map(|outcome| outcome.records().map(|record| record.rule()).collect::<Vec<_>>());
            cuts += 1;
            if rules.ok() != Some(vec![Rule::CutOff]) {
                misread.push(String::from_utf8_lossy(prefix).into_owned());
            }
        }
    }
    // A string that is cut just after its own `}` reads like one that lost its closing quote.
    assert!(
        misread.len() * 500 <= cuts,
        "{} of {cuts}: {:#?}",
        misread.len(),
        &misread[..misread.len().min(20)]
    );
}

#[test]
fn cosmetic_faults_pass_the_gate_exactly() {
    let mut missed = Vec::new();
    for (before, case, after) in seeded(7, 20_000, cosmetic_case) {
        let text = [before, &case.text, after].concat();
        match gate_past_words(&text) {
            Ok(passed) => assert!(is_value(passed.json(), &case.meant), "{text:?}"),
            Err(error) => missed.push(format!("{error}: {text:?}")),
        }
    }
    println!("{} of 20000 refused: {:#?}", missed.len(), &missed[..missed.len().min(20)]);
    assert!(missed.len() <= 100);
}

#[test]
fn promise_8_no_unknown_word_is_dropped() {
    let stock = ["", "Here is the", "result", "Let me know if you need", "Hier ist das", "以下是"];
    let case = |rng: &mut Rng, words: &Words| (cosmetic_case(rng, words).1, pick(rng, &stock));
    seeded(12, 3000, case).for_each(|(case, words)| check_unknown_word(&case.text, words));
}

#[test]
fn promise_5_chunks_and_back_ends_change_nothing() {
    for (index, bytes) in seeded(8, 3000, mutant).enumerate() {
        check_chunked(&bytes, [1, 1 + index % 7, 1 + index % 64].into_iter().cycle());
    }
}

/// Long inputs take several windows, and whatever is open must carry from one to the next.
#[test]
fn promise_5_past_the_horizon() {
    let long = |unit: &str| unit.repeat(5 * MIB / 2 / unit.len());
    let faulty: Vec<_> = seeded(9, 4000, |rng, words| cosmetic_case(rng, words).1.text)
        .filter(|text| jmend::gate(text).is_ok())
        .collect();
    let damaged = r#"{"id": 7, "name": "a "b" c", "tags": ["x" "y"]}, {"filler": [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13]},"#;
    let cases: [(String, &[Rule]); 19] = [
        (format!("[{}1]", long(r#"{"a": [1.5, "é\n", null]}, "#)), &[]),
        (format!("{}\"{}\"{}", long(" "), long("é\\\"\\ud83c\\udf3f"), long("\n")), &[]),
        (format!("{{\"{}\":-1{}.{}e{}}}", long("k"), long("0"), long("5"), long("1")), &[]),
        (format!("Here:\n```json\n[{}]\n```\nDone.", (faulty.join(",\n") + ",").repeat(3)), &[]),
        (
            format!("<think>{}</think>{{a: 1}}\n{}", long("{\"draft\": 1} "), long("It is so. ")),
            &[Rule::Explanation],
        ),
        (format!("{}\n{{\"a\": 1}}", long("As shown in [1], it is so. ")), &[Rule::Preamble]),
        (format!("[1, /*{}*/ 2, //{}\n3]", long("é "), long("x")), &[Rule::Remark]),
        // These are so dense that windows end early, the last one too.
        (format!("[{}]", long("('',),")), &[]),
        (long("[1]\n[2]\n"), &[Rule::SeveralValues]),
        (format!("{{\"a\": \"{}\"}}", long("say \"hi\" and then stop. ")), &[Rule::InnerQuote]),
        (format!("['{}", long("it\n")), &[Rule::CutOff]),
        (format!("{{\"a\": 1, \"b\":{}", long(" ")), &[Rule::CutOff]),
        (format!("{{\"a\": 1, \"{}", long("k")), &[Rule::CutOff]),
        (format!("[1,{}]", long(" ")), &[Rule::MissingValue]),
        (format!("[{}0]", long(damaged)), &[Rule::InnerQuote, Rule::MissingComma]),
        (long("{\"n\": 1}\n{\"n\": 2}\n"), &[Rule::SeveralValues]),
        (format!("[{}1]\nOr:\n[2]", long("1, ")), &[Rule::RivalValue, Rule::Explanation]),
        (format!("{{\"a\": 1}}\n{}</think>", long("So. ")), &[Rule::RivalValue, Rule::Explanation]),
        (format!("{{\"a\": [{}1]}}, \"b\": 2}}", long("1, ")), &[Rule::StrayBracket]),
    ];
    for (index, (text, lossy)) in cases.iter().enumerate() {
        let outcome =
            check(text.as_bytes()).unwrap_or_else(|error| panic!("case {index}: {error}"));
        let mut used: Vec<_> = outcome
            .records()
            .filter(|record| record.is_lossy())
            .map(|record| record.rule())
            .collect();
        used.sort();
        used.dedup();
        let first = outcome
            .records()
            .find(|record| record.is_lossy())
            .map(|record| record.span().start as usize);
        assert_eq!(
            used,
            *lossy,
            "case {index}, at {first:?}: {:?}",
            first.map(|at| String::from_utf8_lossy(
                &text.as_bytes()[at.saturating_sub(60)..text.len().min(at + 40)]
            ))
        );
        check_chunked(text.as_bytes(), [1, MIB - 1, 1, 70_001].into_iter().cycle());
    }
}

#[test]
fn a_run_of_values_is_whole_however_many_rounds_it_takes() {
    for unit in ["7 ", "{\"a\":1}\n[2]\n"] {
        let text = unit.repeat(30_000);
        let values: Vec<Value> = check(text.as_bytes()).unwrap().deserialize().unwrap();
        assert_eq!(values.len(), text.split_whitespace().count());
        check_chunked(text.as_bytes(), std::iter::repeat(4096));
    }
}

/// Each of these is refused when short, and must be when a quota or the budget runs out in it.
#[test]
fn no_doubt_is_lost_where_work_is_cut_short() {
    let cases = [
        ("```json\n{\"cmd\":\"a\"}\n```\nSee ", "`{\"\" \"\"` ", "\n{\"cmd\" \"b\"}\n"),
        ("See ", "[1] ", "ok\n<think>hm</think>\n42 files would be lost."),
        ("{\"a\":1}\n<tool_call>\nsee ", "[1] ", "\n"),
        ("See ", "[1] and ", "\n\n{\"a\":\"x\"} foo \"b\": 2"),
    ];
    for (start, part, end) in cases {
        for count in [10, 7999, 8000, 8001, 30_000] {
            let text = [start, &part.repeat(count), end].concat();
            assert!(gate_past_words(&text).is_err(), "{count} of {part}");
        }
    }
    let template = format!(
        "Format:\n{{\"path\": \"string\"}}\nSee {}\nHere: {{\"file\": \"a\"}}",
        "[1] ".repeat(8000)
    );
    assert_eq!(jmend::repair(&template).unwrap().json(), r#"{"file": "a"}"#);

    let joins = Options::new().allow(Rule::SeveralValues);
    for count in [10, 7999, 8000, 8002] {
        let run =
            |gap| String::from_iter((0..count).map(|index| format!("{{\"a\":{index}}}{gap}")));
        assert!(joins.gate(&(run(",") + "{\"a\":0}")).is_ok(), "{count}");
        assert!(joins.gate(&(run("\n") + "{\"a\":0} + extra")).is_err(), "{count}");
    }
}

#[test]
fn a_window_may_end_inside_a_tuple() {
    let tuples = (0..130_000).map(|index| format!("('{}',), ", "a".repeat(index * 7 % 5)));
    assert!(jmend::gate(&format!("[{}]", String::from_iter(tuples))).is_ok());
}

/// The scan takes other paths for short inputs, wide blocks and long strings.
#[test]
fn every_backend_agrees_with_a_strict_parser_on_long_mutants() {
    let mut rng = Rng::with_seed(12);
    let text =
        [r"plain text, ", r#"\""#, r"\\", r"\n", r"\u00e9", r"\ud83c\udf3f", r"\r", "é", "{[:"];
    let rest = ["true", "null", "false", "-0.5e+3", "0", "[]", r#"{"k": [1]}"#, r#"{"a":1,"b":2}"#];
    let (mut valid, mut invalid) = (0, 0);
    for _ in 0..6000 {
        let item = |_| match (rng.usize(..6), rng.usize(1..=text.len()), rng.usize(..400)) {
            (0, kinds, len) => {
                format!("\"{}\"", String::from_iter((0..len).map(|_| text[rng.usize(..kinds)])))
            }
            (1, _, len) => format!("{}{}", " ".repeat(len), "7".repeat(len + 1)),
            (2, _, len) => format!("{{\"{}\"{}:1}}", "k".repeat(len), " ".repeat(len / 2)),
            _ => pick(&mut rng, &rest).to_owned(),
        };
        let mut json = format!("[{}]", Vec::from_iter((0..12).map(item)).join(",")).into_bytes();
        let at = rng.usize(..json.len());
        json[at] = pick(&mut rng, b"\"\\{}[],: \n0.e-t\x01\xFF");
        let is_strict = jmend_testkit::promises::is_strict(&json);
        (valid, invalid) = (valid + usize::from(is_strict), invalid + usize::from(!is_strict));
        let results =
            Vec::from_iter(jmend::__private::on_each_backend(Options::new()).map(|options| {
                let outcome = options.repair(&json).ok()?;
                Some((outcome.records().collect::<Vec<_>>(), outcome.report().findings))
            }));
        let is_untouched = results[0].as_ref().is_some_and(|(records, _)| records.is_empty());
        assert_eq!(is_untouched, is_strict, "{}", String::from_utf8_lossy(&json));
        assert!(results.iter().all(|result| *result == results[0]));
    }
    assert!(valid > 1000 && invalid > 1000);
}

#[test]
fn a_repeated_key_is_found_in_an_object_of_any_size() {
    for (size, prefix) in
        [3, 5, 100, 200].into_iter().flat_map(|size| [(size, ""), (size, "same start ")])
    {
        // With the long prefix, all the keys have one hash.
        let key = |index| format!("{prefix}{index:03}{prefix}{prefix}{prefix}");
        let members = String::from_iter((0..size).map(|index| format!("\"{}\": 1, ", key(index))));
        let with =
            |key: &str, value| jmend::gate(&format!("{{{members}\"{key}\": {value}}}")).is_ok();
        assert!(with(&key(size), "2") && with(&key(1), "1.0"));
        assert!(!with(&key(1), "2") && !with(&key(1).replace('1', r"\u0031"), "2"));
    }
}

#[test]
fn a_heading_longer_than_the_horizon_is_no_value() {
    let text = format!("# {}{}", "x".repeat(MIB / 2), "\n".repeat(MIB));
    assert_eq!(check(text.as_bytes()).unwrap_err().kind(), ErrorKind::NoValue);
}

#[test]
fn promise_6_a_stream_holds_back_at_most_the_horizon() {
    let chunk = "{'id': 1, 'ok': True},\n".repeat(1000);
    let mut stream = Stream::new(Options::new());
    stream.feed("[").unwrap();
    let (mut fed, mut settled) = (0, 0);
    while fed < 8 * MIB {
        // These repairs keep the length, so output and input can be compared.
        (fed, settled) = (fed + chunk.len(), settled + stream.feed(&chunk).unwrap().json().len());
        assert!(fed <= settled + MIB, "{fed} fed, {settled} settled");
    }
}

#[test]
fn promise_6_depth_is_data_not_recursion() {
    let nested = |depth: usize| "[{\"a\":".repeat(depth / 2) + "1" + &"}]".repeat(depth / 2);
    assert!(jmend::gate(&nested(1024)).is_ok());
    assert_eq!(jmend::repair(&nested(1026)).unwrap_err().kind(), ErrorKind::TooDeep);
    for limit in 0..40 {
        let fits = |depth: usize| {
            Options::new()
                .max_depth(limit)
                .repair(&("[".repeat(depth) + "1" + &"]".repeat(depth)))
                .is_ok()
        };
        assert!(fits(limit) && !fits(limit + 1), "{limit}");
    }

    let deep = nested(1_000_000);
    let on_a_small_stack = std::thread::Builder::new().stack_size(256 << 10).spawn(move || {
        let options = Options::new().max_depth(usize::MAX);
        assert_eq!(
            options
                .gate(&format!("{{\"k\":{deep},\"k\": {deep}}}"))
                .map(|passed| passed.records().count())
                .unwrap(),
            0
        );
        assert!(
            !options.repair(deep.part(..deep.len() / 2)).unwrap().report().to_json().is_empty()
        );
    });
    on_a_small_stack.unwrap().join().unwrap();
}

/// A quadratic step would keep any of these from ending.
#[test]
fn promise_6_awkward_inputs_end() {
    #[rustfmt::skip]
    let units = [
        "\"", "'", "]", "}", ",", ":", "\\", "`", "```\n", "<", "<a>", "<think>", "</think>", "/*", "[/*]", "{a}", "[1] ", "{} ", "\"a\" ",
        "[1,'", "x [1, x ", "`[/*` ", "\"a\": ", "a\"b", "{\"a\"]", "{\"a\":1}, ", "1 ", "(", "\u{FEFF}", "{\"a\": \"b\n", " ",
    ];
    for unit in units {
        for opening in ["", "{\"a\": \"", "[", "[\"a\"b"] {
            let text = opening.to_owned() + &unit.repeat(MIB / 4 / unit.len());
            drop(check(text.as_bytes()));
        }
    }
}

#[test]
fn a_line_of_code_across_two_windows_is_edited_once() {
    for len in 0..300 {
        let text =
            format!("{{\"a\": \"{}\nprint('a\\n') {}\nend\"}}", "x".repeat(len), "y ".repeat(20));
        check_small(text.as_bytes());
    }
}

#[test]
fn the_rest_of_a_document_that_the_search_gave_up_is_no_prose() {
    use jmend::__private::Tuning;
    static SPENT: Tuning = Tuning { horizon: 512, allowance: 2000, per_byte: 1, ..Tuning::DEFAULT };
    let text = format!("[{}]", "1 ".repeat(2000));
    let outcome = jmend::__private::tuned(Options::new(), &SPENT).repair(&text).unwrap();
    let rules = Vec::from_iter(outcome.records().map(|record| record.rule()));
    let mut after_guesses = rules.iter().skip_while(|&&rule| rule == Rule::MissingComma);
    assert!(
        after_guesses.clone().count() > 2 && after_guesses.all(|&rule| rule == Rule::SearchLimit),
        "{rules:?}"
    );
}
