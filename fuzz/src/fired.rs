//! Adds each rule that an input fires to the file that `FUZZ_FIRED` names, for `make fuzz-coverage`.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Write;
use std::sync::Mutex;

use jmend::{Report, Rule};

static FIRED: Mutex<BTreeSet<Rule>> = Mutex::new(BTreeSet::new());

pub fn rules_in(report: &Report) -> impl Iterator<Item = Rule> {
    let all = [&report.records, &report.findings, &report.notices, &report.objections];
    all.into_iter().flatten().map(|diagnostic| diagnostic.rule)
}

pub fn note(report: &Report) {
    let mut fired = FIRED.lock().unwrap();
    for rule in rules_in(report).filter(|&rule| fired.insert(rule)) {
        if let Some(path) = std::env::var_os("FUZZ_FIRED") {
            let mut file = File::options().create(true).append(true).open(path).unwrap();
            writeln!(file, "{}", rule.name()).unwrap();
        }
    }
}
