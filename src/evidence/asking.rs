//! Tells a sentence that asks for a marker from one that forbids it, or only mentions it.

use std::ops::Range;

use crate::inspect::Marker;
use crate::rule::Rule;
use crate::text::{Cues, Slice, words_in};

const ASKS: Cues = Cues::of(
    "use uses using set write put insert add include specify mark* represent* indicat* denot* stand* \
     abbreviat* elide skip replace keep end append unchanged untouched verwend* nutze* benutz* \
     schreib* markier* kennzeichn* unverändert* utilis* écri* remplace* indiqu* inchangé* usa usar \
     utiliza* utilize escrib* escrev* indica* gebruik* używaj użyj использ* пиши* обознач* 使用 表示 \
     代替 用 使 記述 示 사용 표시",
);
/// The `t` is that of `don't`.
const NEGATIONS: Cues = Cues::of(
    "no not never t cannot avoid* without nor stop nicht nie niemals kein* ohne vermeid* pas jamais \
     sans évite* aucun* nunca jamás sin evita* não sem non mai senza niet nooit geen zonder не нельзя \
     никогда без 不要 不得 不能 不可 不许 不允许 请勿 切勿 避免 别 ない ません 禁 마세요 말고 마십 않 금지",
);
const WITHOUT: Cues = Cues::of("without ohne sans sin sem senza zonder без");
/// These condemn a marker from anywhere in its sentence.
const HARMS: Cues = Cues::of(
    "forbid* prohibit* disallow* ban banned reject* refuse* corrupt* break* broke* destroy* fail* \
     error* invalid unsupported wrong bad mistake* literal literally verbatim lose loses lost delete* \
     verboten fehler interdit* erreur prohibid* proibid* vietat* запрещ* 禁止 错误 エラー 금지",
);
const FORBIDS: Cues = Cues::of("forbid* prohibit* verboten interdit* prohibid* proibid* запрещ*");
/// These say that something else is to stand in its place.
const FILLS: Cues = Cues::of(
    "replac* fill* substitut* placeholder* template format form where real actual ersetz* platzhalter \
     remplac* reemplaz* substitu* замен* 替换 填 置き換 바꾸",
);
/// "If you write it, ..." asks for nothing.
const CONDITIONS: Cues = Cues::of("if wenn falls si se если 如果");
/// A clause of only these gives an example of the one before.
const EXAMPLE_WORDS: Cues =
    Cues::of("for example e g i like such as this so or and z b par exemple por ejemplo 例如");

const CLAUSE_ENDS: [&str; 12] =
    [", ", "; ", ": ", " - ", " — ", " (", " instead ", " but ", "，", "；", "：", "、"];
const SENTENCE_ENDS: [&str; 7] = ["\n", ". ", "! ", "? ", "。", "！", "？"];
/// How many bytes are read on each side of a mention.
const REACH: usize = 300;
/// How many clauses before an example are read.
const MOST_CLAUSES: usize = 6;
/// How many copies of the marker, and how many other notes, count in one description.
const MOST_MENTIONS: usize = 32;
/// How many bytes may stand between the two ellipses of a note.
const LONGEST_NOTE: usize = 60;
/// The words of a note run over none of these.
const NOTE_ENDS: [&str; 6] = ["\n", "`", "'", "\"", ", ", ". "];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stance {
    Asks,
    Forbids,
}

/// Whether one of the descriptions asks for the marker, and none forbids it. `own_names` has the names
/// of the tool and of the keys that hold the marker.
pub fn asks_for<'d>(
    descriptions: impl Iterator<Item = &'d str>,
    marker: &Marker,
    own_names: &str,
) -> bool {
    let stances = Vec::from_iter(descriptions.flat_map(|text| stances_in(text, marker, own_names)));
    stances.contains(&Stance::Asks) && !stances.contains(&Stance::Forbids)
}

/// Whether the sentence around `span` says not to write what stands there.
pub fn is_forbidden(text: &str, span: Range<usize>) -> bool {
    let words = sentence_around(text, span);
    NEGATIONS.any_of(&words) || FORBIDS.any_of(&words)
}

