//! Cuts prose into sentences, and folds each into the form that phrases are matched in.
//!
//! A folded text is a row of units, each followed by one space. A unit is a word in lower case, one
//! character of a script that has no spaces, or a mark. Phrases are folded in the same way.

use std::ops::Range;

use crate::text::{count, first_char, is_space};

/// Each opening mark, with the marks that may close it.
const QUOTES: [(char, &str); 10] = [
    ('"', "\""),
    ('`', "`"),
    ('\'', "'"),
    ('“', "”\""),
    ('„', "“”\""),
    ('‘', "’"),
    ('«', "»"),
    ('»', "«"),
    ('「', "」"),
    ('『', "』"),
];
const LONGEST_QUOTATION: usize = 200;
/// Most lead-ins fold to no more bytes than this.
const USUAL_LEN: usize = 128;
/// The full-width block repeats ASCII at this distance.
const FULL_WIDTH_OFFSET: u32 = '！' as u32 - '!' as u32;

pub struct Folded {
    pub text: String,
    pub sentences: Vec<Sentence>,
}

pub struct Sentence {
    /// In the folded text.
    pub units: Range<usize>,
    /// In the text as it was written.
    pub source: Range<usize>,
}

impl Folded {
    pub fn new() -> Self {
        Self { text: String::with_capacity(USUAL_LEN), sentences: Vec::new() }
    }

    /// Adds the sentences in `range` of `bytes`. One without a word is left out.
    pub fn add(&mut self, bytes: &[u8], range: Range<usize>) {
        let mut at = range.start;
        while at < range.end {
            at += count(&bytes[at..range.end], is_space);
            let start = at;
            let first_unit = self.text.len();
            self.text += "^ ";
            let (len, has_word) = fold(&bytes[at..range.end], Mode::Prose, &mut self.text);
            at += len;
            self.text += "$ ";
            if has_word {
                let units = first_unit..self.text.len();
                self.sentences.push(Sentence { units, source: start..at });
            } else {
                self.text.truncate(first_unit);
            }
        }
    }
}

/// Appends a phrase of the lexicon, in which `^`, `$` and `"` are units as they stand.
#[allow(dead_code, reason = "outside WebAssembly, only the build script compiles phrases")]
pub fn fold_phrase(phrase: &str, folded: &mut String) {
    fold(phrase.as_bytes(), Mode::Phrase, folded);
}

/// Han, kana and Hangul. Korean has spaces, but writers do not agree on where.
pub fn stands_alone(character: char) -> bool {
    matches!(character, '\u{3040}'..='\u{30FA}' | '\u{30FC}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7A3}')
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Prose,
    Phrase,
}

/// What stands between words: a number, a quotation or any one character.
struct Mark {
    /// What it folds to, if anything.
    unit: Option<char>,
    len: usize,
    ends_sentence: bool,
}

/// Folds up to the end of the first sentence. Returns its length, and whether it has a word.
fn fold(bytes: &[u8], mode: Mode, folded: &mut String) -> (usize, bool) {
    let mut at = 0;
    let mut has_word = false;
    while at < bytes.len() {
        let Some(written) = first_char(&bytes[at..]).filter(|&written| written != ' ') else {
            at += 1;
            continue;
        };
        let character = narrow(written);
        if stands_alone(character) {
            folded.extend([character, ' ']);
            at += written.len_utf8();
            has_word = true;
        } else if character.is_alphabetic() {
            at += fold_word(&bytes[at..], folded);
            folded.push(' ');
            has_word = true;
        } else {
            let mark = read_mark(bytes, at, written, mode, has_word);
            if let Some(unit) = mark.unit {
                folded.extend([unit, ' ']);
                // A cross says as much as a word.
                has_word |= unit == '❌';
            }
            at += mark.len;
            if mark.ends_sentence && mode == Mode::Prose {
                break;
            }
        }
    }
    (at, has_word)
}

