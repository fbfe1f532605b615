//! What holds for all requests: the settings, and the schemas that were compiled for earlier ones.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::Value;

use super::cache::Cache;
use crate::gate::{Options, Strictness};
use crate::json::{Kind, Node, Tree, decode};
use crate::tools::{Tools, without_schema};
use crate::verify::Schema;

/// How deep a definition is read. `serde_json` stops at 128 levels.
const DEEPEST: usize = 120;

/// The proxy's flags that concern the gate.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The options to which each request adds its tools. With `in_text`, calls in the text become real calls.
    pub options: Options,
    /// How many more times to ask, at most.
    pub retries: usize,
    /// A refusal is a stand-in call, and not an error.
    pub stands_in: bool,
    /// How many bytes may be held for one response.
    pub max_held: usize,
    /// Nothing that the relay writes is sent, to either side.
    pub observes: bool,
    /// Refused calls are kept, with their arguments.
    pub captures: bool,
    /// Runs work that may take long, where others do not wait for it.
    pub aside: fn(&mut dyn FnMut()),
}

impl Settings {
    /// With the defaults, and no limit on what is held.
    pub fn new(options: Options) -> Self {
        Self {
            options,
            retries: Options::DEFAULT_RETRIES,
            stands_in: true,
            max_held: usize::MAX,
            observes: false,
            captures: false,
            aside: |work| work(),
        }
    }
}

/// The settings, with a bounded cache of compiled schemas.
#[derive(Debug)]
pub struct Policy {
    pub(super) settings: Settings,
    /// `None` is a definition that did not compile.
    tools: Cache<Option<Tools>>,
    schemas: Cache<Option<Schema>>,
    /// The upstream has rejected `stream_options`, so no later request gets them.
    pub(super) rejects_usage: AtomicBool,
    pub(super) has_hinted_at_in_text: AtomicBool,
}

impl Policy {
    /// With nothing cached.
    pub fn new(mut settings: Settings) -> Self {
        settings.options = settings.options.strictness(Strictness::Loose);
        Self {
            settings,
            tools: Cache::new(),
            schemas: Cache::new(),
            rejects_usage: AtomicBool::new(false),
            has_hinted_at_in_text: AtomicBool::new(false),
        }
    }

    pub(super) fn may_ask_for_usage(&self) -> bool {
        !self.settings.observes && !self.rejects_usage.load(Ordering::Relaxed)
    }

    /// A warning is given only when its definition is compiled, and so once.
    pub(super) fn tools(&self, json: String, warnings: &mut Vec<String>) -> Option<Tools> {
        self.compiled(&self.tools, json, |json| match Tools::compile_any(json.as_bytes(), None) {
            Ok(tools) => tools.inspect(|tools| warnings.extend_from_slice(tools.warnings())),
            Err(fault) => {
                warnings.push(without_schema(&fault));
                None
            }
        })
    }

    pub(super) fn schema(&self, json: String, warnings: &mut Vec<String>) -> Option<Schema> {
        self.compiled(&self.schemas, json, |json| {
            Schema::new(json).inspect_err(|fault| warnings.push(without_schema(fault))).ok()
        })
    }

    fn compiled<T: Clone>(
        &self,
        cache: &Cache<Option<T>>,
        json: String,
        mut compile: impl FnMut(&str) -> Option<T>,
    ) -> Option<T> {
        if let Some(cached) = cache.get(&json) {
            return cached;
        }
        let mut compiled = None;
        (self.settings.aside)(&mut || {
            compiled = match serde_json::from_str::<Value>(&json) {
                Ok(_) => compile(&json),
                Err(_) => compile(&readable(Tree::new(&json).root(), 0).to_string()),
            };
            cache.put(json.clone(), compiled.clone());
        });
        compiled
    }
}

/// The nearest value that `serde_json` can read. Valid JSON can hold half a character, a number past
/// any float, or nesting past any parser, and such a part should cost at most its own schema.
fn readable(node: Node, depth: usize) -> Value {
    if depth > DEEPEST {
        // The schema that takes anything.
        return Value::Bool(true);
    }
    let inner = |child| readable(child, depth + 1);
    match node.kind() {
        Kind::Object => {
            node.members().map(|(key, value)| (decode(key.text()), inner(value))).collect()
        }
        Kind::Array => node.children().map(inner).collect(),
        Kind::String => decode(node.text()).into(),
        _ => {
            let nearest_float = if node.text().starts_with('-') { f64::MIN } else { f64::MAX };
            serde_json::from_str(node.text()).unwrap_or(nearest_float.into())
        }
    }
}
