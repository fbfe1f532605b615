//! Looks for words from short lists in several languages.

use crate::text::Slice;

/// Words in lower case with spaces between them. One that ends in `*` is a stem. One in a script
/// without spaces is found anywhere.
#[derive(Clone, Copy)]
pub struct Cues {
    list: &'static str,
    /// A bit for how each cue starts, which turns most other words away at once.
    starts: [u64; 8],
}

impl Cues {
    pub const fn of(list: &'static str) -> Self {
        let (mut starts, mut rest, mut is_at_cue) = ([0; 8], list.as_bytes(), true);
        while let [first, later @ ..] = rest {
            if is_at_cue {
                assert!(!matches!(later, [b'*', ..]), "a stem needs two letters");
                let bit = Self::bit(rest);
                starts[bit / 64] |= 1 << (bit % 64);
            }
            (is_at_cue, rest) = (*first == b' ', later);
        }
        Self { list, starts }
    }

    const fn bit(word: &[u8]) -> usize {
        let start = match *word {
            [] => [b' '; 2],
            [only] => [only, b' '],
            [first, second, ..] => [first, second],
        };
        ((u16::from_le_bytes(start) as u32).wrapping_mul(0x9E37_79B1) >> 23) as usize
    }

    #[inline]
    fn may_have(&self, word: &str) -> bool {
        let bit = Self::bit(word.as_bytes());
        self.starts[bit / 64] >> (bit % 64) & 1 == 1 || word.contains(is_unspaced)
    }

    /// `word` is in lower case.
    pub fn has(&self, word: &str) -> bool {
        self.may_have(word)
            && self.list.split_ascii_whitespace().any(|cue| match cue.strip_suffix('*') {
                Some(stem) => word.starts_with(stem),
                None if cue.starts_with(is_unspaced) => word.contains(cue),
                None => word == cue,
            })
    }

    pub fn any_of(&self, words: &[String]) -> bool {
        words.iter().any(|word| self.has(word))
    }
}

/// Chinese, Japanese, Korean and Thai, where a run of letters may be a whole phrase.
pub fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{0E00}'..='\u{0E7F}' | '\u{3040}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7AF}')
}

/// The words of a sentence or a name, in lower case: `oldText` has two.
pub fn words_in(text: &str) -> Vec<String> {
    let (mut words, mut start, mut last) = (Vec::new(), None, ' ');
    for (at, letter) in text.char_indices().chain([(text.len(), ' ')]) {
        let is_in_word = letter.is_alphanumeric();
        let ends_word = !is_in_word || letter.is_uppercase() && last.is_lowercase();
        if let Some(start) = start.take_if(|_| ends_word) {
            words.push(text.part(start..at).to_lowercase());
        }
        start = start.or(is_in_word.then_some(at));
        last = letter;
    }
    words
}
