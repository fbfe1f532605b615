//! Undoes what HTML and CSV do to a text's words and numbers, before it is folded.

use std::borrow::Cow;

use regex::{Captures, Regex};

use super::pattern;
use crate::lazy::Lazy;

/// Tags inside a word or a number, or between two cells, with the digit on each side.
static INLINE_TAGS: Lazy<Regex> = Lazy::new(|| {
    pattern(
        r"(?i)(?<before>#)?(?:(?<cents><sup>##</sup>)|(?<cell></t[dh]> ?<t[dh]>)|(?:</?(?:b|i|u|em|strong|small|sup)>)+)(?<after>#)?",
    )
});

/// Odd spellings, each with the plain one: `ada [at] example [dot] org`, and the height `5'10"`.
static SPELLINGS: Lazy<[(Regex, &str); 3]> = Lazy::new(|| {
    [
        (r" ?[\[(]at[\])] ?", "@"),
        (r" ?[\[(]dot[\])] ?", "."),
        (r#"(#)['’′] ?(##?)(?:["”″]|'')"#, "$1 ft $2 in"),
    ]
    .map(|(form, meant)| (pattern(form), meant))
});

/// A line with fewer commas is no header of CSV.
const FEWEST_COMMAS_IN_HEADER: usize = 2;

pub fn plain(text: &str) -> String {
    let text = text.trim_start_matches('\u{FEFF}');
    let untagged =
        if text.contains("</") { INLINE_TAGS.replace_all(text, without_tag) } else { text.into() };
    let mut text = html_escape::decode_html_entities(&untagged).into_owned();
    for (form, meant) in SPELLINGS.iter() {
        if let Cow::Owned(changed) = form.replace_all(&text, *meant) {
            text = changed;
        }
    }
    with_tabs(&text)
}

/// `2<sup>nd</sup>` is one word, and `$8<sup>95</sup>` one amount.
fn without_tag(found: &Captures) -> String {
    let digit = |name| found.name(name).map_or("", |digit| digit.as_str());
    let before = digit("before");
    let after = digit("after");
    if let Some(raised) = found.name("cents") {
        let cents = raised.as_str().trim_matches(|mark: char| !mark.is_ascii_digit());
        return [before, ".", cents, after].concat();
    }
    let between = if found.name("cell").is_some() {
        "\t"
    } else if before.is_empty() || after.is_empty() {
        ""
    } else {
        // `10<sup>3</sup>` is not 103.
        " "
    };
    [before, between, after].concat()
}

/// Puts tabs for the commas of CSV, so that none is read as part of a number. CSV is a header and
/// the rows below it that have as many commas.
fn with_tabs(text: &str) -> String {
    let mut tabbed = String::with_capacity(text.len());
    // Outside CSV it is zero.
    let mut commas_in_row = 0;
    for line in text.split_inclusive('\n') {
        let unquoted = line.split('"').step_by(2);
        let commas = unquoted.map(|part| part.matches(',').count()).sum();
        if commas != commas_in_row {
            let is_header = commas >= FEWEST_COMMAS_IN_HEADER && line.split(',').all(is_name);
            commas_in_row = if is_header { commas } else { 0 };
        }
        if commas_in_row == 0 {
            tabbed += line;
            continue;
        }
        let mut is_quoted = false;
        for character in line.chars() {
            if character == '"' {
                is_quoted = !is_quoted;
            }
            tabbed.push(if character == ',' && !is_quoted { '\t' } else { character });
        }
    }
    tabbed
}

fn is_name(cell: &str) -> bool {
    cell.starts_with(|first: char| first.is_alphabetic() || first == '"')
}

#[test]
fn examples() {
    assert_eq!(
        plain("the 2<sup>nd</sup>, <b>$8</b><sup>.95</sup>&nbsp;or $7<sup>50</sup>"),
        "the 2nd, $8.95\u{A0}or $7.50"
    );
    assert_eq!(plain("\u{FEFF}a,b,c\r\n1,2,3"), "a\tb\tc\r\n1\t2\t3");
    assert_eq!(plain("<td>1</td><td>2</td>"), "<td>1\t2</td>");
    assert_eq!(
        plain("sku,count,price\nA7,12,\"1,250\"\nIn all 1,262"),
        "sku\tcount\tprice\nA7\t12\t\"1,250\"\nIn all 1,262"
    );
}
