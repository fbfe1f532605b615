//! The tools that a provider defines and the client runs. Only their names are known here.

use serde_json::Value;

const DESKTOP: &str = "double_click hold_key key left_click left_click_drag left_mouse_down \
    left_mouse_up middle_click mouse_move right_click screenshot scroll triple_click type wait zoom";

/// Anthropic's toolsets: each one's name, the members that are on by default, and those that are off.
const TOOLSETS: [(&str, [&str; 2], &str); 2] = [
    ("computer", [DESKTOP, "cursor_position"], ""),
    (
        "browser",
        [
            DESKTOP,
            "close_tab find form_input get_page_text hover list_tabs navigate new_tab read_page scroll_to switch_tab",
        ],
        "file_upload javascript_exec read_console read_network",
    ),
];

/// The functions of Gemini's `computerUse`, in each of its generations.
const COMPUTER_USE: &str = "open_web_browser click_at hover_at type_text_at scroll_document scroll_at \
    wait_5_seconds go_back go_forward search navigate key_combination drag_and_drop click double_click \
    triple_click middle_click right_click mouse_down mouse_up move type wait press_key key_down key_up \
    hotkey take_screenshot scroll";

/// The tools that `entry` of a list stands for, each with its namespace.
pub fn members(entry: &Value) -> Vec<(Option<&'static str>, &'static str)> {
    let kind = entry["type"].as_str().and_then(|kind| kind.split_once("_toolset_"));
    if let Some(&(toolset, on, off)) =
        TOOLSETS.iter().find(|row| Some(row.0) == kind.map(|kind| kind.0))
    {
        let defaults = on.iter().flat_map(|list| list.split(' ')).map(|name| (name, true));
        let all = defaults.chain(off.split_terminator(' ').map(|name| (name, false)));
        let is_on = |&(name, default): &(&str, bool)| {
            entry["configs"][name]["enabled"].as_bool().unwrap_or(default)
        };
        return all.filter(is_on).map(|(name, _)| (Some(toolset), name)).collect();
    }
    let Some(computer) = super::member(entry, "computerUse") else { return Vec::new() };
    let excluded = super::member(computer, "excludedPredefinedFunctions").and_then(Value::as_array);
    let is_on =
        |name: &&str| !excluded.is_some_and(|excluded| excluded.iter().any(|other| other == name));
    COMPUTER_USE.split(' ').filter(is_on).map(|name| (None, name)).collect()
}
