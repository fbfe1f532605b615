//! Judges one cell.

use std::borrow::Cow;

use super::Cell;
use super::field::{Expected, Field};
use super::normal::{Normal, Spelling, fold};
use super::normalising::{DecimalMark, FieldRules};
use crate::json::{Kind, Node, Tree, decode, plain_text, quote};
use crate::text::Slice;

/// Anything deeper must be written the same.
const DEEPEST: usize = 32;
/// A spreadsheet's count of days, from 1954 to 2119.
const DAY_COUNTS: std::ops::Range<u32> = 20_000..80_000;
/// What may stand between the items in a cell. The first that it has counts.
const SEPARATORS: [&str; 4] = ["\n", ";", "|", ","];

/// What keeps a cell from being judged.
pub enum Unclear {
    /// The key must be mended, or a rule given. This says what is wrong and how.
    Key(&'static str),
    /// The run has a date with two readings. The cell counts as wrong.
    DateInRun,
}

pub fn judge(field: &Field, row: usize, found: Option<Node>) -> Result<Cell, Unclear> {
    let rules = &field.rules;
    let expected = field.cell(row);
    let Some(found) = found else {
        // A wide key has columns for more items than most rows have.
        let is_spare = field.item_index().is_some() && matches!(expected, Expected::Empty);
        return Ok(if is_spare { Cell::NullOk } else { Cell::Failed });
    };
    let text = match expected {
        Expected::Empty => "".into(),
        Expected::Json(json) => plain_text(json),
        Expected::Text(text) => text.into(),
    };
    let found_text = plain_text(found.text());
    let is_found_empty = found.text() == "null" || is_empty(&found_text, rules);
    if is_empty(&text, rules) {
        return Ok(if is_found_empty { Cell::NullOk } else { Cell::Spurious });
    }
    if is_found_empty {
        return Ok(Cell::Missing);
    }

    let right = if let Some(json) = as_container(expected, found, rules) {
        let tree = Tree::new(&json);
        if tree.root().equals(found) {
            return Ok(Cell::Exact);
        }
        normal(tree.root(), rules, field.spelling, 0)
    } else if is_as_written(field, expected, &text, found, &found_text) {
        return Ok(Cell::Exact);
    } else {
        of_key(field, row)
    };
    let found = of_run(field, found);
    if right.matches(&found) {
        return Ok(Cell::Normalised);
    }
    match unclear(&right, &found, &text) {
        Some(unclear) => Err(unclear),
        None => Ok(Cell::Wrong),
    }
}

/// Why two forms that do not match may yet mean the same. `text` is the key's cell.
fn unclear(right: &Normal, found: &Normal, text: &str) -> Option<Unclear> {
    let is_day_count = || text.parse().is_ok_and(|days| DAY_COUNTS.contains(&days));
    Some(match (right, found) {
        (Normal::AmbiguousDate(_), Normal::Date(_)) => Unclear::Key(
            "a date with two readings; say which with --dates, or write it as 2026-10-28",
        ),
        (Normal::AmbiguousNumber(_), Normal::Number(..)) => {
            Unclear::Key("a number with two readings; say which with --decimal")
        }
        (Normal::Number(..), Normal::Date(_)) if is_day_count() => {
            Unclear::Key("a spreadsheet's count of days; format the column as dates")
        }
        (Normal::Date(_), Normal::AmbiguousDate(_)) => Unclear::DateInRun,
        _ => return None,
    })
}

/// The cell of a list whose items all match the key's, and are right.
pub fn of_right_list(field: &Field, row: usize, found: Node) -> Cell {
    let is_same = |json: &str| {
        crate::engine::syntax::gate(json.as_bytes())
            .is_ok_and(|list| Tree::new(list.json()).root().equals(found))
    };
    match field.cell(row) {
        Expected::Json(json) | Expected::Text(json) if is_same(json) => Cell::Exact,
        _ => Cell::Normalised,
    }
}

pub fn of_key(field: &Field, row: usize) -> Normal {
    match field.cell(row) {
        Expected::Json(json) => normal(Tree::new(json).root(), &field.rules, field.spelling, 0),
        Expected::Text(text) => Normal::of_text(text, &field.rules, field.spelling),
        Expected::Empty => Normal::Text(String::new()),
    }
}

pub fn of_run(field: &Field, found: Node) -> Normal {
    let usual = Spelling { decimal: Some(DecimalMark::Point), ..Spelling::default() };
    normal(found, &field.rules, Spelling::of_rules(&field.rules).or(usual), 0)
}

pub fn is_empty(text: &str, rules: &FieldRules) -> bool {
    let text = text.trim();
    let is_hollow =
        text.starts_with(['[', '{']) && ["]", "}"].contains(&text.part(1..).trim_start());
    let is_word_for_none = || !rules.empty.is_empty() && rules.empty.contains(&fold(text));
    text.is_empty() || is_hollow || is_word_for_none()
}

/// A spreadsheet's own way to write a number or a boolean is no difference.
fn is_as_written(
    field: &Field,
    expected: &Expected,
    text: &str,
    found: Node,
    found_text: &str,
) -> bool {
    if let Expected::Json(json) = expected {
        let is_same_type = json.starts_with('"') == (found.kind() == Kind::String);
        return is_same_type && text == found_text;
    }
    if found.kind() != Kind::Scalar {
        return text == found_text;
    }
    let has_decimal_comma = field.spelling.decimal == Some(DecimalMark::Comma)
        && Spelling::shown_by(text).decimal != Some(DecimalMark::Point);
    if has_decimal_comma {
        !text.contains('.') && text.replace(',', ".").eq_ignore_ascii_case(found_text)
    } else {
        text.eq_ignore_ascii_case(found_text)
    }
}

/// The JSON of the key's cell, if that is to be compared as a container.
fn as_container<'e>(
    expected: &'e Expected,
    found: Node,
    rules: &FieldRules,
) -> Option<Cow<'e, str>> {
    match expected {
        Expected::Json(json) if json.starts_with(['[', '{']) => Some(json.into()),
        Expected::Text(text) if matches!(found.kind(), Kind::Array | Kind::Object) => {
            Some(as_json(text, found, rules).into())
        }
        _ => None,
    }
}

