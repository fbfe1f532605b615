//! What a whole request says beside its tools: which may be called, and how long the reply may be.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{member, qualified};

const TOKEN_LIMITS: [&str; 8] = [
    "maxCompletionTokens",
    "maxOutputTokens",
    "maxTokens",
    "numPredict",
    "generationConfig.maxOutputTokens",
    "config.maxOutputTokens",
    "inferenceConfig.maxTokens",
    "options.numPredict",
];
const CHOICES: [&str; 5] = [
    "toolChoice",
    "functionCall",
    "toolConfig.toolChoice",
    "toolConfig.functionCallingConfig",
    "config.toolConfig.functionCallingConfig",
];

/// The keys of a request that say which tools may be called.
pub const SETTINGS: [&str; 6] =
    ["tools", "functions", "tool_choice", "toolConfig", "function_call", "parallel_tool_calls"];
/// The types of item that [`changes`] reads.
pub const CHANGES: [&str; 5] = [
    "additional_tools",
    "tool_search_output",
    "tool_addition",
    "tool_removal",
    "configuration_update",
];

#[derive(Debug, Default)]
pub struct Request {
    pub token_limit: Option<u64>,
    /// The only tools that may be called, if it narrows them.
    pub chosen: Option<BTreeSet<String>>,
    pub allows_only_one: bool,
}

fn at<'v>(body: &'v Value, path: &str) -> Option<&'v Value> {
    path.split('.').try_fold(body, member)
}

impl Request {
    pub fn of(body: &Value) -> Self {
        let chosen = CHOICES.iter().find_map(|path| at(body, path)).and_then(chosen);
        let is = |path, flag: bool| at(body, path).is_some_and(|value| *value == flag);
        let allows_only_one =
            is("parallelToolCalls", false) || is("toolChoice.disableParallelToolUse", true);
        let token_limit = token_limit(|path| Some(at(body, path)?.as_f64()? as u64));
        Self { token_limit, chosen, allows_only_one }
    }
}

/// `number_at` gives the number at a path of the request, whose keys are parted by dots.
pub fn token_limit(number_at: impl Fn(&str) -> Option<u64>) -> Option<u64> {
    let number = |path: &&str| number_at(path).filter(|&number| number > 0);
    // The usage is a sum over all choices, so it says nothing of one.
    let choices = ["n", "generationConfig.candidateCount"].iter().find_map(number);
    Some(TOKEN_LIMITS.iter().find_map(number)?.saturating_mul(choices.unwrap_or(1)))
}

fn chosen(choice: &Value) -> Option<BTreeSet<String>> {
    let mode = choice.as_str().or(choice["type"].as_str()).or(choice["mode"].as_str());
    if mode.is_some_and(|mode| mode.eq_ignore_ascii_case("none")) {
        return Some(BTreeSet::new());
    }
    let lists = ["allowedTools.tools", "tools", "allowedFunctionNames"];
    match lists.iter().find_map(|path| at(choice, path)?.as_array()) {
        Some(list) if list.is_empty() && choice["type"].is_null() => None,
        Some(list) => Some(list.iter().filter_map(name_in).collect()),
        None if choice.is_string() => None,
        // A choice of a hosted tool allows no function.
        None => name_in(choice).map(|name| BTreeSet::from([name])).or_else(|| {
            choice["type"]
                .as_str()
                .filter(|kind| !["auto", "any", "required"].contains(kind))
                .map(|_| BTreeSet::new())
        }),
    }
}

fn name_in(entry: &Value) -> Option<String> {
    let names = [
        entry,
        &entry["name"],
        &entry["function"]["name"],
        &entry["custom"]["name"],
        &entry["tool"]["name"],
    ];
    Some(qualified(entry["namespace"].as_str(), names.into_iter().find_map(Value::as_str)?))
}

/// A change to the tools, made in the course of a conversation.
pub enum Change<'v> {
    Add(&'v Value),
    Remove(String),
    Clear,
}

/// The changes that the items of a request's `input` or `messages` make, in order.
pub fn changes(body: &Value) -> Vec<Change<'_>> {
    let list = |value: &'_ Value| value.as_array().map_or(0, Vec::len);
    let items = ["input", "messages"]
        .into_iter()
        .flat_map(|key| (0..list(&body[key])).map(move |index| &body[key][index]));
    let parts =
        items.flat_map(|item| item["content"].as_array().into_iter().flatten().chain([item]));
    let mut changes = Vec::new();
    for part in parts {
        let tools = &part["tools"];
        match part["type"].as_str() {
            Some("additional_tools" | "tool_search_output") => changes.push(Change::Add(tools)),
            Some("tool_addition") => changes.push(Change::Add(&part["tool"]["definition"])),
            Some("tool_removal") => changes.extend(name_in(&part["tool"]).map(Change::Remove)),
            Some("configuration_update") => {
                let entries = |key| tools[key].as_array().into_iter().flatten();
                // A reference keeps a tool that was defined earlier.
                let keeps_some = entries("replace").any(|entry| entry["definition"].is_null());
                changes
                    .extend((tools["replace"].is_array() && !keeps_some).then_some(Change::Clear));
                changes.extend(entries("remove").filter_map(name_in).map(Change::Remove));
                changes.extend(
                    entries("replace")
                        .chain(entries("add"))
                        .map(|entry| Change::Add(&entry["definition"])),
                );
            }
            _ => {}
        }
    }
    changes
}
