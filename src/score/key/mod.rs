//! The answer key: the right value of each field in each row.

mod lines;
mod sheet;

use std::collections::HashMap;

pub use lines::{id_of, objects};

use super::Scorer;
use super::field::{Expected, Field};
use super::items::List;
use super::normal::{Spelling, fold};
use super::normalising::{DateOrder, DecimalMark};
use crate::json::{brief, decode, quote};
use crate::sheet::is_same_name;
use crate::verify::{Locale, Order};

/// Each row is judged in every field, however few of them it has.
const MOST_FIELDS: usize = 1000;

#[derive(Default)]
pub struct Key {
    /// One for each row.
    pub ids: Vec<Id>,
    pub rows_by_id: HashMap<String, usize>,
    pub fields: Vec<Field>,
    pub lists: Vec<List>,
    pub warnings: Vec<String>,
    /// A spreadsheet avoids the comma as a separator where it is the decimal mark.
    may_have_decimal_commas: bool,
}

pub struct Id {
    pub text: String,
    /// The line of the key that its row is on.
    pub line: u64,
}

impl Key {
    pub fn read(text: &str, scorer: &Scorer) -> Result<Self, String> {
        let text = text.trim_start_matches('\u{FEFF}');
        let is_json =
            text.trim_start().starts_with(['{', '[']) && !sheet::has_header(text, &scorer.id);
        let mut key =
            if is_json { lines::read(text, &scorer.id)? } else { sheet::read(text, &scorer.id)? };
        for name in &scorer.ignored {
            key.ignore(name);
        }
        if key.ids.is_empty() || key.fields.is_empty() {
            return Err("there is no row with a field to score".to_owned());
        }
        key.lists = List::all_in(&key.fields, key.ids.len())?;
        key.take_rules(scorer);
        key.learn_spellings(scorer.options.verifier.locale);
        Ok(key)
    }

    /// Leaves out the field with this name, or all that are nested under it.
    fn ignore(&mut self, name: &str) {
        let is_named = |field: &Field| {
            is_same_name(&field.name, name)
                || field.path.first().is_some_and(|first| is_same_name(first, name))
        };
        let count = self.fields.len();
        self.fields.retain(|field| !is_named(field));
        if self.fields.len() == count {
            self.warnings.push(format!("the key has no field {} to ignore", quote(name)));
        }
    }

    fn add_id(&mut self, id: String, line: u64) -> Result<(), String> {
        if let Some(earlier) = self.rows_by_id.insert(id.clone(), self.ids.len()) {
            return Err(repeated(&id, self.ids[earlier].line, line));
        }
        self.ids.push(Id { text: id, line });
        Ok(())
    }

    fn add_field(&mut self, field: Field) -> Result<(), String> {
        self.fields.push(field);
        if self.fields.len() > MOST_FIELDS {
            Err(format!("there are more than {MOST_FIELDS} fields"))
        } else {
            Ok(())
        }
    }

    /// The fields by their names, and then the lists' columns, each under a name such as
    /// `lines.amount`.
    pub fn all_fields(&mut self) -> impl Iterator<Item = (String, &mut Field)> {
        let columns = self.lists.iter_mut().flat_map(|list| {
            list.columns
                .iter_mut()
                .map(|column| (format!("{}.{}", list.whole.name, column.name), column))
        });
        self.fields.iter_mut().map(|field| (field.name.clone(), field)).chain(columns)
    }

    /// Gives each field its own rules, and the scorer's where it has none.
    fn take_rules(&mut self, scorer: &Scorer) {
        let locale = scorer.options.verifier.locale;
        let order = scorer.order.or(locale.and_then(date_order_of));
        for (name, field) in self.all_fields() {
            let mut rules = scorer.rules.of(&name);
            rules.language = locale.map(|locale| locale.language);
            let names_it =
                |set: &String| is_same_name(set, &name) || is_same_name(set, &field.name);
            rules.as_set |= scorer.sets.iter().any(names_it);
            rules.dates = rules.dates.or(order);
            rules.decimal = rules.decimal.or(scorer.decimal);
            rules.empty = rules.empty.iter().map(|word| fold(word)).collect();
            field.rules = rules;
        }
    }

    /// One `28/10/2026` or `12,5` tells how its column is written, or failing that, the whole key.
    fn learn_spellings(&mut self, locale: Option<Locale>) {
        let shown = Vec::from_iter(self.all_fields().map(|(_, field)| spelling_shown_by(field)));
        let usual = Spelling {
            decimal: (!self.may_have_decimal_commas).then_some(DecimalMark::Point),
            ..Spelling::default()
        };
        // A workbook's own numbers have a point in every locale, so a column may overrule it.
        let of_locale = Spelling { decimal: locale.map(decimal_mark_of), ..Spelling::default() };
        let of_key = of_locale.or(Spelling::agreed(shown.iter().copied())).or(usual);
        for ((_, field), shown) in self.all_fields().zip(shown) {
            field.spelling = Spelling::of_rules(&field.rules).or(shown).or(of_key);
        }
    }
}

fn date_order_of(locale: Locale) -> Option<DateOrder> {
    match locale.order {
        Order::Day => Some(DateOrder::DayFirst),
        Order::Month => Some(DateOrder::MonthFirst),
        Order::Year => None,
    }
}

fn decimal_mark_of(locale: Locale) -> DecimalMark {
    if locale.decimal == ',' { DecimalMark::Comma } else { DecimalMark::Point }
}

fn spelling_shown_by(field: &Field) -> Spelling {
    let texts = field.cells.iter().filter_map(|(_, cell)| match cell {
        Expected::Text(text) => Some(text.into()),
        Expected::Json(json) if json.starts_with('"') => Some(decode(json)),
        _ => None,
    });
    Spelling::agreed(texts.map(|text| Spelling::shown_by(&text)))
}

pub fn repeated(id: &str, first: u64, second: u64) -> String {
    format!("the id {} is on line {first} and again on line {second}", brief(&quote(id)))
}

/// `7`, `"7"` and `7.0` are one id.
fn plain_id(id: &str) -> String {
    let id = id.trim();
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    match id.split_once(['.', ',']) {
        Some((whole, "0" | "00")) if is_digits(whole) => whole.to_owned(),
        _ => id.to_owned(),
    }
}
