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
const FILLS: Cues = Cues::of(
    "replac* fill* substitut* placeholder* template format form where real actual ersetz* platzhalter \
     remplac* reemplaz* substitu* замен* 替换 填 置き換 바꾸",
);
const CONDITIONS: Cues = Cues::of("if wenn falls si se если 如果");
/// A clause of only these gives an example of the one before.
const EXAMPLE_WORDS: Cues =
    Cues::of("for example e g i like such as this so or and z b par exemple por ejemplo 例如");

const CLAUSE_ENDS: [&str; 12] =
    [", ", "; ", ": ", " - ", " — ", " (", " instead ", " but ", "，", "；", "：", "、"];
const SENTENCE_ENDS: [&str; 7] = ["\n", ". ", "! ", "? ", "。", "！", "？"];
/// So many bytes on each side of a mention are read.
const REACH: usize = 300;
/// So many clauses before an example are.
const MOST_CLAUSES: usize = 6;
const MOST_MENTIONS: usize = 32;
const LONGEST_MARKER: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stance {
    Asks,
    Forbids,
}

/// Whether one of the descriptions asks for the marker, and none forbids it. `own_names` has those of
/// the tool and the keys.
pub fn asks_for<'d>(
    descriptions: impl Iterator<Item = &'d str>,
    marker: &Marker,
    own_names: &str,
) -> bool {
    let of_description = |text: &'d str| {
        let mentions = mentions(text, marker);
        // Only blanks are left of each, or the dots of one would end the sentence of the next.
        let mut masked = text.as_bytes().to_vec();
        mentions.iter().for_each(|span| masked[span.clone()].fill(b'_'));
        let masked = String::from_utf8_lossy(&masked).into_owned();
        Vec::from_iter(mentions.into_iter().filter_map(|span| stance(&masked, span, own_names)))
    };
    let stances = Vec::from_iter(descriptions.flat_map(of_description));
    stances.contains(&Stance::Asks) && !stances.contains(&Stance::Forbids)
}

/// Whether the sentence around `span` says not to write what stands there.
pub fn is_forbidden(text: &str, span: Range<usize>) -> bool {
    let words = sentence_around(text, span);
    NEGATIONS.any_of(&words) || FORBIDS.any_of(&words)
}

/// Whether it says to put something else in its place.
pub fn is_to_be_filled(text: &str, span: Range<usize>) -> bool {
    FILLS.any_of(&sentence_around(text, span))
}

fn sentence_around(text: &str, span: Range<usize>) -> Vec<String> {
    let (before, after) = around(text, span);
    words_in(&[last_of(before, &SENTENCE_ENDS), " ", first_of(after, &SENTENCE_ENDS)].concat())
}

/// A tool that asks for one note of omitted code takes any other.
fn mentions(text: &str, Marker { rule, text: value, span, .. }: &Marker) -> Vec<Range<usize>> {
    let own = value.part(span.clone()).trim();
    let copies = text.match_indices(own).map(|(at, _)| at..at + own.len());
    let notes = std::iter::successors(next_note(text, 0), |last| next_note(text, last.end));
    let notes = notes.take_while(|_| *rule == Rule::OmittedCode);
    copies.take(MOST_MENTIONS).chain(notes.take(MOST_MENTIONS)).collect()
}

/// Words after a comment's marks and an ellipsis, or between two ellipses.
fn next_note(text: &str, mut from: usize) -> Option<Range<usize>> {
    let dots = |from: usize| {
        let mut marks = text.part(from..).match_indices(['.', '…']).map(|(at, _)| from + at);
        let is_ellipsis =
            |&at: &usize| text.part(at..).starts_with("...") || text.part(at..).starts_with('…');
        // Both are three bytes long.
        marks.find(is_ellipsis).map(|at| at..at + 3)
    };
    loop {
        let opening = dots(from)?;
        let (_, ahead) = around(text, opening.clone());
        let line = first_of(ahead, &["\n", "`", "'", "\"", ", ", ". "]);
        let is_near =
            |closing: &Range<usize>| closing.start - opening.end <= line.len().min(LONGEST_MARKER);
        let closing = dots(opening.end).filter(is_near);
        let is_comment =
            text.part(..opening.start).trim_end_matches(' ').ends_with(['/', '#', '*', '-']);
        match closing {
            Some(closing) => return Some(opening.start..closing.end),
            None if is_comment => return Some(opening),
            None => from = opening.end,
        }
    }
}

fn stance(text: &str, span: Range<usize>, own_names: &str) -> Option<Stance> {
    let (before, after) = around(text, span);
    let (head, tail) = (last_of(before, &SENTENCE_ENDS), first_of(after, &SENTENCE_ENDS));
    let sentence = [head, " ", tail].concat();
    let clause =
        words_in(&[last_of(head, &CLAUSE_ENDS), " ", first_of(tail, &CLAUSE_ENDS)].concat());
    let is_name =
        |word: &&str| word.trim_matches('_').contains('_') && word.contains(char::is_alphabetic);
    let mut names =
        sentence.split(|mark: char| !mark.is_ascii_alphanumeric() && mark != '_').filter(is_name);
    if names.any(|name| !own_names.contains(name.trim_matches('_'))) {
        return None;
    }
    // "Never leave code out without it" is a way to ask for it.
    let negations = clause.iter().filter(|word| NEGATIONS.has(word)).count();
    if negations == 2 && WITHOUT.any_of(&clause) {
        return Some(Stance::Asks);
    }
    if HARMS.any_of(&words_in(&sentence)) {
        return Some(Stance::Forbids);
    }
    if !clause.iter().all(|word| EXAMPLE_WORDS.has(word)) {
        return of_clause(&clause);
    }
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

fn around(text: &str, span: Range<usize>) -> (&str, &str) {
    let start = (span.start.saturating_sub(REACH)..).find(|&at| text.is_char_boundary(at));
    let end = (0..=text.len().min(span.end + REACH)).rfind(|&at| text.is_char_boundary(at));
    (
        text.part(start.unwrap_or(span.start)..span.start),
        text.part(span.end..end.unwrap_or(span.end)),
    )
}

/// The text before the first of these ends.
fn first_of<'t>(text: &'t str, ends: &[&str]) -> &'t str {
    text.part(..ends.iter().filter_map(|end| text.find(end)).min().unwrap_or(text.len()))
}

/// The text after the last of these ends.
fn last_of<'t>(text: &'t str, ends: &[&str]) -> &'t str {
    text.part(ends.iter().filter_map(|end| Some(text.rfind(end)? + end.len())).max().unwrap_or(0)..)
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
