//! Scoring against an answer key.

use jmend::score::{DateOrder, DecimalMark, Scorer};
use pyo3::prelude::*;

use crate::errors::unusable;
use crate::options::Options;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Settings {
    id: String,
    ignore: Vec<String>,
    bar: (u32, u32),
    max_spurious: usize,
    allow_skip: bool,
    as_set: Vec<String>,
    day_first: Option<bool>,
    decimal_comma: Option<bool>,
    rules: String,
    html: bool,
}

#[derive(FromPyObject)]
pub enum Key {
    Text(String),
    Workbook(Vec<u8>),
}

/// The scores as JSON, and as a page if one is wanted.
#[pyfunction]
pub fn score(
    py: Python,
    options: &Options,
    key: Key,
    runs: Vec<(String, String)>,
    settings: Settings,
) -> PyResult<(String, Option<String>)> {
    let Settings {
        id,
        ignore,
        bar,
        max_spurious,
        allow_skip,
        as_set,
        day_first,
        decimal_comma,
        rules,
        html,
    } = settings;
    let mut scorer = Scorer::new()
        .id(id)
        .bar(bar.0, bar.1)
        .max_spurious(max_spurious)
        .options(options.options.clone());
    scorer = ignore.into_iter().fold(scorer, Scorer::ignore);
    scorer = as_set.into_iter().fold(scorer, Scorer::as_set);
    let order = |is_day| if is_day { DateOrder::DayFirst } else { DateOrder::MonthFirst };
    let mark = |is_comma| if is_comma { DecimalMark::Comma } else { DecimalMark::Point };
    scorer = day_first.map(order).into_iter().fold(scorer, Scorer::dates);
    scorer = decimal_comma.map(mark).into_iter().fold(scorer, Scorer::decimal);
    scorer = if allow_skip { scorer.allow_skip() } else { scorer }
        .normalise(&rules)
        .map_err(unusable("the normalising rules"))?;
    let runs: Vec<_> = runs.iter().map(|(name, rows)| (name.as_str(), rows.as_str())).collect();
    let key = match key {
        Key::Text(text) => text,
        Key::Workbook(bytes) => scorer.key_in_workbook(&bytes).map_err(unusable("the key"))?,
    };
    let scores = py.detach(|| scorer.score(&key, &runs)).map_err(unusable("the key and runs"))?;
    Ok((scores.to_json(), html.then(|| scores.to_html())))
}
