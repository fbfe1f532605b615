//! The fuzzers. `docs/fuzzing.md` explains them, and `fuzz/run` sets these variables:
//!
//! - `FUZZ_TARGET` names one of [`TARGETS`].
//! - `FUZZ_FOLDER`, if set, gets that target's seeds and dictionary before libFuzzer reads them.

#![no_main]

mod calls;
mod dictionary;
mod fired;
mod one_rule;
mod rows;
mod seeds;
mod slow;
mod texts;
mod verify;

use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs, io};

use libfuzzer_sys::{Corpus, fuzz_target};

use seeds::Seeds;

struct Target {
    name: &'static str,
    /// Panics at a fault.
    check: fn(&[u8]),
    seeds: fn() -> Seeds,
}

const TARGETS: [Target; 14] = [
    Target { name: "any_bytes", check: texts::any_bytes, seeds: seeds::texts },
    Target { name: "chunking", check: texts::chunking, seeds: seeds::texts },
    Target { name: "validity", check: texts::validity, seeds: seeds::texts },
    Target { name: "damaged", check: texts::damaged, seeds: seeds::texts },
    Target { name: "events", check: texts::events, seeds: seeds::texts },
    Target { name: "doors", check: texts::doors, seeds: texts::seeds_with_retries },
    Target { name: "responses", check: calls::responses, seeds: calls::seed_responses },
    Target { name: "relayed", check: calls::relayed, seeds: calls::seed_bodies },
    Target { name: "in_text", check: calls::in_text, seeds: calls::seed_texts },
    Target { name: "schemas", check: verify::schemas, seeds: verify::seed_schemas },
    Target { name: "sources", check: verify::sources, seeds: verify::seed_sources },
    Target { name: "rows", check: rows::check, seeds: rows::seeds },
    Target { name: "slow", check: slow::check, seeds: slow::seeds },
    Target { name: "rule", check: one_rule::check, seeds: one_rule::seeds },
];

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("FUZZ_TARGET").unwrap_or_default();
    let found = TARGETS.iter().find(|target| target.name == name);
    found.unwrap_or_else(|| give_up(&format!("there is no target {name:?}")))
});

fn give_up(cause: &str) -> ! {
    eprintln!("cannot fuzz: {cause}");
    std::process::exit(2)
}

fn prepare(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder.join("seeds"))?;
    for (index, seed) in (TARGET.seeds)().iter().enumerate() {
        fs::write(folder.join(format!("seeds/{index}")), seed)?;
    }
    fs::write(folder.join("dictionary"), dictionary::text())
}

/// The parts of an input, which has a zero byte between them. Those that it lacks are empty.
fn parts<const N: usize>(input: &[u8]) -> [&[u8]; N] {
    let mut parts = input.splitn(N, |&byte| byte == 0);
    std::array::from_fn(|_| parts.next().unwrap_or_default())
}

fn text_parts<const N: usize>(input: &[u8]) -> [String; N] {
    parts(input).map(|part| String::from_utf8_lossy(part).into_owned())
}

fuzz_target!(
    init: if let Some(folder) = env::var_os("FUZZ_FOLDER") {
        prepare(Path::new(&folder)).unwrap_or_else(|error| give_up(&error.to_string()));
    },
    |input: &[u8]| -> Corpus {
        (TARGET.check)(input);
        let is_astray = TARGET.name == "rule" && !one_rule::is_fired_by(input);
        if is_astray { Corpus::Reject } else { Corpus::Keep }
    }
);