/// Reads the mark that starts at `at` with the character `written`.
fn read_mark(bytes: &[u8], at: usize, written: char, mode: Mode, follows_word: bool) -> Mark {
    let rest = &bytes[at..];
    let len = written.len_utf8();
    let after = &rest[len..];
    // Not the dot of `a.json`, nor the hyphen of `made-up`
    let precedes_gap = || after.first().is_none_or(|next| b" \r\n*)".contains(next));
    let folds_to = |unit, len| Mark { unit: Some(unit), len, ends_sentence: false };
    match narrow(written) {
        '0'..='9' => folds_to('0', len + number_len(after)),
        mark @ ('^' | '$' | '"') if mode == Mode::Phrase => folds_to(mark, len),
        '.' if rest.starts_with(b"..") => folds_to('…', count(rest, |byte| byte == b'.')),
        '-' | '=' if rest.get(1) == Some(&b'>') => folds_to('→', len),
        mark @ ('.' | '!' | '?' | '。' | '\n') => Mark {
            unit: (mark == '?').then_some(mark),
            len,
            ends_sentence: mark == '\n' || !written.is_ascii() || precedes_gap(),
        },
        '-' if follows_word && precedes_gap() => folds_to(',', len),
        ',' | ';' | '、' | '—' | '–' if follows_word || mode == Mode::Phrase => {
            folds_to(',', len)
        }
        '❌' | '✗' | '✘' | '🚫' | '⛔' => folds_to('❌', len),
        mark @ (':' | '…' | '→') => folds_to(mark, len),
        // What is quoted is mentioned, not said.
        mark => match quotation_len(mark, &bytes[..at], after) {
            Some(quoted) => folds_to('"', len + quoted),
            None => Mark { unit: None, len, ends_sentence: false },
        },
    }
}

/// The ASCII form of a full-width character.
fn narrow(character: char) -> char {
    match character {
        '！'..='～' => {
            char::from_u32(u32::from(character) - FULL_WIDTH_OFFSET).unwrap_or(character)
        }
        _ => character,
    }
}

/// The length of the digits that start `rest`, with the marks between them, as in `1,200.50`.
fn number_len(rest: &[u8]) -> usize {
    let in_number = |at: &usize| match rest[*at..] {
        [b'.' | b',' | b':', next, ..] => next.is_ascii_digit(),
        _ => rest[*at].is_ascii_digit(),
    };
    (0..rest.len()).take_while(in_number).count()
}

/// Appends the word that starts `rest` in lower case, and returns its length as written.
fn fold_word(rest: &[u8], folded: &mut String) -> usize {
    let mut len = count(rest, |byte| byte.is_ascii_alphabetic());
    folded.extend(rest[..len].iter().map(|letter| char::from(letter.to_ascii_lowercase())));
    while let Some(written) = first_char(&rest[len..]).filter(|&written| written != ' ') {
        let precedes_t = || matches!(rest.get(len + written.len_utf8()), Some(b't' | b'T'));
        match narrow(written) {
            letter @ ('a'..='z' | 'A'..='Z' | '_') => folded.push(letter.to_ascii_lowercase()),
            // `can't` is one word, and must not match `can`.
            '\'' | '’' if folded.ends_with('n') && precedes_t() => {}
            'ё' | 'Ё' => folded.push('е'),
            letter if !letter.is_ascii() && !stands_alone(letter) && letter.is_alphabetic() => {
                folded.extend(letter.to_lowercase());
            }
            _ => break,
        }
        len += written.len_utf8();
    }
    len
}

/// The length of the quotation that `mark` opens, if it closes on its line.
fn quotation_len(mark: char, before: &[u8], rest: &[u8]) -> Option<usize> {
    let (_, closers) = QUOTES.iter().find(|(opener, _)| *opener == mark)?;
    let is_wordy = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_alphanumeric);
    let is_apostrophe = mark == '\'' && !matches!(before, [] | [.., b' ' | b'(']);
    let is_inches = mark == '"' && is_wordy(before.last());
    if is_apostrophe || is_inches {
        return None;
    }
    let near = &rest[..rest.len().min(LONGEST_QUOTATION)];
    // Each closer starts with the same byte as the first one, or is a straight quote.
    for at in memchr::memchr3_iter(b'\n', closers.as_bytes()[0], b'"', near) {
        if near[at] == b'\n' {
            break;
        }
        if let Some(closer) = first_char(&near[at..]).filter(|&next| closers.contains(next)) {
            let end = at + closer.len_utf8();
            // `'it's done'`
            let is_inside_word = matches!(mark, '\'' | '‘') && is_wordy(rest.get(end));
            if !is_inside_word {
                return Some(end);
            }
        }
    }
    None
}
