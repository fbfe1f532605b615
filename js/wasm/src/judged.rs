//! A value with its verdict.

use jmend::{Error, Input};
use wasm_bindgen::prelude::*;

use crate::Gate;
use crate::answer::{answer, failure};

#[wasm_bindgen]
impl Gate {
    /// The value, if the gate passes it, or nothing if it refuses. Past a limit, throws an answer.
    pub fn passed(&self, text: Vec<u8>) -> Result<Option<String>, JsValue> {
        match self.options.gate(&text) {
            Ok(outcome) => Ok(Some(outcome.into_json().into_owned())),
            Err(error) if jmend::__private::has_report(&error) => Ok(None),
            Err(error) => Err(failure(&error, &text).into()),
        }
    }

    /// The value, if the gate passes it. Otherwise throws an answer.
    pub fn gate(&self, text: Vec<u8>) -> Result<String, JsValue> {
        let passed = self.with_input(&text, |input| {
            let text = input.text();
            let outcome = self.options.gate(input).map_err(|error| failure(&error, text));
            outcome.map(|outcome| outcome.into_json().into_owned())
        });
        Ok(passed.map_err(|error| failure(&error, &text))??)
    }

    /// An answer: see `answer.rs`.
    pub fn repair(&self, text: Vec<u8>) -> String {
        let repair = |input: Input| answer(self.options.repair(input.clone()), input.text());
        self.with_input(&text, repair).unwrap_or_else(|error| failure(&error, &text))
    }
}

impl Gate {
    pub(crate) fn with_input<T>(
        &self,
        text: &[u8],
        work: impl FnOnce(Input) -> T,
    ) -> Result<T, Error> {
        #[cfg(feature = "full")]
        if self.reads_responses {
            return Ok(work(Input::from(&self.options.read(text)?)));
        }
        Ok(work(Input::from(text)))
    }
}
