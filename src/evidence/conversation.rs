//! What the user said and what the tools gave back, in any provider's format.

use std::sync::{Arc, OnceLock};

use super::asking::{is_forbidden, is_to_be_filled};
use crate::inspect::Marker;
use crate::json::{Kind, Node, Tree, decode};
use crate::outcome::is_feedback;
use crate::text::{Slice, is_among};

/// The keys of a request's history.
const HISTORIES: &str = "messages input contents";
/// The roles, types and keys under which a tool's result stands.
const RESULT_ROLES: &str = "tool function ipython";
const RESULT_KEYS: &str = "functionResponse function_response toolResult";
/// Under these keys, a message holds no text of its own.
const NO_TEXT: &str = "role type id name tool_call_id tool_use_id call_id toolUseId cache_control source \
    image_url inlineData inline_data image document file status";
/// So many places where the user has a string are looked at.
const MOST_PLACES: usize = 16;
/// A line with this many letters beside its marker needs no neighbour.
const ENOUGH_LETTERS: usize = 3;
const MOST_NEIGHBOURS: usize = 4;

/// A request or a list of messages, as JSON. It is read only once something is looked up.
#[derive(Clone)]
pub(crate) struct Conversation(Arc<Unread<dyn AsRef<[u8]> + Send + Sync>>);

struct Unread<Json: ?Sized> {
    said: OnceLock<Said>,
    json: Json,
}

#[derive(Default)]
struct Said {
    by_user: Vec<String>,
    /// The lines of all results, without their numbers and indents. An empty one parts two results.
    read: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Speaker {
    User,
    Tool,
    Other,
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

    /// A marker by itself may stand in a sentence that forbids it, or in a form to fill in.
    pub fn user_gave(&self, Marker { text, span, names_key, .. }: &Marker, key: &str) -> bool {
        let (whole, is_only_marker) = (text.trim(), text.part(span.clone()).trim() == text.trim());
        let is_given = |message: &str, at: usize| {
            let label =
                message.part(..at).trim_end_matches(['"', '\'', ' ', '[']).strip_suffix([':', '=']);
            let is_form = !key.is_empty()
                && label.is_some_and(|label| label.trim_end_matches(['"', '\'']).ends_with(key));
            let is_short = is_only_marker || !whole.contains('\n');
            let is_form = is_form || *names_key && is_to_be_filled(message, at..at + whole.len());
            !(is_only_marker && is_form || is_short && is_forbidden(message, at..at + whole.len()))
        };
        let places = self.said().by_user.iter().flat_map(|message| {
            message.match_indices(whole).map(move |(at, _)| is_given(message, at))
        });
        places.take(MOST_PLACES).reduce(|all, next| all && next) == Some(true)
    }

    pub fn was_read(&self, Marker { text, span, is_in_patch, .. }: &Marker) -> bool {
        let start = text.part(..span.start).rfind('\n').map_or(0, |at| at + 1);
        let end = text.part(span.end..).find('\n').map_or(text.len(), |len| span.end + len);
        let own = unmarked(text.part(start..end), *is_in_patch);
        let has = |lines: &[&str]| {
            memchr::memmem::find(self.said().read.as_bytes(), lines.join("\n").as_bytes()).is_some()
        };
        if letters(own) >= letters(text.part(span.clone())) + ENOUGH_LETTERS {
            return has(&[own]);
        }
        let before = neighbours(text.part(..start).lines().rev(), *is_in_patch);
        let after = neighbours(text.part(end..).lines(), *is_in_patch);
        before.is_some_and(|lines| has(&Vec::from_iter(lines.into_iter().rev().chain([own]))))
            || after.is_some_and(|lines| has(&[&[own], &lines[..]].concat()))
    }
}

fn letters(text: &str) -> usize {
    text.chars().filter(|letter| letter.is_alphanumeric()).count()
}

fn unmarked(line: &str, is_in_patch: bool) -> &str {
    line.strip_prefix(['+', '-']).filter(|_| is_in_patch).unwrap_or(line).trim()
}

/// The lines up to the first that has words, since a lone `}` stands next to anything.
fn neighbours<'t>(lines: impl Iterator<Item = &'t str>, is_in_patch: bool) -> Option<Vec<&'t str>> {
    let lines = lines.map(|line| unmarked(line, is_in_patch)).filter(|line| !line.is_empty());
    let mut lines = Vec::from_iter(lines.take(MOST_NEIGHBOURS));
    lines.truncate(1 + lines.iter().position(|line| letters(line) > 0)?);
    Some(lines)
}

