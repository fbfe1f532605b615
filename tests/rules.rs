//! Each rule's declared example does what the declaration says.

use std::collections::HashSet;

use jmend::parts::Exactness;
use jmend::{Call, Calls, Options, Rule};
use jmend_testkit::{examples, promises};

fn rules_of_one_value() -> impl Iterator<Item = Rule> {
    Rule::ALL.iter().copied().filter(|&rule| examples::file(rule, "command").is_none())
}

#[test]
fn each_example_of_a_call_is_refused_until_its_rule_is_allowed() {
    for rule in Rule::ALL.iter().copied().filter(|&rule| examples::is_of_call(rule)) {
        let call = |options| -> Call {
            let mut calls = Calls::new(options);
            calls.feed(rule.example().input).unwrap();
            let mut calls = calls.finish().unwrap().calls;
            // The first of several may be as it should.
            let refused = calls.iter().position(|call| call.arguments.is_none());
            calls.remove(refused.unwrap_or(0))
        };
        // A cosmetic rule refuses only once it is denied.
        if rule.exactness() == Some(Exactness::Cosmetic) {
            assert_eq!(
                call(examples::options(rule)).arguments.as_deref(),
                Some(rule.example().output)
            );
            assert_eq!(call(examples::options(rule).deny(rule)).arguments, None, "{rule}");
            continue;
        }
        let refused = call(examples::options(rule));
        let rules = refused.report.objections.iter().map(|objection| objection.rule);
        assert!(refused.arguments.is_none() && rules.clone().any(|other| other == rule), "{rule}");
        let allowed = call(rules.fold(examples::options(rule).allow(rule), Options::allow));
        assert_eq!(allowed.arguments.as_deref(), Some(rule.example().output), "{rule}");
    }
}

#[test]
fn each_example_gives_its_output_under_its_rule() {
    for rule in rules_of_one_value() {
        let example = rule.example();
        let outcome = examples::options(rule)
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
    for rule in rules_of_one_value() {
        let input = rule.example().input;
        let objections = examples::options(rule).repair(input).unwrap().report().objections;
        let allowing = objections
            .iter()
            .fold(examples::options(rule), |options, objection| options.allow(objection.rule));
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
