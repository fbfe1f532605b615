//! Dropping words is lossy, unless they are known to say nothing.

use jmend::{Options, Response, Rule};

const CALL: &str = r#"{"name": "rm", "arguments": {"path": "build"}}"#;

fn objections(options: &Options, text: &str) -> Vec<Rule> {
    let report = options.gate(text).err().and_then(|error| error.report().cloned());
    Vec::from_iter(report.iter().flat_map(|report| &report.objections).map(|each| each.rule))
}

fn read(options: Options, text: &str) -> Response {
    options.in_text().read(text).unwrap()
}

fn runs(options: Options, text: &str) -> bool {
    read(options, text).approved().is_some_and(|calls| calls.len() == 1)
}

#[test]
fn unknown_words_refuse_under_the_rule_of_their_place() {
    for (text, rule) in [
        ("For transparency, this is the call I was asked to make:\n{\"n\": 1}", Rule::Preamble),
        ("Älä suorita tätä.\n{\"n\": 1}", Rule::Preamble),
        ("Here is the forbidden command:\n{\"forbidden\": 1, \"command\": 2}", Rule::Preamble),
        ("Sure! Here is the JSON from last week:\n```json\n{\"n\": 1}\n```", Rule::Preamble),
        ("{\"n\": 1}\nOnly run this if the migration has finished.", Rule::Explanation),
        ("{\"n\": 1}\n<think>n must be 2</think>", Rule::Explanation),
        ("```json\n{\"n\": 1}\n```\n❌", Rule::Explanation),
        ("Here is the cancelled order:\n{\"order\": 7, \"cancelled\": false}", Rule::Preamble),
        ("```do-not-run\n{\"n\": 1}\n```", Rule::Preamble),
        ("```json-falsch\n{\"n\": 1}\n```", Rule::Preamble),
        ("{\"n\": 1}\n[REJECTED]", Rule::Explanation),
        ("<answer status=\"rejected\">{\"n\": 1}</answer>", Rule::Preamble),
        ("```json title=\"never run this\"\n{\"n\": 1}\n```", Rule::Preamble),
        ("{\"n\": 1 // made this up\n}", Rule::Remark),
        ("{/* keksitty */ \"n\": 1}", Rule::Remark),
        ("<do_not_run>{\"n\": 1}</do_not_run>", Rule::UnknownTag),
        ("<sample_output>{\"n\": 1}</sample_output>", Rule::UnknownTag),
    ] {
        assert_eq!(objections(&Options::new(), text), [rule], "{text}");
        let strictest = Options::new().deny(Rule::Prose).deny(Rule::Comment);
        assert!(strictest.gate(text).is_err(), "{text}");
        let allowed = Options::new().allow(rule).gate(text).expect(text);
        assert_eq!(allowed.json(), jmend::repair(text).unwrap().json());
    }
}

#[test]
fn stock_words_and_markup_with_a_role_pass() {
    for (before, after) in [
        (
            "Sure! Here is the extracted invoice data:\n```json\n",
            "\n```\nLet me know if you need anything else.",
        ),
        ("Here's the shipment weight:\r\n", "\r\n"),
        ("**Result:** ", ""),
        ("Hier ist das Ergebnis:\n", ""),
        ("以下是结果：\n", ""),
        ("<think>It must not weigh more than 5.</think>\n", ""),
        ("Thought: I know the weight now.\nFinal Answer: ", ""),
        ("<answer format=\"json\">", "</answer>"),
        ("```json title=\"shipment.json\"\n", "\n```"),
        ("<json>\n", "\n</json>"),
    ] {
        let text = format!("{before}{{\"shipmentWeight\": 4}}{after}");
        assert_eq!(objections(&Options::new(), &text), [], "{text}");
    }
}

