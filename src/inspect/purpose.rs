//! What a string is for, going by its key.

use crate::text::{Cues, is_space, skip_back, words_in};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// The text that an edit replaces.
    Replaced,
    /// What an edit puts in its place.
    Replacement,
    /// The text that an edit or a search looks for.
    Sought,
    Pattern,
    Path,
    /// What goes into a file.
    Body,
    Keystrokes,
    Command,
    /// Text whose blanks are for someone else to fill in.
    Template,
    /// Text in which a tag or a key's name is at home.
    Literal,
}

use Purpose::*;

/// By the start of a key, in lower case and without separators.
#[rustfmt::skip]
const BY_START: [(Purpose, Cues); 3] = [
    (Replaced, Cues::of("old* original* targetcontent targettext before")),
    (Replacement, Cues::of("new* replace replacement* replacewith replacetext replacestring updated* modified* with after")),
    (Sought, Cues::of("search searchtext searchstring searchstr searchblock searchcontent searchfor \
        find findtext findstring findstr")),
];

/// By the last word of a key.
#[rustfmt::skip]
const BY_LAST_WORD: [(Purpose, Cues); 7] = [
    (Path, Cues::of("path paths filepath file files filename dir directory folder cwd target destination dest uri")),
    (Pattern, Cues::of("pattern patterns regex regexp")),
    (Body, Cues::of("content contents body line lines row rows")),
    (Keystrokes, Cues::of("chars keys keystrokes stdin")),
    (Command, Cues::of("command commands cmd argv args")),
    (Template, Cues::of("template templates format placeholder example usage")),
    (Literal, Cues::of("query q text tag tags element selector component html xml jsx key token symbol term")),
];

/// Longer keys are data, and name nothing.
const LONGEST_KEY: usize = 64;

impl Purpose {
    pub fn of(key: &str) -> Option<Self> {
        let words = if key.len() <= LONGEST_KEY { words_in(key) } else { Vec::new() };
        let find = |table: &[(Self, Cues)], word: &str| {
            table.iter().find(|(_, cues)| cues.has(word)).map(|&(purpose, _)| purpose)
        };
        match (words.concat().as_str(), find(&BY_LAST_WORD, words.last()?)) {
            ("filename" | "targetfilename", _) | (_, Some(Path)) => Some(Path),
            ("filetext", _) => Some(Body),
            (whole, by_last_word) => find(&BY_START, whole).or(by_last_word),
        }
    }
}

/// The key of the value at `start`, or of the list that it is first in, as it is written.
pub fn key_before(json: &str, start: usize) -> &str {
    let before = &json.as_bytes()[start.saturating_sub(2 * LONGEST_KEY)..start];
    let member = skip_back(before, |byte| is_space(byte) || byte == b'[').strip_suffix(b":");
    let key = member.and_then(|member| skip_back(member, is_space).strip_suffix(b"\""));
    let key = key.and_then(|key| Some(&key[memchr::memrchr(b'"', key)? + 1..]));
    key.and_then(|key| std::str::from_utf8(key).ok()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_read_in_any_style() {
        for (keys, purpose) in [
            ("old old_string oldText OLD_STR TargetContent", Some(Replaced)),
            ("new_str newString replace ReplacementContent", Some(Replacement)),
            ("search find search_text", Some(Sought)),
            ("file_path fileName old_path TargetFile", Some(Path)),
            ("content file_text fileContents", Some(Body)),
            ("search_results findings replace_all city", None),
        ] {
            keys.split(' ').for_each(|key| assert_eq!(Purpose::of(key), purpose, "{key}"));
        }
    }
}
