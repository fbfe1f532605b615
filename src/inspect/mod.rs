//! Findings: reasons to doubt a value that change none of its bytes. One pass over the output.

mod blanks;
mod excuses;
mod findings;
mod inspector;
mod keys;
mod leaks;
mod numbers;
mod purpose;
mod routing;
mod stand_ins;
mod strings;
mod swallowed;
mod written;

pub use excuses::{Evidence, Excuses, Marker};
pub use findings::{Finding, Findings, MOST_OF_A_KIND, Standing};

use crate::rule::RuleSet;
use crate::scan::{self, Job};
use crate::simd::Backend;
use findings::Weigh;
use inspector::Inspector;

/// `input` as text, if it is one strict array or object with no finding. It takes one pass, and
/// `None` proves nothing.
#[inline]
pub fn clear(backend: Backend, input: &[u8], max_depth: usize) -> Option<&str> {
    scan::sift(backend, input, max_depth, Screening)
}

/// The findings in `json`, in no order. `repairs` are the rules that led to it.
pub fn inspect(backend: Backend, json: &str, repairs: RuleSet, weigh: Weigh) -> Vec<Finding> {
    if repairs.is_empty() && clear(backend, json.as_bytes(), usize::MAX).is_some() {
        return Vec::new();
    }
    every_finding(backend, json, repairs, weigh)
}

fn every_finding(backend: Backend, json: &str, repairs: RuleSet, weigh: Weigh) -> Vec<Finding> {
    let mut inspector = Inspector::new(json, repairs, Some(weigh));
    scan::outline(backend, json, &mut inspector);
    inspector.finish();
    inspector.findings.list
}

/// The quick look, which asks only whether there is any finding.
struct Screening;

impl<'a> Job<'a> for Screening {
    type Sifter = Inspector<'a>;

    #[inline(always)]
    fn start(self, json: &'a str) -> Inspector<'a> {
        Inspector::new(json, RuleSet::default(), None)
    }

    #[inline(always)]
    fn is_clear(inspector: &mut Inspector<'a>) -> bool {
        inspector.finish();
        inspector.findings.list.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The sieve's masks must flag whatever the full inspection would find.
    #[test]
    fn the_sieve_clears_nothing_that_has_a_finding() {
        #[rustfmt::skip]
        const PARTS: &[&str] = &[
            r"\n", r"\t", r"\r", r"\b", r"\f", r"\\", r#"\""#, r"\u0000", r"\u202e", r"\u2026", r"\u001b[2D", " ", "    ",
            "a", "src", "ypes.ts", "imes", "rac{1}", "C:", "9", "_", "// ", "# ", "<!-- ", "/* ", "/// ", "{", "}", "[", "]",
            "(", ")", "<", ">", "...", "…", ".", "existing code", "Rest of the file", "the rest of the code", "其余代码不变",
            "truncated", "TRUNCATED", "（已截断）", "and 5 more", "98 more rows", "+3", "\u{202E}", "\u{E0041}", "YOUR_KEY",
            "KEY_HERE", "1_HERE", "ВАШ_", "XXX", "YYYY-MM-DD", "___", "{{x}}", "${x}", "NAME", "</tool_call>", "<|im_end|>",
            "</parameter>", "<parameter=a>", "</arg_value>", "<arg_key>", "<｜tool▁call▁end｜>", r#"", ""#, r#"": 1, ""#,
            "+", "Zeilen ongewijzigd", "\u{FFFD}", r"\ufffd", "analysis to=functions.f", "[a.md](http://a.md)", "</path>", "<b>",
            "your_", "Your ", "key", " here", "【请填写", "】", "Lines 1-5 of 9", "path", "--- ", "9 lines omitted", "' ",
            "<tool_call|>", "assistant", r"<\/tool_call>", "YOUR_KEY~A", "o", "eq", "ew", "$", "~", "%A%", "Output truncated",
        ];
        let mut rng = fastrand::Rng::with_seed(1);
        let mut cleared = 0;
        let mut found = 0;
        for _ in 0..60_000 {
            let text =
                String::from_iter((0..rng.usize(1..6)).map(|_| PARTS[rng.usize(..PARTS.len())]));
            let most_padding = [100, 1100][rng.usize(..2)];
            let pad = " ".repeat(rng.usize(..most_padding));
            let blank = ["", "[Name]"][rng.usize(..2)];
            let json = match rng.usize(..4) {
                0 => format!(r#"[{pad}"{blank}", "{text}"]"#),
                1 => format!(r#"{{{pad}"path": "{text}"}}"#),
                2 => {
                    let numbers = ["1", "200", "3.5", "400.50", "12", "-7"];
                    let each = |_| numbers[rng.usize(..6)].to_owned() + [",", ", "][rng.usize(..2)];
                    format!(r#"{{{pad}"a": [{}100]}}"#, String::from_iter((0..4).map(each)))
                }
                _ => format!(r#"{{{pad}"a": 2, "{text}": 3}}"#),
            };
            let is_strict = serde_json::from_str::<serde::de::IgnoredAny>(&json).is_ok();
            for backend in Backend::available() {
                let is_clear = clear(backend, json.as_bytes(), 16).is_some();
                let has_none = is_strict
                    && every_finding(backend, &json, RuleSet::default(), &|_| Standing::Refused)
                        .is_empty();
                assert!(has_none || !is_clear, "{backend:?} {}", json.replace(&pad, ""));
                cleared += usize::from(is_clear);
                found += usize::from(is_strict && !has_none);
            }
        }
        assert!(cleared > 20_000 && found > 5_000, "{cleared} {found}");
    }
}
