//! Settings with a schema, a source, checks or tools.

use std::sync::Arc;

use jmend::{Config, Options, Rule, Violation};
use wasm_bindgen::prelude::*;

use crate::Gate;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(
        typescript_type = "{ has(tool: string): boolean; check(tool: string, json: string): string }"
    )]
    pub type Validators;

    #[wasm_bindgen(method)]
    fn has(this: &Validators, tool: &str) -> bool;

    /// Gives each fault as a path and a message, in JSON.
    #[wasm_bindgen(method)]
    fn check(this: &Validators, tool: &str, json: &str) -> String;
}

/// A Standard Schema has the last word, as Pydantic does in Python.
pub fn validated(options: Options, validators: &Arc<Validators>, tool: &str) -> Options {
    if !validators.has(tool) {
        return options;
    }
    let (validators, tool) = (Arc::clone(validators), tool.to_owned());
    options.validator_decides().validator(move |json| {
        match serde_json::from_str::<Vec<(String, String)>>(&validators.check(&tool, json)) {
            Ok(faults) => {
                faults.into_iter().map(|(path, message)| Violation::new(message).at(path)).collect()
            }
            Err(_) => vec![Violation::new("the value does not fit the schema")],
        }
    })
}

#[wasm_bindgen]
impl Gate {
    /// Takes a `Config` as JSON.
    pub fn configured(config: &str) -> Result<Self, JsError> {
        let pipeline = serde_json::from_str::<Config>(config)?.build()?;
        Ok(Self { options: pipeline.options().clone(), pipeline: Some(pipeline) })
    }

    /// The same, with the validator that has the empty name.
    pub fn validated(&self, validators: Validators) -> Self {
        let options = validated(self.options.clone(), &Arc::new(validators), "");
        let pipeline =
            self.pipeline.clone().map(|pipeline| pipeline.map_options(|_| options.clone()));
        Self { options, pipeline }
    }
}

#[wasm_bindgen]
pub fn seed_ids(seed: u32) {
    jmend::relay::seed_ids(seed);
}

#[wasm_bindgen]
pub fn explain(rule: &str) -> Result<String, JsError> {
    Ok(rule.parse::<Rule>()?.explanation().to_owned())
}
