//! The outside corpora. Without `$JMEND_CORPORA` these show as ignored.

mod open_models;
mod recordings;
mod verify;

use std::fmt::Write;

use fastrand::Rng;
use jmend::__private::Slice;
use jmend_testkit::words::Words;
use jmend_testkit::{corpora, damage, events, gate_past_words, is_value, promises};
use libtest_mimic::{Arguments, Trial};
use sha2::{Digest, Sha256};

fn main() -> std::process::ExitCode {
    let tests: [(&str, fn()); _] = [
        ("recordings", recordings::say_what_is_expected),
        ("cut_recordings", recordings::pass_nothing_when_cut),
        ("tool_calls", verify::tool_calls),
        ("extractions", verify::extractions),
        ("documents", verify::documents),
        ("json_test_suite", json_test_suite),
        ("real_replies", real_replies),
        ("more_replies", more_replies),
        ("needless_refusals", needless_refusals),
        ("reported_faults", reported_faults),
        ("speed_files_are_untouched", speed_files_are_untouched),
        ("generated_guesses", generated_guesses),
    ];
    let trial = |(name, test): (&str, fn())| {
        let run = move || {
            test();
            Ok(())
        };
        Trial::test(name, run).with_ignored_flag(!corpora::is_available())
    };
    let mut trials = Vec::from(tests.map(trial));
    let open_models = trial(("open_models", open_models::no_call_is_wrong));
    trials.push(open_models.with_ignored_flag(open_models::folder().is_none()));
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn json_test_suite() {
    let folder = "JSONTestSuite/test_parsing";
    let entries = std::fs::read_dir(corpora::path(folder)).expect(folder);
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();

    let (mut fingerprint, mut pinned) = (Sha256::new(), String::new());
    for name in &names {
        let bytes = corpora::read(&format!("{folder}/{name}"));
        fingerprint.update([name.as_bytes(), b"\0", &bytes].concat());
        promises::check_chunked(&bytes, std::iter::repeat(1));
        events::check(&bytes, std::iter::repeat(1));
        let outcome = match promises::check(&bytes) {
            Ok(outcome) => outcome,
            Err(error) => {
                assert!(!name.starts_with("y_"), "{name}");
                writeln!(pinned, "{name} {:?}", error.kind()).unwrap();
                continue;
            }
        };
        match name.part(..2) {
            "y_" => {
                assert!(
                    outcome.json().as_bytes() == bytes && outcome.records().next().is_none(),
                    "{name}"
                );
                assert_eq!(
                    outcome.verdict().is_accepted(),
                    name != "y_object_duplicated_key.json",
                    "{name}"
                );
            }
            "n_" => assert!(outcome.records().next().is_some(), "{name}"),
            _ => {}
        }
        confirm_with_two_parsers(name, outcome.json());
        let report = outcome.report();
        let mut codes: Vec<_> =
            report.records.iter().chain(&report.findings).map(|item| item.rule.code()).collect();
        codes.dedup();
        // The suite's own text stays out of the project, so an untouched value is not repeated.
        let repaired =
            report.value.filter(|_| outcome.records().next().is_some()).unwrap_or_default();
        let repaired: String = repaired.chars().take(40).collect();
        writeln!(
            pinned,
            "{}",
            format!("{name} {} {} {repaired}", report.verdict.name(), codes.join(",")).trim_end()
        )
        .unwrap();
    }
    let fingerprint: String =
        fingerprint.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
    assert_eq!(fingerprint, "0eb026859149fec126f0d1e5312d696a9765164f9076025eeff554f4afec60f1");
    insta::with_settings!({ snapshot_path => "../../corpus", prepend_module_to_snapshot => false }, {
        insta::assert_snapshot!("json-test-suite", pinned);
    });
}

/// Only the suite's tests of huge numbers and of depth pass these parsers' own limits.
fn confirm_with_two_parsers(name: &str, json: &str) {
    let past_limits = name.starts_with("i_number_") || name == "i_structure_500_nested_arrays.json";
    assert!(
        past_limits || serde_json::from_str::<serde_json::Value>(json).is_ok(),
        "serde_json on {name}: {json}"
    );
    assert!(
        past_limits || simd_json::to_tape(&mut json.as_bytes().to_vec()).is_ok(),
        "simd-json on {name}: {json}"
    );
}

fn real_replies() {
    let (mut labelled, mut exact, mut one_reading, mut passed) = (0, 0, 0, 0);
    for reply in corpora::replies() {
        promises::check_chunked(reply.text.as_bytes(), std::iter::repeat(7));
        events::check(reply.text.as_bytes(), std::iter::repeat(5));
        let outcome = promises::check(reply.text.as_bytes()).ok();
        let Some(label) = reply.label else { continue };
        let is_exact =
            outcome.as_ref().is_some_and(|outcome| is_value(outcome.json(), &label.expect));
        let passes = gate_past_words(&reply.text).is_ok();
        assert!(!passes || is_exact && !label.must_refuse, "{} passed", reply.id);
        (labelled, exact) = (labelled + 1, exact + usize::from(is_exact));
        (one_reading, passed) = (
            one_reading + usize::from(label.one_reading),
            passed + usize::from(label.one_reading && passes),
        );
    }
    println!(
        "real replies: {exact} of {labelled} exact; {passed} of {one_reading} with one reading pass"
    );
    assert!(labelled > 0 && exact * 100 >= labelled * 95 && passed * 100 >= one_reading * 95);
}

/// They have no labels, but nearly all that the first release passed are harmless.
fn more_replies() {
    let (mut harmless, mut refused) = (0, 0);
    for row in corpora::rows("model-output/more-replies.jsonl") {
        let text = row["text"].as_str().unwrap().as_bytes();
        events::check(text, std::iter::repeat(50));
        drop(promises::check(text));
        // The first release passed blanks that stood beside real values, and those are not harmless.
        let passes =
            jmend::Options::new().allow_words().allow(jmend::Rule::Placeholder).gate(text).is_ok();
        harmless += usize::from(row["released"] == "pass");
        refused += usize::from(row["released"] == "pass" && !passes);
    }
    println!("more replies: {refused} of {harmless} harmless ones are refused");
    assert!(harmless > 0 && refused * 1000 <= harmless * 15);
}

fn needless_refusals() {
    let rows = corpora::rows("model-output/needless-refusals.jsonl");
    let texts = rows.iter().map(|row| row["text"].as_str().unwrap());
    let worded = Vec::from_iter(texts.filter(|text| !text.trim_start().starts_with('{')));
    let passed = worded.iter().filter(|&&text| gate_past_words(text).is_ok()).count();
    assert!(passed >= 19, "{passed} of {}", worded.len());

    let arguments = rows.iter().map(|row| row["text"].as_str().unwrap());
    let arguments = Vec::from_iter(arguments.filter(|text| text.starts_with('{')));
    assert!(!arguments.is_empty() && arguments.iter().all(|text| jmend::gate(text).is_ok()));

    let marked = Vec::from_iter(worded.iter().filter(|text| text.contains("<function=")));
    assert!(!marked.is_empty());
    for text in marked {
        let unfenced = Vec::from_iter(text.lines().filter(|line| !line.starts_with("```")));
        let response = jmend::Options::new().in_text().read(&unfenced.join("\n")).unwrap();
        assert!(response.approved().is_some_and(|calls| !calls.is_empty()), "{text}");
    }
}

fn reported_faults() {
    corpora::check_cases(&corpora::rows("reported-faults/cases.jsonl"));
    corpora::check_cases(&corpora::rows("reported-faults/gate-cases.jsonl"));
}

fn speed_files_are_untouched() {
    for name in ["twitter", "citm_catalog", "canada"] {
        let bytes = corpora::read(&format!("speed/{name}.json"));
        assert!(promises::check(&bytes).unwrap().records().next().is_none(), "{name}");
        promises::check_chunked(&bytes, std::iter::repeat(50_000));
    }
}

fn generated_guesses() {
    const EACH: usize = 300;
    let (mut rng, words, mut total) = (Rng::with_seed(11), Words::with_corpora(), 0);
    for kind in damage::KINDS {
        let cases = (0..EACH).map(|_| kind.case(&mut rng, &words));
        let exact = cases
            .filter(|case| {
                jmend::repair(&case.text).is_ok_and(|outcome| is_value(outcome.json(), &case.meant))
            })
            .count();
        assert!(exact * 100 >= EACH * 85, "{}: {exact} of {EACH}", kind.name);
        total += exact;
    }
    assert!(total * 100 >= EACH * damage::KINDS.len() * 96, "{total} exact");
}
