//! Finds runs of whole tokens, so that `9` is not in `95` or `9.5`, while `BA123` is `BA 123`.

use std::ops::Range;

use super::Places;
use crate::text::Slice;
use crate::verify::facts::tokens;

/// How many bytes of a search are compared by the index. The rest is compared at each hit.
const KEY_LEN: usize = 48;
/// A code of this length may be grouped in any way.
const SHORTEST_IN_ANY_GROUPS: usize = 9;

pub struct Words {
    /// The tokens, with nothing between them.
    joined: String,
    /// For each token.
    starts: Vec<Start>,
    /// The tokens' indexes, sorted by what follows them in `joined`.
    sorted: Vec<usize>,
}

struct Start {
    in_joined: usize,
    in_text: usize,
}

/// How the text may break a phrase into tokens.
#[derive(Clone, Copy)]
pub enum Breaks {
    /// Into as many as the phrase has.
    Same,
    /// It may split or join them, but not move a break between digits: `B1-23` is not `B12-3`.
    Loose,
}

impl Words {
    pub fn new(text: &str) -> Self {
        let mut words = Self::unsorted(text);
        let mut sorted: Vec<_> = (0..words.starts.len()).collect();
        sorted.sort_unstable_by_key(|&token| words.following(token, KEY_LEN));
        words.sorted = sorted;
        words
    }

    /// Enough for a phrase, which is compared but never searched.
    fn unsorted(text: &str) -> Self {
        let mut joined = String::new();
        let mut starts = Vec::new();
        for token in tokens(text) {
            starts.push(Start { in_joined: joined.len(), in_text: token.start });
            joined += text.part(token);
        }
        Self { joined, starts, sorted: Vec::new() }
    }

    /// Where the tokens of `phrase` stand in order.
    pub fn find(&self, phrase: &str, breaks: Breaks) -> Places {
        let wanted = Self::unsorted(phrase);
        if wanted.starts.is_empty() {
            return Places::new();
        }
        let key = wanted.following(0, KEY_LEN);
        let first = self.sorted.partition_point(|&token| self.following(token, key.len()) < key);
        let hits = self.sorted[first..]
            .iter()
            .take_while(|&&token| self.following(token, key.len()) == key);
        let matches = hits.filter(|&&token| self.has_at(token, &wanted, breaks));
        matches.map(|&token| self.starts[token].in_text).collect()
    }

    /// Whether `wanted` is a run of whole tokens that starts with this one.
    fn has_at(&self, token: usize, wanted: &Self, breaks: Breaks) -> bool {
        let len = wanted.joined.len();
        let end = self.starts[token].in_joined + len;
        let next = self.starts.partition_point(|start| start.in_joined < end);
        let end_of_last = self.starts.get(next).map_or(self.joined.len(), |start| start.in_joined);
        if end_of_last != end || self.following(token, len) != wanted.joined.as_bytes() {
            return false;
        }
        match breaks {
            Breaks::Same => next - token == wanted.starts.len(),
            Breaks::Loose if len >= SHORTEST_IN_ANY_GROUPS => true,
            Breaks::Loose => {
                let own = self.breaks_between_digits(token..next);
                let other = wanted.breaks_between_digits(0..wanted.starts.len());
                own == other || own.is_empty() || other.is_empty()
            }
        }
    }

    /// Where one of these tokens ends in a digit and the next starts with one, counted from the first.
    fn breaks_between_digits(&self, tokens: Range<usize>) -> Vec<usize> {
        let bytes = self.joined.as_bytes();
        let origin = self.starts[tokens.start].in_joined;
        let breaks = self.starts[tokens].iter().skip(1).map(|start| start.in_joined);
        let between_digits =
            breaks.filter(|&at| bytes[at - 1].is_ascii_digit() && bytes[at].is_ascii_digit());
        between_digits.map(|at| at - origin).collect()
    }

    /// Up to `len` bytes of `joined`, from the start of a token.
    fn following(&self, token: usize, len: usize) -> &[u8] {
        let rest = &self.joined.as_bytes()[self.starts[token].in_joined..];
        &rest[..len.min(rest.len())]
    }
}