/// A cell that the run answers with a container holds JSON, or items with a separator.
fn as_json(text: &str, found: Node, rules: &FieldRules) -> String {
    if text.starts_with(['[', '{'])
        && let Ok(outcome) = crate::engine::syntax::gate(text.as_bytes())
    {
        return outcome.json().to_owned();
    }
    // `Oslo, Norway` is one item if the run has `["Oslo, Norway"]`.
    let is_one_item = found.size() == 2
        && found.children().all(|item| fold(&plain_text(item.text())) == fold(text));
    let separator = match rules.separator.as_deref() {
        None if !is_one_item => SEPARATORS.into_iter().find(|usual| text.contains(usual)),
        given => given,
    };
    let Some(separator) = separator else { return format!("[{}]", quote(text)) };
    let items = text.split(separator).map(str::trim).filter(|item| !item.is_empty());
    format!("[{}]", Vec::from_iter(items.map(quote)).join(","))
}

fn normal(node: Node, rules: &FieldRules, spelling: Spelling, depth: usize) -> Normal {
    if depth > DEEPEST {
        return Normal::Text(node.text().to_owned());
    }
    let inner = |node| normal(node, rules, spelling, depth + 1);
    match node.kind() {
        Kind::Array => {
            let mut items: Vec<_> = node.children().map(inner).collect();
            if rules.as_set {
                items.sort();
                items.dedup();
            }
            Normal::List(items)
        }
        Kind::Object => {
            let present = node.entries().filter(|(_, value)| value.text() != "null");
            let mut members: Vec<_> =
                present.map(|(key, value)| (key.into_owned(), inner(value))).collect();
            members.sort();
            Normal::Members(members)
        }
        Kind::String => Normal::of_text(&decode(node.text()), rules, spelling),
        _ => match node.text() {
            word @ ("true" | "false") if !rules.as_text => Normal::Truth(word == "true"),
            scalar => Normal::of_text(scalar, rules, Spelling::default()),
        },
    }
}
