//! A set of rules, as bits.

use super::Rule;

/// How many words of 64 bits hold a bit for each rule.
const LEN: usize = Rule::ALL.len().div_ceil(64);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct RuleSet([u64; LEN]);

impl RuleSet {
    #[inline]
    pub fn insert(&mut self, rule: Rule) {
        self.0[rule as usize / 64] |= 1 << (rule as usize % 64);
    }

    /// In the order of the table.
    pub fn rules(self) -> impl Iterator<Item = Rule> {
        let chunks = Rule::ALL.chunks(64).zip(self.0);
        chunks.flat_map(|(rules, word)| set_bits(word).map(|bit| rules[bit]))
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    #[inline]
    pub fn contains(self, rule: Rule) -> bool {
        self.0[rule as usize / 64] >> (rule as usize % 64) & 1 == 1
    }
}

impl FromIterator<Rule> for RuleSet {
    fn from_iter<I: IntoIterator<Item = Rule>>(rules: I) -> Self {
        let mut set = Self::default();
        for rule in rules {
            set.insert(rule);
        }
        set
    }
}

/// The offset of each set bit, lowest first.
fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        if word == 0 {
            return None;
        }
        let bit = word.trailing_zeros() as usize;
        word &= word - 1;
        Some(bit)
    })
}
