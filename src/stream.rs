//! Repairs an input that arrives in chunks, in constant memory.

use std::io::{self, Read, Write};

use crate::emit;
use crate::engine::{Engine, HORIZON};
use crate::error::Error;
use crate::options::Options;
use crate::record::Record;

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
}

impl Stream {
    /// A stream that has seen no input.
    pub fn new(options: Options) -> Self {
        let max_bytes = options.max_bytes.unwrap_or(u64::MAX);
        Self { engine: Engine::new(options.backend, options.max_depth), held: Vec::new(), fed: 0, max_bytes }
    }

    /// Takes the next chunk, which may end anywhere, and returns what has settled.
    ///
    /// After an error the stream is of no further use, and each later call fails too.
    pub fn feed(&mut self, chunk: &(impl AsRef<[u8]> + ?Sized)) -> Result<Settled, Error> {
        let (mut chunk, mut settled) = (chunk.as_ref(), Settled::default());
        self.fed = self.fed.saturating_add(chunk.len() as u64);
        self.check()?;
        while !chunk.is_empty() {
            // One byte past the horizon shows that this window is not the last.
            let (head, rest) = chunk.split_at(chunk.len().min(HORIZON + 1 - self.held.len()));
            self.held.extend_from_slice(head);
            chunk = rest;
            while self.held.len() > HORIZON {
                self.round(&mut settled)?;
            }
        }
        Ok(settled)
    }

    /// Ends the input and returns the rest of the output.
    pub fn finish(mut self) -> Result<Settled, Error> {
        let mut settled = Settled::default();
        self.check()?;
        while !self.round(&mut settled)? {}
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
        let mut deliver = |settled: Settled| {
            settled.records.iter().for_each(&mut on_record);
            output.write_all(settled.json.as_bytes())
        };
        let mut chunk = vec![0; 64 << 10];
        loop {
            match input.read(&mut chunk) {
                Ok(0) => break,
                Ok(len) => deliver(self.feed(&chunk[..len])?)?,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error.into()),
            }
        }
        let mut is_done = false;
        while !is_done {
            let mut settled = Settled::default();
            is_done = self.round(&mut settled)?;
            deliver(settled)?;
        }
        Ok(output.flush()?)
    }

    fn check(&self) -> Result<(), Error> {
        if self.fed > self.max_bytes {
            Err(Error::too_large(self.max_bytes))
        } else {
            Ok(self.engine.check()?)
        }
    }

    /// Returns whether the input is all settled.
    fn round(&mut self, settled: &mut Settled) -> Result<bool, Error> {
        let round = self.engine.round(&self.held, &|_| false)?;
        let json = emit::apply(&self.held, round.range, &round.edits);
        // Collecting reuses the memory of the edits, which is most of what a round needs.
        let mut records =
            round.edits.into_iter().map(|edit| Record::new(edit, round.base)).collect();
        if settled.json.is_empty() && settled.records.is_empty() {
            *settled = Settled { json: json.into_owned(), records };
        } else {
            settled.json += &json;
            settled.records.append(&mut records);
        }
        self.held.drain(..round.advance.unwrap_or_default());
        Ok(round.advance.is_none())
    }
}
