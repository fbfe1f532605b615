//! Keeps compiled schemas, within a bound on the memory that they take.

use std::sync::{Mutex, MutexGuard, PoisonError};

use lru::LruCache;

use crate::json::{Kind, Tree, decode};

const MOST_ENTRIES: usize = 128;
const MOST_BYTES: usize = 96 << 20;
/// A compiled schema takes some tens of times the length of its JSON.
const PER_BYTE: usize = 40;
/// A short pattern can be large when compiled, as `\p{L}{1,100}` is. Each is put in the first of these
/// classes that it fits: a limit on its program, and the memory that it then takes with its caches.
const PATTERNS: [(usize, usize); 2] = [(16 << 10, 64 << 10), (256 << 10, 1 << 20)];
const LARGEST_PATTERN: usize = 16 << 20;

/// By the JSON of a definition.
#[derive(Debug)]
pub struct Cache<T>(Mutex<Entries<T>>);

#[derive(Debug)]
struct Entries<T> {
    /// Each with its size.
    by_json: LruCache<String, (T, usize)>,
    size: usize,
}

impl<T: Clone> Cache<T> {
    pub fn new() -> Self {
        Self(Mutex::new(Entries { by_json: LruCache::unbounded(), size: 0 }))
    }

    pub fn get(&self, json: &str) -> Option<T> {
        self.lock().by_json.get(json).map(|(compiled, _)| compiled.clone())
    }

    /// The latest entry stays, whatever its size.
    pub fn put(&self, json: String, compiled: T) {
        let size = compiled_size(&json);
        let mut entries = self.lock();
        entries.size += size;
        entries.size -= entries.by_json.put(json, (compiled, size)).map_or(0, |(_, size)| size);
        while entries.by_json.len() > if entries.size > MOST_BYTES { 1 } else { MOST_ENTRIES } {
            entries.size -= entries.by_json.pop_lru().map_or(0, |(_, (_, size))| size);
        }
    }

    fn lock(&self) -> MutexGuard<'_, Entries<T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn compiled_size(json: &str) -> usize {
    let tree = Tree::new(json);
    let objects = tree.root().descendants().filter(|node| node.kind() == Kind::Object);
    let patterns = objects.flat_map(|object| object.members()).flat_map(|(key, value)| {
        match (&*decode(key.text()), value.kind()) {
            ("pattern", Kind::String) => vec![value],
            ("patternProperties", Kind::Object) => value.members().map(|(key, _)| key).collect(),
            _ => Vec::new(),
        }
    });
    let sizes = patterns.map(|pattern| pattern_size(&decode(pattern.text())));
    sizes.fold(json.len().saturating_mul(PER_BYTE), usize::saturating_add)
}

fn pattern_size(pattern: &str) -> usize {
    // A look-around is compiled as the group that it holds.
    let groups = ["(?=", "(?!", "(?<=", "(?<!"].iter();
    let plain = groups.fold(pattern.to_owned(), |pattern, group| pattern.replace(group, "(?:"));
    let Ok(translated) = jsonschema_regex::to_rust_regex(&plain) else { return PATTERNS[0].1 };
    let fits = |limit| regex::RegexBuilder::new(&translated).size_limit(limit).build().is_ok();
    PATTERNS.iter().find(|&&(limit, _)| fits(limit)).map_or(LARGEST_PATTERN, |&(_, size)| size)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept_of(count: usize, definition: impl Fn(usize) -> String) -> usize {
        let cache = Cache::new();
        (0..count).for_each(|number| cache.put(definition(number), number));
        assert_eq!(cache.get(&definition(count - 1)), Some(count - 1));
        (0..count).filter(|&number| cache.get(&definition(number)).is_some()).count()
    }

    #[test]
    fn the_latest_definitions_stay_while_their_memory_is_in_bounds() {
        assert_eq!(kept_of(300, |number| format!(r#"{{"pattern": "^a{number}$"}}"#)), MOST_ENTRIES);
        assert_eq!(kept_of(20, |number| " ".repeat(1_000_000) + &number.to_string()), 2);
        assert_eq!(kept_of(20, |number| format!(r#"{{"pattern": "\\p{{L}}{{99}}{number}"}}"#)), 5);
    }
}
