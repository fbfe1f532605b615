//! Judges one cell.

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

/// What keeps a cell from being judged.
pub enum Unclear {
    /// The key must be mended, or a rule given. This says what is wrong and how.
    Key(&'static str),
    /// The cell counts as wrong.
    DateInRun,
}

pub fn judge(field: &Field, row: usize, found: Option<Node>) -> Result<Cell, Unclear> {
    let (rules, expected) = (&field.rules, field.cell(row));
    let Some(found) = found else {
        // A wide key has columns for more items than most rows have.
        let is_spare = field.index_at().is_some() && matches!(expected, Expected::Empty);
        return Ok(if is_spare { Cell::NullOk } else { Cell::Failed });
    };
    let list;
    let (json, text) = match expected {
        Expected::Empty => (None, "".into()),
        Expected::Json(json) if json.starts_with(['[', '{']) => (Some(json), json.into()),
        Expected::Json(json) => (None, plain_text(json)),
        Expected::Text(text) if matches!(found.kind(), Kind::Array | Kind::Object) => {
            list = as_json(text, found, rules);
            (Some(&list), text.into())
        }
        Expected::Text(text) => (None, text.into()),
    };
    let found_text = plain_text(found.text());
    match (is_empty(&text, rules), found.text() == "null" || is_empty(&found_text, rules)) {
        (true, true) => return Ok(Cell::NullOk),
        (true, false) => return Ok(Cell::Spurious),
        (false, true) => return Ok(Cell::Missing),
        (false, false) => {}
    }

    let right = match (json, expected) {
        (Some(json), _) => {
            let tree = Tree::new(json);
            if tree.root().equals(found) {
                return Ok(Cell::Exact);
            }
            normal(tree.root(), rules, field.spelling, 0)
        }
        _ if is_as_written(field, expected, &text, found, &found_text) => return Ok(Cell::Exact),
        (None, _) => of_key(field, row),
    };
    let found = of_run(field, found);
    match (&right, &found) {
        _ if right.matches(&found) => Ok(Cell::Normalised),
        (Normal::AmbiguousDate(_), Normal::Date(_)) => Err(Unclear::Key(
            "a date with two readings; say which with --dates, or write it as 2026-10-28",
        )),
        (Normal::AmbiguousNumber(_), Normal::Number(..)) => {
            Err(Unclear::Key("a number with two readings; say which with --decimal"))
        }
        (Normal::Number(..), Normal::Date(_))
            if text.parse().is_ok_and(|days| DAY_COUNTS.contains(&days)) =>
        {
            Err(Unclear::Key("a spreadsheet's count of days; format the column as dates"))
        }
        (Normal::Date(_), Normal::AmbiguousDate(_)) => Err(Unclear::DateInRun),
        _ => Ok(Cell::Wrong),
    }
}

/// For a list whose items have been matched.
pub fn of_list(field: &Field, row: usize, found: Node, are_all_right: bool) -> Cell {
    let is_same = |json: &str| {
        crate::engine::syntax::gate(json.as_bytes())
            .is_ok_and(|list| Tree::new(list.json()).root().equals(found))
    };
    match field.cell(row) {
        _ if !are_all_right => Cell::Wrong,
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
    text.is_empty() || is_hollow || !rules.empty.is_empty() && rules.empty.contains(&fold(text))
}

/// A spreadsheet's own way to write a number or a boolean is no difference.
fn is_as_written(
    field: &Field,
    expected: &Expected,
    text: &str,
    found: Node,
    found_text: &str,
) -> bool {
    match (expected, found.kind()) {
        (Expected::Json(json), kind) => {
            json.starts_with('"') == (kind == Kind::String) && text == found_text
        }
        (_, Kind::Scalar)
            if field.spelling.decimal == Some(DecimalMark::Comma)
                && Spelling::shown_by(text).decimal != Some(DecimalMark::Point) =>
        {
            !text.contains('.') && text.replace(',', ".").eq_ignore_ascii_case(found_text)
        }
        (_, Kind::Scalar) => text.eq_ignore_ascii_case(found_text),
        _ => text == found_text,
    }
}

/// A cell that the run answers with a container holds JSON, or items with a separator.
fn as_json(text: &str, found: Node, rules: &FieldRules) -> String {
    if let Some(outcome) = text
        .starts_with(['[', '{'])
        .then(|| crate::engine::syntax::gate(text.as_bytes()).ok())
        .flatten()
    {
        return outcome.json().to_owned();
    }
    let is_one_item = found.size() == 2
        && found.children().all(|item| fold(&plain_text(item.text())) == fold(text));
    let usual = ["\n", ";", "|", ","]
        .into_iter()
        .find(|separator| text.contains(separator) && !is_one_item);
    let items: Vec<_> = match rules.separator.as_deref().or(usual) {
        Some(separator) => text
            .split(separator)
            .map(str::trim)
            .filter(|item| !item.is_empty())
            .map(quote)
            .collect(),
        None => vec![quote(text)],
    };
    format!("[{}]", items.join(","))
}

fn normal(node: Node, rules: &FieldRules, spelling: Spelling, depth: usize) -> Normal {
    let inner = |node| normal(node, rules, spelling, depth + 1);
    match node.kind() {
        _ if depth > DEEPEST => Normal::Text(node.text().to_owned()),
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
        _ if !rules.as_text && ["true", "false"].contains(&node.text()) => {
            Normal::Truth(node.text() == "true")
        }
        _ => Normal::of_text(node.text(), rules, Spelling::default()),
    }
}