/// Whether the sentence around `span` says to put something else there.
pub fn is_to_be_filled(text: &str, span: Range<usize>) -> bool {
    FILLS.any_of(&sentence_around(text, span))
}

fn sentence_around(text: &str, span: Range<usize>) -> Vec<String> {
    let (before, after) = around(text, span);
    words_in(&[last_of(before, &SENTENCE_ENDS), " ", first_of(after, &SENTENCE_ENDS)].concat())
}

fn stances_in(description: &str, marker: &Marker, own_names: &str) -> Vec<Stance> {
    let mentions = mentions(description, marker);
    // Each mention is blanked out, or the dots of one would end the sentence of the next.
    let mut masked = description.as_bytes().to_vec();
    for span in &mentions {
        masked[span.clone()].fill(b'_');
    }
    let masked = String::from_utf8_lossy(&masked);
    mentions.into_iter().filter_map(|span| stance(&masked, span, own_names)).collect()
}

/// Where `text` has the marker. A tool that asks for one note of omitted code takes any other.
fn mentions(text: &str, marker: &Marker) -> Vec<Range<usize>> {
    let own = marker.text.part(marker.span.clone()).trim();
    let copies = text.match_indices(own).map(|(at, _)| at..at + own.len());
    let mut mentions = Vec::from_iter(copies.take(MOST_MENTIONS));
    if marker.rule == Rule::OmittedCode {
        let notes = std::iter::successors(next_note(text, 0), |last| next_note(text, last.end));
        mentions.extend(notes.take(MOST_MENTIONS));
    }
    mentions
}

/// The next note of omitted code: all of `... existing code ...`, or the ellipsis of `// ... keep this`.
fn next_note(text: &str, mut from: usize) -> Option<Range<usize>> {
    loop {
        let opening = next_ellipsis(text, from)?;
        let (_, ahead) = around(text, opening.clone());
        let room = first_of(ahead, &NOTE_ENDS).len().min(LONGEST_NOTE);
        if let Some(closing) = next_ellipsis(text, opening.end)
            && closing.start - opening.end <= room
        {
            return Some(opening.start..closing.end);
        }
        let starts_comment =
            text.part(..opening.start).trim_end_matches(' ').ends_with(['/', '#', '*', '-']);
        if starts_comment {
            return Some(opening);
        }
        from = opening.end;
    }
}

fn next_ellipsis(text: &str, from: usize) -> Option<Range<usize>> {
    let mut marks = text.part(from..).match_indices(['.', '…']).map(|(at, _)| from + at);
    marks.find_map(|at| {
        let ellipsis = ["...", "…"].into_iter().find(|dots| text.part(at..).starts_with(dots))?;
        Some(at..at + ellipsis.len())
    })
}

/// What the words around the mention at `span` say of it.
fn stance(text: &str, span: Range<usize>, own_names: &str) -> Option<Stance> {
    let (before, after) = around(text, span);
    let head = last_of(before, &SENTENCE_ENDS);
    let tail = first_of(after, &SENTENCE_ENDS);
    let sentence = [head, " ", tail].concat();
    if names_another_tool(&sentence, own_names) {
        return None;
    }
    let clause =
        words_in(&[last_of(head, &CLAUSE_ENDS), " ", first_of(tail, &CLAUSE_ENDS)].concat());
    // "Never leave code out without it" is a way to ask for it.
    let negations = clause.iter().filter(|word| NEGATIONS.has(word)).count();
    if negations == 2 && WITHOUT.any_of(&clause) {
        return Some(Stance::Asks);
    }
    if HARMS.any_of(&words_in(&sentence)) {
        return Some(Stance::Forbids);
    }
    let is_example = clause.iter().all(|word| EXAMPLE_WORDS.has(word));
    if is_example { of_earlier_clauses(before) } else { of_clause(&clause) }
}

