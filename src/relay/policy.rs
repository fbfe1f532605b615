//! What holds for all requests: the settings, and the schemas that were compiled for earlier ones.

use std::sync::{Mutex, MutexGuard, PoisonError};

use lru::LruCache;

use crate::gate::{Options, Strictness};
use crate::tools::{Tools, without_schema};
use crate::verify::Schema;

const MOST_CACHED: usize = 256;
/// Of the definitions' JSON. A compiled schema takes some tens of times its length.
const MOST_CACHED_BYTES: usize = 2 << 20;

/// The proxy's flags that concern the gate.
#[derive(Clone, Debug)]
pub struct Settings {
    /// Each request adds its tools. With `in_text`, calls in the text become real calls.
    pub options: Options,
    /// How many more times to ask, at most.
    pub retries: usize,
    /// A refusal is a stand-in call, and not an error.
    pub stands_in: bool,
    /// How many bytes may be held for one response.
    pub max_held: usize,
}

impl Settings {
    /// With the defaults, and no limit on what is held.
    pub fn new(options: Options) -> Self {
        Self { options, retries: Options::DEFAULT_RETRIES, stands_in: true, max_held: usize::MAX }
    }
}

/// The settings, with a bounded cache of compiled schemas.
#[derive(Debug)]
pub struct Policy {
    pub(super) settings: Settings,
    tools: Cache<Tools>,
    schemas: Cache<Schema>,
}

impl Policy {
    /// With nothing cached.
    pub fn new(mut settings: Settings) -> Self {
        settings.options = settings.options.strictness(Strictness::Loose);
        Self { settings, tools: Cache::new(), schemas: Cache::new() }
    }

    /// A warning is given only when its definition is compiled, and so once.
    pub(super) fn tools(&self, json: String, warnings: &mut Vec<String>) -> Option<Tools> {
        self.tools.get_or_compile(json, |json| {
            let tools = Tools::compile_any(json, None);
            let tools = tools.map_err(|fault| warnings.push(without_schema(&fault))).ok()??;
            warnings.extend_from_slice(tools.warnings());
            Some(tools)
        })
    }

    pub(super) fn schema(&self, json: String, warnings: &mut Vec<String>) -> Option<Schema> {
        self.schemas.get_or_compile(json, |json| {
            Schema::new(json).map_err(|fault| warnings.push(without_schema(&fault))).ok()
        })
    }
}

/// By the JSON of a definition, with the sum of those lengths. `None` is one that did not compile.
#[derive(Debug)]
struct Cache<T>(Mutex<(LruCache<String, Option<T>>, usize)>);

impl<T: Clone> Cache<T> {
    fn new() -> Self {
        Self(Mutex::new((LruCache::unbounded(), 0)))
    }

    fn lock(&self) -> MutexGuard<'_, (LruCache<String, Option<T>>, usize)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn get_or_compile(&self, json: String, compile: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
        if let Some(compiled) = self.lock().0.get(&json) {
            return compiled.clone();
        }
        // Not under the lock, or one heavy schema would hold up every request.
        let (compiled, len) = (compile(json.as_bytes()), json.len());
        let (entries, bytes) = &mut *self.lock();
        *bytes += if entries.put(json, compiled.clone()).is_none() { len } else { 0 };
        while entries.len() > MOST_CACHED || *bytes > MOST_CACHED_BYTES && entries.len() > 1 {
            *bytes -= entries.pop_lru().map_or(0, |(json, _)| json.len());
        }
        compiled
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cache_keeps_the_latest_definitions_within_its_bounds() {
        let cache = Cache::new();
        for (count, len) in [(2 * MOST_CACHED, 8), (20, 60_000)] {
            for number in 0..count {
                cache.get_or_compile(format!("{number:len$}").repeat(4), |_| Some(number));
            }
            let last = format!("{:len$}", count - 1).repeat(4);
            assert_eq!(cache.get_or_compile(last, |_| None), Some(count - 1));
            let (entries, bytes) = &*cache.lock();
            assert!(entries.len() <= MOST_CACHED && *bytes <= MOST_CACHED_BYTES);
            assert_eq!(*bytes, entries.iter().map(|(json, _)| json.len()).sum::<usize>());
        }
    }
}
