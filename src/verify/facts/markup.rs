//! The attributes of HTML's tags, such as a cell's width. Those of other XML are data.

use regex::Regex;

use super::{Fact, Kind, Text, pattern};
use crate::lazy::Lazy;
use crate::text::is_among;

const ELEMENTS: &str = "a abbr article b body br button center col colgroup dd div dl dt em font \
    footer form h[1-6] header hr html i iframe img input label li link meta nav ol option p path pre \
    rect section select small span strong svg table tbody td textarea tfoot th thead time tr u ul";
/// These attributes hold what a reader sees or follows.
const CONTENT: &str = "href src value datetime";

static TAG: Lazy<Regex> = Lazy::new(|| {
    let elements = Vec::from_iter(ELEMENTS.split_whitespace()).join("|");
    pattern(&format!("(?<style><style[^<>]*>[^<]*)|<(?:{elements}) [^<>]*>"))
});
static ATTRIBUTE: Lazy<Regex> =
    Lazy::new(|| pattern(r#"([a-z-]+) ?= ?(?:"[^"]*"|'[^']*'|[^ >]+)"#));

pub fn read(text: &Text) -> Vec<Fact> {
    if !text.all().contains('<') {
        return Vec::new();
    }
    let mut spans = Vec::new();
    for tag in TAG.captures_iter(text.all()) {
        let whole = tag.get_match();
        if tag.name("style").is_some() {
            spans.push(whole.range());
            continue;
        }
        let attributes = ATTRIBUTE.captures_iter(whole.as_str());
        for attribute in attributes.filter(|each| !is_among(each[1].as_bytes(), CONTENT)) {
            let own = attribute.get_match();
            spans.push(whole.start() + own.start()..whole.start() + own.end());
        }
    }
    spans.into_iter().map(|span| Fact::sure(span, Kind::Markup)).collect()
}

#[test]
fn examples() {
    let rows = [
        (r#"<td width="600" colspan=2>20</td>"#, r#"width="600"; colspan=2; 20"#),
        ("<style>td { width: 600px }</style>", "<style>td { width: 600px }"),
        (r#"<input value="7">"#, "7"),
        (r#"<item qty="2"/>"#, "2"),
        ("if a < b and c = 3 > 2", "3; 2"),
    ];
    super::examples::check(|_| true, &rows);
}
