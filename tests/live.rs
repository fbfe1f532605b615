//! Live events: what is shown when, and that it adds up to the final value.

use std::iter::repeat;

use fastrand::Rng;
use jmend::{ErrorKind, Event, Live, Options, Verdict};
use jmend_testkit::document::Document;
use jmend_testkit::events::check;
use jmend_testkit::words::Words;
use jmend_testkit::{cosmetic, damage};

/// The events of each chunk and then of the end, in short.
fn told(chunks: &[&[u8]]) -> Vec<String> {
    let brief = |event: Event| match event {
        Event::Set { path, value, .. } => format!("{path}={value} "),
        Event::Append { path, text, .. } => format!("{path}+{text} "),
        Event::Close { path, .. } => format!("{path}. "),
        Event::End { verdict, .. } => verdict.name().to_owned(),
        _ => unreachable!(),
    };
    let (mut live, mut lines) = (Live::new(Options::new()), vec![String::new(); chunks.len() + 1]);
    for (chunk, line) in chunks.iter().zip(&mut lines) {
        live.feed(chunk, |event| *line += &brief(event)).unwrap();
    }
    drop(live.finish(|event| lines[chunks.len()] += &brief(event)));
    lines.iter().map(|line| line.trim_end().to_owned()).collect()
}

/// What is shown before the input ends, when it comes a byte at a time.
fn shown(text: &str) -> String {
    let mut live = Live::new(Options::new());
    text.bytes().for_each(|byte| live.feed(&[byte], |_| {}).unwrap());
    jmend::__private::Formatter::compact().format(&live.snapshot().unwrap_or_default())
}

#[test]
fn strings_grow_and_scalars_arrive_whole() {
    assert_eq!(
        told(&[b"{\"a/b\": \"x", b"y\", \"n\": [1", b"2, tru", b"e", b"]}"]),
        [
            "={} /a~1b=\"\" /a~1b+x",
            "/a~1b+y /a~1b. /n=[]",
            "/n/0=12",
            "",
            "/n/1=true /n. .",
            "accept"
        ]
    );
}

#[test]
fn half_an_escape_or_character_never_shows() {
    assert_eq!(
        told(&[b"[\"a\\", b"u00", b"e9\\ud83c", b"\\udf3f\xE2\x82", b"\xAC"]),
        ["=[] /0=\"\" /0+a", "", "/0+é", "/0+🌿", "/0+€", "review"]
    );
}

#[test]
fn what_is_cut_off_never_closes() {
    assert_eq!(told(&[br#"{"a": [1], "b": [2"#]), ["={} /a=[] /a/0=1 /a. /b=[]", "/b/0=2 review"]);
}

#[test]
fn a_value_shows_behind_prose_fences_and_reasoning() {
    for before in [
        "Sure [see below]:\n```json\n",
        "<think>Maybe {\"draft\": 1}?</think>",
        "A draft:\n{\"draft\": 1}\n</think>\nHere: ",
        "Use {braces} like {\"so\": 1}.\n\n",
        "\u{FEFF}<|channel|>analysis<|message|>{\"draft\": 1}<|end|><|channel|>final<|message|>",
    ] {
        assert_eq!(
            shown(&format!("{before}{{'a': True, b: 'x")),
            r#"{"a":true,"b":"x"}"#,
            "{before}"
        );
    }
    assert_eq!(shown("<think>{\"draft\": 1} so"), "");
    assert_eq!(shown("{\"a\": 1}\n\n[1] Smith, and {\"b\": 2} too"), r#"{"a":1}"#);
}

#[test]
fn a_value_goes_on_showing_after_a_guess() {
    let rest = r#""tags": ["one", "two", "three", "four"], "last": "and so"#;
    for (start, meant) in [
        (r#"{"say": "a "big" day", "#, r#"{"say":"a \"big\" day","#),
        (r#"{"a": 1 "#, r#"{"a":1,"#),
        (r#"{"a": hello there, "#, r#"{"a":"hello there","#),
    ] {
        let compact = r#""tags":["one","two","three","four"],"last":"and so"}"#;
        assert_eq!(shown(&[start, rest].concat()), [meant, compact].concat());
    }
}

#[test]
fn a_long_string_of_inner_quotes_is_not_told_again_and_again() {
    let text = format!(r#"{{"code": "{}"}}"#, r#"print("a line of text");\n"#.repeat(2000));
    let (mut live, mut told) = (Live::new(Options::new()), 0);
    for chunk in text.as_bytes().chunks(4) {
        live.feed(chunk, |event| {
            told += if let Event::Append { text, .. } = event { text.len() } else { 0 }
        })
        .unwrap();
    }
    assert!(live.snapshot().unwrap().len() > text.len() && told < 2 * text.len(), "{told}");
}

#[test]
fn a_revision_sets_only_what_changed() {
    assert_eq!(
        told(&[br#"{"a": 1, "dir": "C:\temp\x", "z": 2}"#])[1],
        "/dir=\"\" /dir+C:\\temp\\x /dir. review"
    );
    assert_eq!(told(&[b"{\"a\": 1}\n</think>No."])[1], "=null reject");
}

#[test]
fn valid_input_is_never_revised_and_all_of_it_closes() {
    let (mut rng, words) = (Rng::with_seed(21), Words::own());
    let long = format!("[{}.5e3,\"{}\"{}]", "7".repeat(200), "é".repeat(5000), " ".repeat(9000));
    let odd =
        ["12", "\"a\"", " null ", "[]", "[[[]],{}]", "{\"\":{\"\":\"\"}}", "[\"[THINK]\"]", &long];
    let generated: Vec<_> =
        (0..3000).map(|_| Document::generate(&mut rng, &words).text()).collect();
    for text in odd.into_iter().chain(generated.iter().map(String::as_str)) {
        let screen = check(text.as_bytes(), repeat(rng.usize(1..6)));
        assert_eq!(screen.revisions, 0, "{text}");
        assert_eq!(screen.closed.contains(""), text.contains(['"', '[', '{']), "{text}");
    }
}

#[test]
fn events_add_up_to_the_final_value_on_damaged_and_cut_input() {
    let (mut rng, words) = (Rng::with_seed(22), Words::own());
    for _ in 0..4000 {
        let (before, after) = cosmetic::surroundings(&mut rng);
        let text = [before, &damage::mixed_case(&mut rng, &words).text, after].concat();
        let end = if rng.bool() { text.len() } else { rng.usize(..text.len()) };
        check(&text.as_bytes()[..end], repeat(rng.usize(1..40)));
    }
    assert_eq!(check(br#"{"a": 1, "a": [2]}"#, repeat(1)).verdict, Some(Verdict::Review));
}

#[test]
fn limits_hold() {
    let mut live = Live::new(Options::new().max_bytes(4));
    assert_eq!(live.feed("[1, 2]", |_| {}).unwrap_err().kind(), ErrorKind::TooLarge);
    assert_eq!(live.finish(|_| {}).unwrap_err().kind(), ErrorKind::TooLarge);

    let (mut live, mut events) = (Live::new(Options::new().max_depth(8)), 0);
    live.feed(&"[".repeat(10_000), |_| events += 1).unwrap();
    assert_eq!(live.finish(|_| {}).unwrap_err().kind(), ErrorKind::TooDeep);
    assert!(events <= 9, "{events}");
}
