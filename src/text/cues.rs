//! Looks for words from short lists in several languages.

use super::Slice;
use super::words::Filter;

/// Words in lower case with spaces between them. One that ends in `*` is a stem. One in a script
/// without spaces is found anywhere.
#[derive(Clone, Copy)]
pub struct Cues {
    list: &'static str,
    /// A bit for how each cue starts, which turns most other words away at once.
    starts: Filter<8>,
}

impl Cues {
    pub const fn of(list: &'static str) -> Self {
        let mut starts = Filter::EMPTY;
        let mut rest = list.as_bytes();
        let mut is_at_cue = true;
        while let [first, later @ ..] = rest {
            if is_at_cue {
                assert!(!matches!(later, [b'*', ..]), "a stem needs two letters");
                starts.insert(Self::sample(rest));
            }
            is_at_cue = *first == b' ';
            rest = later;
        }
        Self { list, starts }
    }

    /// The first two bytes of `word`, padded with spaces as the list would have them.
    const fn sample(word: &[u8]) -> u32 {
        let start = match *word {
            [] => [b' '; 2],
            [only] => [only, b' '],
            [first, second, ..] => [first, second],
        };
        u16::from_le_bytes(start) as u32
    }

    #[inline]
    fn may_have(&self, word: &str) -> bool {
        self.starts.may_have(Self::sample(word.as_bytes())) || word.contains(is_unspaced)
    }

    /// `word` is in lower case.
    pub fn has(&self, word: &str) -> bool {
        self.may_have(word) && self.list.split_ascii_whitespace().any(|cue| fits(cue, word))
    }

    pub fn any_of(&self, words: &[String]) -> bool {
        words.iter().any(|word| self.has(word))
    }
}

#[inline]
fn fits(cue: &str, word: &str) -> bool {
    if let Some(stem) = cue.strip_suffix('*') {
        word.starts_with(stem)
    } else if cue.starts_with(is_unspaced) {
        word.contains(cue)
    } else {
        word == cue
    }
}

/// Chinese, Japanese, Korean and Thai, where a run of letters may be a whole phrase.
pub fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{0E00}'..='\u{0E7F}' | '\u{3040}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7AF}')
}

/// The words of a sentence or a name, in lower case: `oldText` has two.
pub fn words_in(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut start = None;
    let mut last = ' ';
    for (at, letter) in text.char_indices().chain([(text.len(), ' ')]) {
        let is_in_word = letter.is_alphanumeric();
        let ends_word = !is_in_word || letter.is_uppercase() && last.is_lowercase();
        if ends_word && let Some(start) = start.take() {
            words.push(text.part(start..at).to_lowercase());
        }
        if is_in_word && start.is_none() {
            start = Some(at);
        }
        last = letter;
    }
    words
}
