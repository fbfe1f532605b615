//! Finds the tool that a call names, or says why the call cannot run.

use std::collections::{BTreeSet, HashMap};

use super::{Schemas, Tool, Tools, names, qualified};
use crate::json::{clip, quote};
use crate::rule::Rule;
use crate::verify::{NameIndex, by_likeness};

/// How many tools the feedback names.
const MOST_NAMED: usize = 5;
/// How much the feedback quotes of an unknown name.
const LONGEST_QUOTED_NAME: usize = 80;

/// The tool that a call names.
pub struct Found<'a> {
    /// Its name as it is listed, without its namespace.
    pub name: &'a str,
    pub(crate) tool: &'a Tool,
    qualified: &'a str,
}

/// The other names by which a call may mean a tool.
#[derive(Debug, Default)]
pub struct Aliases {
    /// The tools that each [`folded`] name may stand for.
    by_folded_name: HashMap<String, Vec<String>>,
    /// The tool that each portable name stands for, where that is not its own.
    by_portable_name: HashMap<String, String>,
}

impl Aliases {
    /// Also gives each tool its portable name.
    pub(super) fn assign(tools: &mut Schemas) -> Self {
        let mut aliases = Self::default();
        for name in Vec::from_iter(tools.keys().cloned()) {
            aliases.by_folded_name.entry(folded(&name)).or_default().push(name.clone());
            let mut portable = names::portable(&name);
            if portable != name {
                if tools.contains_key(&portable) || aliases.by_portable_name.contains_key(&portable)
                {
                    portable = names::distinct(&name);
                }
                aliases.by_portable_name.insert(portable.clone(), name.clone());
            }
            tools.entry(name).or_default().portable_name = portable;
        }
        aliases
    }
}

impl Tools {
    pub(crate) fn lists(&self, name: &str) -> bool {
        self.0.schemas.contains_key(name)
    }

    /// The tool with this name or, failing that, the only one with another spelling of it.
    pub(crate) fn find(&self, namespace: Option<&str>, name: &str) -> Option<Found<'_>> {
        let written = qualified(namespace, name);
        if let Some(found) = self.listed_as(&written, namespace) {
            return Some(found);
        }
        // A function that a tool search loaded comes in a namespace of its own name.
        if namespace == Some(name)
            && let Some(found) = self.listed_as(name, None)
        {
            return Some(found);
        }
        let Aliases { by_folded_name, by_portable_name } = &self.0.aliases;
        if namespace.is_none()
            && let Some(listed) = by_portable_name.get(name)
        {
            return self.listed_as(listed, None);
        }
        match &by_folded_name.get(&folded(&written))?[..] {
            [only] => self.listed_as(only, namespace),
            _ => None,
        }
    }

    /// The tool with just this `qualified` name, which must be in the `namespace` if there is one.
    fn listed_as(&self, qualified: &str, namespace: Option<&str>) -> Option<Found<'_>> {
        let (qualified, tool) = self.0.schemas.get_key_value(qualified)?;
        let name = match namespace {
            Some(namespace) => qualified.strip_prefix(namespace)?.strip_prefix('.')?,
            None => qualified,
        };
        Some(Found { name, tool, qualified })
    }

    /// Why a call to this name cannot run, in words for the model. With `suggests`, the words for an
    /// unknown name go on to name some tools.
    pub(crate) fn objection(
        &self,
        namespace: Option<&str>,
        name: &str,
        suggests: bool,
    ) -> Option<(Rule, String)> {
        let Some(found) = self.find(namespace, name) else {
            let name = qualified(namespace, name);
            let mut message = format!("there is no tool \"{}\"", clip(&name, LONGEST_QUOTED_NAME));
            if suggests {
                message += &self.suggestion_for(&name);
            }
            return Some((Rule::UnknownTool, message));
        };
        let chosen = self.0.request.chosen.as_ref()?;
        let is_chosen = chosen.contains(found.qualified)
            || chosen.contains(found.name)
            || namespace.is_some_and(|namespace| chosen.contains(namespace));
        (!is_chosen).then(|| (Rule::ForbiddenTool, what_is_allowed(chosen)))
    }

    fn suggestion_for(&self, unknown: &str) -> String {
        let all = &self.0.schemas;
        let ranked = by_likeness(unknown, all.keys().map(String::as_str));
        let which = if all.len() > MOST_NAMED { "nearest" } else { "tools" };
        format!("; the {which} are {}", first_few(ranked.iter().map(|&(_, name)| name)))
    }

    /// Whether `name` may be that of a tool which the list leaves out. It is not if it is damaged, is
    /// a counter such as `call_1`, or is a slip of the pen from a listed name.
    pub(crate) fn may_lack(&self, name: &str) -> bool {
        let is_counter = name.trim_start_matches("call_").bytes().all(|byte| byte.is_ascii_digit());
        self.0.request.chosen.is_none()
            && names::is_made_of(name, ".")
            && !is_counter
            && NameIndex::of(self.unqualified_names()).slipped_from(name).is_none()
    }

    pub(crate) fn is_any_named_in(&self, text: &str) -> bool {
        self.unqualified_names().any(|name| text.contains(name))
    }

    fn unqualified_names(&self) -> impl Iterator<Item = &str> {
        self.0.schemas.keys().filter_map(|name| name.rsplit('.').next())
    }
}

fn what_is_allowed(chosen: &BTreeSet<String>) -> String {
    let allowed = if chosen.is_empty() {
        "no tool".to_owned()
    } else {
        format!("only {}", first_few(chosen.iter().map(String::as_str)))
    };
    format!("this request allows {allowed} to be called")
}

fn first_few<'n>(names: impl Iterator<Item = &'n str>) -> String {
    Vec::from_iter(names.take(MOST_NAMED).map(quote)).join(", ")
}

/// A name without its case, its separators, and the prefix that OpenAI's prompts give it:
/// `functions.Get_Weather` is `getweather`.
fn folded(name: &str) -> String {
    let name = name.to_lowercase();
    let name = name.strip_prefix("functions.").unwrap_or(&name);
    let characters: Vec<_> = name.chars().collect();
    let is_digit = |at: usize| characters.get(at).is_some_and(char::is_ascii_digit);
    // Between two digits a separator has meaning: `v1_12` is not `v11_2`.
    let is_between_digits = |at: usize| at > 0 && is_digit(at - 1) && is_digit(at + 1);
    let is_kept = |&at: &usize| !" _-.".contains(characters[at]) || is_between_digits(at);
    (0..characters.len()).filter(is_kept).map(|at| characters[at]).collect()
}
