//! Each field's own normalising rules.

use std::collections::BTreeMap;

use regex::Regex;
use serde::{Deserialize, Deserializer};

use crate::sheet::is_same_name;
use crate::verify::SetupError;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rules {
    #[serde(default)]
    field: BTreeMap<String, FieldRules>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FieldRules {
    #[serde(deserialize_with = "pattern")]
    pub strip: Option<Regex>,
    /// Words that mean no value.
    pub empty: Vec<String>,
    pub as_set: bool,
    /// Never a number or a date.
    pub as_text: bool,
    pub separator: Option<String>,
    pub dates: Option<DateOrder>,
    pub decimal: Option<DecimalMark>,
    /// The locale's language, for the names of months.
    #[serde(skip)]
    pub language: Option<&'static str>,
}

/// How to read `03/04/2026`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum DateOrder {
    /// As 3 April.
    DayFirst,
    /// As 4 March.
    MonthFirst,
}

/// Which mark in a number comes before its decimals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum DecimalMark {
    /// `1.200` is one and a fifth.
    Point,
    /// `1,200` is one and a fifth.
    Comma,
}

impl Rules {
    pub fn parse(toml: &str) -> Result<Self, SetupError> {
        toml::from_str(toml).map_err(|error| {
            SetupError::on_line(toml, error.span().map_or(0, |span| span.start), error.message())
        })
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.field.keys()
    }

    pub fn of(&self, field: &str) -> FieldRules {
        self.field
            .iter()
            .find(|(name, _)| is_same_name(name, field))
            .map(|(_, rules)| rules.clone())
            .unwrap_or_default()
    }
}

fn pattern<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Regex>, D::Error> {
    Regex::new(&String::deserialize(deserializer)?).map(Some).map_err(|error| {
        // The library draws the pattern first, and gives the cause on the last line.
        let drawing = error.to_string();
        let cause = drawing.lines().last().unwrap_or_default();
        serde::de::Error::custom(format!("the pattern has an {cause}"))
    })
}
