//! What each rule's example needs beside its input.

use jmend::{Checks, Options, Rule, Schema, Source, Tools};

/// The example's `schema`, `tools`, `command` or the like.
pub fn file(rule: Rule, kind: &str) -> Option<&'static str> {
    rule.example().files.iter().find(|file| file.0 == kind).map(|file| file.1)
}

/// Whether the input is a response or a text with calls.
pub fn is_of_call(rule: Rule) -> bool {
    file(rule, "command").is_some_and(|command| command.contains("calls"))
}

pub fn options(rule: Rule) -> Options {
    let add = |options: Options, &(kind, text): &(&str, &str)| match kind {
        "schema" => options.schema(Schema::new(text).unwrap()),
        "source" => options.source(Source::new(text)),
        "checks" => options.checks(Checks::new(text, None).unwrap()),
        "tools" => options.tools(Tools::new(text).unwrap()),
        "command" if text.contains("--in-text") => options.in_text(),
        _ => options,
    };
    rule.example().files.iter().fold(Options::new().coerce(rule), add)
}
