//! The prompt that asks again.

use super::Retry;
use super::join::CutList;
use crate::outcome::Report;

const SHORTEST_FENCE: usize = "```".len();

/// The prompt that asks to mend the `earlier` reply, or for the rest of its `list`.
pub fn write(
    retry: &Retry,
    schema: Option<String>,
    earlier: &[u8],
    report: &Report,
    list: Option<&CutList>,
) -> String {
    let mut parts = Vec::new();
    if let Some(prompt) = &retry.prompt {
        parts.push(prompt.trim_end().to_owned());
    }
    let is_in_prompt =
        |source: &str| retry.prompt.as_ref().is_some_and(|prompt| prompt.contains(source.trim()));
    if let Some(source) = retry.options.source_text()
        && !is_in_prompt(source)
    {
        parts.push(format!("The source text:\n{}", fenced(source)));
    }
    if let Some(schema) = schema {
        parts.push(format!("The value must fit this schema:\n{}", fenced(&schema)));
    }
    parts.push(format!("Your earlier reply:\n{}", fenced(&String::from_utf8_lossy(earlier))));
    parts.push(match list {
        Some(list) => list.request(),
        None => report.feedback.clone().unwrap_or_default(),
    });
    parts.join("\n\n") + "\n"
}

/// `text` in a fence that it cannot close.
fn fenced(text: &str) -> String {
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(SHORTEST_FENCE.max(longest_run + 1));
    format!("{fence}\n{}\n{fence}", text.trim_end_matches(['\r', '\n']))
}
