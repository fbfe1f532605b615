//! Asking again, and joining a cut list.

use jmend::{Error, Options, Outcome, Retry, Rule, Schema, Verdict};
use jmend_testkit::promises::replay;

/// Answers with `replies` in turn, and then fails. Also gives the prompts.
fn converse(
    retry: Retry,
    first: &str,
    replies: &[&str],
) -> (Result<Outcome<'static>, Error>, Vec<String>) {
    let mut prompts = Vec::new();
    let result = retry.run(first, |prompt| {
        prompts.push(prompt.to_owned());
        replies.get(prompts.len() - 1).ok_or("no model")
    });
    (result, prompts)
}

fn joining() -> Retry {
    Retry::new(Options::new().allow(Rule::JoinedRetry)).prompt("List them.")
}

fn passed(retry: Retry, first: &str, replies: &[&str]) -> Option<String> {
    let outcome = converse(retry, first, replies).0.unwrap().gate().ok()?;
    assert_eq!(replay(outcome.input(), outcome.records()), outcome.json().as_bytes());
    Some(jmend::__private::Formatter::compact().format(outcome.json()))
}

#[test]
fn a_reply_that_passes_is_not_asked_for_again() {
    let (outcome, prompts) = converse(Retry::new(Options::new()), "{a: 1}", &[]);
    assert!(prompts.is_empty() && outcome.unwrap().attempts().is_empty());
}

#[test]
fn the_prompt_has_the_original_the_reply_and_the_feedback() {
    let options = Options::new().schema(Schema::new(r#"{"items": {"type": "integer"}}"#).unwrap());
    let (outcome, prompts) =
        converse(Retry::new(options).prompt("Count."), "```\n[2.5]\n```", &["[2,]"]);
    assert!(
        prompts[0].starts_with(
            "Count.\n\nThe value must fit this schema:\n```\n{\"items\":{\"type\":\"integer\"}}\n```\n\nYour earlier reply:\n````\n```\n[2.5]\n```\n````\n\nAt /0: found 2.5"
        ),
        "{prompts:?}"
    );
    let report = outcome.unwrap().report();
    let verdicts = report.attempts.iter().map(|attempt| attempt.report.as_ref().unwrap().verdict);
    assert!(verdicts.eq([Verdict::Review, Verdict::AcceptAfterRepair]));
}

#[test]
fn a_failure_or_a_worse_reply_leaves_the_earlier_value() {
    let (outcome, prompts) = converse(Retry::new(Options::new()).retries(5), "[1 2]", &["Sorry."]);
    let outcome = outcome.unwrap();
    assert_eq!((outcome.json(), prompts.len()), ("[1, 2]", 2));
    assert_eq!(outcome.attempts()[2].error.as_deref(), Some("no model"));
    assert!(prompts[1].contains("[1 2]") && outcome.gate().is_err());
}

#[test]
fn an_empty_reply_is_retried_only_with_something_to_go_on() {
    assert!(converse(Retry::new(Options::new()), " ", &["1"]).1.is_empty());
    assert_eq!(passed(Retry::new(Options::new()).prompt("One."), "", &["1"]).unwrap(), "1");
}

#[test]
fn parts_are_joined_with_nothing_doubled_or_lost() {
    let first = r#"{"title": "t", "data": {"items": [{"n": 1}, {"n": 2}, {"n": 2}, {"n": 3"#;
    let joined = r#"{"title":"t","data":{"items":[{"n":1},{"n":2},{"n":2},{"n":30}]}}"#;
    for rest in [
        r#"[{"n": 30}]"#,
        r#"Here: [{"n": 2.0}, {"n": 30}]"#,
        r#"[{"n": 2}, {"n": 2}, {"n": 30}]"#,
        r#"[{"n": 1}, {"n": 2}, {"n": 2}, {"n": 30}]"#,
        r#"{"items": [{"n": 2}, {"n": 30}]}"#,
        r#"{"data": {"items": [{"n": 1}, {"n": 2}, {"n": 2}, {"n": 30}]}}"#,
    ] {
        assert_eq!(passed(joining(), first, &[rest]).unwrap(), joined, "{rest}");
    }
    for (first, rest, joined) in [
        (r#"{"a": [1, 2, "#, r#"{"a": [2, 3], "z": 9}"#, r#"{"a":[1,2,3],"z":9}"#),
        ("[1, 2, 1, 2, 1, 7", "[1, 2, 1, 70]", "[1,2,1,2,1,70]"),
        ("[1, 2, 3, 4", "[9, 2, 3, 4]", "[9,2,3,4]"),
        (r#"["1", "2", "3"#, "[2, 3]", r#"["1","2",3]"#),
        ("[1, 2, 3, 4", "[1, 5]", "[1,2,3,1,5]"),
        (
            r#"[{"a": 1}, {"a": 2}, {"#,
            r#"[{"a": 1}, {"a": "two"}, {"a": 3}]"#,
            r#"[{"a":1},{"a":"two"},{"a":3}]"#,
        ),
    ] {
        assert_eq!(passed(joining(), first, &[rest]).unwrap(), joined, "{first}");
    }
}

#[test]
fn a_rest_that_is_cut_too_is_continued() {
    let replies = ["[2, 3, 4", "[3, 40, 5]"];
    assert_eq!(passed(joining(), r#"{"a": [1, 2, 3"#, &replies), None);
    assert_eq!(
        passed(joining().retries(2), r#"{"a": [1, 2, 3"#, &replies).unwrap(),
        r#"{"a":[1,2,3,40,5]}"#
    );
}

#[test]
fn a_rest_never_passes_by_itself_or_hides_a_guess() {
    for rest in [r#"{"n": 3}"#, "[2 3]", "3]}", "[2, NaN]"] {
        assert_eq!(passed(joining(), r#"{"a": [1, 2, "#, &[rest]), None, "{rest}");
    }
    for rest in ["[]", "[4]", "[1, 2]", "[2, 3]", r#"["I cannot go on"]"#] {
        assert_eq!(passed(joining(), "[1, 2, 3, 4, 5", &[rest]), None, "{rest}");
    }
    let prompts = converse(joining(), r#"{"a": [1 2, 3, "#, &[]).1;
    assert!(prompts[0].contains("Send the whole value"));
}

#[test]
fn a_join_is_lossy_and_is_checked_as_a_whole() {
    let (first, rest) = (r#"{"a": ["1", 2, "#, ["[2, 3]"]);
    assert!(
        converse(Retry::new(Options::new()).prompt("List them."), first, &rest).1[0]
            .contains("Send the whole value")
    );
    let example = Rule::JoinedRetry.example();
    let ask =
        |_: &str| example.files.iter().find(|file| file.0 == "reply").map(|file| file.1).ok_or("");
    let outcome = Retry::new(Options::new())
        .prompt("List them.")
        .best_effort()
        .run(example.input, ask)
        .unwrap();
    assert_eq!((outcome.json(), outcome.verdict()), (example.output, Verdict::Review));

    let with = |schema| {
        Retry::new(Options::new().allow(Rule::JoinedRetry).schema(Schema::new(schema).unwrap()))
            .prompt("List them.")
    };
    let integers = r#"{"properties": {"a": {"items": {"type": "integer"}, "minItems": 3}}}"#;
    assert_eq!(passed(with(integers), first, &rest).unwrap(), r#"{"a":[1,2,3]}"#);
    assert_eq!(passed(with(r#"{"required": ["total"]}"#), first, &rest), None);
}
