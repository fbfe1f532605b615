//! Settings with a schema, a source, checks or tools.

use std::sync::Arc;

use jmend::__private::Settings;
use jmend::parts::{Validator, Violation};
use jmend::{Rule, Schema, Tools};
use wasm_bindgen::prelude::*;

use crate::Gate;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "{ check(tool: string, json: string): string }")]
    pub type Validators;

    /// Gives the faults, each as a path and a message, or else what the value became. Both are in JSON.
    #[wasm_bindgen(method)]
    fn check(this: &Validators, tool: &str, json: &str) -> String;

    #[wasm_bindgen(js_namespace = console)]
    fn warn(message: &str);
}

/// A Standard Schema has the last word, as Pydantic does in Python.
fn validator(validators: Arc<Validators>, tool: String) -> Validator {
    let validate = move |json: &str| {
        let told = serde_json::from_str(&validators.check(&tool, json));
        let (faults, converted): (Option<Vec<(String, String)>>, _) =
            told.map_err(|_| Vec::new())?;
        let violation = |(path, message)| Violation::new(message).at(path);
        faults.map_or(Ok(converted), |faults| Err(faults.into_iter().map(violation).collect()))
    };
    Validator::new(validate).with_last_word()
}

#[wasm_bindgen]
impl Gate {
    /// Takes each as JSON.
    pub fn configured(
        settings: &str,
        schema: Option<String>,
        tools: Option<String>,
    ) -> Result<Self, JsError> {
        let unusable = |what| move |cause| JsError::new(&format!("cannot use the {what}: {cause}"));
        let schema = schema.as_ref().map(Schema::new).transpose().map_err(unusable("schema"))?;
        let tools = tools.as_ref().map(Tools::new).transpose().map_err(unusable("tools"))?;
        tools
            .iter()
            .flat_map(Tools::warnings)
            .for_each(|warning| warn(&format!("jmend: {warning}")));
        let settings = Settings::from_json(settings)?;
        let reads_responses = settings.provider.is_some();
        Ok(Self { options: settings.build(schema, tools)?, reads_responses })
    }

    /// For a caller that waits, while the cache may free this one.
    pub fn copy(&self) -> Self {
        Self { options: self.options.clone(), ..*self }
    }

    /// The same, with the validators of these tools. The empty name stands for any value.
    pub fn validated(&self, validators: Validators, tools: Vec<String>) -> Self {
        let validators = Arc::new(validators);
        let each = tools.into_iter().map(|tool| {
            (
                Some(tool.clone()).filter(|name| !name.is_empty()),
                validator(validators.clone(), tool),
            )
        });
        Self { options: self.options.clone().validators(each), ..*self }
    }
}

#[wasm_bindgen]
pub fn seed_ids(seed: u32) {
    jmend::__private::relay::seed_ids(seed);
}

#[wasm_bindgen]
pub fn explain(rule: &str) -> Result<String, JsError> {
    Ok(rule.parse::<Rule>()?.explanation().to_owned())
}
