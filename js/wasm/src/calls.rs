//! Tool calls: from a provider's response, and on their way through the AI SDK.

use std::sync::Arc;

use jmend::relay::{Policy, Route, Settings, Step};
use jmend::tokens::quote;
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::Gate;
use crate::answer::{failure, in_utf16};
use crate::full::{Validators, validated};

#[wasm_bindgen]
pub struct Calls(jmend::Calls);

#[wasm_bindgen]
pub struct Relays(Arc<Policy>);

/// The proxy's relay, for a stream of OpenAI Chat.
#[wasm_bindgen]
pub struct Relay(jmend::relay::Relay);

#[wasm_bindgen]
impl Gate {
    pub fn calls(&self, validators: Validators) -> Calls {
        let validators = Arc::new(validators);
        let calls = self
            .pipeline
            .as_ref()
            .map_or_else(|| jmend::Calls::new(self.options.clone()), |pipeline| pipeline.calls());
        Calls(calls.options_for(move |tool, options| validated(options, &validators, tool)))
    }
}

/// Each of these throws an answer if it fails.
#[wasm_bindgen]
impl Calls {
    /// Gives the text that this adds.
    pub fn feed(&mut self, chunk: &[u8], is_event: bool) -> Result<String, JsValue> {
        let known = self.0.text().len();
        if is_event { self.0.feed_event(chunk) } else { self.0.feed(chunk) }
            .map_err(|error| failure(&error, &[]))?;
        Ok(self.0.text()[known..].to_owned())
    }

    pub fn shown(&mut self) -> String {
        self.0.shown().to_owned()
    }

    /// Each call's id, name, revision and length, and its arguments past what `known` says of it.
    pub fn partial(&mut self, known: &[f64]) -> String {
        let mut known = known.chunks_exact(2);
        let calls = self.0.partial().into_iter().map(|call| {
            let same = known.next().filter(|known| known[0] == call.revision as f64);
            let more = same.and_then(|known| call.raw.get(known[1] as usize..));
            json!([
                call.id,
                call.name,
                call.revision,
                call.raw.len(),
                more.is_none(),
                more.unwrap_or(call.raw)
            ])
        });
        json!(Vec::from_iter(calls)).to_string()
    }

    /// The response, with `mark` and the call's place instead of each result in the messages. This
    /// frees the reader.
    pub fn finish(self, mark: &str) -> Result<String, JsValue> {
        let mut response = self.0.finish().map_err(|error| failure(&error, &[]))?;
        response.fill_ids();
        let mut places = 0..;
        let messages =
            response.messages(|_| format!("{mark}{}", places.next().unwrap_or_default())).join(",");
        response.calls.iter_mut().for_each(|call| in_utf16(&mut call.report, call.raw.as_bytes()));
        let (raws, shown) = (
            json!(Vec::from_iter(response.calls.iter().map(|call| &call.raw))),
            quote(&response.shown()),
        );
        Ok(format!("[{},{raws},{shown},{}]", response.to_json(), quote(&format!("[{messages}]"))))
    }
}

#[wasm_bindgen]
impl Relays {
    /// Takes a `Config` as JSON.
    #[wasm_bindgen(constructor)]
    pub fn new(config: &str) -> Result<Self, JsError> {
        let config = serde_json::from_str::<jmend::Config>(config)?;
        let (options, in_text) = (config.plain_options()?, config.in_text);
        let settings =
            Settings { options, in_text, retries: 0, stands_in: true, max_held: usize::MAX };
        Ok(Self(Arc::new(Policy::new(settings))))
    }

    pub fn start(&self, request: &[u8]) -> Option<Relay> {
        let mut relay =
            jmend::relay::Relay::new(self.0.clone(), Route::of("/chat/completions")?, request);
        relay.begin(true);
        Some(Relay(relay))
    }
}

#[wasm_bindgen]
impl Relay {
    pub fn warnings(&self) -> Vec<String> {
        self.0.warnings.clone()
    }

    /// Gives the events that may go out.
    pub fn feed(&mut self, events: &[u8]) -> Result<Vec<u8>, JsError> {
        self.0.feed(events).map_err(|fault| JsError::new(&fault.cause))?;
        Ok(self.0.ready())
    }

    /// Gives each tool with its report on one line, and then the last events. This frees the relay.
    pub fn end(mut self) -> Result<String, JsError> {
        let step = self.0.end(&[], None);
        if let (Step::Failed(fault), None) = (step, self.0.attempts.last()) {
            return Err(JsError::new(&fault.cause));
        }
        let rulings = self
            .0
            .attempts
            .iter()
            .flatten()
            .map(|ruling| format!("[{},{}]", json!(ruling.tool), ruling.report.to_json()));
        Ok(format!(
            "[{}]\n{}",
            Vec::from_iter(rulings).join(","),
            String::from_utf8_lossy(&self.0.ready())
        ))
    }
}
