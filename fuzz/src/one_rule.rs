//! Concentrates on the rule that `FUZZ_RULE` names. Only inputs that fire it are kept for mutation.

use std::sync::LazyLock;

use fastrand::Rng;
use jmend::{Options, Report, Rule};
use jmend_testkit::damage::{self, Damage};
use jmend_testkit::examples;

use crate::seeds::{self, Seeds};
use crate::texts::{self, WORDS};
use crate::{calls, fired, give_up, parts, verify};

/// So many generated cases of each kind show whether it fires the rule.
const SAMPLE: usize = 20;
const MOST_GENERATED: usize = 300;

static RULE: LazyLock<Rule> = LazyLock::new(|| {
    let name = std::env::var("FUZZ_RULE").unwrap_or_default();
    let rule: Rule = name.parse().unwrap_or_else(|error| give_up(&format!("{error}")));
    if !fires(rule, &examples::options(rule), rule.example().input) {
        give_up(&format!("{rule} needs a retry or the proxy; fuzz the targets doors and schemas"));
    }
    rule
});
static OPTIONS: LazyLock<Options> = LazyLock::new(|| examples::options(*RULE));

/// The kinds of damage that lead to the rule.
static KINDS: LazyLock<Vec<Damage>> = LazyLock::new(|| {
    let mut rng = Rng::with_seed(1);
    let leads_to_it = |kind: &Damage| {
        (0..SAMPLE).any(|_| is_fired_by(kind.case(&mut rng, &WORDS).text.as_bytes()))
    };
    damage::KINDS.iter().copied().filter(leads_to_it).collect()
});

fn reports(rule: Rule, options: &Options, input: &[u8]) -> Vec<Report> {
    if examples::is_of_call(rule) {
        let calls = options.read(input).into_iter().flat_map(|response| response.calls);
        calls.map(|call| call.report).collect()
    } else {
        options.repair(input).iter().map(jmend::Outcome::report).collect()
    }
}

fn fires(rule: Rule, options: &Options, input: &[u8]) -> bool {
    reports(rule, options, input).iter().flat_map(fired::rules_in).any(|own| own == rule)
}

pub fn is_fired_by(input: &[u8]) -> bool {
    fires(*RULE, &OPTIONS, input)
}

/// The promises hold, and nothing that fires the rule passes once it is denied. The input also
/// chooses a generated document, which must not pass as another value.
pub fn check(input: &[u8]) {
    let (rule, options) = (*RULE, &*OPTIONS);
    if examples::is_of_call(rule) {
        calls::check_response(input, options);
    } else {
        texts::any_bytes(input);
        verify::check_outcome(options, input);
    }
    for report in reports(rule, &options.clone().deny(rule), input) {
        let has_it = fired::rules_in(&report).any(|own| own == rule);
        assert!(!(has_it && report.verdict.is_accepted()), "{rule} is denied, and passes");
    }
    if !KINDS.is_empty() {
        texts::damaged_by(&KINDS, input);
    }
}

pub fn seeds() -> Seeds {
    let mut rng = Rng::with_seed(1);
    let generated = (0..20 * MOST_GENERATED)
        .map(|_| damage::mixed_case(&mut rng, &WORDS).text.into_bytes())
        .filter(|text| is_fired_by(text))
        .take(MOST_GENERATED);
    let cases = [seeds::texts(), calls::seed_responses(), calls::seed_texts()].concat();
    let cases = cases.iter().map(|seed| parts::<2>(seed)[0].to_vec());
    cases.filter(|text| is_fired_by(text)).chain(generated).collect()
}
