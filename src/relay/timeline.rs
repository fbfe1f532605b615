//! Queues the events of a format whose message is a list of blocks. All that follows something held
//! waits behind it, so the order stays, and the client's indexes have no gaps.

use std::collections::VecDeque;
use std::ops::Range;

use super::text::{HeldText, Hold};
use super::verdict::{Decision, Outgoing};
use crate::calls::field::Field;
use crate::calls::members::Members;
use crate::text::Slice;

pub struct Timeline {
    text: HeldText,
    queue: VecDeque<Entry>,
    /// The blocks that are no calls. A block's number is its place here.
    blocks: Vec<Block>,
    /// The client's index for the next block or call that goes out.
    next_index: usize,
    /// The client has had more than empty text.
    pub has_spoken: bool,
}

#[derive(Default)]
struct Block {
    /// The client's index for it, once it has begun to go out.
    index: Option<usize>,
    /// The events of a block that may prove to hold nothing but calls, and then is not sent at all.
    unsent: Option<Vec<Members>>,
    is_text: bool,
    has_had_text: bool,
    is_closed: bool,
}

impl Block {
    /// At the block's end: it had text, but none was left to send, as when all of it was a call.
    fn is_emptied(&self) -> bool {
        self.has_had_text && self.unsent.is_some()
    }
}

enum Entry {
    /// An event that belongs to no block.
    Loose(Members),
    Event {
        block: usize,
        event: Members,
    },
    Text {
        block: usize,
        event: Members,
        span: Range<usize>,
    },
    Close {
        block: usize,
        event: Members,
    },
    /// The place of a call, which waits for the verdict.
    Call,
}

/// What goes out next, with the client's index for its block.
pub enum Ready {
    Loose(Members),
    Event {
        block: usize,
        index: usize,
        event: Members,
    },
    /// `event` lacks only its text.
    Text {
        block: usize,
        index: usize,
        event: Members,
        text: String,
    },
    Call {
        index: usize,
        call: Outgoing,
    },
}

impl Timeline {
    pub fn new(hold: &Hold) -> Self {
        let text = HeldText::new(hold);
        Self { text, queue: VecDeque::new(), blocks: Vec::new(), next_index: 0, has_spoken: false }
    }

    /// Starts a block with `event`, and gives the block's number.
    pub fn open(&mut self, event: Members, is_text: bool) -> usize {
        let block = self.blocks.len();
        let unsent = (is_text && self.text.may_hold()).then(Vec::new);
        self.blocks.push(Block { unsent, is_text, ..Block::default() });
        self.add(block, event);
        block
    }

    pub fn add(&mut self, block: usize, event: Members) {
        self.queue.push_back(Entry::Event { block, event });
    }

    pub fn add_loose(&mut self, event: Members) {
        self.queue.push_back(Entry::Loose(event));
    }

    pub fn add_text(&mut self, block: usize, event: Members, fragment: Field) {
        let span = self.text.push(fragment);
        self.queue_text(block, event, span);
    }

    /// The client's index for `block`, if nothing waits and its next event may skip the queue.
    pub fn free_index(&self, block: usize) -> Option<usize> {
        if self.queue.is_empty() && self.has_spoken { self.blocks[block].index } else { None }
    }

    /// Adds text, and says whether its event may go out as it came. If not, `event` is kept for it.
    pub fn pass_text(
        &mut self,
        block: usize,
        fragment: Field,
        event: impl FnOnce() -> Members,
    ) -> bool {
        let span = self.text.push(fragment);
        // Half of a surrogate pair waits for the other half.
        let is_whole = self.text.joined().as_str().part(span.clone()) == fragment.str();
        let passes = is_whole && self.text.is_all_released();
        if !passes {
            self.queue_text(block, event(), span);
        }
        passes
    }

    /// Text that goes on in the same part of the same block joins the entry before it.
    fn queue_text(&mut self, block: usize, event: Members, span: Range<usize>) {
        self.blocks[block].has_had_text |= !span.is_empty();
        if let Some(Entry::Text { block: last_block, event: earlier, span: held }) =
            self.queue.back_mut()
            && *last_block == block
            && earlier.get("content_index") == event.get("content_index")
        {
            held.end = span.end;
        } else {
            self.queue.push_back(Entry::Text { block, event, span });
        }
    }

    pub fn close(&mut self, block: usize, event: Members) {
        if !self.blocks[block].is_closed {
            self.blocks[block].is_closed = true;
            self.queue.push_back(Entry::Close { block, event });
        }
    }

    pub fn add_call(&mut self) {
        self.queue.push_back(Entry::Call);
    }

    /// Closes each block that is still open, with a copy of `event`.
    pub fn close_all(&mut self, event: &Members) {
        for block in 0..self.blocks.len() {
            self.close(block, event.clone());
        }
    }

    /// All that may go out now. With the `decision`, that is everything.
    pub fn ready(&mut self, decision: Option<&Decision>) -> Vec<Ready> {
        if let Some(decision) = decision {
            self.text.settle(&decision.change);
        }
        let mut calls = decision.into_iter().flat_map(|decision| decision.calls.iter().cloned());
        let mut ready = Vec::new();
        while let Some(entry) = self.queue.pop_front() {
            match entry {
                Entry::Loose(event) => ready.push(Ready::Loose(event)),
                Entry::Event { block, event } => match &mut self.blocks[block].unsent {
                    Some(unsent) => unsent.push(event),
                    None => self.send(block, event, &mut ready),
                },
                Entry::Text { block, event, mut span } => {
                    let text = self.text.take(&mut span);
                    self.has_spoken |= !text.trim_start().is_empty();
                    if !text.is_empty() {
                        let index = self.begin(block, &mut ready);
                        ready.push(Ready::Text { block, index, event: event.clone(), text });
                    }
                    if !span.is_empty() {
                        self.queue.push_front(Entry::Text { block, event, span });
                        break;
                    }
                }
                Entry::Close { block, event } => {
                    if !self.blocks[block].is_emptied() {
                        self.send(block, event, &mut ready);
                    }
                }
                Entry::Call if decision.is_none() => {
                    self.queue.push_front(Entry::Call);
                    break;
                }
                Entry::Call => ready.extend(calls.next().map(|call| self.call(call))),
            }
        }
        ready.extend(calls.map(|call| self.call(call)));
        ready
    }

    fn call(&mut self, call: Outgoing) -> Ready {
        let index = self.next_index;
        self.next_index += 1;
        Ready::Call { index, call }
    }

    fn send(&mut self, block: usize, event: Members, ready: &mut Vec<Ready>) {
        let index = self.begin(block, ready);
        ready.push(Ready::Event { block, index, event });
    }

    /// Gives the client's index for `block`. The first time, its unsent events go out.
    fn begin(&mut self, block: usize, ready: &mut Vec<Ready>) -> usize {
        let Block { index, unsent, is_text, .. } = &mut self.blocks[block];
        self.has_spoken |= !*is_text;
        let index = *index.get_or_insert(self.next_index);
        self.next_index = self.next_index.max(index + 1);
        for event in unsent.take().unwrap_or_default() {
            ready.push(Ready::Event { block, index, event });
        }
        index
    }
}
