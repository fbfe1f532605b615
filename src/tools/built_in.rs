//! The tools that a provider defines and the client runs. Only their names are known here.

use serde_json::Value;

use super::{member, qualified};

const DESKTOP: &str = "double_click hold_key key left_click left_click_drag left_mouse_down \
    left_mouse_up middle_click mouse_move right_click screenshot scroll triple_click type wait zoom";
const BROWSER: &str = "close_tab find form_input get_page_text hover list_tabs navigate new_tab \
    read_page scroll_to switch_tab";

/// One of Anthropic's toolsets. Spaces part the names of its members.
struct Toolset {
    name: &'static str,
    on_by_default: [&'static str; 2],
    off_by_default: &'static str,
}

const TOOLSETS: [Toolset; 2] = [
    Toolset { name: "computer", on_by_default: [DESKTOP, "cursor_position"], off_by_default: "" },
    Toolset {
        name: "browser",
        on_by_default: [DESKTOP, BROWSER],
        off_by_default: "file_upload javascript_exec read_console read_network",
    },
];

/// The functions of Gemini's `computerUse`, in each of its generations.
const COMPUTER_USE: &str = "open_web_browser click_at hover_at type_text_at scroll_document scroll_at \
    wait_5_seconds go_back go_forward search navigate key_combination drag_and_drop click double_click \
    triple_click middle_click right_click mouse_down mouse_up move type wait press_key key_down key_up \
    hotkey take_screenshot scroll";

/// The qualified names of the built-in tools that `entry` of a list stands for.
pub fn names_in(entry: &Value) -> Vec<String> {
    if let Some(toolset) = Toolset::of(entry) {
        toolset.enabled(&entry["configs"])
    } else if let Some(settings) = member(entry, "computerUse") {
        computer_use(settings)
    } else {
        Vec::new()
    }
}

impl Toolset {
    /// The type of a toolset is its name, `_toolset_` and a version.
    fn of(entry: &Value) -> Option<&'static Self> {
        let (name, _version) = entry["type"].as_str()?.split_once("_toolset_")?;
        TOOLSETS.iter().find(|toolset| toolset.name == name)
    }

    fn enabled(&self, configs: &Value) -> Vec<String> {
        let setting = |name: &str| configs[name]["enabled"].as_bool();
        let on = self.on_by_default.iter().flat_map(|list| list.split(' '));
        let left_on = on.filter(|name| setting(name) != Some(false));
        let off = self.off_by_default.split_terminator(' ');
        let turned_on = off.filter(|name| setting(name) == Some(true));
        left_on.chain(turned_on).map(|name| qualified(Some(self.name), name)).collect()
    }
}

fn computer_use(settings: &Value) -> Vec<String> {
    let excluded = member(settings, "excludedPredefinedFunctions").and_then(Value::as_array);
    let is_excluded =
        |name: &str| excluded.is_some_and(|excluded| excluded.iter().any(|other| other == name));
    COMPUTER_USE.split(' ').filter(|name| !is_excluded(name)).map(str::to_owned).collect()
}
