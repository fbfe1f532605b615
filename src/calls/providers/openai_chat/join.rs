//! Tells which call a streamed entry belongs to. Servers differ in what they repeat or leave out.

use super::Chat;
use crate::calls::assembler::{Assembler, Draft, NAME_CHANGES};
use crate::rule::Rule;

/// Where a streamed entry stands.
#[derive(Clone, Copy)]
pub struct ListedAt {
    /// The index that the server gave it.
    pub index: Option<u64>,
    /// How many entries came before it in the same event.
    pub position: usize,
}

/// The slots of two drafts with the same id and name.
pub struct Twins {
    later: usize,
    earlier: usize,
    /// The later one has an index of its own.
    are_apart: bool,
}

impl Chat {
    /// Returns the slot of the draft that an entry belongs to. `new` has the entry's id and name.
    pub fn join(&mut self, new: Draft, at: ListedAt, out: &mut Assembler) -> usize {
        let Some(slot) = self.current(&new, at.index, out) else {
            return self.start(new, at.index, out);
        };
        let draft = &mut out.drafts[slot];
        let is_named_again = !new.name.is_empty() && !draft.name.is_empty();
        if is_named_again {
            let has_other_name = new.name != draft.name;
            let has_other_id = new.id.is_some() && draft.id.is_some() && new.id != draft.id;
            let seems_whole = draft.arguments.seem_whole();
            // One event lists `ls` and then `ls` again, with no index to say that they are one.
            let is_listed_apart = at.position > 0 && (at.index.is_none() || seems_whole);
            if has_other_id || is_listed_apart || has_other_name && seems_whole {
                if !has_other_name && !is_listed_apart && draft.arguments.is_empty() {
                    let message = "this may be a call with no arguments, or the start of the next";
                    draft.fault(Rule::AmbiguousCall, message);
                }
                return self.start(new, at.index, out);
            }
        }
        add_name(draft, new.name);
        if draft.id.is_none()
            && let Some(id) = new.id
        {
            draft.id = Some(id.clone());
            self.ids.insert(id, slot);
        }
        out.point(at.index, slot);
        slot
    }

    /// The draft that an entry goes on with, unless its name shows that it starts another.
    fn current(&self, new: &Draft, index: Option<u64>, out: &Assembler) -> Option<usize> {
        let with_same_id = new.id.as_ref().and_then(|id| self.ids.get(id)).copied();
        if index.is_none() {
            let last = out.drafts.len().checked_sub(1);
            with_same_id.or(last)
        } else if new.name.is_empty() {
            out.slot(index).or(with_same_id)
        } else {
            out.slot(index)
        }
    }

    fn start(&mut self, draft: Draft, index: Option<u64>, out: &mut Assembler) -> usize {
        let later = out.drafts.len();
        if let Some(id) = &draft.id
            && let Some(earlier) = self.ids.insert(id.clone(), later)
            && out.drafts[earlier].name == draft.name
        {
            let are_apart = index.is_some() && out.slot(index).is_none();
            self.twins.push(Twins { later, earlier, are_apart });
        }
        out.open_call(index, draft)
    }
}

/// Takes the name in an entry that goes on with `draft`. Before any arguments, it may be a piece.
fn add_name(draft: &mut Draft, name: String) {
    if name.is_empty() || name == draft.name {
        return;
    }
    if draft.name.is_empty() {
        draft.name = name;
    } else if draft.arguments.is_empty() {
        draft.name += &name;
        draft.last_piece_of_name = Some(name);
    } else {
        draft.fault(Rule::AmbiguousCall, NAME_CHANGES);
    }
}

impl Twins {
    /// Twins are either one call that was sent twice, or plainly two.
    pub fn fault_if_ambiguous(&self, drafts: &mut [Draft]) {
        let later = &drafts[self.later];
        let earlier = &drafts[self.earlier];
        // One with no arguments may be only the start of the other.
        let is_bare = |draft: &Draft| ["", "{}"].contains(&draft.arguments.text().trim());
        let are_plainly_two = || self.are_apart && !is_bare(later) && !is_bare(earlier);
        if !later.is_same_as(earlier) && !are_plainly_two() {
            let message = "two calls to this tool have the same id";
            drafts[self.later].fault(Rule::AmbiguousCall, message);
        }
    }
}
