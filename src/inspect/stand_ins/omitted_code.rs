//! Finds a line in a string that stands for text which is left out: `// ... existing code ...`.

use super::{LONGEST_LINE, LONGEST_NOTE, SHORTENED, after_ellipsis, counts_text, says};
use crate::inspect::written::decoded;
use crate::lexicon::{self, Zones};
use crate::rule::Rule;
use crate::text::{
    ByteSet, Words, count, first_bytes, is_blank, is_word_byte, skip, skip_back, words_in,
};

/// What a comment line, or a bracketed one, starts with.
static NOTE_STARTS: ByteSet = ByteSet::of_first_bytes("/#<-;{([%.*'…");
/// What may stand before the words of a note.
static FRAME: ByteSet = ByteSet::of(b"/#<!-;{([%*' ");
/// Besides these, a run of `#`, `;` or `%` starts a comment.
const COMMENT_MARKS: [&str; 11] =
    ["//", "/*", "<!--", "--", "{/*", "{#", "(*", "{-", "<%--", "<#", "'"];
/// A comment with no ellipsis is looked up only if it starts so. Most files have hundreds.
static NOTE_OPENERS: Words =
    Words::of("rest remainder existing remaining previous original keep your other");
/// Between rules or brackets, these may start a count of what is left out.
static COUNT_OPENERS: Words = Words::of("output truncated omitted");

/// Whether the line of a string that starts `rest` stands for text that is left out.
#[inline(always)]
pub fn line_omits(mut rest: &[u8]) -> bool {
    // Eight spaces at a time, and with no branch on how many: this runs for every line of a file.
    while let Some(&word) = rest.first_chunk::<8>() {
        let not_spaces = u64::from_le_bytes(word) ^ u64::from_ne_bytes([b' '; 8]);
        let spaces = not_spaces.trailing_zeros() as usize / 8;
        rest = &rest[spaces..];
        if spaces == word.len() {
            continue;
        }
        match rest {
            // A tab, or the mark of a line that a patch adds.
            [b'\\', b't', after @ ..] | [b'+', after @ ..] => rest = after,
            [first, ..] => return NOTE_STARTS.contains(*first) && note_omits(rest),
            [] => break,
        }
    }
    false
}

/// Whether a note may have these words after its frame. Most comments are turned away here.
#[inline(always)]
pub fn may_open_note(words: &[u8]) -> bool {
    let words = without_article(words);
    !words.first().is_some_and(u8::is_ascii_alphabetic)
        || NOTE_OPENERS.may_start(words) | COUNT_OPENERS.may_start(words)
}

#[inline(always)]
fn without_article(words: &[u8]) -> &[u8] {
    words.strip_prefix(b"The ").or(words.strip_prefix(b"the ")).unwrap_or(words)
}

/// Whether the words of a decoded line say so, and not only its dots.
pub fn says_code_is_omitted(line: &[u8]) -> bool {
    let words = skip(line, |byte| is_blank(byte) || b"+/#<!-;{([%*".contains(&byte));
    lexicon::remark(words, Zones::ELISION).any(|rule| rule == Rule::OmittedCode)
}

fn note_omits(rest: &[u8]) -> bool {
    let rest = first_bytes(rest, LONGEST_LINE);
    let (frame, onward) = rest.split_at(count(rest, |byte| FRAME.contains(byte)));
    if frame != b"[" && !may_open_note(onward) {
        return false;
    }
    let note = Note { frame, onward, has_leading_dots: after_ellipsis(onward).is_some() };
    if note.starts_real_text() || !note.starts_like_omission() {
        return false;
    }
    let Some(len) = line_len(onward) else { return false };
    let words = skip_back(&onward[..len], |byte| b" */->})]".contains(&byte));
    let is_short = len <= LONGEST_NOTE;
    note.is_comment_between_ellipses(words)
        || is_short && note.counts_omitted_text(words)
        || (is_short || note.is_foreign()) && note.is_worded_as_omission(words)
}

