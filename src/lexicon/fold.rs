//! Cuts prose into sentences, and folds each into the form that phrases are matched in.
//!
//! A folded text is a row of units, each followed by one space. A unit is a word in lower case, one
//! character of a script that has no spaces, or a mark. Phrases are folded in the same way.

use std::ops::Range;

use crate::text::{count, first_char, is_space};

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

pub struct Folded {
    pub text: String,
    pub sentences: Vec<Sentence>,
}

pub struct Sentence {
    /// In the folded text.
    pub units: Range<usize>,
    pub source: Range<usize>,
}

impl Folded {
    /// Adds the sentences in `range` of `bytes`. One without a word is left out.
    pub fn add(&mut self, bytes: &[u8], range: Range<usize>) {
        let mut at = range.start;
        while at < range.end {
            at += count(&bytes[at..range.end], is_space);
            let (start, first_unit) = (at, self.text.len());
            self.text += "^ ";
            let (len, has_word) = fold(&bytes[at..range.end], Mode::Prose, &mut self.text);
            at += len;
            self.text += "$ ";
            match has_word {
                true => self
                    .sentences
                    .push(Sentence { units: first_unit..self.text.len(), source: start..at }),
                false => self.text.truncate(first_unit),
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

/// Folds up to the end of the first sentence. Returns its length, and whether it has a word.
fn fold(bytes: &[u8], mode: Mode, folded: &mut String) -> (usize, bool) {
    let (mut at, mut has_word) = (0, false);
    while at < bytes.len() {
        let rest = &bytes[at..];
        let Some(written) = first_char(rest).filter(|&written| written != ' ') else {
            at += 1;
            continue;
        };
        let (mut len, mut ends) = (written.len_utf8(), false);
        let is_last = |len: usize| rest.get(len).is_none_or(|&next| b" \r\n*)".contains(&next));
        let unit = match narrow(written) {
            alone if stands_alone(alone) => {
                has_word = true;
                Some(alone)
            }
            '0'..='9' => {
                len += number_len(&rest[len..]);
                Some('0')
            }
            letter if letter.is_alphabetic() => {
                (len, has_word) = (fold_word(rest, folded), true);
                Some(' ')
            }
            mark @ ('^' | '$' | '"') if mode == Mode::Phrase => Some(mark),
            '.' if rest.starts_with(b"..") => {
                len = count(rest, |byte| byte == b'.');
                Some('…')
            }
            '-' | '=' if rest.get(1) == Some(&b'>') => Some('→'),
            mark @ ('.' | '!' | '?' | '。' | '\n') => {
                ends = mark == '\n' || !written.is_ascii() || is_last(len);
                (mark == '?').then_some(mark)
            }
            '-' if is_last(len) && has_word => Some(','),
            ',' | ';' | '、' | '—' | '–' if has_word || mode == Mode::Phrase => Some(','),
            '❌' | '✗' | '✘' | '🚫' | '⛔' => {
                has_word = true;
                Some('❌')
            }
            mark @ (':' | '…' | '→') => Some(mark),
            // What is quoted is mentioned, not said.
            mark => quotation_len(mark, &bytes[..at], &rest[len..]).map(|quoted| {
                len += quoted;
                '"'
            }),
        };
        folded.extend(unit.filter(|&unit| unit != ' '));
        folded.extend(unit.map(|_| ' '));
        at += len;
        if ends && mode == Mode::Prose {
            break;
        }
    }
    (at, has_word)
}

/// The full-width block repeats ASCII at a fixed distance.
fn narrow(character: char) -> char {
    match character {
        '！'..='～' => char::from_u32(u32::from(character) - 0xFEE0).unwrap_or(character),
        _ => character,
    }
}

fn number_len(rest: &[u8]) -> usize {
    let in_number = |at: &usize| match rest[*at..] {
        [b'.' | b',' | b':', next, ..] => next.is_ascii_digit(),
        _ => rest[*at].is_ascii_digit(),
    };
    (0..rest.len()).take_while(in_number).count()
}

fn fold_word(rest: &[u8], folded: &mut String) -> usize {
    let mut len = count(rest, |byte| byte.is_ascii_alphabetic());
    folded.extend(rest[..len].iter().map(|letter| char::from(letter | 0x20)));
    while let Some(written) = first_char(&rest[len..]).filter(|&written| written != ' ') {
        match narrow(written) {
            letter @ ('a'..='z' | 'A'..='Z' | '_') => folded.push(letter.to_ascii_lowercase()),
            // `can't` is one word, and must not match `can`.
            '\'' | '’'
                if folded.ends_with('n')
                    && matches!(rest.get(len + written.len_utf8()), Some(b't' | b'T')) => {}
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
    // An apostrophe, or inches.
    if mark == '\'' && !matches!(before, [] | [.., b' ' | b'('])
        || mark == '"' && is_wordy(before.last())
    {
        return None;
    }
    let near = &rest[..rest.len().min(LONGEST_QUOTATION)];
    let leads = memchr::memchr3_iter(b'\n', closers.as_bytes()[0], b'"', near);
    let marks = leads
        .take_while(|&at| near[at] != b'\n')
        .filter_map(|at| Some((at, first_char(&near[at..])?)));
    let mut ends =
        marks.filter(|&(_, next)| closers.contains(next)).map(|(at, next)| at + next.len_utf8());
    ends.find(|&end| !matches!(mark, '\'' | '‘') || !is_wordy(rest.get(end)))
}
