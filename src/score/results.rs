//! The scores. Serialized, they are the output of `jmend score --json`.

use serde::{Serialize, Serializer};

/// How each run did against the key.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Scores {
    /// Whether every run passes.
    pub pass: bool,
    /// How many rows the key has.
    pub rows: usize,
    /// How many of a field's cells must be right.
    pub needed: usize,
    /// How many of them may be spurious.
    pub max_spurious: usize,
    /// In the order given.
    pub runs: Vec<RunScore>,
    /// Each two runs, compared.
    pub pairs: Vec<Pair>,
    /// Each field, with the runs that pass it.
    #[serde(serialize_with = "as_map")]
    pub passing: Vec<(String, Vec<String>)>,
    /// What was left out or could not be read, one line each.
    pub warnings: Vec<String>,
}

/// How one run did.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RunScore {
    /// As it was given.
    pub name: String,
    /// Whether every field passes, and at least one was scored.
    pub pass: bool,
    /// How many fields were not skipped.
    pub scored: usize,
    /// In the order of the key.
    #[serde(serialize_with = "by_name")]
    pub fields: Vec<FieldScore>,
    /// The line items of each field that is a list of objects.
    #[serde(serialize_with = "items_by_name", skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<ItemScore>,
    /// The whole replies.
    pub replies: Replies,
    /// The replies that the gate accepts.
    pub silent_wrong: SilentWrong,
    /// The rows with a cell that is not right, the worst first.
    pub documents: Vec<Document>,
}

/// What became of one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cell {
    /// As the key has it.
    Exact,
    /// The same text, date or number in another spelling.
    Normalised,
    /// Empty, as the key is.
    NullOk,
    /// Empty, where the key has a value.
    Missing,
    /// Another value than the key's.
    Wrong,
    /// A value, where the key is empty.
    Spurious,
    /// There is no row, the call failed, or the field is absent.
    Failed,
}

/// The cells of one field, counted by [`Cell`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FieldScore {
    /// With points between the parts of a nested one.
    #[serde(skip)]
    pub name: String,
    /// See [`Cell::Exact`].
    pub exact: usize,
    /// See [`Cell::Normalised`].
    pub normalised: usize,
    /// See [`Cell::NullOk`].
    pub null_ok: usize,
    /// See [`Cell::Missing`].
    pub missing: usize,
    /// See [`Cell::Wrong`].
    pub wrong: usize,
    /// See [`Cell::Spurious`].
    pub spurious: usize,
    /// See [`Cell::Failed`].
    pub failed: usize,
    /// Whether it meets the bar, or was skipped with leave.
    pub pass: bool,
    /// Every row lists it in `not_scored`, so all its counts are 0.
    pub skipped: bool,
    /// The first three counts together.
    pub right: usize,
    /// The 95% Wilson interval of the share that is right.
    #[serde(serialize_with = "rounded")]
    pub interval: [f64; 2],
}

/// The items of one list, matched one to one with the key's so that the most cells agree.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ItemScore {
    /// The list's field.
    #[serde(skip)]
    pub name: String,
    /// How many of the key's items have a match. That agrees in at least one cell.
    pub matched: usize,
    /// How many of those matches are right in every cell.
    pub right: usize,
    /// How many of the key's items have no match.
    pub missing: usize,
    /// How many of the run's items have none.
    pub spurious: usize,
    /// The share of the run's items that are right, or 0 if it has none.
    pub precision: f64,
    /// The share of the key's items that the run has right.
    pub recall: f64,
    /// The harmonic mean of the two.
    pub f1: f64,
    /// The cells of the matched items. A column passes if it meets the bar among those.
    #[serde(serialize_with = "by_name")]
    pub columns: Vec<FieldScore>,
}

