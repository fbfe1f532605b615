//! A value with no verdict, which needs the least code.

use jmend::__private::{quote, value_alone};
use jmend::Outcome;
use wasm_bindgen::prelude::*;

use crate::Gate;
use crate::answer::{failure, utf16_len};

#[wasm_bindgen]
impl Gate {
    /// The best reading. Failing that, throws an answer. With `may_splice`, it may come as [`splices`].
    pub fn best(&self, input: Vec<u8>, may_splice: bool) -> Result<String, JsValue> {
        let outcome =
            value_alone(&self.options, &input).map_err(|error| failure(&error, &input))?;
        let spliced = may_splice.then(|| splices(&outcome)).flatten();
        Ok(spliced.unwrap_or_else(|| outcome.into_json().into_owned()))
    }
}

/// Making a string of UTF-8 takes JavaScript longer than the repair. So a long text with few repairs
/// comes as `!` and a list, each with how many units to keep, how many to skip, and what to add.
fn splices(outcome: &Outcome) -> Option<String> {
    const BYTES_PER_REPAIR: usize = 1024;
    let (input, mut at) = (outcome.input(), 0);
    if outcome.records().nth(input.len() / BYTES_PER_REPAIR).is_some() {
        return None;
    }
    let list = outcome.records().map(|record| {
        let (start, end) = (record.span().start as usize, record.span().end as usize);
        let kept = utf16_len(&input[std::mem::replace(&mut at, end)..start]);
        format!("[{kept},{},{}]", utf16_len(&input[start..end]), quote(record.replacement()))
    });
    Some(format!("![{}]", Vec::from_iter(list).join(",")))
}
