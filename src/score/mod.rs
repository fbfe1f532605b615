//! Scores extractions per field against an answer key. [`Scorer`] is the way in.

mod compare;
mod counts;
mod field;
mod items;
mod key;
mod normal;
mod normalising;
mod page;
mod reply;
mod results;
mod run;
mod statistics;
mod tally;

pub use normalising::{DateOrder, DecimalMark};
pub use results::{
    Cell, Comparison, Document, FieldScore, ItemScore, Miss, Pair, Replies, RunScore, Scores,
    SilentWrong,
};

use crate::gate::Options;
use crate::json::quote;
use crate::sheet::is_same_name;
use crate::verify::SetupError;
use key::Key;
use normalising::Rules;

/// The bar, and how to read a key. `docs/score.md` describes the formats.
///
/// ```
/// let key = "id,city,due\n1,Oslo,2026-10-28\n2,Lyon,\n";
/// let run = r#"{"id": 1, "value": {"city": "OSLO.", "due": "28 October 2026"}}
///              {"id": 2, "text": "{city: 'Lyon', due: '2026-01-01'}"}"#;
/// let scores = jmend::score::Scorer::new().score(key, &[("first", run)])?;
/// let [city, due] = &scores.runs[0].fields[..] else { unreachable!() };
/// assert_eq!((city.pass, due.pass, due.spurious), (true, false, 1));
/// # Ok::<(), jmend::SetupError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Scorer {
    id: String,
    ignored: Vec<String>,
    bar: Bar,
    max_spurious: usize,
    allows_skip: bool,
    sets: Vec<String>,
    rules: Rules,
    order: Option<DateOrder>,
    decimal: Option<DecimalMark>,
    options: Options,
}

/// So many cells must be `right` out `of` so many.
#[derive(Clone, Copy, Debug)]
struct Bar {
    right: u32,
    of: u32,
}

impl Default for Scorer {
    fn default() -> Self {
        Self::new()
    }
}

impl Scorer {
    /// Requires 19 of 20 right in every field, and no spurious value.
    pub fn new() -> Self {
        Self {
            id: "id".to_owned(),
            ignored: Vec::new(),
            bar: Bar { right: 19, of: 20 },
            max_spurious: 0,
            allows_skip: false,
            sets: Vec::new(),
            rules: Rules::default(),
            order: None,
            decimal: None,
            options: Options::default(),
        }
    }

    /// The field that identifies a row. A run's rows may also call it `id`.
    #[must_use]
    pub fn id(self, field: impl Into<String>) -> Self {
        Self { id: field.into(), ..self }
    }

    /// Leaves out a column of the key, such as one of notes.
    #[must_use]
    pub fn ignore(mut self, field: impl Into<String>) -> Self {
        self.ignored.push(field.into());
        self
    }

    /// Requires `right` of each `of` cells in a field, scaled to the row count and rounded up.
    #[must_use]
    pub fn bar(self, right: u32, of: u32) -> Self {
        Self { bar: Bar { right, of }, ..self }
    }

    /// How many spurious values a field may have.
    #[must_use]
    pub fn max_spurious(self, max_spurious: usize) -> Self {
        Self { max_spurious, ..self }
    }

    /// Lets a run pass although it skips a field.
    #[must_use]
    pub fn allow_skip(self) -> Self {
        Self { allows_skip: true, ..self }
    }

    /// Compares the lists in a field as sets.
    #[must_use]
    pub fn as_set(mut self, field: impl Into<String>) -> Self {
        self.sets.push(field.into());
        self
    }

    /// Says how to read dates, where a field's own rule does not.
    #[must_use]
    pub fn dates(self, order: DateOrder) -> Self {
        Self { order: Some(order), ..self }
    }

    /// Says how to read numbers, where a field's own rule does not.
    #[must_use]
    pub fn decimal(self, mark: DecimalMark) -> Self {
        Self { decimal: Some(mark), ..self }
    }

    /// Reads the fields' own normalising rules from a TOML file.
    pub fn normalise(self, toml: &str) -> Result<Self, SetupError> {
        Ok(Self { rules: Rules::parse(toml)?, ..self })
    }

    /// The gate whose silent-wrong rate is measured. The cells are scored without its schema, but in
    /// the locale of its `Config`.
    #[must_use]
    pub fn options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// The key in an `.xlsx` workbook, as the CSV that [`score`](Self::score) takes. It is the first
    /// sheet that has a header with the id.
    pub fn key_in_workbook(&self, xlsx: &[u8]) -> Result<String, SetupError> {
        let lacking = || {
            format!(
                "no sheet has a header with a column {}; name the id with --id",
                quote(&self.id)
            )
        };
        crate::sheet::workbook_as_csv(xlsx, &self.id)
            .and_then(|csv| csv.ok_or_else(lacking))
            .map_err(SetupError::new)
    }

    /// How many of so many cells must be right.
    fn needed(&self, cells: usize) -> usize {
        (cells as u64 * u64::from(self.bar.right)).div_ceil(self.bar.of.into()) as usize
    }

    /// Scores each run, given as its name and its JSON Lines, against a key in CSV or JSON Lines.
    pub fn score(&self, key: &str, runs: &[(&str, &str)]) -> Result<Scores, SetupError> {
        let Bar { right, of } = self.bar;
        if of == 0 || right > of {
            return Err(SetupError::new(format!("the bar cannot be {right} of {of}")));
        }
        if runs.is_empty() {
            return Err(SetupError::new("there is no run to score".to_owned()));
        }
        let mut key = Key::read(key, self)
            .map_err(|cause| SetupError::new(format!("in the key, {cause}")))?;
        self.ensure_ruled_fields_in(&mut key)?;
        let mut warnings = std::mem::take(&mut key.warnings);
        let judge = |&(name, rows): &(&str, &str)| {
            run::judge(self, &mut key, name, rows, &mut warnings).map_err(SetupError::new)
        };
        let judged = runs.iter().map(judge).collect::<Result<Vec<_>, _>>()?;
        Ok(tally::assemble(self, &key, &judged, warnings))
    }

    /// A rule for a misspelt field would have no effect, without a word.
    fn ensure_ruled_fields_in(&self, key: &mut Key) -> Result<(), SetupError> {
        for name in self.sets.iter().chain(self.rules.names()) {
            if !key.all_fields().any(|(field, _)| is_same_name(&field, name)) {
                let message =
                    format!("there is a rule for {}, but the key has no such field", quote(name));
                return Err(SetupError::new(message));
            }
        }
        Ok(())
    }
}
