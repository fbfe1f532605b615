//! What a string is for, going by its key.

use crate::text::{Cues, is_space, last_bytes, skip_back, words_in};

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
/// How many bytes before a value its key is looked for in.
const KEY_REACH: usize = 2 * LONGEST_KEY;

impl Purpose {
    pub fn of(key: &str) -> Option<Self> {
        if key.len() > LONGEST_KEY {
            return None;
        }
        let words = words_in(key);
        let by_last_word = look_up(&BY_LAST_WORD, words.last()?);
        // `old_path` is a path, and not text that is replaced.
        if by_last_word == Some(Path) {
            return by_last_word;
        }
        match words.concat().as_str() {
            "filename" | "targetfilename" => Some(Path),
            "filetext" => Some(Body),
            whole => look_up(&BY_START, whole).or(by_last_word),
        }
    }
}

fn look_up(table: &[(Purpose, Cues)], word: &str) -> Option<Purpose> {
    table.iter().find(|(_, cues)| cues.has(word)).map(|&(purpose, _)| purpose)
}

/// The key of the value at `start`, or of the list that it is first in, as it is written. Empty if
/// there is none.
pub fn key_before(json: &str, start: usize) -> &str {
    last_key(last_bytes(&json.as_bytes()[..start], KEY_REACH)).unwrap_or_default()
}

fn last_key(before: &[u8]) -> Option<&str> {
    let to_colon = skip_back(before, |byte| is_space(byte) || byte == b'[').strip_suffix(b":")?;
    let to_quote = skip_back(to_colon, is_space).strip_suffix(b"\"")?;
    let start = memchr::memrchr(b'"', to_quote)? + 1;
    std::str::from_utf8(&to_quote[start..]).ok()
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
            for key in keys.split(' ') {
                assert_eq!(Purpose::of(key), purpose, "{key}");
            }
        }
    }
}
