//! The library, in bytes and JSON. `js/src` makes JavaScript of that.

mod answer;
#[cfg(feature = "full")]
mod calls;
#[cfg(feature = "full")]
mod full;
mod live;

use jmend::{Options, Rule};
use wasm_bindgen::prelude::*;

use answer::{answer, failure, splices};

/// Compiled settings.
#[wasm_bindgen]
pub struct Gate {
    options: Options,
    #[cfg(feature = "full")]
    pipeline: Option<jmend::Pipeline>,
}

#[wasm_bindgen]
impl Gate {
    /// For settings that need no schema. The rules have commas between them.
    pub fn plain(
        allow: &str,
        deny: &str,
        max_depth: Option<usize>,
        max_bytes: Option<f64>,
    ) -> Result<Self, JsError> {
        let rules = |list: &str| {
            list.split_terminator(',').map(str::parse).collect::<Result<Vec<Rule>, _>>()
        };
        let mut options = max_depth.into_iter().fold(Options::new(), Options::max_depth);
        options = max_bytes.map(|bytes| bytes as u64).into_iter().fold(options, Options::max_bytes);
        options = rules(allow)?.into_iter().fold(options, Options::allow);
        options = rules(deny)?.into_iter().fold(options, Options::deny);
        options.contradiction().map_or(Ok(()), |cause| Err(JsError::new(&cause)))?;
        Ok(Self {
            options,
            #[cfg(feature = "full")]
            pipeline: None,
        })
    }

    /// Only the best reading, which spares the search for findings. Failing that, throws an answer.
    /// With `may_splice`, the text may come as [`splices`].
    pub fn best(&self, input: Vec<u8>, may_splice: bool) -> Result<String, JsValue> {
        let outcome = self.options.repair(&input).map_err(|error| failure(&error, &input))?;
        let spliced = may_splice.then(|| splices(&outcome)).flatten();
        Ok(spliced.unwrap_or_else(|| outcome.into_json().into_owned()))
    }

    /// An answer: see `answer.rs`.
    pub fn judge(&self, input: Vec<u8>) -> String {
        #[cfg(feature = "full")]
        if let Some(pipeline) = &self.pipeline {
            return match pipeline.read(&input) {
                Ok(reply) => answer(pipeline.run(&reply), reply.text()),
                Err(error) => failure(&error, &input),
            };
        }
        answer(self.options.repair(&input), &input)
    }
}

/// The path and the digits of each integer that a double would round, as JSON.
#[wasm_bindgen]
pub fn long_integers(json: Vec<u8>) -> String {
    use jmend::tokens::{Kind, Tokens, paths, quote};
    const SAFE: u64 = (1 << 53) - 1;
    let json = String::from_utf8(json).unwrap_or_default();
    let is_long = |number: &str| {
        let digits = number.trim_start_matches('-');
        digits.bytes().all(|byte| byte.is_ascii_digit())
            && !digits.parse().is_ok_and(|value: u64| value <= SAFE)
    };
    let scalars = Tokens::new(&json).filter(|token| token.kind == Kind::Scalar);
    let long =
        Vec::from_iter(scalars.map(|token| token.span).filter(|span| is_long(&json[span.clone()])));
    let places = paths(&json, long.iter().map(|span| span.start));
    let pairs = places
        .iter()
        .zip(long)
        .map(|(path, span)| format!("[{},\"{}\"]", quote(path), &json[span]));
    format!("[{}]", Vec::from_iter(pairs).join(","))
}