/// The replies of a run, each count with its 95% Wilson interval.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Replies {
    /// The whole reply is the right JSON.
    pub strict_pass: usize,
    /// Right only after repair.
    pub format_miss: usize,
    /// Right, but given as a batch's `value`, which does not tell whether it was repaired.
    pub unknown_format: usize,
    /// Of `unknown_format`.
    #[serde(serialize_with = "rounded")]
    pub unknown_format_interval: [f64; 2],
    /// Some cell is not right.
    pub wrong_values: usize,
    /// The call did not complete.
    pub error: usize,
    /// Of `strict_pass`.
    #[serde(serialize_with = "rounded")]
    pub strict_interval: [f64; 2],
    /// Of `format_miss`.
    #[serde(serialize_with = "rounded")]
    pub format_miss_interval: [f64; 2],
    /// Of `wrong_values`.
    #[serde(serialize_with = "rounded")]
    pub wrong_values_interval: [f64; 2],
    /// Of `error`.
    #[serde(serialize_with = "rounded")]
    pub error_interval: [f64; 2],
}

/// How many of the replies that the gate accepts are wrong.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SilentWrong {
    /// How many it accepts.
    pub accepted: usize,
    /// How many of those have a cell that is not right.
    pub wrong: usize,
    /// `None` if it accepts none.
    pub rate: Option<f64>,
    /// The 95% Wilson interval of the rate.
    #[serde(serialize_with = "rounded")]
    pub interval: [f64; 2],
}

/// The cells of one row that are not right.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Document {
    /// As text.
    pub id: String,
    /// In the order of the key.
    pub cells: Vec<Miss>,
    /// How many more there are. A run lists 200,000 in all.
    #[serde(skip_serializing_if = "is_zero")]
    pub omitted: usize,
}

/// One cell that is not right.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Miss {
    /// The field's name.
    pub field: String,
    /// In what way.
    pub outcome: Cell,
    /// The key's value, as JSON.
    #[serde(serialize_with = "as_json")]
    pub expected: Option<String>,
    /// The run's value, as JSON. `None` if it has none.
    #[serde(serialize_with = "as_json")]
    pub found: Option<String>,
}

/// Two runs, compared.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Pair {
    /// The earlier run's name.
    pub a: String,
    /// The later run's name.
    pub b: String,
    /// By the replies that are a `strict_pass`.
    #[serde(flatten)]
    pub strict: Comparison,
    /// By the replies whose values are right, with or without repair.
    pub right_values: Comparison,
}

/// Two runs, compared by which replies pass some test.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// How many rows only the earlier run passes.
    pub only_a: usize,
    /// How many rows only the later run passes.
    pub only_b: usize,
    /// From the exact McNemar test, two-sided.
    pub p: f64,
    /// The better run, if their intervals do not overlap and `p` is under 0.05.
    pub ahead: Option<String>,
}

impl Scores {
    /// The scores as one line of JSON.
    pub fn to_json(&self) -> String {
        crate::outcome::to_line(self)
    }
}

crate::rule::display_by_name!(Cell);

impl Cell {
    /// Its name in the output, such as `null_ok`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::Normalised => "normalised",
            Self::NullOk => "null_ok",
            Self::Missing => "missing",
            Self::Wrong => "wrong",
            Self::Spurious => "spurious",
            Self::Failed => "failed",
        }
    }

    pub(super) fn is_right(self) -> bool {
        matches!(self, Self::Exact | Self::Normalised | Self::NullOk)
    }
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

fn as_map<S: Serializer>(
    pairs: &[(String, Vec<String>)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(key, value)| (key, value)))
}

fn by_name<S: Serializer>(fields: &[FieldScore], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(fields.iter().map(|field| (&field.name, field)))
}

fn items_by_name<S: Serializer>(lists: &[ItemScore], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(lists.iter().map(|list| (&list.name, list)))
}

fn rounded<S: Serializer>(interval: &[f64; 2], serializer: S) -> Result<S::Ok, S::Error> {
    interval.map(|end| (end * 1000.0).round() / 1000.0).serialize(serializer)
}

fn as_json<S: Serializer>(json: &Option<String>, serializer: S) -> Result<S::Ok, S::Error> {
    crate::outcome::raw(json).serialize(serializer)
}
