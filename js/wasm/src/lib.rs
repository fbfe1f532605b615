//! The library, in bytes and JSON. `js/src` makes JavaScript of that.

mod answer;
#[cfg(feature = "full")]
mod calls;
#[cfg(feature = "full")]
mod exchange;
#[cfg(feature = "full")]
mod full;
#[cfg(feature = "core")]
mod judged;
#[cfg(feature = "core")]
mod live;
#[cfg(not(feature = "core"))]
mod values;

use jmend::__private::{Scoped, Settings, Slice};
use jmend::Options;
use wasm_bindgen::prelude::*;

/// Compiled settings.
#[wasm_bindgen]
pub struct Gate {
    options: Options,
    /// A text is a provider's response.
    #[cfg_attr(not(feature = "full"), expect(dead_code))]
    reads_responses: bool,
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
            list.split_terminator(',').map(str::parse).collect::<Result<Vec<Scoped>, _>>()
        };
        let settings = Settings {
            allow: rules(allow)?,
            deny: rules(deny)?,
            max_depth,
            max_bytes: max_bytes.map(|bytes| bytes as u64),
            ..Settings::default()
        };
        Ok(Self { options: settings.plain()?, reads_responses: false })
    }
}

/// The path and the digits of each integer that a double would round, as JSON.
#[wasm_bindgen]
pub fn long_integers(json: Vec<u8>) -> String {
    use jmend::__private::{Kind, Tokens, paths, quote};
    const SAFE: u64 = (1 << 53) - 1;
    let json = String::from_utf8(json).unwrap_or_default();
    let is_long = |number: &str| {
        let digits = number.trim_start_matches('-');
        digits.bytes().all(|byte| byte.is_ascii_digit())
            && !digits.parse().is_ok_and(|value: u64| value <= SAFE)
    };
    let scalars = Tokens::new(&json).filter(|token| token.kind == Kind::Scalar);
    let long = Vec::from_iter(
        scalars.map(|token| token.span).filter(|span| is_long(json.part(span.clone()))),
    );
    let places = paths(&json, long.iter().map(|span| span.start));
    let pairs = places
        .iter()
        .zip(long)
        .map(|(path, span)| format!("[{},\"{}\"]", quote(path), json.part(span)));
    format!("[{}]", Vec::from_iter(pairs).join(","))
}
