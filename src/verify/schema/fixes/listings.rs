//! Indexes each `enum` and `const` once, however many errors name it.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use serde_json::Value;

use crate::verify::schema::exact::canonical_scalar;
use crate::verify::schema::names;

/// The lists of values that errors have named. The validator owns them, so an address tells one
/// from another.
#[derive(Default)]
pub struct Listings(RefCell<HashMap<*const Value, Rc<Listing>>>);

pub struct Listing {
    /// The listed strings.
    pub names: names::Index<String>,
    /// The JSON of the other listed values.
    others: HashSet<String>,
    pub len: usize,
    /// While this is held, no other list can have its address.
    _owner: Arc<Value>,
}

impl Listings {
    /// `listed` are the values that `owner`, an `enum` or a `const`, allows.
    pub fn of(&self, owner: &Arc<Value>, listed: &[Value]) -> Rc<Listing> {
        let mut known = self.0.borrow_mut();
        let entry = known.entry(Arc::as_ptr(owner));
        entry.or_insert_with(|| Rc::new(Listing::new(owner, listed))).clone()
    }
}

impl Listing {
    fn new(owner: &Arc<Value>, listed: &[Value]) -> Self {
        let names = listed.iter().filter_map(Value::as_str).map(str::to_owned);
        let others = listed.iter().filter(|value| !value.is_string());
        Self {
            names: names::Index::of(names),
            others: others.map(|value| canonical_scalar(&value.to_string())).collect(),
            len: listed.len(),
            _owner: owner.clone(),
        }
    }

    /// Whether it lists this number or literal.
    pub fn has_scalar(&self, json: &str) -> bool {
        self.others.contains(&canonical_scalar(json))
    }
}
