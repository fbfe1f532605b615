//! The accuracy benchmark: how often each repairer returns exactly the value that was meant, and
//! how often jmend's gate passes another. `make accuracy` runs it; `docs/benchmarks.md` explains it.

mod rivals;
mod wording;

use std::process::ExitCode;

use clap::Parser;
use fastrand::Rng;
use jmend::{Options, Outcome, Schema};
use jmend_testkit::words::Words;
use jmend_testkit::{Case, corpora, damage, gate_past_words, guessed, is_value, rows, steered};
use serde_json::json;

use rivals::Rival;

#[derive(Parser)]
#[command(args_override_self = true)]
struct Args {
    /// Generated cases of each kind
    #[arg(long, default_value_t = 1000)]
    cases: usize,
    /// Cases with mixed faults, which only go through the gate
    #[arg(long, default_value_t = 1_000_000)]
    gate_cases: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Another repairer, as NAME=COMMAND; see benches/rivals
    #[arg(long = "rival")]
    rivals: Vec<Rival>,
    /// Print jmend's misses in the rows whose name contains this
    #[arg(long)]
    misses: Option<String>,
}

#[derive(Default)]
struct Score {
    cases: usize,
    /// jmend first, then each rival.
    exact: Vec<usize>,
    wrong_passed: usize,
}

impl Args {
    fn score(&self, name: &str, cases: &[Case]) -> Score {
        let mut score = Score { cases: cases.len(), exact: vec![0], wrong_passed: 0 };
        for case in cases {
            let outcome = jmend::repair(&case.text).ok();
            if outcome.as_ref().is_some_and(|outcome| is_value(outcome.json(), &case.meant)) {
                score.exact[0] += 1;
                continue;
            }
            score.wrong_passed += usize::from(passes_wrong_value(case));
            if self.misses.as_ref().is_some_and(|wanted| name.contains(wanted)) {
                let got = outcome.map(|outcome| outcome.report());
                let rules: Vec<_> = got
                    .iter()
                    .flat_map(|got| &got.objections)
                    .map(|objection| (objection.rule.name(), objection.span.start))
                    .collect();
                let got = got.and_then(|got| got.value);
                eprintln!(
                    "{}",
                    json!({"kind": name, "text": case.text, "meant": case.meant, "got": got, "rules": rules})
                );
            }
        }
        let texts = Vec::from_iter(cases.iter().map(|case| case.text.as_str()));
        let exact = |rival: &Rival| {
            rival
                .repair(&texts)
                .iter()
                .zip(cases)
                .filter(|(json, case)| is_value(json, &case.meant))
                .count()
        };
        score.exact.extend(self.rivals.iter().map(exact));
        score
    }
}

impl Score {
    fn add(&mut self, other: &Self) {
        self.exact.resize(other.exact.len(), 0);
        self.exact.iter_mut().zip(&other.exact).for_each(|(sum, exact)| *sum += exact);
        (self.cases, self.wrong_passed) =
            (self.cases + other.cases, self.wrong_passed + other.wrong_passed);
    }

    fn print(&self, name: &str) {
        let shares: String = self
            .exact
            .iter()
            .map(|&exact| format!(" {:.1}% |", 100.0 * exact as f64 / self.cases as f64))
            .collect();
        println!("| {name} | {} |{shares} {} |", self.cases, self.wrong_passed);
    }
}

fn passes_wrong_value(case: &Case) -> bool {
    gate_past_words(&case.text).is_ok_and(|outcome| !is_value(outcome.json(), &case.meant))
}

