//! What `jmend run` says at the end, since it has kept off the terminal until then.

use std::collections::VecDeque;

use jmend::__private::relay::Ruling;
use jmend::Verdict;
use jmend_serve::Traffic;

use crate::diagnostics::count;

const MOST_LINES: usize = 5;
const NOTHING_CAME: &str = "no request came through the proxy, so nothing was gated. The command may take \
    its base URL from its own settings or login, and not from OPENAI_BASE_URL, ANTHROPIC_BASE_URL, \
    OLLAMA_HOST or GOOGLE_GEMINI_BASE_URL. If so, start jmend serve and put its address there";

#[derive(Default)]
pub struct Summary {
    passed: usize,
    repaired: usize,
    lifted: usize,
    refused: usize,
    /// The last lines of the log that tell of a refusal or a failure.
    troubles: VecDeque<String>,
}

impl Summary {
    pub fn count_refusal(&mut self) {
        self.refused += 1;
    }

    /// Counts an accepted call that went out to the client.
    pub fn count_sent(&mut self, ruling: &Ruling) {
        if ruling.is_in_text {
            self.lifted += 1;
        } else if ruling.report.verdict == Verdict::Accept {
            self.passed += 1;
        } else {
            self.repaired += 1;
        }
    }

    pub fn note_trouble(&mut self, line: String) {
        self.troubles.retain(|earlier| *earlier != line);
        self.troubles.push_back(line);
        self.troubles.drain(..self.troubles.len().saturating_sub(MOST_LINES));
    }

    pub fn lines(&self, Traffic { arrived, gated }: Traffic, observes: bool) -> Vec<String> {
        let Self { passed, repaired, lifted, refused, troubles } = self;
        let last = match (arrived, gated) {
            (0, _) => NOTHING_CAME.to_owned(),
            (_, 0) => format!(
                "{} came, but no model answered one, so nothing was gated",
                count(arrived as usize, "request")
            ),
            _ => format!(
                "{} {}: {passed} passed, {repaired} repaired, {lifted} lifted from text, {refused} refused",
                if observes { "only observed the calls of" } else { "gated the calls of" },
                count(gated as usize, "request"),
            ),
        };
        troubles.iter().cloned().chain([last]).collect()
    }
}
