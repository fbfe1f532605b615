//! A value that is shown while it arrives.

use jmend::__private::{Slice, quote};
use jmend::Event;
use wasm_bindgen::prelude::*;

use crate::Gate;
use crate::answer::{answer, failure};

#[wasm_bindgen]
pub struct Live {
    live: jmend::Live,
    changes: Changes,
}

/// Each is `[event, depth, rest, text]`. Its path is the first `depth` steps of the one before, and
/// then `rest`, so that a long path is not sent again with every chunk.
struct Changes {
    list: String,
    /// Where each step of the last path ends.
    step_ends: Vec<usize>,
    has_closes: bool,
}

impl Changes {
    fn add(&mut self, event: Event) {
        let (name, path, kept, text) = match event {
            Event::Set { path, value, kept, .. } => ("set", path, kept, value),
            Event::Append { path, text, kept, .. } => ("append", path, kept, text),
            Event::Close { path, .. } if self.has_closes => {
                return self.list += &format!(r#",["close",0,{},""]"#, quote(path));
            }
            _ => return,
        };
        self.step_ends.truncate(self.step_ends.partition_point(|&end| end <= kept));
        let (depth, mut end) = (self.step_ends.len(), self.step_ends.last().copied().unwrap_or(0));
        let rest = path.part(end..);
        for step in rest.split('/').skip(1) {
            end += 1 + step.len();
            self.step_ends.push(end);
        }
        self.list += &format!(r#",["{name}",{depth},{},{}]"#, quote(rest), quote(text));
    }

    fn take(&mut self) -> String {
        format!("[{}]", std::mem::take(&mut self.list).get(1..).unwrap_or_default())
    }
}

#[wasm_bindgen]
impl Gate {
    pub fn live(&self, has_closes: bool) -> Live {
        let changes = Changes { list: String::new(), step_ends: Vec::new(), has_closes };
        Live { live: jmend::Live::new(self.options.clone()), changes }
    }
}

#[cfg(feature = "full")]
#[wasm_bindgen]
impl Live {
    /// Like `feed`, for the bytes of a provider's response or for one parsed event.
    pub fn feed_response(&mut self, chunk: &[u8], is_event: bool) -> Result<String, JsValue> {
        let add = |event: Event| self.changes.add(event);
        let fed = match is_event {
            true => self.live.feed_event(chunk, add),
            false => self.live.feed_response(chunk, add),
        };
        fed.map_err(|error| failure(&error, &[]))?;
        Ok(self.changes.take())
    }
}

#[wasm_bindgen]
impl Live {
    /// Gives the changes, or throws an answer.
    pub fn feed(&mut self, chunk: &[u8]) -> Result<String, JsValue> {
        self.live
            .feed(chunk, |event| self.changes.add(event))
            .map_err(|error| failure(&error, &[]))?;
        Ok(self.changes.take())
    }

    /// Gives the last changes on one line, and then an answer. This frees the stream.
    pub fn finish(self) -> String {
        let Self { live, mut changes } = self;
        let result = live.finish(|event| changes.add(event));
        let input = result.as_ref().map(|outcome| outcome.input().to_vec()).unwrap_or_default();
        changes.take() + "\n" + &answer(result, &input)
    }
}
