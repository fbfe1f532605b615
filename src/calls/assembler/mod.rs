//! Collects what the events of any provider say: text, calls, and how the response ended.

mod assembled;
mod draft;
mod ending;

pub use assembled::Assembled;
pub use draft::{Draft, Fault, NAME_CHANGES};
pub use ending::{LONGEST_MESSAGE, LONGEST_NAME, Nuance, Progress, Reasons, SEVERAL_RESPONSES};

use std::collections::HashMap;

use super::End;
use super::field::Field;
use super::joined::Joined;
use super::turn::Turn;
use super::usage::Usage;
use ending::Signal;

#[derive(Default)]
pub struct Assembler {
    /// Which of several choices is read.
    pub choice: u64,
    pub turn: Turn,
    pub text: Joined,
    pub refusal: Joined,
    pub drafts: Vec<Draft>,
    /// The latest draft under each of the provider's indexes. `None` is a tool that it runs itself.
    slots: HashMap<Option<u64>, Option<usize>>,
    /// The provider's own reason.
    signal: Option<Signal>,
    /// The gravest sign, apart from that reason, that something went wrong.
    fault: Option<Signal>,
    /// A sign that counts only if the end is otherwise normal, under a rule of its own.
    hidden: Option<Signal>,
    pub progress: Progress,
    /// The reason says that a tool was called.
    promises_call: bool,
    pub nuance: Nuance,
    pub usage: Usage,
}

impl Assembler {
    /// Starts a call that later events find by `index`, and returns its slot in `drafts`.
    pub fn open_call(&mut self, index: Option<u64>, draft: Draft) -> usize {
        let slot = self.drafts.len();
        self.point(index, slot);
        self.drafts.push(draft);
        slot
    }

    /// Notes that what starts under `index` is no call for the client.
    pub fn open_other(&mut self, index: Option<u64>) {
        self.slots.insert(index, None);
    }

    /// Lets later events find the draft in `slot` by `index`.
    pub fn point(&mut self, index: Option<u64>, slot: usize) {
        self.slots.insert(index, Some(slot));
    }

    pub fn slot(&self, index: Option<u64>) -> Option<usize> {
        self.slots.get(&index).copied().flatten()
    }

    pub fn draft(&mut self, index: Option<u64>) -> Option<&mut Draft> {
        self.slot(index).map(|slot| &mut self.drafts[slot])
    }

    pub fn add_fragment(&mut self, index: Option<u64>, fragment: Field) {
        match self.slots.get(&index) {
            Some(Some(slot)) => self.drafts[*slot].arguments.push(fragment),
            Some(None) => {}
            None => self.fail("arguments came for a call that never started"),
        }
    }

    pub fn close(&mut self, index: Option<u64>) {
        if let Some(draft) = self.draft(index) {
            draft.is_open = false;
        }
        if let Some(part) = self.turn.part(index) {
            part.is_open = false;
        }
    }

    pub fn finish(mut self) -> Assembled {
        let Signal { end, reason, rule } = self.settle_end();
        let Self { turn, text, drafts, promises_call, nuance, usage, .. } = self;
        Assembled {
            turn,
            markup: None,
            text: text.as_str().to_owned(),
            drafts: without_copies(drafts),
            end,
            reason: (end != End::Complete).then_some(reason),
            end_rule: rule,
            promises_call,
            nuance,
            usage,
        }
    }
}

/// An id stands for one call, however often it is sent.
fn without_copies(drafts: Vec<Draft>) -> Vec<Draft> {
    let mut kept: Vec<Draft> = Vec::with_capacity(drafts.len());
    let mut first_with_id = HashMap::new();
    for draft in drafts {
        if let Some(id) = &draft.id {
            let first = *first_with_id.entry(id.clone()).or_insert(kept.len());
            if first < kept.len() && draft.is_sound() && kept[first].is_same_as(&draft) {
                continue;
            }
        }
        kept.push(draft);
    }
    kept
}
