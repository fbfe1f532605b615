//! A retry, which JavaScript drives step by step.

use jmend::{Outcome, Retry};
use wasm_bindgen::prelude::*;

use crate::Gate;
use crate::answer::{answer, failure};

#[wasm_bindgen]
pub struct Exchange {
    exchange: jmend::parts::Exchange,
    gates: bool,
}

#[wasm_bindgen]
impl Gate {
    /// Throws an answer if `first` cannot be read.
    pub fn exchange(
        &self,
        first: &[u8],
        gates: bool,
        retries: Option<usize>,
        prompt: &str,
    ) -> Result<Exchange, JsValue> {
        let retries = retries.unwrap_or(jmend::Options::DEFAULT_RETRIES);
        // JavaScript says which replies are responses.
        let retry =
            Retry::new(self.options.clone()).retries(retries).prompt(prompt).or_plain_text();
        let retry = if gates { retry } else { retry.best_effort() };
        let exchange = self.with_input(first, |input| retry.start(input));
        Ok(Exchange { exchange: exchange.map_err(|error| failure(&error, first))?, gates })
    }
}

#[wasm_bindgen]
impl Exchange {
    pub fn prompt(&self) -> Option<String> {
        self.exchange.prompt().map(str::to_owned)
    }

    pub fn reply(&mut self, reply: &[u8], is_response: bool) {
        match is_response {
            true => self.exchange.reply_in_response(reply),
            false => self.exchange.reply(reply),
        }
    }

    pub fn fail(&mut self, cause: &str) {
        self.exchange.fail(&cause);
    }

    /// Gives an answer. This frees the exchange.
    pub fn finish(self) -> String {
        let result = self.exchange.finish();
        let input = result.as_ref().map(|outcome| outcome.input().to_vec()).unwrap_or_default();
        answer(if self.gates { result.and_then(Outcome::gate) } else { result }, &input)
    }
}
