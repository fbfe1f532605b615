//! Finds text in a string that stands for data: a note that some is left out.

use crate::json::decode;
use crate::lexicon::{self, Zones};
use crate::rule::Rule;
use crate::text::*;

const LONGEST_NOTE: usize = 120;
/// As it is written, where a letter may take six bytes.
const LONGEST_LINE: usize = 400;
/// What a comment line, or a bracketed one, starts with.
static NOTE_STARTS: ByteSet = ByteSet::of(b"/#<-;{([%.*'\xE2");
/// Besides these, a run of `#`, `;` or `%` starts a comment.
const COMMENT_MARKS: [&str; 11] =
    ["//", "/*", "<!--", "--", "{/*", "{#", "(*", "{-", "<%--", "<#", "'"];
/// A comment with no ellipsis is looked up only if it starts so. Most files have hundreds.
static NOTE_OPENERS: Words =
    Words::of("rest remainder existing remaining previous original keep your other");
/// Between rules or brackets, these may start a count of what is left out.
static COUNT_OPENERS: Words = Words::of("output truncated omitted");
/// What a file reader counts, and how it says that it gives only some.
const UNITS: Cues = Cues::of(
    "line lines char chars character characters byte bytes kb mb tokens zeile* zeichen ligne* \
     caractères línea* linha* caracteres righe regels строк* символ* 行 字符 文字 줄",
);
const ONLY_SOME: Cues = Cues::of(
    "more show* displayed remaining total offset earlier removed weitere angezeigt insgesamt \
     affichée* restantes más mostrando mais ещё еще показан* всего 显示 剩余 共 表示 残り 표시",
);
/// A tool has cut its result.
pub const SHORTENED: Cues = Cues::of(
    "truncat* omitted elided clipped snip* cut hidden skipped gekürzt abgeschnitten ausgelassen \
     tronqué* omis* truncad* omitid* обрез* пропущ* 截断 省略 切り捨て 생략 잘림",
);
/// What an agent takes out of a result or of its history, and how it says so.
const PARTS: Cues =
    Cues::of("output response result content contents file text body input argument arguments");
const CLEARED: Cues = Cues::of("cleared removed compacted pruned stripped");
/// The elements that an agent puts its own notes in.
const NOTE_TAGS: [&str; 5] = ["system-reminder", "system", "note", "notice", "warning"];
const OUT_OF: Cues = Cues::of("of von sur de di van из");

fn says(rule: Rule, written: &[u8], zones: Zones) -> bool {
    let token = ["\"", &String::from_utf8_lossy(written), "\""].concat();
    lexicon::remark(decode(&token).as_bytes(), zones).any(|said| said == rule)
}

/// What follows the ellipsis that starts `text`.
fn after_ellipsis(text: &[u8]) -> Option<&[u8]> {
    let dots = text.starts_with(b"...").then(|| skip(text, |byte| byte == b'.'));
    dots.or(text.strip_prefix("…".as_bytes())).or(text.strip_prefix(br"\u2026"))
}

pub fn is_ellipsis(text: &[u8]) -> bool {
    std::iter::successors(after_ellipsis(text), |rest| after_ellipsis(rest)).any(<[u8]>::is_empty)
}

/// The rule for a string that ends in a short bracketed note, if that says it was shortened.
#[inline(always)]
pub fn closing_note(string: &[u8]) -> Option<Rule> {
    matches!(string, [.., b']' | b')' | b'>' | b'd' | b'D' | b'n' | b' ' | b'.' | 0xA6 | 0x89, _])
        .then(|| read_closing_note(&string[1..string.len() - 1]))?
}

