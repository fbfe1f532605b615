//! Our own cases, in `corpus/`.

use std::fmt::Write;

use jmend_testkit::corpora::{check_cases, parse_rows};
use jmend_testkit::{languages, promises};

#[test]
fn reported_faults() {
    check_cases(&parse_rows(include_bytes!("../corpus/reported-faults.jsonl")));
    check_cases(&parse_rows(include_bytes!("../corpus/reported-gate-cases.jsonl")));
}

#[test]
fn the_edge_of_the_gate() {
    check_cases(&parse_rows(include_bytes!("../corpus/gate.jsonl")));
}

#[test]
fn faults_that_need_a_guess() {
    check_cases(&parse_rows(include_bytes!("../corpus/guesses.jsonl")));
}

#[test]
fn the_gate_reads_each_language() {
    for language in ["en", "zh", "ja", "ko", "de", "fr", "es", "pt", "ru"] {
        let mut rows = languages::tuned();
        rows.retain(|row| row["lang"] == language);
        for kind in languages::KINDS {
            let (right, all) = languages::score(&rows, kind, &jmend::Options::new().allow_words());
            assert!(all >= 20 && right + 2 >= all, "{language}, {kind}: {right} of {all}");
        }
    }
}

#[test]
fn regressions() {
    check_cases(&parse_rows(include_bytes!("../corpus/regressions.jsonl")));
}

/// Inputs that are not UTF-8, which a case file cannot hold.
#[test]
fn regressions_in_bytes() {
    let stray_continuation_in_curly_string = b"[\xE2\x80\x9C\xE2\x9D\xB1\x86\xE2\x80\x9D]";
    assert_eq!(
        promises::check(stray_continuation_in_curly_string).unwrap().json(),
        "[\"❱\u{FFFD}\"]"
    );
}

/// Pins each record's rule, span, position and path, and the feedback.
#[test]
fn reports() {
    let mut pinned = String::new();
    for row in parse_rows(include_bytes!("../corpus/reports.jsonl")) {
        let input = row["input"].as_str().unwrap();
        let report = jmend::repair(input)
            .map_or_else(|error| error.report().unwrap().clone(), |outcome| outcome.report());
        let value = report.value.as_deref().unwrap_or("-");
        writeln!(
            pinned,
            "{input:?}\n  {} complete={} {value}",
            report.verdict.name(),
            report.complete
        )
        .unwrap();
        for item in report.records.iter().chain(&report.findings) {
            let replacement =
                item.replacement.as_ref().map_or(String::new(), |text| format!(" -> {text:?}"));
            writeln!(
                pinned,
                "  {} {:?} {}:{} {:?}{replacement}",
                item.rule, item.span, item.line, item.column, item.path
            )
            .unwrap();
        }
        if let Some(resume) = report.resume {
            writeln!(
                pinned,
                "  resume {:?} after {}: {}",
                resume.path,
                resume.count,
                resume.last.unwrap_or_default()
            )
            .unwrap();
        }
        writeln!(
            pinned,
            "{}",
            report.feedback.map_or(String::new(), |feedback| format!("  {feedback}\n"))
        )
        .unwrap();
    }
    insta::with_settings!({ snapshot_path => "../corpus", prepend_module_to_snapshot => false }, {
        insta::assert_snapshot!("reports", pinned);
    });
}

#[test]
fn guessed_openers_never_make_a_text_too_deep() {
    let outcome = promises::check(b"[3+ 1, \xFF[\xFF\xFF\xFF\xFF\xFF214\xFF214s=").unwrap();
    assert_eq!((outcome.json(), outcome.is_accepted()), (r#"["3+ 1", []]"#, false));
}

#[test]
fn a_doubtful_comment_is_dropped_whole_however_long_it_is() {
    for start in ["//cdn.example/", "//cdn.example/x"] {
        let text = format!("{{\"a\": 1,\n {start}{}\n \"b\": 2}}", "ж".repeat(5000));
        let outcome = promises::check(text.as_bytes()).unwrap();
        assert_eq!((outcome.json(), outcome.is_accepted()), ("{\"a\": 1,\n \n \"b\": 2}", false));
    }
}

#[test]
fn a_value_at_the_end_of_a_long_comment_does_not_pass() {
    for len in [50, 4090, 4094, 5000] {
        for (opener, filler) in [("//", " "), ("//", "-"), ("```\n#", " "), ("/*", " ")] {
            let text = format!("{opener}{}{{\"run\": 1}}", filler.repeat(len));
            assert!(jmend::gate(&text).is_err(), "{opener} and {len} of {filler:?}");
        }
    }
}

#[test]
fn a_member_between_two_wrong_quotes_does_not_pass_as_text() {
    for text in [
        "{\"note\": ' \",\n  \"type\": \"daily'}",
        "{\"note\": 'sum = \", \"type\": \"daily'}",
        "{why: \"f(x) is 1”,\n  answer: “one\"}",
    ] {
        assert!(jmend::gate(text).is_err(), "{text}");
    }
    for text in ["{\"code\": 's = \", \".join(x)'}", "{why: \"f(x) is “1”, and so: “one”\"}"]
    {
        assert!(jmend::gate(text).is_ok(), "{text}");
    }
}

#[test]
fn a_member_in_allowed_words_is_another_value_with_either_colon() {
    let options = jmend::Options::new().allow_words();
    for colon in [": ", "："] {
        let reply = |value| format!("```json\n{{\"n\": 1}}\n```\nAlso set \"n\"{colon}{value}");
        assert!(options.gate(&reply(1)).is_ok(), "{colon}");
        assert!(options.gate(&reply(2)).is_err(), "{colon}");
    }
}