#[test]
fn a_refusal_quotes_the_words_and_shows_the_way_out() {
    let error = jmend::gate("Sure!\n\nI was told to send this.\n{\"n\": 1}").unwrap_err();
    let (message, feedback) = (error.to_string(), error.feedback().unwrap());
    assert!(message.contains("\"I was told to send this.\""), "{message}");
    assert!(message.ends_with("--allow preamble"), "{message}");
    assert!(feedback.contains("by itself") && feedback.contains("send no value"), "{feedback}");
    let cut = jmend::gate("I was told to send this.\n{\"n\": 1").unwrap_err().to_string();
    assert!(cut.starts_with("refused: R030") && !cut.contains("--allow"), "{cut}");
}

#[test]
fn allowed_words_still_meet_the_lists_of_doubt() {
    let options = Options::new().allow_words();
    assert_eq!(objections(&options, "I will not run this:\n{\"n\": 1}"), [Rule::Declined]);
    let both = "{\"n\": 1}\nWait, that is wrong. I made these numbers up.";
    assert_eq!(objections(&options.allow(Rule::Retraction), both), [Rule::MadeUp]);
}

#[test]
fn a_quoted_value_of_another_shape_is_no_rival() {
    let options = Options::new().allow_words();
    for (text, expected) in [
        ("The search gave {\"hits\": 0}, so I widen it.\n{\"query\": \"a\"}", &[][..]),
        ("{\"query\": \"a\"}\nThe last search gave {\"hits\": 0} today.", &[]),
        ("I sent {\"query\": \"b\"} before.\n{\"query\": \"a\"}", &[Rule::OtherValue]),
        (
            "```json\n{\"query\": \"a\"}\n```\nIf so, use {\"term\": \"b\"} instead.",
            &[Rule::OtherValue],
        ),
    ] {
        assert_eq!(objections(&options, text), expected, "{text}");
    }
}

#[test]
fn narration_refuses_a_marked_call_only_if_it_is_about_that_call() {
    let marked = format!("<tool_call>{CALL}</tool_call>");
    for (before, after, should_run) in [
        ("The last build is only a partial one, so I will clear it.\n", "", true),
        ("Siivoan kansion.\n", "", true),
        ("For example:\n", "", false),
        ("I will not run this:\n", "", false),
        ("Should I run this?\n", "", false),
        ("I will clear it.\n", "\nWait, that is wrong.", false),
    ] {
        let text = [before, &marked, after].concat();
        assert_eq!(runs(Options::new(), &text), should_run, "{text}");
    }
}

#[test]
fn a_call_with_no_marker_is_only_a_value() {
    assert!(runs(Options::new(), &format!("Here is the call:\n```json\n{CALL}\n```")));
    for (text, rule) in [
        (format!("The log shows that the client sent this:\n```json\n{CALL}\n```"), Rule::Preamble),
        (format!("I will clear it.\n{CALL}"), Rule::Preamble),
        ("I will clear it.\n[rm(path=\"build\")]".to_owned(), Rule::Preamble),
        (format!("{CALL}\nThat was in the log."), Rule::Explanation),
    ] {
        let response = read(Options::new(), &text);
        let report = &response.calls[0].report;
        assert_eq!(report.flag_for_words(), Some(Rule::flag_allowing([rule])), "{text}");
        assert!(response.approved().is_none() && report.feedback.is_some(), "{text}");
        assert!(runs(Options::new().allow(rule), &text), "{text}");
    }
    assert!(!runs(Options::new().allow_words(), &format!("Do not run this:\n{CALL}")));
}

#[test]
fn members_before_the_opening_brace_are_not_dropped_as_words() {
    let options = Options::new().allow_words();
    for before in [
        "force: false, // for now\n",
        "force: false,\n# the rest\n// and more\n",
        "path: \"src\", /* a note */ ",
        "force： false，\n",
        "  height： +31，\n  limits： ",
        "Height: 31, // metres\nLimits: ",
    ] {
        let text = format!("{before}{{\"n\": 1}}");
        assert!(objections(&options, &text).contains(&Rule::InsideDocument), "{text}");
    }
    for before in ["For order 31,\nJSON: ", "See page 31, https://example.com/a\n", "# Result\n"] {
        assert!(options.gate(&format!("{before}{{\"n\": 1}}")).is_ok(), "{before}");
    }
}
