//! Undoes what HTML and CSV do to a text's words and numbers, before it is folded.

use std::borrow::Cow;

use regex::{Captures, Regex};

use super::pattern;
use crate::lazy::Lazy;

static INLINE_TAGS: Lazy<Regex> = Lazy::new(|| {
    pattern(
        r"(?i)(?<before>#)?(?:(?<cents><sup>##</sup>)|(?<cell></t[dh]> ?<t[dh]>)|(?:</?(?:b|i|u|em|strong|small|sup)>)+)(?<after>#)?",
    )
});

/// Each with what it stands for: an address that is hidden from crawlers, and a height.
static SPELLINGS: Lazy<[(Regex, &str); 3]> = Lazy::new(|| {
    [
        (r" ?[\[(]at[\])] ?", "@"),
        (r" ?[\[(]dot[\])] ?", "."),
        (r#"(#)['’′] ?(##?)(?:["”″]|'')"#, "$1 ft $2 in"),
    ]
    .map(|(form, meant)| (pattern(form), meant))
});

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
    let [before, after] =
        ["before", "after"].map(|name| found.name(name).map_or("", |digit| digit.as_str()));
    let between = match found.name("cents") {
        Some(cents) => {
            format!(".{}", cents.as_str().trim_matches(|mark: char| !mark.is_ascii_digit()))
        }
        None if found.name("cell").is_some() => "\t".to_owned(),
        None if before.is_empty() || after.is_empty() => String::new(),
        None => " ".to_owned(),
    };
    [before, &between, after].concat()
}

/// Below a header of CSV, the commas of each row with as many are between cells, and in no number.
fn with_tabs(text: &str) -> String {
    let mut columns = 0;
    let line = |line: &str| {
        let unquoted = || line.split('"').step_by(2);
        let commas = unquoted().map(|part| part.matches(',').count()).sum();
        let is_name =
            |name: &str| name.starts_with(|first: char| first.is_alphabetic() || first == '"');
        if commas != columns {
            columns = if commas >= 2 && line.split(',').all(is_name) { commas } else { 0 };
        }
        let parts = line.split('"').zip([true, false].into_iter().cycle());
        let parts = parts.map(|(part, is_outside)| {
            if is_outside && columns > 0 { part.replace(',', "\t") } else { part.to_owned() }
        });
        Vec::from_iter(parts).join("\"")
    };
    text.split_inclusive('\n').map(line).collect()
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
