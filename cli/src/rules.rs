//! `jmend rules`: the list, one rule, or the reference page.

use jmend::__private::Slice;
use jmend::Rule;
use jmend::parts::{Exactness, Example, Stage};

pub fn list() -> String {
    let row = |&rule: &Rule| {
        format!("{}  {:<22}  {:<8}  {}\n", rule.code(), rule.name(), class(rule), rule.message())
    };
    Rule::ALL.iter().map(row).collect()
}

pub fn explain(rule: Rule) -> String {
    format!("{rule} ({})\n\n{}\n\n{}\n", class(rule), description(rule), example(rule))
}

pub fn markdown() -> String {
    let mut page = String::from(
        "# Rules\n\n\
         To see why a reply was repaired or refused, look up the code or the name in its message, here or\n\
         with `jmend rules trailing-comma`. This page is made by `jmend rules --markdown`.\n\n\
         The gate passes a value whose repairs are all **cosmetic**: the text has one sensible reading.\n\
         A **lossy** repair is a guess, a loss or an invention. A **finding** is a reason for doubt that\n\
         changes no byte. Either one refuses the value, unless `--allow` names it. Codes and names are\n\
         stable and never reused.\n",
    );
    for rules in Rule::ALL.chunk_by(|&one, &next| heading(one) == heading(next)) {
        page += &format!("\n## {}\n", heading(rules[0]));
        for &rule in rules {
            page += &format!(
                "\n### {rule}\n\n{}\n\n````text\n{}\n````\n",
                description(rule),
                example(rule)
            );
        }
    }
    page
}

fn heading(rule: Rule) -> &'static str {
    match (rule.exactness(), rule.stage()) {
        (Some(Exactness::Cosmetic), Some(Stage::Schema)) => "Cosmetic repairs towards a schema",
        (Some(Exactness::Lossy), Some(Stage::Schema)) => "Lossy repairs towards a schema",
        (Some(Exactness::Cosmetic), _) => "Cosmetic repairs",
        (Some(Exactness::Lossy), _) => "Lossy repairs",
        (None, _) => "Findings",
    }
}

fn class(rule: Rule) -> &'static str {
    rule.exactness().map_or("finding", Exactness::name)
}

fn description(rule: Rule) -> String {
    let (initial, rest) = rule.message().halves(1);
    format!("{}{rest}. {}", initial.to_uppercase(), rule.explanation())
}

fn example(rule: Rule) -> String {
    let Example { input, output, files, .. } = rule.example();
    let visible = |chunk: std::str::Utf8Chunk| {
        let valid = chunk.valid().replace('\u{A0}', "<U+00A0>").replace('\u{FEFF}', "<U+FEFF>");
        valid + &chunk.invalid().escape_ascii().to_string()
    };
    let input: String = input.utf8_chunks().map(visible).collect();
    let rows = files.iter().copied().chain([("in", &*input), ("out", output)]);
    let row =
        |(label, text): (&str, &str)| format!("{label:<8}{}", text.replace('\n', "\n        "));
    rows.map(row).collect::<Vec<_>>().join("\n")
}
