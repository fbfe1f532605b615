//! `sum_of` and `product_of`, in exact decimals.

use std::collections::HashMap;

use bigdecimal::BigDecimal;

use super::pattern::{Match, Pattern};
use crate::json::{Finder, Node, brief, plain_text};
use crate::rule::Rule;
use crate::verify::facts::number::decimal;

/// A product's digits grow with each factor.
const MOST_FACTORS: usize = 100;

pub struct Operation {
    rule: Rule,
    word: &'static str,
    is_product: bool,
}

pub const SUM: Operation = Operation { rule: Rule::WrongSum, word: " plus ", is_product: false };
pub const PRODUCT: Operation =
    Operation { rule: Rule::WrongProduct, word: " times ", is_product: true };

type Failure = (Rule, String);

/// What each path came to, by the value that it went on from. Many matches share that.
pub type Terms = HashMap<(Rule, usize, usize), Result<BigDecimal, Failure>>;

impl Operation {
    pub fn compare<'t>(
        &self,
        found: &Match<'t>,
        paths: &'t [Pattern],
        tolerance: &BigDecimal,
        finder: &Finder<'t>,
        known: &mut Terms,
    ) -> Result<(), Failure> {
        let each = paths.iter().enumerate().map(|(index, path)| {
            let place = (self.rule, index, path.parts_from(&found.trail));
            known.entry(place).or_insert_with(|| self.of_path(path, found, finder)).clone()
        });
        let result = self.combine(each)?;
        if (&result - self.amount_of(found.node)?).abs() <= *tolerance {
            return Ok(());
        }
        let linked = paths
            .iter()
            .map(|path| [if path.is_subtracted { " minus " } else { self.word }, &path.written]);
        let (formula, shown) = (String::from_iter(linked.flatten()), brief(found.node.text()));
        Err((
            self.rule,
            format!(
                "found {shown}, but {} comes to {}",
                formula.trim_start_matches(self.word).trim_start(),
                brief(&result.to_plain_string())
            ),
        ))
    }

    /// A null adds nothing, but no product can do without a factor.
    fn of_path<'t>(
        &self,
        path: &'t Pattern,
        found: &Match<'t>,
        finder: &Finder<'t>,
    ) -> Result<BigDecimal, Failure> {
        let mut terms =
            Vec::from_iter(path.matches(finder, &found.trail).into_iter().map(|term| term.node));
        let is_lacking =
            path.count_items(finder, &found.trail).is_some_and(|items| items > terms.len());
        let count = terms.len();
        terms.retain(|term| term.text() != "null");
        if is_lacking || self.is_product && (terms.len() < count || count == 0) {
            let what = if is_lacking { "an item has" } else { "there is" };
            return Err((
                Rule::MissingTerm,
                format!("{what} no value at {}, so this cannot be checked", path.written),
            ));
        }
        if self.is_product && count > MOST_FACTORS {
            return Err((
                self.rule,
                format!("{} leads to more than {MOST_FACTORS} factors", path.written),
            ));
        }
        let result = self.combine(terms.into_iter().map(|term| self.amount_of(term)))?;
        Ok(if path.is_subtracted { -result } else { result })
    }

    fn combine(
        &self,
        mut amounts: impl Iterator<Item = Result<BigDecimal, Failure>>,
    ) -> Result<BigDecimal, Failure> {
        match self.is_product {
            true => amounts.try_fold(BigDecimal::from(1), |product, factor| {
                Ok((product * factor?).normalized())
            }),
            false => amounts.sum(),
        }
    }

    fn amount_of(&self, node: Node) -> Result<BigDecimal, Failure> {
        let what = if self.is_product { "multiplied" } else { "added" };
        decimal(&plain_text(node.text())).ok_or_else(|| {
            (self.rule, format!("{} is not a number that can be {what}", brief(node.text())))
        })
    }
}
