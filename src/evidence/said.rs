//! Reads what the user said and what the tools gave back, in any provider's format.

use crate::json::{Kind, Node, Tree, decode};
use crate::outcome::is_feedback;
use crate::text::is_among;

/// The keys of a request's history.
const HISTORIES: &str = "messages input contents";
/// The roles and the keys under which a tool's result stands.
const RESULT_ROLES: &str = "tool function ipython";
const RESULT_KEYS: &str = "functionResponse function_response toolResult";
/// Under these keys, a message holds no text of its own.
const NO_TEXT: &str = "role type id name tool_call_id tool_use_id call_id toolUseId cache_control source \
    image_url inlineData inline_data image document file status";

#[derive(Default)]
pub struct Said {
    pub by_user: Vec<String>,
    /// The lines of all results, without their numbers and indents. An empty one parts two results.
    read: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Speaker {
    User,
    Tool,
    Other,
}

impl Said {
    /// `root` is a request, or a list of messages.
    pub fn of(root: Node) -> Self {
        let histories = root.entries().filter(|(key, _)| is_among(key.as_bytes(), HISTORIES));
        let mut pending = match root.kind() {
            Kind::Array => vec![(root, Speaker::User)],
            _ => histories.map(|(_, history)| (history, Speaker::User)).collect(),
        };
        let mut said = Self::default();
        while let Some((node, outer)) = pending.pop() {
            // Nothing in a tool's result speaks for the user, whatever role it claims.
            let speaker =
                if outer == Speaker::Tool { outer } else { speaker_of(node).unwrap_or(outer) };
            if node.kind() == Kind::String {
                said.add(&decode(node.text()), speaker);
            }
            for (key, inner) in node.entries() {
                if is_among(key.as_bytes(), NO_TEXT) {
                    continue;
                }
                let is_result = is_among(key.as_bytes(), RESULT_KEYS);
                pending.push((inner, if is_result { Speaker::Tool } else { speaker }));
            }
        }
        said
    }

    /// Whether a tool's result has these lines in a row.
    pub fn has_read(&self, lines: &[&str]) -> bool {
        memchr::memmem::find(self.read.as_bytes(), lines.join("\n").as_bytes()).is_some()
    }

    fn add(&mut self, text: &str, speaker: Speaker) {
        // The gate's own feedback may quote the marker that it refused.
        if speaker == Speaker::Other || is_feedback(text) {
            return;
        }
        if speaker == Speaker::User {
            self.by_user.push(text.replace("\r\n", "\n"));
        } else {
            self.add_result(text);
        }
    }

    /// Many tools give their result as JSON in a string, so each string in that counts too.
    fn add_result(&mut self, text: &str) {
        let is_json = text.starts_with(['{', '['])
            && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
        if is_json {
            let tree = Tree::new(text);
            for string in tree.root().descendants().filter(|node| node.kind() == Kind::String) {
                self.add_lines(&decode(string.text()));
            }
        }
        self.add_lines(text);
    }

    fn add_lines(&mut self, text: &str) {
        for line in text.lines().map(without_number).filter(|line| !line.is_empty()) {
            self.read.extend([line, "\n"]);
        }
        self.read.push('\n');
    }
}

/// Whose words an object holds. `None` if it does not say, as `{"type": "text", ...}` does not.
fn speaker_of(node: Node) -> Option<Speaker> {
    if node.kind() != Kind::Object {
        return None;
    }
    let field =
        |name| node.entries().find(|(key, _)| key == name).map(|(_, value)| decode(value.text()));
    let kind = field("type").unwrap_or_default();
    if matches!(&*kind, "tool_result" | "tool-result") || kind.ends_with("_call_output") {
        return Some(Speaker::Tool);
    }
    match field("role").as_deref() {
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
    let after_number = numbered.trim_start_matches(|digit: char| digit.is_ascii_digit());
    if after_number.len() == numbered.len() {
        return line;
    }
    if after_number.is_empty() {
        return "";
    }
    let text = after_number.trim_start_matches(' ').strip_prefix(['\t', '→', '|', ':', '│']);
    text.unwrap_or(line).trim()
}
