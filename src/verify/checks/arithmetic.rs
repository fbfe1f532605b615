//! `sum_of` and `product_of`, in exact decimals.

use std::collections::HashMap;

use bigdecimal::BigDecimal;

use super::pattern::{Match, Pattern};
use crate::json::{Finder, Node, brief, plain_text};
use crate::rule::Rule;
use crate::verify::facts::number::decimal;

/// A product's digits grow with each factor.
const MOST_FACTORS: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operation {
    Sum,
    Product,
}

#[derive(Clone)]
pub struct Failure {
    pub rule: Rule,
    pub message: String,
}

/// What each path of a check came to. Many matches share that.
pub type Terms = HashMap<Term, Result<BigDecimal, Failure>>;

#[derive(PartialEq, Eq, Hash)]
pub struct Term {
    operation: Operation,
    /// Which of the operation's paths it is.
    index: usize,
    /// See [`Pattern::fork_from`].
    fork: usize,
}

impl Operation {
    /// Whether the values at `paths` come to the one that was `found`.
    pub fn compare<'t>(
        self,
        found: &Match<'t>,
        paths: &'t [Pattern],
        tolerance: &BigDecimal,
        finder: &Finder<'t>,
        known: &mut Terms,
    ) -> Result<(), Failure> {
        let each = paths.iter().enumerate().map(|(index, path)| {
            let term = Term { operation: self, index, fork: path.fork_from(&found.trail) };
            known.entry(term).or_insert_with(|| self.of_path(path, found, finder)).clone()
        });
        let result = self.combine(each)?;
        if (&result - self.amount_of(found.node)?).abs() <= *tolerance {
            return Ok(());
        }
        Err(self.failure(format!(
            "found {}, but {} comes to {}",
            brief(found.node.text()),
            self.formula(paths),
            brief(&result.to_plain_string())
        )))
    }

    /// A null adds nothing, but no product can do without a factor.
    fn of_path<'t>(
        self,
        path: &'t Pattern,
        found: &Match<'t>,
        finder: &Finder<'t>,
    ) -> Result<BigDecimal, Failure> {
        let missing = |what: &str| {
            let message = format!("{what} no value at {}, so this cannot be checked", path.written);
            Err(Failure { rule: Rule::MissingTerm, message })
        };
        let terms = path.matches(finder, &found.trail);
        if path.count_items(finder, &found.trail).is_some_and(|items| items > terms.len()) {
            return missing("an item has");
        }
        let is_null = |term: &Match| term.node.text() == "null";
        if self == Self::Product {
            if terms.is_empty() || terms.iter().any(is_null) {
                return missing("there is");
            }
            if terms.len() > MOST_FACTORS {
                let message = format!("{} leads to more than {MOST_FACTORS} factors", path.written);
                return Err(self.failure(message));
            }
        }
        let present = terms.iter().filter(|term| !is_null(term));
        let result = self.combine(present.map(|term| self.amount_of(term.node)))?;
        Ok(if path.is_subtracted { -result } else { result })
    }

    fn combine(
        self,
        mut amounts: impl Iterator<Item = Result<BigDecimal, Failure>>,
    ) -> Result<BigDecimal, Failure> {
        match self {
            Self::Sum => amounts.sum(),
            Self::Product => amounts.try_fold(BigDecimal::from(1), |product, factor| {
                Ok((product * factor?).normalized())
            }),
        }
    }

    fn amount_of(self, node: Node) -> Result<BigDecimal, Failure> {
        let verb = match self {
            Self::Sum => "added",
            Self::Product => "multiplied",
        };
        decimal(&plain_text(node.text())).ok_or_else(|| {
            self.failure(format!("{} is not a number that can be {verb}", brief(node.text())))
        })
    }

    /// Such as `/net plus /tax minus /discount`.
    fn formula(self, paths: &[Pattern]) -> String {
        let link = match self {
            Self::Sum => " plus ",
            Self::Product => " times ",
        };
        let mut formula = String::new();
        for path in paths {
            let is_first = formula.is_empty();
            if path.is_subtracted {
                formula += if is_first { "minus " } else { " minus " };
            } else if !is_first {
                formula += link;
            }
            formula += &path.written;
        }
        formula
    }

    fn failure(self, message: String) -> Failure {
        let rule = match self {
            Self::Sum => Rule::WrongSum,
            Self::Product => Rule::WrongProduct,
        };
        Failure { rule, message }
    }
}