fn read_closing_note(mut body: &[u8]) -> Option<Rule> {
    while let [rest @ .., b'\\', b'n'] | [rest @ .., b' ' | b'.'] | [rest @ .., 0xE2, 0x80, 0xA6] =
        body
    {
        body = rest;
    }
    let (opener, inside) = match body {
        [inside @ .., b']'] => ("[", inside),
        [inside @ .., b')'] => ("(", inside),
        [inside @ .., b'>'] => ("<", inside),
        [inside @ .., 0xEF, 0xBC, 0x89] => ("（", inside),
        [.., b'd' | b'D'] => return ends_in_bare_marker(body).then_some(Rule::TruncationMarker),
        _ => return None,
    };
    if let Some(rule) = note_on_own_line(inside, opener) {
        return Some(rule);
    }
    let near = &inside[inside.len().saturating_sub(64)..];
    let start = last_start(near, opener)?;
    let note = &near[start + opener.len()..];
    // Code that only names a marker has it in quotes, or as an argument. A marker is terse, too.
    let is_code = note.iter().any(|byte| b"\"'=/_".contains(byte))
        || opener == "(" && near[..start].last().is_some_and(|&byte| is_word_byte(byte));
    let has_words =
        note.iter().filter(|byte| byte.is_ascii_alphabetic() || **byte >= 0x80).count() > 3;
    if is_code
        || opener == "(" && is_in_comment(inside, near.len() - start)
        || !has_words
        || note.split(|&byte| byte == b' ').count() > 8
    {
        return None;
    }
    lexicon::remark(note, Zones::NOTE).find(|&rule| rule != Rule::OmittedItems)
}

/// Where `marks` last stand in a short text, which is over before a search for a substring is set up.
fn last_start(text: &[u8], marks: &str) -> Option<usize> {
    let marks = marks.as_bytes();
    memchr::memrchr_iter(*marks.first()?, text).find(|&at| text[at..].starts_with(marks))
}

/// The last line of a string, without the closer that `inside` lacks, unless that is long.
fn last_line_of(inside: &[u8]) -> Option<&[u8]> {
    let near = &inside[inside.len().saturating_sub(LONGEST_LINE)..];
    let start = line_start(near);
    (start > 0 || near.len() == inside.len()).then(|| &near[start..])
}

/// A note that has its line to itself may be a sentence or two: `[Lines 1-50 of 200 shown]`.
fn note_on_own_line(inside: &[u8], opener: &str) -> Option<Rule> {
    let near = &inside[inside.len().saturating_sub(LONGEST_LINE)..];
    let start = last_start(near, r"\n").map(|at| at + 2);
    let line = &near[start.or((near.len() == inside.len()).then_some(0))?..];
    let line = skip(line, is_blank);
    let note =
        skip(after_ellipsis(line).unwrap_or(line), is_blank).strip_prefix(opener.as_bytes())?;
    let in_element = |tag: &&str| {
        let content = note.strip_prefix(tag.as_bytes())?.strip_prefix(b">")?;
        content.strip_suffix(tag.as_bytes())?.strip_suffix(b"</")
    };
    let note = NOTE_TAGS.iter().filter(|_| opener == "<").find_map(in_element).unwrap_or(note);
    if note.iter().any(|byte| b"<>[]{}".contains(byte)) || !note.contains(&b' ') && note.is_ascii()
    {
        return None;
    }
    let note = decode(&["\"", &String::from_utf8_lossy(note), "\""].concat()).into_owned();
    let says_so =
        || lexicon::remark(note.as_bytes(), Zones::NOTE).any(|rule| rule == Rule::TruncationMarker);
    let words = words_in(&note);
    let names_loss = PARTS.any_of(&words) && (SHORTENED.any_of(&words) || CLEARED.any_of(&words));
    let is_code = note.contains(['"', '=', '(']);
    (counts_text(&words) || !is_code && (names_loss || says_so())).then_some(Rule::TruncationMarker)
}