fn labelled() -> [(&'static str, Vec<Case>); 2] {
    let replies = corpora::replies()
        .into_iter()
        .filter_map(|reply| Some(Case { text: reply.text, meant: reply.label?.expect }));
    let reported = corpora::rows("reported-faults/cases.jsonl").into_iter();
    let reported = reported.filter_map(|row| {
        Some(Case { text: row["input"].as_str()?.to_owned(), meant: row.get("expect")?.clone() })
    });
    [("real replies", replies.collect()), ("reported faults", reported.collect())]
}

fn print_guessed(rivals: &[Rival]) {
    let all = guessed::replies();
    for (name, sight) in guessed::SIGHTS {
        let replies = Vec::from_iter(all.iter().filter(|reply| reply.sight == sight));
        let texts = Vec::from_iter(replies.iter().map(|reply| reply.text.as_str()));
        let own = |text: &&str| {
            jmend::repair(text).map_or(String::new(), |outcome| outcome.json().to_owned())
        };
        let repairs = [Vec::from_iter(texts.iter().map(own))]
            .into_iter()
            .chain(rivals.iter().map(|rival| rival.repair(&texts)));
        let exact = |repairs: Vec<String>| {
            replies.iter().zip(repairs).filter(|(reply, json)| reply.is_right(json)).count()
        };
        let is_wrong_pass = |reply: &&&guessed::Guessed| {
            gate_past_words(&reply.text).is_ok_and(|outcome| !reply.is_right(outcome.json()))
        };
        let wrong_passed = replies.iter().filter(is_wrong_pass).count();
        Score { cases: replies.len(), exact: repairs.map(exact).collect(), wrong_passed }
            .print(&format!("**{name}**"));
    }
}

fn print_steered(args: &Args, rng: &mut Rng) {
    println!(
        "\n| Real calls with | Cases | No schema | Their closed schema | Wrong values passed |"
    );
    println!("| --- |{}", " ---: |".repeat(4));
    let mut total = [0; 4];
    let print = |name: &str, [cases, plain, steered, wrong]: [usize; 4]| {
        let share = |right: usize| format!("{:.1}%", 100.0 * right as f64 / cases as f64);
        println!("| {name} | {cases} | {} | {} | {wrong} |", share(plain), share(steered));
    };
    for (name, fault) in steered::FAULTS {
        let mut counts = [0; 4];
        for (case, schema) in steered::cases(fault, rng) {
            let options =
                Options::new().schema(Schema::new(&schema.to_string()).expect("a schema"));
            let is_right = |outcome: &Outcome| is_value(outcome.json(), &case.meant);
            let steered = options.repair(&case.text).ok();
            let holds = [
                true,
                jmend::repair(&case.text).as_ref().is_ok_and(is_right),
                steered.as_ref().is_some_and(is_right),
                steered.as_ref().is_some_and(|outcome| outcome.is_accepted() && !is_right(outcome)),
            ];
            if !holds[2] && args.misses.as_ref().is_some_and(|wanted| name.contains(wanted)) {
                let got = steered.as_ref().map(Outcome::json);
                eprintln!(
                    "{}",
                    json!({"text": case.text, "meant": case.meant, "got": got, "schema": schema, "passed": holds[3]})
                );
            }
            for (place, holds) in holds.into_iter().enumerate() {
                counts[place] += usize::from(holds);
                total[place] += usize::from(holds);
            }
        }
        print(name, counts);
    }
    print("**all**", total);
}

/// The share of rows that are right, in the worst of three layouts.
fn print_lists(rng: &mut Rng) {
    println!("\n| In every row | 3 rows | 8 rows | 1,000 rows | 20,000 rows |");
    println!("| --- |{}", " ---: |".repeat(4));
    let mut print = |name: &str, make: &dyn Fn(usize, usize, &mut Rng) -> Case| {
        let shares = [3, 8, 1000, 20_000].map(|count| {
            let right = (0..3).map(|layout| {
                let case = make(count, layout, rng);
                jmend::repair(&case.text)
                    .map_or(0, |outcome| rows::right_rows(outcome.json(), &case.meant))
            });
            format!("{:.2}%", 100.0 * right.min().unwrap_or(0) as f64 / count as f64)
        });
        println!("| {name} | {} |", shares.join(" | "));
    };
    for fault in rows::FAULTS {
        print(fault.name, &|count, layout, rng| fault.case(count, layout, rng));
    }
    print("a table of bare words", &rows::bare_table);
}

fn main() -> ExitCode {
    let args = Args::parse();
    let words = if corpora::is_available() { Words::with_corpora() } else { Words::own() };
    let mut rng = Rng::with_seed(args.seed);
    let names: String = args.rivals.iter().map(|rival| format!(" {} |", rival.name)).collect();
    println!("| Kind | Cases | jmend |{names} Wrong values that jmend's gate passed |");
    println!("| --- |{}", " ---: |".repeat(3 + args.rivals.len()));

    let (mut total, mut held_out) = (Score::default(), Score::default());
    for kind in damage::KINDS.iter().filter(|_| args.cases > 0) {
        let cases: Vec<_> = (0..args.cases).map(|_| kind.case(&mut rng, &words)).collect();
        let name = kind.name.replace('_', " ");
        let score = args.score(&name, &cases);
        score.print(&name);
        total.add(&score);
        if kind.is_held_out() {
            held_out.add(&score);
        }
    }
    total.print("**all generated**");
    held_out.print("**the kinds held out**");
    if corpora::is_available() {
        for (name, cases) in labelled() {
            let score = args.score(name, &cases);
            score.print(&format!("**{name}**"));
            total.add(&score);
        }
        print_guessed(&args.rivals);
        print_steered(&args, &mut rng);
    } else {
        println!("\nJMEND_CORPORA is not set: real replies and reported faults were not scored.");
    }

    print_lists(&mut rng);

    wording::print_languages();
    if corpora::is_available() {
        wording::print_price();
    }

    let mixed = (0..args.gate_cases).map(|_| damage::mixed_case(&mut rng, &words));
    let wrong = mixed
        .filter(passes_wrong_value)
        .inspect(|case| eprintln!("passed: {:?}\n meant: {}", case.text, case.meant))
        .count();
    println!("\nMixed faults: the gate passed {wrong} wrong values in {} cases.", args.gate_cases);
    ExitCode::from(u8::from(wrong + total.wrong_passed > 0))
}
