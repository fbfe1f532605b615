//! The changes that a conversation makes to its tools as it goes on.

use serde_json::Value;

use super::request::name_in;

/// The types of item that [`of`] reads.
pub const CHANGES: [&str; 5] = [
    "additional_tools",
    "tool_search_output",
    "tool_addition",
    "tool_removal",
    "configuration_update",
];

pub enum Change<'v> {
    /// Adds the tools of this definition.
    Add(&'v Value),
    Remove(String),
    Clear,
}

/// The changes that the items of a request's `input` or `messages` make, in order.
pub fn of(request: &Value) -> Vec<Change<'_>> {
    let history = items(&request["input"]).chain(items(&request["messages"]));
    let parts = history.flat_map(|item| items(&item["content"]).chain([item]));
    let mut changes = Vec::new();
    for part in parts {
        let tools = &part["tools"];
        match part["type"].as_str() {
            Some("additional_tools" | "tool_search_output") => changes.push(Change::Add(tools)),
            Some("tool_addition") => changes.push(Change::Add(&part["tool"]["definition"])),
            Some("tool_removal") => changes.extend(name_in(&part["tool"]).map(Change::Remove)),
            Some("configuration_update") => add_update(tools, &mut changes),
            _ => {}
        }
    }
    changes
}

/// An `update` has up to three lists: `replace`, `remove` and `add`.
fn add_update<'v>(update: &'v Value, changes: &mut Vec<Change<'v>>) {
    let replace = &update["replace"];
    // An entry with no definition refers to a tool that was defined earlier, and keeps it.
    let keeps_some = items(replace).any(|entry| entry["definition"].is_null());
    if replace.is_array() && !keeps_some {
        changes.push(Change::Clear);
    }
    changes.extend(items(&update["remove"]).filter_map(name_in).map(Change::Remove));
    let added = items(replace).chain(items(&update["add"]));
    changes.extend(added.map(|entry| Change::Add(&entry["definition"])));
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
