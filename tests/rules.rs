//! Each rule's declared example does what the declaration says.

use std::collections::HashSet;

use jmend::{Checks, Exactness, Options, Rule, Schema, Source};
use jmend_testkit::promises;

/// What the rule's example asks for.
fn options_for(rule: Rule) -> Options {
    rule.example().files.iter().fold(Options::new().coerce(rule), |options, &(kind, text)| {
        match kind {
            "schema" => options.schema(Schema::new(text).unwrap()),
            "source" => options.source(Source::new(text)),
            _ => options.checks(Checks::new(text, None).unwrap()),
        }
    })
}

#[test]
fn each_example_gives_its_output_under_its_rule() {
    for &rule in Rule::ALL {
        let example = rule.example();
        let outcome = options_for(rule)
            .repair(example.input)
            .unwrap_or_else(|error| panic!("{rule}: {error}"));
        assert_eq!(outcome.json(), example.output, "{rule}");
        assert_eq!(
            promises::replay(example.input, outcome.records()),
            example.output.as_bytes(),
            "{rule}"
        );
        let report = outcome.report();
        let mut used = report.records.iter().chain(&report.findings).chain(&report.notices);
        assert!(used.any(|diagnostic| diagnostic.rule == rule), "{rule} is not used: {report:?}");
        let is_harmless =
            rule.exactness() == Some(Exactness::Cosmetic) || rule == Rule::IgnoredInstruction;
        assert_eq!(report.verdict.is_accepted(), is_harmless, "{rule}");
    }
}

#[test]
fn allow_and_deny_turn_each_verdict_round() {
    for &rule in Rule::ALL {
        let input = rule.example().input;
        let objections = options_for(rule).repair(input).unwrap().report().objections;
        let allowing = objections
            .iter()
            .fold(options_for(rule), |options, objection| options.allow(objection.rule));
        assert!(allowing.gate(input).is_ok(), "{rule}");
        assert!(allowing.deny(rule).gate(input).is_err(), "{rule}");
    }
}

#[test]
fn codes_and_names_are_unique_and_can_be_looked_up() {
    let spellings: HashSet<_> =
        Rule::ALL.iter().flat_map(|rule| [rule.code(), rule.name()]).collect();
    assert_eq!(spellings.len(), 2 * Rule::ALL.len());
    for &rule in Rule::ALL {
        assert_eq!(rule.code().to_lowercase().parse::<Rule>().unwrap(), rule);
        assert_eq!(rule.name().parse::<Rule>().unwrap(), rule);
        assert_eq!(rule.code().starts_with('F'), rule.exactness().is_none());
    }
    assert!("R999".parse::<Rule>().is_err());
}
