//! For formats whose message is a list of blocks. All that follows something held waits behind it, so
//! the order stays, and the client's indexes have no gaps.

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
    /// Without the calls.
    blocks: Vec<Block>,
    /// How many indexes the client has had.
    indexes: usize,
    /// The client has had more than empty text.
    pub has_spoken: bool,
}

#[derive(Default)]
struct Block {
    index: Option<usize>,
    /// The events of a block that may prove to hold nothing but calls, and then is not sent at all.
    unsent: Option<Vec<Members>>,
    is_text: bool,
    has_had_text: bool,
    is_closed: bool,
}

enum Entry {
    Event(Option<usize>, Members),
    Text(usize, Members, Range<usize>),
    Close(usize, Members),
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
        Self { text, queue: VecDeque::new(), blocks: Vec::new(), indexes: 0, has_spoken: false }
    }

    /// Gives the block's number.
    pub fn open(&mut self, event: Members, is_text: bool) -> usize {
        let unsent = (is_text && self.text.may_hold()).then(Vec::new);
        self.blocks.push(Block { unsent, is_text, ..Block::default() });
        self.add(Some(self.blocks.len() - 1), event);
        self.blocks.len() - 1
    }

    pub fn add(&mut self, block: Option<usize>, event: Members) {
        self.queue.push_back(Entry::Event(block, event));
    }

    pub fn add_text(&mut self, block: usize, event: Members, fragment: Field) {
        let span = self.text.push(fragment);
        self.queue_text(block, event, span);
    }

    /// The client's index for `block`, if nothing waits and its next text may be [`passed`](Self::passed).
    pub fn free_index(&self, block: usize) -> Option<usize> {
        self.blocks[block].index.filter(|_| self.queue.is_empty() && self.has_spoken)
    }

    /// Adds text, and says whether its event may go out as it came. If not, `event` is kept for it.
    pub fn passed(
        &mut self,
        block: usize,
        fragment: Field,
        event: impl FnOnce() -> Members,
    ) -> bool {
        let span = self.text.push(fragment);
        let is_whole = self.text.joined().as_str().part(span.clone()) == fragment.str();
        let passes = is_whole && self.text.is_all_released();
        if !passes {
            self.queue_text(block, event(), span);
        }
        passes
    }

    fn queue_text(&mut self, block: usize, event: Members, span: Range<usize>) {
        self.blocks[block].has_had_text |= !span.is_empty();
        let part = |event: &Members| event.get("content_index").map(str::to_owned);
        match self.queue.back_mut() {
            Some(Entry::Text(last, earlier, held))
                if *last == block && part(earlier) == part(&event) =>
            {
                held.end = span.end
            }
            _ => self.queue.push_back(Entry::Text(block, event, span)),
        }
    }

    pub fn close(&mut self, block: usize, event: Members) {
        if !std::mem::replace(&mut self.blocks[block].is_closed, true) {
            self.queue.push_back(Entry::Close(block, event));
        }
    }

    pub fn add_call(&mut self) {
        self.queue.push_back(Entry::Call);
    }

    pub fn open_blocks(&self) -> Vec<usize> {
        (0..self.blocks.len()).filter(|&block| !self.blocks[block].is_closed).collect()
    }

    /// All that may go out now. With the `decision`, that is everything.
    pub fn ready(&mut self, decision: Option<&Decision>) -> Vec<Ready> {
        decision.inspect(|decision| self.text.settle(&decision.change));
        let mut calls = decision.into_iter().flat_map(|decision| decision.calls.iter().cloned());
        let mut ready = Vec::new();
        while let Some(entry) = self.queue.pop_front() {
            match entry {
                Entry::Event(None, event) => ready.push(Ready::Loose(event)),
                Entry::Event(Some(block), event) => match &mut self.blocks[block].unsent {
                    Some(unsent) => unsent.push(event),
                    None => self.send(block, event, &mut ready),
                },
                Entry::Text(block, event, mut span) => {
                    let text = self.text.take(&mut span);
                    self.has_spoken |= !text.trim_start().is_empty();
                    if !text.is_empty() {
                        let index = self.begin(block, &mut ready);
                        ready.push(Ready::Text { block, index, event: event.clone(), text });
                    }
                    if !span.is_empty() {
                        self.queue.push_front(Entry::Text(block, event, span));
                        break;
                    }
                }
                Entry::Close(block, _)
                    if self.blocks[block].unsent.is_some() && self.blocks[block].has_had_text => {}
                Entry::Close(block, event) => self.send(block, event, &mut ready),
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
        self.indexes += 1;
        Ready::Call { index: self.indexes - 1, call }
    }

    fn send(&mut self, block: usize, event: Members, ready: &mut Vec<Ready>) {
        let index = self.begin(block, ready);
        ready.push(Ready::Event { block, index, event });
    }

    fn begin(&mut self, block: usize, ready: &mut Vec<Ready>) -> usize {
        let Block { index, unsent, is_text, .. } = &mut self.blocks[block];
        self.has_spoken |= !*is_text;
        let index = *index.get_or_insert(self.indexes);
        self.indexes = self.indexes.max(index + 1);
        ready.extend(unsent.take().into_iter().flatten().map(|event| Ready::Event {
            block,
            index,
            event,
        }));
        index
    }
}