/// Whether the words give a number of lines or characters, as a part of more.
fn counts_text(words: &[String]) -> bool {
    let is_number = |word: &String| word.contains(char::is_numeric);
    let is_share = |three: &[String]| {
        is_number(&three[0])
            && (OUT_OF.has(&three[1]) || is_number(&three[1]))
            && is_number(&three[2])
    };
    let is_partial =
        || SHORTENED.any_of(words) || ONLY_SOME.any_of(words) || words.windows(3).any(is_share);
    words.iter().any(is_number) && UNITS.any_of(words) && is_partial()
}

/// Whether the last `len` bytes are an aside in a comment's sentence: `// The name (truncated to fit)`.
fn is_in_comment(inside: &[u8], len: usize) -> bool {
    let Some(line) = last_line_of(&inside[..inside.len() - len]) else { return false };
    let starts = ["// ", "# "].map(|marks| memchr::memmem::rfind(line, marks.as_bytes()));
    starts.into_iter().flatten().max().is_some_and(|start| {
        let comment = String::from_utf8_lossy(&line[start..]);
        words_in(&comment).len() >= 3 && !comment.trim_end().ends_with(['.', '…'])
    })
}

/// `... truncated`
fn ends_in_bare_marker(body: &[u8]) -> bool {
    let (before, word) = body.split_at(body.len().saturating_sub("truncated".len()));
    let before = skip_back(before, is_blank);
    word.eq_ignore_ascii_case(b"truncated")
        && (before.ends_with(b"...") || before.ends_with("…".as_bytes()))
}

/// Where the line of a string starts, given the text up to the first of its words.
pub fn line_start(mut before: &[u8]) -> usize {
    loop {
        before = match before {
            [] | [.., b'"'] | [.., b'\\', b'n'] => return before.len(),
            [earlier @ .., _] => earlier,
        };
    }
}

