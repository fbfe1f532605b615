//! The keys and strings that generated documents are made of.

use fastrand::Rng;
use serde_json::Value;

use crate::{corpora, pick};

const KEYS: &str = "id name title path query city count total tags items note url body status \
    kind size owner limit rows steps user_id createdAt max_tokens answer reason options cmd 名前 größe";

#[rustfmt::skip]
const AWKWARD: &[&str] = &[
    "", " ", "plain", "two words", "north, then east", "ratio 3:2", "12", "true", "None", "-",
    "He said \"no\" and left.", "it's the bakers' turn", "\"quoted\"", "5'11\" tall", "a\\b", "ends in \\",
    "https://example.org/a?b=1&c=2#top", "//cdn.example/app.js", "#ff8800", "/* not a comment */", "# Title",
    "if (a[i] == 'x') { return \"y\"; }", "print(f\"{x}\")  # show", "SELECT * FROM t WHERE n = 'O''Hara'",
    "```json\n{\"inner\": [1, 2]}\n```", "Run:\n```sh\nls -l\n```\nDone.", "use `code` here", "{\"a\": 1}", "[1, 2]",
    "{{name}}", "}]", "<think>no</think>", "</think>", "<|im_end|>", "<a href=\"/x\">link</a>", "&quot;x&quot;",
    "line one\nline two", "Plan A:\nGo", "Dear all,\n\n  thanks", "tab\tseparated", "C:\\Users\\Ada\\notes.txt",
    "^\\d{3}-\\w+$", "$\\frac{a}{b} \\times c$", "今日は「晴れ」です。", "他说：“你好，世界”", "面，加蛋：｛大｝", "naïve café",
    "🌿 grows", "well...", "wait, what?", "key: value", "a, b], c", "50% off (today)", "x = {'k': (1, 2)}", "zero\u{200B}width",
];

pub struct Words {
    keys: Vec<String>,
    strings: Vec<String>,
    /// Values that real models wrote or were asked for, small enough to damage.
    pub documents: Vec<Value>,
}

impl Words {
    /// Our own awkward strings.
    pub fn own() -> Self {
        let strings = AWKWARD.iter().map(|&string| string.to_owned()).collect();
        Self { keys: KEYS.split(' ').map(str::to_owned).collect(), strings, documents: Vec::new() }
    }

    /// Ours, and the keys, strings and documents of the real replies and tool calls.
    pub fn with_corpora() -> Self {
        let labelled = corpora::replies().into_iter().filter_map(|reply| reply.label);
        let mut documents: Vec<_> =
            labelled.filter(|label| !label.must_refuse).map(|label| label.expect).collect();
        documents.extend(
            corpora::rows("model-output/tool-calls.jsonl")
                .into_iter()
                .map(|row| row["arguments"].clone()),
        );
        let mut words = Self::own();
        let mut pending: Vec<_> = documents.iter().collect();
        while let Some(value) = pending.pop() {
            match value {
                Value::String(string) => words.strings.push(string.clone()),
                Value::Array(elements) => pending.extend(elements),
                Value::Object(members) => {
                    words.keys.extend(members.keys().cloned());
                    pending.extend(members.values());
                }
                _ => {}
            }
        }
        documents.retain(|document| (3..4000).contains(&document.to_string().len()));
        Self { documents, ..words }
    }

    pub fn key(&self, rng: &mut Rng) -> &str {
        &self.keys[rng.usize(..self.keys.len())]
    }

    /// At least one time in six, it is one of our awkward ones.
    pub fn string(&self, rng: &mut Rng) -> &str {
        if rng.usize(..6) == 0 {
            pick(rng, AWKWARD)
        } else {
            &self.strings[rng.usize(..self.strings.len())]
        }
    }

    pub fn string_where(&self, rng: &mut Rng, test: impl Fn(&str) -> bool) -> Option<&str> {
        (0..400).map(|_| self.string(rng)).find(|string| test(string))
    }
}