impl Said {
    fn of(root: Node) -> Self {
        let histories = root.entries().filter(|(key, _)| is_among(key.as_bytes(), HISTORIES));
        let mut pending = match root.kind() {
            Kind::Array => vec![(root, Speaker::User)],
            _ => histories.map(|(_, history)| (history, Speaker::User)).collect(),
        };
        let mut said = Self::default();
        while let Some((node, outer)) = pending.pop() {
            let speaker =
                if outer == Speaker::Tool { outer } else { speaker_of(node).unwrap_or(outer) };
            if node.kind() == Kind::String {
                said.add(&decode(node.text()), speaker);
            }
            for (key, inner) in node.entries().filter(|(key, _)| !is_among(key.as_bytes(), NO_TEXT))
            {
                pending.push((
                    inner,
                    if is_among(key.as_bytes(), RESULT_KEYS) { Speaker::Tool } else { speaker },
                ));
            }
        }
        said
    }

    fn add(&mut self, text: &str, speaker: Speaker) {
        match speaker {
            Speaker::Other => {}
            _ if is_feedback(text) => {}
            Speaker::User => self.by_user.push(text.replace("\r\n", "\n")),
            Speaker::Tool => self.add_result(text),
        }
    }

    /// Many tools give their result as JSON in a string.
    fn add_result(&mut self, text: &str) {
        let is_json = text.starts_with(['{', '['])
            && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
        let tree = Tree::new(if is_json { text } else { "null" });
        let strings = tree.root().descendants().filter(|node| node.kind() == Kind::String);
        for text in strings.map(|node| decode(node.text())).chain([text.into()]) {
            let lines = text.lines().map(without_number).filter(|line| !line.is_empty());
            self.read.extend(lines.flat_map(|line| [line, "\n"]).chain(["\n"]));
        }
    }
}

fn speaker_of(node: Node) -> Option<Speaker> {
    let field =
        |name| node.entries().find(|(key, _)| key == name).map(|(_, value)| decode(value.text()));
    let node_is_object = node.kind() == Kind::Object;
    let (role, kind) =
        node_is_object.then(|| (field("role"), field("type").unwrap_or_default()))?;
    match role.as_deref() {
        _ if ["tool_result", "tool-result"].contains(&&*kind) || kind.ends_with("_call_output") => {
            Some(Speaker::Tool)
        }
        Some("user") => Some(Speaker::User),
        Some(role) if is_among(role.as_bytes(), RESULT_ROLES) => Some(Speaker::Tool),
        None if kind.is_empty() || kind.ends_with("text") => None,
        _ => Some(Speaker::Other),
    }
}

/// File readers number their lines: `12→`, `12 | `, `L12: `, or `12` and a tab.
fn without_number(line: &str) -> &str {
    let line = line.trim();
    let numbered = line.strip_prefix('L').unwrap_or(line);
    let rest = numbered.trim_start_matches(|digit: char| digit.is_ascii_digit());
    let text = rest.trim_start_matches(' ').strip_prefix(['\t', '→', '|', ':', '│']);
    text.or(rest.is_empty().then_some(""))
        .filter(|_| rest.len() < numbered.len())
        .unwrap_or(line)
        .trim()
}
