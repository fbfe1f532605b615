//! Keeps compiled schemas, within a bound on the memory that they take.

use std::sync::{Mutex, MutexGuard, PoisonError};

use lru::LruCache;

use crate::json::{Kind, Node, Tree, decode};

const MOST_ENTRIES: usize = 128;
const MOST_BYTES: usize = 96 << 20;
/// A compiled schema takes some tens of times the length of its JSON.
const PER_BYTE: usize = 40;
/// A short pattern can be large when compiled, as `\p{L}{1,100}` is. Each is put in the first of these
/// classes that it fits.
const PATTERN_CLASSES: [PatternClass; 2] = [
    PatternClass { longest_program: 16 << 10, size: 64 << 10 },
    PatternClass { longest_program: 256 << 10, size: 1 << 20 },
];
/// The size of a pattern that fits no class.
const LARGEST_PATTERN: usize = 16 << 20;

/// What was compiled from each definition, by the definition's JSON.
#[derive(Debug)]
pub struct Cache<T>(Mutex<Entries<T>>);

#[derive(Debug)]
struct Entries<T> {
    by_json: LruCache<String, Entry<T>>,
    /// The sum of the entries' sizes.
    size: usize,
}

#[derive(Debug)]
struct Entry<T> {
    compiled: T,
    size: usize,
}

struct PatternClass {
    longest_program: usize,
    /// The memory that such a pattern takes, with its caches.
    size: usize,
}

impl<T: Clone> Cache<T> {
    pub fn new() -> Self {
        Self(Mutex::new(Entries { by_json: LruCache::unbounded(), size: 0 }))
    }

    pub fn get(&self, json: &str) -> Option<T> {
        self.lock().by_json.get(json).map(|entry| entry.compiled.clone())
    }

    pub fn put(&self, json: String, compiled: T) {
        let size = compiled_size(&json);
        let mut entries = self.lock();
        entries.size += size;
        if let Some(replaced) = entries.by_json.put(json, Entry { compiled, size }) {
            entries.size -= replaced.size;
        }
        while entries.is_overfull()
            && let Some((_, oldest)) = entries.by_json.pop_lru()
        {
            entries.size -= oldest.size;
        }
    }

    fn lock(&self) -> MutexGuard<'_, Entries<T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> Entries<T> {
    /// The latest entry stays, whatever its size.
    fn is_overfull(&self) -> bool {
        let count = self.by_json.len();
        count > MOST_ENTRIES || (count > 1 && self.size > MOST_BYTES)
    }
}

fn compiled_size(json: &str) -> usize {
    let tree = Tree::new(json);
    let objects = tree.root().descendants().filter(|node| node.kind() == Kind::Object);
    let patterns = objects.flat_map(Node::members).flat_map(|(key, value)| patterns_in(key, value));
    let sizes = patterns.map(|pattern| pattern_size(&decode(pattern.text())));
    sizes.fold(json.len().saturating_mul(PER_BYTE), usize::saturating_add)
}

/// The patterns that one member of a schema has.
fn patterns_in<'t>(key: Node, value: Node<'t>) -> Vec<Node<'t>> {
    match (&*decode(key.text()), value.kind()) {
        ("pattern", Kind::String) => vec![value],
        ("patternProperties", Kind::Object) => value.members().map(|(key, _)| key).collect(),
        _ => Vec::new(),
    }
}

fn pattern_size(pattern: &str) -> usize {
    // A look-around is compiled as the group that it holds.
    let mut plain = pattern.to_owned();
    for look_around in ["(?=", "(?!", "(?<=", "(?<!"] {
        plain = plain.replace(look_around, "(?:");
    }
    let Ok(translated) = jsonschema_regex::to_rust_regex(&plain) else {
        return PATTERN_CLASSES[0].size;
    };
    let fits = |class: &&PatternClass| {
        regex::RegexBuilder::new(&translated).size_limit(class.longest_program).build().is_ok()
    };
    PATTERN_CLASSES.iter().find(fits).map_or(LARGEST_PATTERN, |class| class.size)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept_of(count: usize, definition: impl Fn(usize) -> String) -> usize {
        let cache = Cache::new();
        for number in 0..count {
            cache.put(definition(number), number);
        }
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
