//! Finds runs of whole tokens, so that `9` is not in `95` or `9.5`, while `BA123` is `BA 123`.

use super::Places;
use crate::text::Slice;
use crate::verify::facts::tokens;

/// How many bytes of a search are compared by the index. The rest is compared at each hit.
const KEY_LEN: usize = 48;

pub struct Words {
    /// The tokens, with nothing between them.
    joined: String,
    /// For each token, where it starts in `joined` and in the text.
    starts: Vec<(usize, usize)>,
    /// The tokens' indexes, sorted by what follows them in `joined`.
    sorted: Vec<usize>,
}

impl Words {
    pub fn new(text: &str) -> Self {
        let (mut joined, mut starts) = (String::new(), Vec::new());
        for token in tokens(text) {
            starts.push((joined.len(), token.start));
            joined += text.part(token);
        }
        let mut words = Self { joined, starts, sorted: Vec::new() };
        let mut sorted: Vec<_> = (0..words.starts.len()).collect();
        sorted.sort_unstable_by_key(|&token| words.following(token, KEY_LEN));
        words.sorted = sorted;
        words
    }

    fn following(&self, token: usize, len: usize) -> &[u8] {
        let rest = &self.joined.as_bytes()[self.starts[token].0..];
        &rest[..len.min(rest.len())]
    }

    /// Where the tokens of `phrase` stand in order. Unless `same_breaks`, they may be split or
    /// joined differently.
    pub fn find(&self, phrase: &str, same_breaks: bool) -> Places {
        let wanted: String = tokens(phrase).map(|token| phrase.part(token)).collect();
        let (wanted, count) = (wanted.as_bytes(), tokens(phrase).count());
        let splitting_digits = |breaks: &mut dyn Iterator<Item = usize>| {
            breaks
                .filter(|&at| {
                    wanted.get(at - 1..=at).is_some_and(|pair| pair.iter().all(u8::is_ascii_digit))
                })
                .collect::<Vec<_>>()
        };
        let breaks = splitting_digits(&mut tokens(phrase).scan(0, |end, token| {
            *end += token.len();
            Some(*end)
        }));
        let key = &wanted[..wanted.len().min(KEY_LEN)];
        let first = self.sorted.partition_point(|&token| self.following(token, key.len()) < key);
        let hits = self.sorted[first..]
            .iter()
            .take_while(|&&token| count > 0 && self.following(token, key.len()) == key);
        let is_whole = |&&token: &&usize| {
            let end = self.starts[token].0 + wanted.len();
            let next = self.starts.partition_point(|&(start, _)| start < end);
            let ends_token =
                self.starts.get(next).map_or(self.joined.len(), |&(start, _)| start) == end;
            // `B1-23` is not `B12-3`, but a long number may be grouped in any way.
            let mut own =
                self.starts[token + 1..next].iter().map(|&(start, _)| start - self.starts[token].0);
            let own = splitting_digits(&mut own);
            let groups_agree =
                own == breaks || own.is_empty() || breaks.is_empty() || wanted.len() >= 9;
            ends_token
                && (if same_breaks { next - token == count } else { groups_agree })
                && self.following(token, wanted.len()) == wanted
        };
        hits.filter(is_whole).map(|&token| self.starts[token].1).collect()
    }
}
