//! Each rule's declared example does what the declaration says.

use std::collections::HashSet;

use jmend::parts::Exactness;
use jmend::{Call, Calls, Checks, Options, Rule, Schema, Source, Tools};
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

fn given(rule: Rule, kind: &str) -> Option<&'static str> {
    rule.example().files.iter().find(|file| file.0 == kind).map(|file| file.1)
}

fn rules_of_one_value() -> impl Iterator<Item = Rule> {
    Rule::ALL.iter().copied().filter(|&rule| given(rule, "command").is_none())
}

#[test]
fn each_example_of_a_call_is_refused_until_its_rule_is_allowed() {
    for &rule in Rule::ALL {
        let Some(command) = given(rule, "command").filter(|command| command.contains("calls"))
        else {
            continue;
        };
        let call = |options| -> Call {
            let tools = given(rule, "tools").map(|tools| Tools::new(tools).unwrap());
            let options = tools.into_iter().fold(options, Options::tools);
            let in_text = command.contains("--in-text");
            let mut calls = Calls::new(if in_text { options.in_text() } else { options });
            calls.feed(rule.example().input).unwrap();
            let mut calls = calls.finish().unwrap().calls;
            // The first of several may be as it should.
            let refused = calls.iter().position(|call| call.arguments.is_none());
            calls.remove(refused.unwrap_or(0))
        };
        // A cosmetic rule refuses only once it is denied.
        if rule.exactness() == Some(Exactness::Cosmetic) {
            assert_eq!(call(Options::new()).arguments.as_deref(), Some(rule.example().output));
            assert_eq!(call(Options::new().deny(rule)).arguments, None, "{rule}");
            continue;
        }
        let refused = call(Options::new());
        let rules = refused.report.objections.iter().map(|objection| objection.rule);
        assert!(refused.arguments.is_none() && rules.clone().any(|other| other == rule), "{rule}");
        let allowed = call(rules.fold(Options::new().allow(rule), Options::allow));
        assert_eq!(allowed.arguments.as_deref(), Some(rule.example().output), "{rule}");
    }
}

#[test]
fn each_example_gives_its_output_under_its_rule() {
    for rule in rules_of_one_value() {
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
    for rule in rules_of_one_value() {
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
