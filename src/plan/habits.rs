//! The guesses that a reading has made, as far as they set the prices of later ones.

use super::weights::{Price, Use};
use crate::rule::{Rule, RuleSet};

#[derive(Clone, Copy, Default)]
pub struct Habits {
    pub rules: RuleSet,
    /// For a few places in a row, the guess that was made there last.
    echoes: [u16; 8],
    /// The latest guess, and where it ended.
    pub last: Option<(Rule, usize)>,
    /// How often that same guess came directly before it, at the same place.
    pub repeats: u8,
}

/// Where a guess is made, in terms that the siblings in a list share.
#[derive(Clone, Copy)]
pub struct Site {
    pub key: u32,
    pub depth: usize,
}

impl Site {
    /// A fault in brackets has a slot of its own, since another often comes with it.
    #[inline]
    fn echo(self, rule: Rule, price: Price) -> (usize, u16) {
        let is_bracket = matches!(
            rule,
            Rule::MissingOpener | Rule::MissingCloser | Rule::WrongBracket | Rule::StrayBracket
        );
        let site = u64::from(self.key) << 32 | (self.depth as u64) << 1 | u64::from(is_bracket);
        let hash = (site ^ site >> 29).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        ((hash >> 61) as usize, (hash >> 40) as u16 & !0xFF | (price as u16 + 1))
    }
}

impl Habits {
    #[inline]
    pub fn use_of(&self, rule: Rule, price: Price, site: Site) -> Use {
        if !self.rules.contains(rule) {
            return Use::First;
        }
        let (slot, echo) = site.echo(rule, price);
        if self.echoes[slot] == echo { Use::Echo } else { Use::Again }
    }

    #[inline]
    pub fn add(&mut self, rule: Rule, price: Price, site: Site, end: usize) {
        let (slot, echo) = site.echo(rule, price);
        self.echoes[slot] = echo;
        self.rules.insert(rule);
        let is_repeat = self.last.replace((rule, end)) == Some((rule, end));
        self.repeats = if is_repeat { self.repeats.saturating_add(1) } else { 0 };
    }
}
