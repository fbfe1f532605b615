//! What jmend's tests, benchmarks and fuzzers share. None of it ships.

pub mod corpora;
pub mod cosmetic;
pub mod damage;
pub mod document;
pub mod doors;
pub mod events;
pub mod examples;
pub mod extraction;
pub mod guessed;
pub mod heavy;
pub mod languages;
pub mod promises;
pub mod relayed;
pub mod responses;
pub mod rows;
pub mod sources;
pub mod steered;
pub mod words;

use jmend::{Error, Input, Options, Outcome};
use serde_json::Value;

/// A text and the value that its writer meant.
#[derive(Clone, Debug)]
pub struct Case {
    pub text: String,
    pub meant: Value,
}

/// The gate with any words allowed, so that no fault hides behind a refusal of those.
pub fn gate_past_words<'a>(text: impl Into<Input<'a>>) -> Result<Outcome<'a>, Error> {
    Options::new().allow_words().gate(text)
}

/// Whether `json` is `value`. `2` and `2.0` count as the same number.
pub fn is_value(json: &str, value: &Value) -> bool {
    fn same(left: &Value, right: &Value) -> bool {
        match (left, right) {
            (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => {
                a.as_f64() == b.as_f64()
            }
            (Value::Array(a), Value::Array(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
            }
            (Value::Object(a), Value::Object(b)) => {
                a.len() == b.len()
                    && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same(a, b)))
            }
            _ => left == right,
        }
    }
    serde_json::from_str(json).is_ok_and(|parsed| same(&parsed, value))
}

pub fn pick<T: Copy>(rng: &mut fastrand::Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())]
}
