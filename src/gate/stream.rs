//! Repairs an input that arrives in chunks, in constant memory.

use std::io::{Read, Write};

use super::Options;
use crate::engine::Engine;
use crate::engine::syntax::Wanted;
use crate::outcome::Error;
use crate::record::{Record, emit};

/// Repairs input of any length, holding back at most 1 MiB of it.
///
/// The pieces add up to exactly what [`repair`](crate::repair) gives for the whole input, however
/// it is split. They are a whole document only once [`finish`](Self::finish) succeeds. A stream
/// gives no verdict, since findings need the whole value: to act on a value, use
/// [`gate`](crate::gate).
///
/// ```
/// let mut stream = jmend::Stream::new(jmend::Options::new());
/// let mut json = String::new();
/// for chunk in ["{'lamp': Tr", "ue,}"] {
///     json += stream.feed(chunk)?.json();
/// }
/// json += stream.finish()?.json();
/// assert_eq!(json, r#"{"lamp": true}"#);
/// # Ok::<(), jmend::Error>(())
/// ```
pub struct Stream {
    engine: Engine,
    held: Vec<u8>,
    fed: u64,
    max_bytes: u64,
}

/// Output that no later input can change, and the records that led to it.
#[derive(Clone, Debug, Default)]
pub struct Settled {
    json: String,
    records: Vec<Record>,
}

impl Settled {
    /// The next piece of the output. Often empty.
    pub fn json(&self) -> &str {
        &self.json
    }

    /// The repairs in this piece. Their spans count from the start of the stream.
    pub fn records(&self) -> &[Record] {
        &self.records
    }

    fn add(&mut self, json: &str, mut records: Vec<Record>) {
        self.json += json;
        if self.records.is_empty() {
            self.records = records;
        } else {
            self.records.append(&mut records);
        }
    }
}

impl std::fmt::Debug for Stream {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Stream").finish_non_exhaustive()
    }
}

impl Stream {
    /// A stream that has seen no input. It uses only the limits in `options`, and no schema or check.
    pub fn new(options: Options) -> Self {
        let max_bytes = options.max_bytes.unwrap_or(u64::MAX);
        Self { engine: Engine::new(&options.syntax()), held: Vec::new(), fed: 0, max_bytes }
    }

    /// Takes the next chunk, which may end anywhere, and returns what has settled.
    ///
    /// After an error the stream is of no further use, and each later call fails too.
    pub fn feed(&mut self, chunk: &(impl AsRef<[u8]> + ?Sized)) -> Result<Settled, Error> {
        let mut chunk = chunk.as_ref();
        let mut settled = Settled::default();
        self.fed = self.fed.saturating_add(chunk.len() as u64);
        self.check()?;
        while !chunk.is_empty() {
            let (head, rest) = chunk.split_at(chunk.len().min(self.room()));
            self.held.extend_from_slice(head);
            chunk = rest;
            while self.held.len() > self.engine.horizon() {
                self.round(|json, records| settled.add(json, records))?;
            }
        }
        Ok(settled)
    }

    /// Ends the input and returns the rest of the output.
    pub fn finish(mut self) -> Result<Settled, Error> {
        let mut settled = Settled::default();
        self.check()?;
        while !self.round(|json, records| settled.add(json, records))? {}
        Ok(settled)
    }

    /// Repairs all of `input` into `output`, and shows each record to `on_record`.
    ///
    /// ```
    /// let (mut json, mut lossy) = (Vec::new(), false);
    /// let stream = jmend::Stream::new(jmend::Options::new());
    /// stream.pipe(&b"[1, 2"[..], &mut json, |record| lossy |= record.is_lossy())?;
    /// assert_eq!((&json[..], lossy), (&b"[1, 2]"[..], true));
    /// # Ok::<(), jmend::Error>(())
    /// ```
    pub fn pipe(
        mut self,
        mut input: impl Read,
        mut output: impl Write,
        mut on_record: impl FnMut(&Record),
    ) -> Result<(), Error> {
        self.check()?;
        let mut has_ended = false;
        let mut is_done = false;
        while !is_done {
            // A terminal can give more after its end, so the end is read only once.
            let room = if has_ended { 0 } else { self.room() as u64 };
            // One byte past the limit shows that the input is too long.
            let allowed = self.max_bytes.saturating_add(1) - self.fed;
            self.fed += input.by_ref().take(room.min(allowed)).read_to_end(&mut self.held)? as u64;
            self.check()?;
            has_ended = self.held.len() <= self.engine.horizon();
            let mut written = Ok(());
            is_done = self.round(|json, records| {
                for record in &records {
                    on_record(record);
                }
                written = output.write_all(json.as_bytes());
            })?;
            written?;
        }
        Ok(output.flush()?)
    }

    /// How many more bytes may be held. One past the horizon shows that this window is not the last.
    fn room(&self) -> usize {
        self.engine.horizon() + 1 - self.held.len()
    }

    /// Fails if the input is too long, or if the engine has failed before.
    fn check(&self) -> Result<(), Error> {
        if self.fed > self.max_bytes {
            Err(Error::too_large(self.max_bytes))
        } else {
            self.engine.check()
        }
    }

    /// Settles the window that is held. Returns whether that was the last.
    fn round(&mut self, deliver: impl FnOnce(&str, Vec<Record>)) -> Result<bool, Error> {
        let round = self.engine.round(&self.held, Wanted::ANY)?;
        let json = emit::apply(&self.held, round.range, &round.edits);
        // Collecting reuses the memory of the edits, which is most of what a round needs.
        deliver(&json, round.edits.into_iter().map(|edit| Record::new(edit, round.base)).collect());
        self.held.drain(..round.advance.unwrap_or_default());
        Ok(round.advance.is_none())
    }
}
