//! Finds the item that an event is about. Copilot changes ids, and llama.cpp sends no indexes.

use std::collections::HashMap;

use crate::calls::field::Field;

/// What stands under each of the upstream's indexes and ids.
#[derive(Default)]
pub struct Slots {
    by_index: HashMap<u64, Slot>,
    by_id: HashMap<String, Slot>,
    latest: Option<Slot>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Slot {
    Call,
    /// Any other item, with its number on the timeline.
    Item(usize),
}

impl Slot {
    pub fn number(self) -> Option<usize> {
        match self {
            Self::Call => None,
            Self::Item(number) => Some(number),
        }
    }
}

impl Slots {
    /// Notes a new `item`, of which `event` is the first sign.
    pub fn add(&mut self, event: Field, item: Field, slot: Slot) {
        if let Some(index) = event.get("output_index").index() {
            self.by_index.insert(index, slot);
        }
        if let Some(id) = item.get("id").label() {
            self.by_id.insert(id, slot);
        }
        self.latest = Some(slot);
    }

    /// Goes by the index, or else by the id, or else takes the latest item.
    pub fn find(&self, event: Field) -> Option<Slot> {
        if let Some(index) = event.get("output_index").index() {
            return self.by_index.get(&index).copied();
        }
        let item = event.get("item");
        let Some(id) = event.get("item_id").or(item.get("id")).label() else { return self.latest };
        match self.by_id.get(&id) {
            Some(&slot) => Some(slot),
            // A whole item with an unknown id is a new one.
            None if item.exists() => None,
            None => self.latest,
        }
    }

    /// The number of the item that has the same id as `item`.
    pub fn number_of(&self, item: Field) -> Option<usize> {
        self.by_id.get(&item.get("id").label()?)?.number()
    }

    pub fn has_calls(&self) -> bool {
        self.by_index.values().chain(self.by_id.values()).any(|&slot| slot == Slot::Call)
    }
}
