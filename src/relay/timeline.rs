//! For formats whose message is a list of blocks. All that follows something held waits behind it, so
//! the order stays, and the client's indexes have no gaps.

use std::collections::VecDeque;
use std::ops::Range;

use super::text::{HeldText, Hold};
use super::verdict::{Decision, Outgoing};
use crate::calls::field::Field;
use crate::calls::members::Members;

pub struct Timeline {
    hold: Hold,
    text: HeldText,
    queue: VecDeque<Entry>,
    /// Those of this attempt, without its calls.
    blocks: Vec<Block>,
    /// How many indexes the client has had, in all attempts.
    indexes: usize,
}

#[derive(Default)]
struct Block {
    index: Option<usize>,
    /// The events of a block that may prove to hold nothing but calls, and then is not sent at all.
    unsent: Option<Vec<Members>>,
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
    pub fn new(hold: Hold) -> Self {
        Self {
            text: HeldText::new(&hold),
            hold,
            queue: VecDeque::new(),
            blocks: Vec::new(),
            indexes: 0,
        }
    }

    pub fn restart(&mut self) {
        *self = Self { indexes: self.indexes, ..Self::new(self.hold.clone()) };
    }

    /// Gives the block's number.
    pub fn open(&mut self, event: Members, is_text: bool) -> usize {
        let unsent = (is_text && self.text.may_hold()).then(Vec::new);
        self.blocks.push(Block { unsent, ..Block::default() });
        self.add(Some(self.blocks.len() - 1), event);
        self.blocks.len() - 1
    }

    pub fn add(&mut self, block: Option<usize>, event: Members) {
        self.queue.push_back(Entry::Event(block, event));
    }

    pub fn add_text(&mut self, block: usize, event: Members, fragment: Field) {
        let span = self.text.push(fragment);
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
        let Block { index, unsent, .. } = &mut self.blocks[block];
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

/// The texts of a whole response, as the client is to see them.
pub fn whole_texts<'t>(
    texts: impl Iterator<Item = Field<'t>>,
    hold: &Hold,
    decision: &Decision,
) -> std::vec::IntoIter<String> {
    // Nothing has been sent, so all can wait.
    let mut held = HeldText::new(&hold.for_all());
    let spans = Vec::from_iter(texts.map(|text| held.push(text)));
    held.settle(&decision.change);
    Vec::from_iter(spans.into_iter().map(|mut span| held.take(&mut span))).into_iter()
}
