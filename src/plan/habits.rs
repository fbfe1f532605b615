//! The guesses that a reading has made, as far as they set the prices of later ones.

use super::weights::{Price, Use};
use crate::rule::{Rule, RuleSet};

const SLOTS: usize = 8;

#[derive(Clone, Copy, Default)]
pub struct Habits {
    pub rules: RuleSet,
    /// For a few sites, the fingerprint of the guess that was made there last.
    echoes: [u16; SLOTS],
    pub last: Option<LastGuess>,
    /// How often the last guess came directly before itself, at the same position.
    pub repeats: u8,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct LastGuess {
    pub rule: Rule,
    pub end: usize,
}

/// Where a guess is made, in terms that the siblings in a list share.
#[derive(Clone, Copy)]
pub struct Site {
    pub key: u32,
    pub depth: usize,
}

/// How a guess at a site is remembered.
struct Echo {
    slot: usize,
    /// A byte of the site's hash, above the guess's price. It is never 0, which is an empty slot.
    fingerprint: u16,
}

impl Site {
    #[inline]
    fn echo(self, rule: Rule, price: Price) -> Echo {
        // A fault in brackets has a slot of its own, since another often comes with it.
        let is_bracket = matches!(
            rule,
            Rule::MissingOpener | Rule::MissingCloser | Rule::WrongBracket | Rule::StrayBracket
        );
        let site = u64::from(self.key) << 32 | (self.depth as u64) << 1 | u64::from(is_bracket);
        let hash = (site ^ site >> 29).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        Echo {
            slot: (hash >> (u64::BITS - SLOTS.ilog2())) as usize,
            fingerprint: (hash >> 40) as u16 & 0xFF00 | (price as u16 + 1),
        }
    }
}

impl Habits {
    #[inline]
    pub fn use_of(&self, rule: Rule, price: Price, site: Site) -> Use {
        if !self.rules.contains(rule) {
            return Use::First;
        }
        let Echo { slot, fingerprint } = site.echo(rule, price);
        if self.echoes[slot] == fingerprint { Use::Echo } else { Use::Again }
    }

    /// Whether the last guess was under `rule`, and ended at `pos`.
    #[inline]
    pub fn just_guessed(&self, rule: Rule, pos: usize) -> bool {
        self.last == Some(LastGuess { rule, end: pos })
    }

    #[inline]
    pub fn add(&mut self, rule: Rule, price: Price, site: Site, end: usize) {
        let Echo { slot, fingerprint } = site.echo(rule, price);
        self.echoes[slot] = fingerprint;
        self.rules.insert(rule);
        let is_repeat = self.just_guessed(rule, end);
        self.last = Some(LastGuess { rule, end });
        self.repeats = if is_repeat { self.repeats.saturating_add(1) } else { 0 };
    }
}