/// A line that may be a note. Its end is looked for only if its start is like one.
struct Note<'a> {
    /// The marks and spaces before its words, such as `// `.
    frame: &'a [u8],
    /// Its words, and what follows its line.
    onward: &'a [u8],
    /// Its words start with an ellipsis.
    has_leading_dots: bool,
}

impl Note<'_> {
    /// The frame without the spaces after it.
    fn marks(&self) -> &[u8] {
        skip_back(self.frame, is_blank)
    }

    /// Its words start in another script, where no list of first words helps.
    fn is_foreign(&self) -> bool {
        self.onward.first().is_some_and(|byte| !byte.is_ascii()) || self.onward.starts_with(br"\u")
    }

    /// `--- 340 lines omitted ---`
    fn is_ruled(&self) -> bool {
        matches!(self.marks(), b"<<<" | b"---" | b"[" | b"(")
    }

    fn starts_real_text(&self) -> bool {
        let frame = self.frame;
        let is_list_item = frame.starts_with(b"- ") || frame.starts_with(b"* ");
        let is_documentation = frame.starts_with(b"/**")
            || frame.windows(3).any(|marks| matches!(marks, b"///" | b"//!"));
        // A quote starts a comment in Basic, as in `' ... the rest`, and a string elsewhere.
        let is_string = frame.contains(&b'\'') && !(self.has_leading_dots && frame.ends_with(b" "));
        is_list_item || is_documentation || is_string
    }

    fn starts_like_omission(&self) -> bool {
        if self.has_leading_dots || self.is_foreign() || self.frame == b"[" {
            return true;
        }
        let words = without_article(self.onward);
        let first = &words[..count(words, is_word_byte)];
        let may_count = || {
            first.first().is_some_and(u8::is_ascii_digit) || COUNT_OPENERS.has_in_any_case(first)
        };
        NOTE_OPENERS.has_in_any_case(first) || self.is_ruled() && may_count()
    }

    /// `// ... anything at all ...`
    fn is_comment_between_ellipses(&self, words: &[u8]) -> bool {
        let letters = || decoded(words).chars().filter(|letter| letter.is_alphabetic()).count();
        self.has_leading_dots
            && has_trailing_dots(words)
            && is_comment(self.marks())
            && letters() > 1
    }

    /// `... 340 lines omitted`
    fn counts_omitted_text(&self, words: &[u8]) -> bool {
        let is_set_off = self.has_leading_dots || self.is_ruled();
        if !is_set_off || !words.iter().any(u8::is_ascii_digit) {
            return false;
        }
        let words = words_in(&String::from_utf8_lossy(words));
        SHORTENED.any_of(&words) && counts_text(&words)
    }

    /// `// rest of the code unchanged`
    fn is_worded_as_omission(&self, words: &[u8]) -> bool {
        let has_trailing_dots = has_trailing_dots(words);
        // With no frame it takes a second ellipsis or an aside, since `...rest,` spreads an object.
        let is_note = !self.frame.is_empty()
            || after_ellipsis(words)
                .is_some_and(|rest| has_trailing_dots || rest.starts_with(b" ("));
        if !is_note {
            return false;
        }
        // Many a remark trails off, and a note is terse.
        let is_elision = self.has_leading_dots || has_trailing_dots && !words.contains(&b',');
        says(Rule::OmittedCode, words, if is_elision { Zones::ELISION } else { Zones::NOTE })
    }
}

/// How many bytes come before the next line break or quote, if there is one.
fn line_len(text: &[u8]) -> Option<usize> {
    (0..text.len()).find(|&at| matches!(text[at..], [b'\\', b'n' | b'r' | b'"', ..] | [b'"', ..]))
}

fn has_trailing_dots(words: &[u8]) -> bool {
    ["...", "…", r"\u2026"].iter().any(|dots| words.ends_with(dots.as_bytes()))
}

fn is_comment(marks: &[u8]) -> bool {
    let is_run_of = |mark: &u8| !marks.is_empty() && marks.iter().all(|each| each == mark);
    b"#;%".iter().any(is_run_of) || COMMENT_MARKS.iter().any(|known| marks == known.as_bytes())
}
