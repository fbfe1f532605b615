//! The prompt that asks again.

use super::Retry;
use super::join::CutList;
use crate::outcome::Report;

pub fn write(
    retry: &Retry,
    schema: Option<String>,
    earlier: &[u8],
    report: &Report,
    list: Option<&CutList>,
) -> String {
    let mut parts =
        Vec::from_iter(retry.prompt.as_deref().map(|prompt| prompt.trim_end().to_owned()));
    let is_news =
        |source: &&str| retry.prompt.as_ref().is_none_or(|prompt| !prompt.contains(source.trim()));
    if let Some(source) = retry.options.source_text().filter(is_news) {
        parts.push(format!("The source text:\n{}", fenced(source)));
    }
    parts.extend(
        schema.map(|schema| format!("The value must fit this schema:\n{}", fenced(&schema))),
    );
    parts.push(format!("Your earlier reply:\n{}", fenced(&String::from_utf8_lossy(earlier))));
    parts.push(match list {
        Some(list) => list.request(),
        None => report.feedback.clone().unwrap_or_default(),
    });
    parts.join("\n\n") + "\n"
}

/// In a fence that the text cannot close.
fn fenced(text: &str) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}\n{}\n{fence}", text.trim_end_matches(['\r', '\n']))
}
