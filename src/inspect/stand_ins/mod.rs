//! Finds text in a string that stands for data: a note that some is left out. This file has what the
//! three kinds of note share.

pub mod omitted_code;
pub mod omitted_items;
pub mod truncation;

use super::written::decoded;
use crate::lexicon::{self, Zones};
use crate::rule::Rule;
use crate::text::utf8::ELLIPSIS;
use crate::text::{Cues, skip};

/// In bytes. Longer text is no note, but the data itself.
const LONGEST_NOTE: usize = 120;
/// How many bytes of a line are read, as it is written, where a letter may take six.
const LONGEST_LINE: usize = 400;

/// How a tool says that it has cut its result.
pub const SHORTENED: Cues = Cues::of(
    "truncat* omitted elided clipped snip* cut hidden skipped gekürzt abgeschnitten ausgelassen \
     tronqué* omis* truncad* omitid* обрез* пропущ* 截断 省略 切り捨て 생략 잘림",
);
/// What a file reader counts.
const UNITS: Cues = Cues::of(
    "line lines char chars character characters byte bytes kb mb tokens zeile* zeichen ligne* \
     caractères línea* linha* caracteres righe regels строк* символ* 行 字符 文字 줄",
);
/// How a file reader says that it gives only some.
const ONLY_SOME: Cues = Cues::of(
    "more show* displayed remaining total offset earlier removed weitere angezeigt insgesamt \
     affichée* restantes más mostrando mais ещё еще показан* всего 显示 剩余 共 表示 残り 표시",
);
/// The word between the numbers of `50 of 200`.
const OUT_OF: Cues = Cues::of("of von sur de di van из");

/// Whether the lexicon reads a piece of a string, as it is written, as a remark of this rule.
fn says(rule: Rule, written: &[u8], zones: Zones) -> bool {
    lexicon::remark(decoded(written).as_bytes(), zones).any(|said| said == rule)
}

/// What follows the ellipsis that starts `text`.
fn after_ellipsis(text: &[u8]) -> Option<&[u8]> {
    if text.starts_with(b"...") {
        return Some(skip(text, |byte| byte == b'.'));
    }
    text.strip_prefix(ELLIPSIS).or(text.strip_prefix(br"\u2026"))
}

/// Whether `text` is one ellipsis or several, and nothing else.
pub fn is_ellipsis(mut text: &[u8]) -> bool {
    while let Some(rest) = after_ellipsis(text) {
        if rest.is_empty() {
            return true;
        }
        text = rest;
    }
    false
}

/// Whether the words give a number of lines or characters, as a part of more: `340 lines omitted`.
fn counts_text(words: &[String]) -> bool {
    let is_number = |word: &String| word.contains(char::is_numeric);
    // `50 of 200` or `1-50/200`
    let is_share = |three: &[String]| {
        is_number(&three[0])
            && (OUT_OF.has(&three[1]) || is_number(&three[1]))
            && is_number(&three[2])
    };
    let is_partial =
        || SHORTENED.any_of(words) || ONLY_SOME.any_of(words) || words.windows(3).any(is_share);
    words.iter().any(is_number) && UNITS.any_of(words) && is_partial()
}
