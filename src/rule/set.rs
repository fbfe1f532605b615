//! A set of rules, as bits.

use super::Rule;

const WORDS: usize = Rule::ALL.len().div_ceil(64);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct RuleSet([u64; WORDS]);

impl RuleSet {
    #[inline]
    pub fn insert(&mut self, rule: Rule) {
        self.0[rule as usize / 64] |= 1 << (rule as usize % 64);
    }

    pub fn rules(self) -> impl Iterator<Item = Rule> {
        let rest = |bits: &u64| Some(bits & bits.wrapping_sub(1));
        Rule::ALL.chunks(64).zip(self.0).flat_map(move |(rules, word)| {
            let sets = std::iter::successors(Some(word), rest).take_while(|&bits| bits != 0);
            sets.map(|bits| rules[bits.trailing_zeros() as usize])
        })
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
        rules.into_iter().for_each(|rule| set.insert(rule));
        set
    }
}
