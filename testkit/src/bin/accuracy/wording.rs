//! What the gate makes of the words around a value, by default and with those words allowed.

use jmend::__private::Slice;
use jmend::{Options, Rule};
use jmend_testkit::{corpora, languages};
use serde_json::Value;

/// A row counts in the first group that lists its language, or else in the last.
const GROUPS: [(&str, &str); 4] = [
    ("English", "en"),
    ("Eight more with lists of doubt", "zh ja ko de fr es pt ru"),
    ("Fifteen with only stock words", "it nl pl tr ar hi id vi th uk sv cs he fa da"),
    ("Four with neither", ""),
];

fn both_gates() -> [Options; 2] {
    [Options::new(), Options::new().allow_words()]
}

fn share((part, all): (usize, usize)) -> String {
    format!("{part} of {all} ({:.1}%)", 100.0 * part as f64 / all as f64)
}

pub fn print_languages() {
    println!("\nReplies in nine languages, held out, with words allowed:");
    for kind in languages::KINDS {
        let score = languages::score(&languages::held_out(), kind, &Options::new().allow_words());
        println!("{kind}: {} right", share(score));
    }

    println!(
        "\n| Held out | Harmful, refused | With the flag | Harmless, passed | With the flag |"
    );
    println!("| --- |{}", " ---: |".repeat(4));
    let print = |name: &str, rows: &[Value]| {
        let cells = ["words", "harmless"]
            .map(|kind| both_gates().map(|options| share(languages::score(rows, kind, &options))));
        println!("| {name} | {} |", cells.concat().join(" | "));
    };
    let mut rest = languages::words_held_out();
    for (name, codes) in GROUPS {
        let is_listed =
            |row: &Value| codes.is_empty() || codes.split(' ').any(|code| row["lang"] == code);
        let rows: Vec<_>;
        (rows, rest) = rest.into_iter().partition(is_listed);
        print(name, &rows);
    }
    print("All", &languages::words_held_out());
}

pub fn print_price() {
    println!("\n| Real replies | Passed | With the flag | One-sentence lead-ins that are stock |");
    println!("| --- |{}", " ---: |".repeat(3));
    for name in ["model-replies", "more-replies", "broken-replies"] {
        let rows = corpora::rows(&format!("model-output/{name}.jsonl"));
        let texts = Vec::from_iter(rows.iter().map(|row| row["text"].as_str().expect("a text")));
        let [by_default, with_flag] = both_gates().map(|options| {
            share((texts.iter().filter(|&&text| options.gate(text).is_ok()).count(), texts.len()))
        });
        let lead_ins = Vec::from_iter(texts.iter().filter_map(|text| is_lead_in_stock(text)));
        let stock = share((lead_ins.iter().filter(|&&is_stock| is_stock).count(), lead_ins.len()));
        println!("| `{name}.jsonl` | {by_default} | {with_flag} | {stock} |");
    }
}

/// `None` unless the reply starts with one sentence, and then a fence or a value.
fn is_lead_in_stock(text: &str) -> Option<bool> {
    let end = ["```", "{", "["].iter().filter_map(|opener| text.find(opener)).min()?;
    let lead_in = text.part(..end).trim();
    let spaced = format!("{lead_in} ").replace(". ", "\n").replace("! ", "\n").replace("? ", "\n");
    let parts = spaced.split(['\n', '。', '！', '？']);
    let sentences = parts.filter(|part| part.contains(char::is_alphanumeric)).count();
    let is_react = ["Thought", "Action"].iter().any(|label| lead_in.contains(label));
    if sentences != 1 || is_react || lead_in.contains('<') {
        return None;
    }
    let outcome = jmend::repair(text).ok()?;
    Some(outcome.records().all(|record| record.rule() != Rule::Preamble))
}
