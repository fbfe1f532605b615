//! The law of the doors: for the same text and options, each gives the verdict and the value of
//! `Options::gate`. [`Door::allows`] has every intended difference.

use jmend::__private::{Formatter, Settings, Tuning, tuned};
use jmend::calls::{Ending, RawCall};
use jmend::{Live, Options, Outcome, Retry, Rule};
use serde_json::{Value, json};

use crate::corpora::parse_rows;
use crate::promises::has_comment_past_margin;

#[derive(Clone, Copy, Debug)]
pub enum Door {
    /// `repair` and its verdict, `batch`, `Live`, a response's text, a retry's reply, Python and JavaScript.
    Plain,
    All,
    Lines,
    Arguments,
    /// The input is longer than the engine's window.
    Windows,
}

/// The value as compact JSON if it passes.
pub type Passed = Option<String>;

/// What `allow` and `deny` are given. The law is checked under each.
pub const TRUSTS: [(&[&str], &[&str]); 5] = [
    (&[], &[]),
    (&["preamble", "explanation", "remark"], &[]),
    (&[], &["prose", "comment"]),
    (&["preamble", "explanation"], &["reasoning", "code-fence", "special-token"]),
    (&["explanation", "taken-back", "mid-sentence", "missing-comma", "duplicate-key"], &[]),
];

impl Door {
    /// Whether the law lets this door give `got`.
    pub fn allows(self, text: &str, options: &Options, got: &Passed) -> bool {
        let expected = passed(options.gate(text));
        let is_dropping = |rule| {
            options.repair(text).is_ok_and(|value| value.records().any(|each| each.rule() == rule))
        };
        *got == expected
            || match self {
                Self::Plain => false,
                // Several values are what it is for.
                Self::All => options.repair_all(text).is_ok_and(|values| values.len() > 1),
                // Each line is a text of its own.
                Self::Lines => text.contains('\n') || text.ends_with('\r'),
                // They are an object, with no words around it. A call may have none.
                Self::Arguments => match got.as_deref() {
                    Some("{}") => matches!(text.trim(), "" | "null"),
                    Some(_) => false,
                    None => {
                        expected.is_some_and(|json| !json.starts_with('{'))
                            || [Rule::Prose, Rule::Preamble, Rule::Explanation]
                                .into_iter()
                                .any(is_dropping)
                    }
                },
                // What a window cannot see is refused, and never passed.
                Self::Windows => got.is_none(),
            }
    }
}

pub fn options((allow, deny): (&[&str], &[&str])) -> Options {
    let settings = Settings::from_json(&json!({"allow": allow, "deny": deny}).to_string());
    settings.and_then(|settings| settings.plain()).expect("rules that exist")
}

pub fn passed<E>(result: Result<Outcome, E>) -> Passed {
    result.ok().map(|outcome| Formatter::compact().format(outcome.json()))
}

/// Every reply in the project's own cases.
pub fn texts() -> Vec<String> {
    let files: [&[u8]; 6] = [
        include_bytes!("../../corpus/gate.jsonl"),
        include_bytes!("../../corpus/regressions.jsonl"),
        include_bytes!("../../corpus/reported-faults.jsonl"),
        include_bytes!("../../corpus/reported-gate-cases.jsonl"),
        include_bytes!("../../corpus/reported-replies.jsonl"),
        include_bytes!("../../corpus/languages/tuned.jsonl"),
    ];
    let rows = files.into_iter().flat_map(parse_rows);
    rows.filter_map(|row| row["input"].as_str().map(str::to_owned)).collect()
}

/// The cases for the doors in other languages, each with the value that must pass, or null.
pub fn cases() -> impl Iterator<Item = Value> {
    TRUSTS.into_iter().flat_map(|trust @ (allow, deny)| {
        let options = options(trust);
        texts().into_iter().map(move |text| {
            json!({"passed": passed(options.gate(&text)), "text": text, "allow": allow, "deny": deny})
        })
    })
}

/// Holds each of the library's doors to the law.
pub fn check(text: &str) {
    static SMALL: [Tuning; 2] =
        [Tuning { horizon: 256, ..Tuning::DEFAULT }, Tuning { horizon: 1024, ..Tuning::DEFAULT }];
    for trust in TRUSTS {
        let options = options(trust);
        let hold = |door: Door, name: &str, got: Passed| {
            let shown = String::from_iter(text.chars().take(2000));
            assert!(
                door.allows(text, &options, &got),
                "{name} gives {got:?} for {shown:?}, {trust:?}"
            );
        };
        hold(Door::Plain, "repair", passed(options.repair(text).and_then(Outcome::gate)));
        hold(Door::Plain, "Live", live(text, &options));
        hold(Door::Plain, "a response", in_response(text, &options));
        hold(Door::Plain, "a retry", in_retry(text, &options));
        hold(Door::All, "gate_all", passed(options.gate_all(text).map(|mut all| all.remove(0))));
        hold(Door::Arguments, "a call", as_arguments(text, &options));
        for tuning in
            SMALL.iter().filter(|tuning| !has_comment_past_margin(text.as_bytes(), tuning))
        {
            hold(
                Door::Windows,
                "a small horizon",
                passed(tuned(options.clone(), tuning).gate(text)),
            );
        }
    }
}

fn live(text: &str, options: &Options) -> Passed {
    let mut live = Live::new(options.clone());
    text.as_bytes().chunks(61).try_for_each(|chunk| live.feed(chunk, |_| {})).ok()?;
    passed(live.finish(|_| {}).and_then(Outcome::gate))
}

fn in_response(text: &str, options: &Options) -> Passed {
    let body = json!({"choices": [{"message": {"content": text}, "finish_reason": "stop"}]});
    passed(options.gate(&options.read(&body.to_string()).expect("a response")))
}

fn in_retry(text: &str, options: &Options) -> Passed {
    let retry = Retry::new(options.clone()).prompt("Give a value.");
    passed(retry.run("", |_| Ok::<_, String>(text)).and_then(Outcome::gate))
}

fn as_arguments(text: &str, options: &Options) -> Passed {
    let response = options.judge("", &[RawCall::new("tool", text)], &Ending::normal()).ok()?;
    response.approved()?[0].arguments.clone()
}
