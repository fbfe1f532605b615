//! Rules that are allowed or denied only for one tool, or at one path.

use std::fmt;
use std::str::FromStr;

use super::{Rule, RuleSet, Trust, UnknownRule};
use crate::json::segments;

const ANY: &str = "*";

/// Where a rule is allowed or denied: `edit_file`, `edit_file/code_edit`, or `/content` for any tool
/// or plain value.
///
/// The path is a JSON Pointer, and covers all that lies under it. A `*` stands for any key or index,
/// or for any run of characters in a tool's name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scope {
    tool: Option<String>,
    path: Vec<String>,
}

/// A rule as `--allow` and `--deny` take it: `omitted-code`, or `omitted-code@edit_file`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Scoped {
    pub rule: Rule,
    pub scope: Scope,
}

/// The text names no rule, or has no scope after its `@`.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum ScopeError {
    #[error(transparent)]
    Rule(#[from] UnknownRule),
    #[error("{0:?} is no scope; write a tool, a /path, or tool/path")]
    Scope(String),
}

impl Scope {
    pub(crate) fn is_everywhere(&self) -> bool {
        self.tool.is_none() && self.path.is_empty()
    }

    /// A scope that still names a tool covers nothing: [`Scopes::for_tool`] takes the name off.
    fn covers(&self, pointer: &str) -> bool {
        let mut steps = segments(pointer);
        let is_next = |key: &String| steps.next().is_some_and(|step| key == ANY || *key == step);
        self.tool.is_none() && self.path.iter().all(is_next)
    }
}

impl FromStr for Scope {
    type Err = ScopeError;

    fn from_str(text: &str) -> Result<Self, ScopeError> {
        // A slash at the end, or an unset variable in a shell, must not widen it unseen.
        if text.is_empty() || text.ends_with('/') || text.trim() != text {
            return Err(ScopeError::Scope(text.to_owned()));
        }
        // The tool's name is escaped as a pointer's segment is.
        let tool = segments(&format!("/{text}")).next().filter(|tool| !tool.is_empty());
        Ok(Self { tool, path: segments(text).collect() })
    }
}

impl FromStr for Scoped {
    type Err = ScopeError;

    fn from_str(text: &str) -> Result<Self, ScopeError> {
        Ok(match text.split_once('@') {
            Some((rule, scope)) => Self { rule: rule.parse()?, scope: scope.parse()? },
            None => Self { rule: text.parse()?, scope: Scope::default() },
        })
    }
}

impl<'de> serde::Deserialize<'de> for Scoped {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

/// With its `@`, or nothing if it is everywhere.
impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_everywhere() {
            return Ok(());
        }
        let escaped = |name: &String| name.replace('~', "~0").replace('/', "~1");
        write!(f, "@{}", self.tool.as_ref().map(escaped).unwrap_or_default())?;
        for key in &self.path {
            write!(f, "/{}", escaped(key))?;
        }
        Ok(())
    }
}

/// The rules that are allowed or denied in some scope, and not everywhere.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scopes {
    pub allowed: Vec<Scoped>,
    pub denied: Vec<Scoped>,
}

impl Scopes {
    /// The scopes that hold in a call to the tool with these names, with only their paths left.
    pub fn for_tool(&self, names: &[&str]) -> Self {
        let holds = |Scoped { scope, .. }: &&Scoped| {
            let is_named = |pattern: &String| names.iter().any(|name| is_match(pattern, name));
            scope.tool.as_ref().is_none_or(is_named)
        };
        let without_tool = |Scoped { rule, scope }: &Scoped| Scoped {
            rule: *rule,
            scope: Scope { tool: None, path: scope.path.clone() },
        };
        let narrowed = |list: &[Scoped]| list.iter().filter(holds).map(without_tool).collect();
        Self { allowed: narrowed(&self.allowed), denied: narrowed(&self.denied) }
    }

    /// Whether the trust in `rule` may depend on the path.
    pub fn concern(&self, rule: Rule) -> bool {
        let mut all = self.allowed.iter().chain(&self.denied);
        all.any(|each| each.rule == rule && !each.scope.path.is_empty())
    }

    /// `trust` with what holds at `pointer`.
    pub fn trust_at(&self, mut trust: Trust, pointer: &str) -> Trust {
        let holds_here = |each: &&Scoped| each.scope.covers(pointer);
        for each in self.allowed.iter().filter(holds_here) {
            trust.allowed.insert(each.rule);
        }
        for each in self.denied.iter().filter(holds_here) {
            trust.denied.insert(each.rule);
        }
        trust
    }

    /// `rules` with those that are allowed at some path.
    pub fn allowed_somewhere(&self, rules: RuleSet) -> RuleSet {
        let at_paths = self.allowed.iter().filter(|each| each.scope.tool.is_none());
        rules.rules().chain(at_paths.map(|each| each.rule)).collect()
    }
}

/// Whether `name` fits a pattern such as `mcp__*__write`.
fn is_match(pattern: &str, name: &str) -> bool {
    let Some((head, rest)) = pattern.split_once(ANY) else { return pattern == name };
    let (middle, tail) = rest.rsplit_once(ANY).unwrap_or(("", rest));
    let between = name.strip_prefix(head).and_then(|name| name.strip_suffix(tail));
    let Some(mut unmatched) = between else { return false };
    for part in middle.split(ANY) {
        let Some((_, after)) = unmatched.split_once(part) else { return false };
        unmatched = after;
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stands_for_any_run_in_a_name() {
        for (pattern, name, is_it) in [
            ("edit", "edit", true),
            ("edit", "edit_file", false),
            ("mcp__*", "mcp__files__write", true),
            ("*__write", "mcp__files__write", true),
            ("a*b*c", "a-b-c", true),
            ("a*b*c", "a-c-b", false),
            ("ab*ba", "aba", false),
            ("*", "", true),
        ] {
            assert_eq!(is_match(pattern, name), is_it, "{pattern} {name}");
        }
    }

    #[test]
    fn a_scope_is_written_as_it_is_read() {
        for text in ["edit", "edit/code", "/files/*/body", "read~1v2/a~0b"] {
            assert_eq!(text.parse::<Scope>().unwrap().to_string(), format!("@{text}"));
        }
        assert!(["", "/", "edit/", " edit"].iter().all(|text| text.parse::<Scope>().is_err()));
    }
}
