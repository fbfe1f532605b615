//! Looks a marker up in the conversation: did the user give it, or did the model read it?

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::asking::{is_forbidden, is_to_be_filled};
use super::said::Said;
use crate::inspect::Marker;
use crate::json::Tree;
use crate::text::Slice;

/// How many copies of a string in the user's messages are looked at.
const MOST_PLACES: usize = 16;
/// A line with this many letters beside its marker needs no neighbour.
const ENOUGH_LETTERS: usize = 3;
/// How many lines on each side of a marker are searched for one with words.
const MOST_NEIGHBOURS: usize = 4;

/// A request or a list of messages, as JSON. It is read only once something is looked up.
#[derive(Clone)]
pub(crate) struct Conversation(Arc<Unread<dyn AsRef<[u8]> + Send + Sync>>);

struct Unread<Json: ?Sized> {
    said: OnceLock<Said>,
    json: Json,
}

impl std::fmt::Debug for Conversation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Conversation").finish_non_exhaustive()
    }
}

impl Conversation {
    pub fn new(json: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        Self(Arc::new(Unread { said: OnceLock::new(), json }))
    }

    fn said(&self) -> &Said {
        self.0.said.get_or_init(|| {
            let outcome = crate::engine::syntax::repair(self.0.json.as_ref());
            outcome.map(|outcome| Said::of(Tree::new(outcome.json()).root())).unwrap_or_default()
        })
    }

    /// Whether the user wrote the marker's whole string, and meant it to be used each time.
    pub fn user_gave(&self, marker: &Marker, key: &str) -> bool {
        let whole = marker.text.trim();
        let places = self.said().by_user.iter().flat_map(|message| {
            message.match_indices(whole).map(move |(at, _)| (message, at..at + whole.len()))
        });
        let mut places = places.take(MOST_PLACES).peekable();
        places.peek().is_some()
            && places.all(|(message, span)| is_meant_for_use(message, span, marker, key))
    }

    /// Whether a tool's result has the marker's line. A line with little else on it counts only
    /// together with the lines on one side of it.
    pub fn was_read(&self, Marker { text, span, is_in_patch, .. }: &Marker) -> bool {
        let start = text.part(..span.start).rfind('\n').map_or(0, |at| at + 1);
        let end = text.part(span.end..).find('\n').map_or(text.len(), |len| span.end + len);
        let own = unmarked(text.part(start..end), *is_in_patch);
        if letters(own) >= letters(text.part(span.clone())) + ENOUGH_LETTERS {
            return self.said().has_read(&[own]);
        }
        if let Some(mut lines) = neighbours(text.part(..start).lines().rev(), *is_in_patch) {
            lines.reverse();
            lines.push(own);
            if self.said().has_read(&lines) {
                return true;
            }
        }
        let Some(mut lines) = neighbours(text.part(end..).lines(), *is_in_patch) else {
            return false;
        };
        lines.insert(0, own);
        self.said().has_read(&lines)
    }
}

/// Whether the copy of the marker's string at `span` of a user's message is something to use. It may
/// stand in a form to fill in instead, or in a sentence that forbids it.
fn is_meant_for_use(message: &str, span: Range<usize>, marker: &Marker, key: &str) -> bool {
    let whole = marker.text.trim();
    let is_only_marker = marker.text.part(marker.span.clone()).trim() == whole;
    // `"email": "<email>"`, or "Replace <email> with the real one."
    let is_in_form = || {
        ends_in_label(message.part(..span.start), key)
            || (marker.names_key && is_to_be_filled(message, span.clone()))
    };
    if is_only_marker && is_in_form() {
        return false;
    }
    // "Never write TODO." The sentence around a text of several lines says too little about it.
    let is_short = is_only_marker || !whole.contains('\n');
    !(is_short && is_forbidden(message, span))
}

/// Whether `text` ends like `"key": "` or `key=`.
fn ends_in_label(text: &str, key: &str) -> bool {
    let label = text.trim_end_matches(['"', '\'', ' ', '[']).strip_suffix([':', '=']);
    !key.is_empty() && label.is_some_and(|label| label.trim_end_matches(['"', '\'']).ends_with(key))
}

fn letters(text: &str) -> usize {
    text.chars().filter(|letter| letter.is_alphanumeric()).count()
}

/// A line without its indent, and without a patch's mark.
fn unmarked(line: &str, is_in_patch: bool) -> &str {
    match line.strip_prefix(['+', '-']) {
        Some(rest) if is_in_patch => rest.trim(),
        _ => line.trim(),
    }
}

/// The lines up to the first that has words, since a lone `}` stands next to anything.
fn neighbours<'t>(lines: impl Iterator<Item = &'t str>, is_in_patch: bool) -> Option<Vec<&'t str>> {
    let lines = lines.map(|line| unmarked(line, is_in_patch)).filter(|line| !line.is_empty());
    let mut lines = Vec::from_iter(lines.take(MOST_NEIGHBOURS));
    let with_words = lines.iter().position(|line| letters(line) > 0)?;
    lines.truncate(with_words + 1);
    Some(lines)
}
