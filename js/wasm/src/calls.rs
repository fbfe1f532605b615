//! Tool calls: from a provider's response, and on their way through the AI SDK.

use jmend::__private::relay::{self, Policy, Settings};
use jmend::__private::{Slice, quote};
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::Gate;
use crate::answer::{failure, in_utf16};

#[wasm_bindgen]
pub struct Calls(jmend::Calls);

/// The proxy's gate, for a framework.
#[wasm_bindgen]
pub struct AgentGate(Policy);

#[wasm_bindgen]
pub struct AgentStep(relay::AgentStep);

#[wasm_bindgen]
pub struct Preview(relay::Preview);

#[wasm_bindgen]
impl Gate {
    /// `messages` is the conversation so far, as JSON.
    pub fn calls(&self, messages: Option<String>) -> Calls {
        let options = messages.into_iter().fold(self.options.clone(), jmend::Options::messages);
        Calls(jmend::Calls::new(options))
    }

    pub fn for_agent(&self) -> AgentGate {
        AgentGate(Policy::new(Settings::new(self.options.clone())))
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
        Ok(self.0.text().part(known..).to_owned())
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
impl AgentGate {
    pub fn step(&self, request: &[u8]) -> AgentStep {
        AgentStep(relay::AgentStep::new(&self.0, request))
    }

    /// How the name of a stand-in starts.
    pub fn stand_in() -> String {
        relay::STAND_IN.to_owned()
    }

    pub fn default_retries() -> usize {
        jmend::Options::DEFAULT_RETRIES
    }
}

#[wasm_bindgen]
impl AgentStep {
    pub fn warnings(&self) -> Vec<String> {
        self.0.warnings.clone()
    }

    pub fn preview(&self) -> Option<Preview> {
        self.0.preview().map(Preview)
    }

    pub fn add_text(&mut self, json: &str) -> String {
        self.0.add_text(json)
    }

    /// Throws an answer if it fails. This frees the step.
    pub fn end(self, calls: &str, ending: &str) -> Result<String, JsValue> {
        Ok(self.0.end(calls, ending).map_err(|error| failure(&error, &[]))?)
    }
}

#[wasm_bindgen]
impl Preview {
    pub fn push(&mut self, text: &[u8]) -> String {
        self.0.push(text).to_owned()
    }

    pub fn rest(&self, json: &str) -> Option<String> {
        self.0.rest(json)
    }
}