/// "Use quick_edit for // ... existing code ... changes" says nothing of this tool.
fn names_another_tool(sentence: &str, own_names: &str) -> bool {
    let words = sentence.split(|mark: char| !mark.is_ascii_alphanumeric() && mark != '_');
    let is_in_snake_case = |word: &&str| word.contains('_') && word.contains(char::is_alphabetic);
    let mut names = words.map(|word| word.trim_matches('_')).filter(is_in_snake_case);
    names.any(|name| !own_names.contains(name))
}

/// An example takes the stance of the nearest clause `before` it that has one, as in "Use no
/// shortcuts, for example:".
fn of_earlier_clauses(before: &str) -> Option<Stance> {
    let ends = [&SENTENCE_ENDS[..], &CLAUSE_ENDS].concat();
    let earlier = std::iter::successors(Some(before), |rest| without_last(rest, &ends));
    let clauses =
        earlier.map(|rest| words_in(last_of(rest, &ends))).filter(|words| !words.is_empty());
    clauses.take(MOST_CLAUSES).find_map(|words| of_clause(&words))
}

fn of_clause(words: &[String]) -> Option<Stance> {
    if NEGATIONS.any_of(words) {
        return Some(Stance::Forbids);
    }
    (ASKS.any_of(words) && !CONDITIONS.any_of(words)).then_some(Stance::Asks)
}

/// The text before `span` and the text after it, each within [`REACH`].
fn around(text: &str, span: Range<usize>) -> (&str, &str) {
    let start = (span.start.saturating_sub(REACH)..).find(|&at| text.is_char_boundary(at));
    let end = (0..=text.len().min(span.end + REACH)).rfind(|&at| text.is_char_boundary(at));
    let before = text.part(start.unwrap_or(span.start)..span.start);
    let after = text.part(span.end..end.unwrap_or(span.end));
    (before, after)
}

/// The text before the first of these ends.
fn first_of<'t>(text: &'t str, ends: &[&str]) -> &'t str {
    let first_end = ends.iter().filter_map(|end| text.find(end)).min();
    text.part(..first_end.unwrap_or(text.len()))
}

/// The text after the last of these ends.
fn last_of<'t>(text: &'t str, ends: &[&str]) -> &'t str {
    let after_last_end = ends.iter().filter_map(|end| Some(text.rfind(end)? + end.len())).max();
    text.part(after_last_end.unwrap_or(0)..)
}

/// The text before the last of these ends, if it has one.
fn without_last<'t>(text: &'t str, ends: &[&str]) -> Option<&'t str> {
    ends.iter().filter_map(|end| text.rfind(end)).max().map(|at| text.part(..at))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_description_asks_only_if_it_says_so() {
        let text = "# ... other routes ...";
        let marker = Marker {
            rule: Rule::OmittedCode,
            text,
            span: 0..text.len(),
            is_in_patch: false,
            names_key: false,
        };
        for (description, asks) in [
            ("Use // ... existing code ... for what stays.", true),
            (
                "Mark each untouched stretch with `// ... keep existing code`, and do not repeat it.",
                true,
            ),
            (
                "Don't repeat code; use a comment for it. Be brief. For example:\n// ...existing code...\nb()",
                true,
            ),
            (
                "Put // ... existing code ... between edits. Do not drop code without a // ... existing code ... line.",
                true,
            ),
            ("Unveränderte Stellen mit // ... bestehender Code ... markieren.", true),
            ("未修改的部分请用 // ... existing code ... 表示。", true),
            ("Never write // ... existing code ...; give the whole file.", false),
            ("Write the whole file. Placeholders, such as // ... rest ..., are forbidden.", false),
            ("Use no shortcuts, for example:\n// ... existing code ...", false),
            ("If you write // ... existing code ..., it ends up in the file.", false),
            ("Lines like // ... existing code ... go to disk as they are.", false),
            ("Use quick_edit for // ... existing code ... changes.", false),
            ("不要使用 // ... existing code ... 这样的占位符。", false),
            ("Use it for files, folders, ... and the like.", false),
        ] {
            assert_eq!(
                asks_for([description].into_iter(), &marker, "edit /code"),
                asks,
                "{description}"
            );
        }
    }
}
