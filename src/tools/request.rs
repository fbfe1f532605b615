//! What a whole request says beside its tools: which may be called, and how long the reply may be.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{member, qualified};

/// Where a request may limit the tokens of its reply. Dots part the keys of a path.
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
/// Where it may say how many replies it wants.
const REPLY_COUNTS: [&str; 2] = ["n", "generationConfig.candidateCount"];
/// Where it may choose among its tools.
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

#[derive(Debug, Default)]
pub struct Request {
    pub token_limit: Option<u64>,
    /// The only tools that may be called, if the request narrows them.
    pub chosen: Option<BTreeSet<String>>,
    pub allows_only_one: bool,
}

impl Request {
    pub fn of(body: &Value) -> Self {
        let chosen = CHOICES.iter().find_map(|path| at(body, path)).and_then(chosen);
        let flag = |path| at(body, path)?.as_bool();
        let allows_only_one = flag("parallelToolCalls") == Some(false)
            || flag("toolChoice.disableParallelToolUse") == Some(true);
        let token_limit = token_limit(|path| Some(at(body, path)?.as_f64()? as u64));
        Self { token_limit, chosen, allows_only_one }
    }
}

/// The most tokens that the response may use. `number_at` gives the number at a path of the request.
pub fn token_limit(number_at: impl Fn(&str) -> Option<u64>) -> Option<u64> {
    let number = |path: &&str| number_at(path).filter(|&number| number > 0);
    // The usage is a sum over all replies, so the limit must be one too.
    let replies = REPLY_COUNTS.iter().find_map(number).unwrap_or(1);
    Some(TOKEN_LIMITS.iter().find_map(number)?.saturating_mul(replies))
}

/// The names that a choice of tools allows. `None` if it allows them all.
fn chosen(choice: &Value) -> Option<BTreeSet<String>> {
    let mode = choice.as_str().or(choice["type"].as_str()).or(choice["mode"].as_str());
    if mode.is_some_and(|mode| mode.eq_ignore_ascii_case("none")) {
        return Some(BTreeSet::new());
    }
    let lists = ["allowedTools.tools", "tools", "allowedFunctionNames"];
    if let Some(list) = lists.iter().find_map(|path| at(choice, path)?.as_array()) {
        // Gemini's `{"mode": "ANY", "allowedFunctionNames": []}` narrows nothing.
        let is_unset = list.is_empty() && choice["type"].is_null();
        return (!is_unset).then(|| list.iter().filter_map(name_in).collect());
    }
    // `"auto"` is a mode, and no tool's name.
    if choice.is_string() {
        return None;
    }
    if let Some(name) = name_in(choice) {
        return Some(BTreeSet::from([name]));
    }
    match choice["type"].as_str()? {
        "auto" | "any" | "required" => None,
        // A choice of a hosted tool, such as `{"type": "web_search"}`, allows no function.
        _ => Some(BTreeSet::new()),
    }
}

/// The qualified name of the tool that `entry` refers to.
pub fn name_in(entry: &Value) -> Option<String> {
    let names = [
        entry,
        &entry["name"],
        &entry["function"]["name"],
        &entry["custom"]["name"],
        &entry["tool"]["name"],
    ];
    Some(qualified(entry["namespace"].as_str(), names.into_iter().find_map(Value::as_str)?))
}

fn at<'v>(body: &'v Value, path: &str) -> Option<&'v Value> {
    path.split('.').try_fold(body, member)
}