/// Whether the line of a string that starts `rest` stands for text that is left out.
#[inline(always)]
pub fn line_omits(mut rest: &[u8]) -> bool {
    // Eight spaces at a time, and with no branch on how many: this runs for every line of a file.
    while let Some(&word) = rest.first_chunk() {
        let spaces = (u64::from_le_bytes(word) ^ u64::from_ne_bytes([b' '; 8])).trailing_zeros()
            as usize
            / 8;
        rest = &rest[spaces..];
        match rest {
            _ if spaces == 8 => {}
            // The second is a line that a patch adds.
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

fn note_omits(rest: &[u8]) -> bool {
    let is_frame = |byte| const { &ByteSet::of(b"/#<!-;{([%*' ") }.contains(byte);
    let rest = &rest[..rest.len().min(LONGEST_LINE)];
    let (frame, words) = rest.split_at(count(rest, is_frame));
    if frame != b"[" && !may_open_note(words) {
        return false;
    }
    let unarticled = without_article(words);
    let first = &unarticled[..count(unarticled, is_word_byte)];
    let is_foreign = words.first().is_some_and(|&byte| byte >= 0x80) || words.starts_with(br"\u");
    let leads = after_ellipsis(words).is_some();
    // A list, a documentation comment and a prompt's `...` start real text.
    let is_text = matches!(frame, [b'-' | b'*', b' ', ..] | [b'/', b'*', b'*', ..])
        || frame.windows(3).any(|marks| matches!(marks, b"///" | b"//!"));
    // `--- 340 lines omitted ---`
    let is_ruled =
        ["<<<", "---", "[", "("].iter().any(|marks| skip_back(frame, is_blank) == marks.as_bytes());
    let may_count = is_ruled
        && (first.first().is_some_and(u8::is_ascii_digit) || COUNT_OPENERS.has_in_any_case(first));
    // A quote starts a comment in Basic, and a string elsewhere.
    let is_text = is_text || frame.contains(&b'\'') && !(leads && frame.ends_with(b" "));
    if is_text
        || !(leads
            || is_foreign
            || may_count
            || NOTE_OPENERS.has_in_any_case(first)
            || frame == b"[")
    {
        return false;
    }
    let ends_line = |at: usize| matches!(words[at..], [b'\\', b'n' | b'r' | b'"', ..] | [b'"', ..]);
    let Some(len) = (0..words.len()).find(|&at| ends_line(at)) else { return false };
    let line = skip_back(&words[..len], |byte| b" */->})]".contains(&byte));
    let trails = ["...", "…", r"\u2026"].iter().any(|dots| line.ends_with(dots.as_bytes()));
    if leads && trails && is_comment(frame) && has_letters_between(line) {
        return true;
    }
    if (leads || is_ruled) && len <= LONGEST_NOTE && line.iter().any(u8::is_ascii_digit) {
        let words = words_in(&String::from_utf8_lossy(line));
        if SHORTENED.any_of(&words) && counts_text(&words) {
            return true;
        }
    }
    // `...rest,` spreads an object.
    let is_note = !frame.is_empty()
        || after_ellipsis(line).is_some_and(|words| trails || words.starts_with(b" ("));
    let ends_sentence = !leads && !trails && line.ends_with(b".") && line[0].is_ascii_lowercase();
    // Many a remark trails off, and a note is terse.
    let is_elision = leads || trails && !line.contains(&b',');
    is_note
        && !ends_sentence
        && (len <= LONGEST_NOTE || is_foreign)
        && says(Rule::OmittedCode, line, if is_elision { Zones::ELISION } else { Zones::NOTE })
}

/// Whether the words of a decoded line say so, and not only its dots.
pub fn says_code_is_omitted(line: &[u8]) -> bool {
    let words = skip(line, |byte| is_blank(byte) || b"+/#<!-;{([%*".contains(&byte));
    lexicon::remark(words, Zones::ELISION).any(|rule| rule == Rule::OmittedCode)
}

fn is_comment(frame: &[u8]) -> bool {
    let marks = skip_back(frame, is_blank);
    let is_run = matches!(marks, [mark @ (b'#' | b';' | b'%'), rest @ ..] if rest.iter().all(|next| next == mark));
    is_run || COMMENT_MARKS.iter().any(|known| marks == known.as_bytes())
}

/// Whether there are words between the ellipses at the ends of `line`.
fn has_letters_between(line: &[u8]) -> bool {
    let token = ["\"", &String::from_utf8_lossy(line), "\""].concat();
    decode(&token).chars().filter(|letter| letter.is_alphabetic()).count() > 1
}

/// Whether a string that starts with this byte may be one that `stands_for_rest`.
#[inline(always)]
pub fn may_stand_for_rest(first: u8) -> bool {
    const { &ByteSet::of(b".\xE2\\([+<a123456789") }.contains(first)
}

/// Whether the string `body`, which follows `before`, stands for further items or members.
pub fn stands_for_rest(before: &[u8], body: &[u8], is_key: bool) -> bool {
    let is_later_item = || skip_back(before, is_space).ends_with(b",");
    if body.len() > LONGEST_NOTE {
        return false;
    }
    let Some(words) = after_ellipsis(skip(body, |byte| b"([<".contains(&byte))) else {
        let counts = || {
            body.iter().any(u8::is_ascii_digit)
                && (!body[0].is_ascii_alphanumeric()
                    || memchr::memmem::find(body, b" more").is_some())
        };
        return !is_key
            && is_later_item()
            && body[0] != b'\\'
            && counts()
            && says(Rule::OmittedItems, body, Zones::NOTE);
    };
    // `... 5 more`. The digits of an escape such as `\u2026` are no count, and other scripts are left
    // to the lexicon.
    let is_plain = body.is_ascii() && !body.windows(2).any(|pair| pair == br"\u");
    let is_short = words.len() < 32;
    let has_count = is_plain && is_short && words.iter().any(u8::is_ascii_digit);
    match is_key || is_later_item() {
        true => {
            is_ellipsis(body)
                || has_count && words.starts_with(b" ")
                || says(Rule::OmittedItems, body, Zones::ELISION)
        }
        false => says(Rule::OmittedItems, body, Zones::NOTE),
    }
}
