//! Compiles an outline into the guide that steers the search.

use std::collections::HashMap;

use super::{Outline, Shapes};
use crate::plan::{Guide, KeyHash, OtherKeys, Spot, ValueKind};

/// Past so many places, the deeper ones allow anything.
const MOST_SPOTS: usize = 1024;
const KINDS: [(&str, ValueKind); 6] = [
    ("object", ValueKind::Object),
    ("array", ValueKind::List),
    ("string", ValueKind::String),
    ("number", ValueKind::Number),
    ("boolean", ValueKind::Boolean),
    ("null", ValueKind::Null),
];

pub fn of(outline: &Outline) -> Guide {
    // The shapes of each spot from the root's on. Those past the end of `spots` are still to do.
    let mut found = vec![outline.root()];
    let mut indexes = HashMap::new();
    let mut spots = vec![Spot::default()];
    while let Some(shapes) = found.get(spots.len() - Guide::ROOT).cloned() {
        spots.push(spot(&shapes, |inner| {
            if inner.is_empty() || found.len() >= MOST_SPOTS {
                return Guide::ANYTHING;
            }
            *indexes.entry(inner.identity().to_vec()).or_insert_with(|| {
                found.push(inner);
                Guide::ROOT + found.len() - 1
            })
        }));
    }
    Guide(spots)
}

/// `index_of` gives the spot for the shapes of a member or an element.
fn spot<'a>(shapes: &Shapes<'a>, mut index_of: impl FnMut(Shapes<'a>) -> usize) -> Spot {
    let mut keys =
        Vec::from_iter(shapes.keys().into_iter().map(|key| (KeyHash::of(key.as_bytes()), key)));
    keys.sort_unstable();
    keys.dedup_by_key(|(hash, _)| *hash);
    let mut required = 0;
    for (bit, (_, key)) in (0..u64::BITS).zip(&keys) {
        if shapes.always_requires(key) {
            required |= 1 << bit;
        }
    }
    let other_keys = if keys.is_empty() || shapes.covers_other_keys() {
        OtherKeys::Expected(index_of(shapes.other_child()))
    } else if shapes.forbids_other_keys() {
        OtherKeys::Forbidden
    } else {
        OtherKeys::Undeclared
    };
    let admitted = KINDS.iter().filter(|(name, _)| shapes.admits(name));
    Spot {
        kinds: admitted.map(|&(_, kind)| kind).collect(),
        required,
        keys: keys.iter().map(|&(hash, key)| (hash, index_of(shapes.child(key)))).collect(),
        other_keys,
        items: index_of(shapes.any_item()),
    }
}
