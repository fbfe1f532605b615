//! Bedrock Converse.

mod blocks;
mod write;

pub(super) use write::WRITER;

use std::collections::{BTreeMap, HashMap};

use blocks::Block;

use super::Reader;
use crate::calls::assembler::{Assembler, Draft, Progress, Reasons};
use crate::calls::field::Field;
use crate::calls::members::Members;

pub const REASONS: Reasons = Reasons {
    complete: "end_turn tool_use stop_sequence",
    cut_off: "max_tokens model_context_window_exceeded",
    refused: "guardrail_intervened content_filtered",
    error: "malformed_model_output malformed_tool_use",
};

#[derive(Default)]
pub struct Bedrock {
    /// The streamed blocks that are no text and no call for the client, by their places in the turn.
    blocks: BTreeMap<usize, Block>,
    /// The place of each of those blocks, or of a text, by the provider's index.
    places: HashMap<Option<u64>, usize>,
}

impl Reader for Bedrock {
    fn read(&mut self, event: Field, out: &mut Assembler) {
        for (name, body) in event.members() {
            let index = body.get("contentBlockIndex").index();
            match &*name.str() {
                "output" => read_message(body.get("message"), out),
                "stopReason" => out.stop(body, &REASONS),
                "usage" => out.usage.count_written(body.get("outputTokens")),
                "metadata" => out.usage.count_written(body.get("usage").get("outputTokens")),
                "messageStart" => out.begin(Progress::Started),
                "contentBlockStart" => self.start_block(body.get("start"), index, out),
                "contentBlockDelta" => self.read_delta(body.get("delta"), index, out),
                "contentBlockStop" => out.close(index),
                "messageStop" => {
                    out.stop(body.get("stopReason"), &REASONS);
                    out.progress = Progress::Over;
                }
                _ => {}
            }
        }
    }

    fn finish(&mut self, out: &mut Assembler) {
        for (place, block) in std::mem::take(&mut self.blocks) {
            out.turn.parts[place].fields = block.finish();
        }
    }
}

impl Bedrock {
    fn start_block(&mut self, start: Field, index: Option<u64>, out: &mut Assembler) {
        if let Some(draft) = client_call(start.get("toolUse"), out) {
            out.open_call(index, Draft { is_open: true, ..draft });
        } else {
            self.add_to_block(start, index, out);
            out.open_other(index);
        }
    }

    fn read_delta(&mut self, delta: Field, index: Option<u64>, out: &mut Assembler) {
        if delta.get("text").exists() {
            self.text_at(index, out);
            out.text.push(delta.get("text"));
        } else if delta.get("citation").exists() {
            let place = self.text_at(index, out);
            let citation = format!("[{}]", delta.get("citation").raw());
            out.turn.parts[place].fields.append("citations", &citation);
        } else {
            if delta.get("toolUse").exists() {
                out.add_fragment(index, delta.get("toolUse").get("input"));
            }
            if out.slot(index).is_none() {
                self.add_to_block(delta, index, out);
            }
        }
    }

    /// Takes the start of a block, or a delta.
    fn add_to_block(&mut self, piece: Field, index: Option<u64>, out: &mut Assembler) {
        if !Block::takes(piece) {
            return;
        }
        let place = match self.places.get(&index) {
            Some(place) if self.blocks.contains_key(place) => *place,
            _ => {
                out.turn.keep(Members::default(), None);
                out.turn.open_last(index);
                out.turn.parts.len() - 1
            }
        };
        self.places.insert(index, place);
        self.blocks.entry(place).or_default().add(piece);
    }

    /// The place of the text block with this index, which may start here.
    fn text_at(&mut self, index: Option<u64>, out: &mut Assembler) -> usize {
        let place = match self.places.get(&index) {
            Some(place) if !self.blocks.contains_key(place) => *place,
            _ => {
                out.turn.keep(Members::default(), Some(out.text.as_str().len()));
                out.turn.parts.len() - 1
            }
        };
        self.places.insert(index, place);
        place
    }
}

fn read_message(message: Field, out: &mut Assembler) {
    out.begin(Progress::Over);
    for block in message.get("content").items() {
        let cited = block.get("citationsContent");
        let is_text = block.get("text").or(cited).exists();
        if is_text {
            out.turn.keep(Members::of(cited, &["content"]), Some(out.text.as_str().len()));
        }
        for part in cited.get("content").items() {
            out.text.push(part.get("text"));
        }
        out.text.push(block.get("text"));
        match client_call(block.get("toolUse"), out) {
            Some(draft) => out.drafts.push(draft),
            None if is_text => {}
            None => out.turn.keep(Members::of(block, &[]), None),
        }
    }
}

fn client_call(tool: Field, out: &Assembler) -> Option<Draft> {
    if !tool.exists() || tool.get("type").str() == "server_tool_use" {
        return None;
    }
    let draft = Draft::unstreamed(tool.get("toolUseId"), tool.get("name"), tool.get("input"));
    Some(Draft { envelope: out.turn.envelope(Members::of(tool, &["input"])), ..draft })
}
