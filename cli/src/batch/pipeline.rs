//! Spreads chunks of lines over the cores and slow retries over their own threads, and gives the
//! results back in order. Only so many chunks are under way, which bounds memory.

use std::io;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use crossbeam_channel::{Receiver, Sender, bounded, unbounded};

use super::formats::{Next, Rows};
use super::judge::{Judged, NeedsRetry, RowGate};
use crate::args::Batch;
use crate::diagnostics::say;
use crate::ledger::Census;
use crate::status::Trouble;

const CHUNK_ROWS: usize = 1024;
const CHUNK_BYTES: usize = 128 << 10;
const CHUNKS_UNDER_WAY: usize = 32;
/// While more threads for retries than `FEW_RETRIERS` start, this much memory is kept from them.
const ROOM_TO_WORK: usize = 256 << 20;
const FEW_RETRIERS: usize = 16;

pub struct Chunk {
    pub rows: Vec<Judged>,
    pub bytes_read: usize,
}

pub struct Chunks {
    order: Receiver<Result<Ticket, Trouble>>,
    workers: Vec<JoinHandle<Census>>,
}

/// A chunk's place in the order, while a worker judges its rows.
struct Ticket {
    rows: Receiver<Vec<Slot>>,
    bytes_read: usize,
}

enum Slot {
    Ready(Judged),
    Retrying(Receiver<Result<Judged, Trouble>>),
}

#[derive(Default)]
struct Lines {
    bytes: Vec<u8>,
    /// Each line's number, and where it ends.
    ends: Vec<(u64, usize)>,
}

struct Work {
    lines: Lines,
    done: Sender<Vec<Slot>>,
}

struct Retry {
    number: u64,
    line: Vec<u8>,
    done: Sender<Result<Judged, Trouble>>,
}

/// After a failure the process ends without waiting for the threads, which may be blocked.
pub fn start(rows: Rows, gate: Arc<RowGate>, args: &Batch) -> Result<Chunks, Trouble> {
    let (order_sender, order) = bounded(CHUNKS_UNDER_WAY);
    let (work_sender, work) = bounded(1);
    let (retry_sender, retries) = unbounded();
    thread::Builder::new()
        .spawn(move || read(rows, &work_sender, &order_sender))
        .map_err(no_thread)?;

    let mut workers = Vec::new();
    for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
        let gate = Arc::clone(&gate);
        let retry_sender = retry_sender.clone();
        let judge = move |Work { lines, done }, census: &mut Census| {
            let _ = done.send(judge_lines(&gate, &lines, &retry_sender, census));
        };
        workers.push(worker(work.clone(), judge).map_err(no_thread)?);
    }
    if args.retries.retry_with.is_some() {
        workers.extend(start_retriers(args.retry_jobs.get(), &gate, &retries)?);
    }
    Ok(Chunks { order, workers })
}

/// Starts as many of the `wanted` threads as the system allows.
fn start_retriers(
    wanted: usize,
    gate: &Arc<RowGate>,
    retries: &Receiver<Retry>,
) -> Result<Vec<JoinHandle<Census>>, Trouble> {
    // Threads must not take all the memory that the process may have.
    let mut room = Vec::<u8>::new();
    if wanted > FEW_RETRIERS {
        let _ = room.try_reserve_exact(ROOM_TO_WORK);
    }
    let mut retriers = Vec::new();
    for _ in 0..wanted.min(most_children()) {
        let gate = Arc::clone(gate);
        let retry = move |Retry { number, line, done }, census: &mut Census| {
            let _ = done.send(gate.with_retries(number, &line, census));
        };
        let Ok(retrier) = worker(retries.clone(), retry) else { break };
        retriers.push(retrier);
    }
    drop(std::hint::black_box(room));

    let started = retriers.len();
    if started == 0 {
        return Err(no_thread(io::ErrorKind::OutOfMemory.into()));
    }
    if started < wanted {
        say(&format!("this system's limits allow {started} retry jobs, not {wanted}"));
    }
    Ok(retriers)
}

fn no_thread(error: io::Error) -> Trouble {
    Trouble::Usage(format!("cannot start a thread: {error}"))
}

/// How many retry commands the limit on open files has room for.
fn most_children() -> usize {
    #[cfg(unix)]
    if let Some(files) = rustix::process::getrlimit(rustix::process::Resource::Nofile).current {
        /// Three pipes and a handle.
        const FILES_PER_CHILD: u64 = 4;
        /// For the batch itself, and for the child that is starting.
        const SPARE_FILES: u64 = 32;
        let children = files.saturating_sub(SPARE_FILES) / FILES_PER_CHILD;
        return usize::try_from(children).unwrap_or(usize::MAX).max(1);
    }
    usize::MAX
}

fn worker<T: Send + 'static>(
    jobs: Receiver<T>,
    work: impl Fn(T, &mut Census) + Send + 'static,
) -> io::Result<JoinHandle<Census>> {
    thread::Builder::new().spawn(move || {
        let mut census = Census::default();
        for job in jobs {
            work(job, &mut census);
        }
        census
    })
}

fn read(rows: Rows, work: &Sender<Work>, order: &Sender<Result<Ticket, Trouble>>) {
    let send = |lines: Lines| {
        let (done, rows) = bounded(1);
        // Each line had a break too.
        let bytes_read = lines.bytes.len() + lines.ends.len();
        order.send(Ok(Ticket { rows, bytes_read })).is_ok()
            && work.send(Work { lines, done }).is_ok()
    };
    let mut lines = Lines::default();
    let read = rows.read(&mut |number, line, next| {
        if !line.trim_ascii().is_empty() {
            lines.bytes.extend_from_slice(line);
            lines.ends.push((number, lines.bytes.len()));
        }
        let is_full = lines.ends.len() >= CHUNK_ROWS || lines.bytes.len() >= CHUNK_BYTES;
        // Rows that trickle in are answered as they come.
        if is_full || next == Next::MayWait { send(std::mem::take(&mut lines)) } else { true }
    });
    match read {
        Ok(()) => _ = send(lines),
        Err(trouble) => _ = order.send(Err(trouble)),
    }
}

fn judge_lines(
    gate: &RowGate,
    lines: &Lines,
    retries: &Sender<Retry>,
    census: &mut Census,
) -> Vec<Slot> {
    let mut slots = Vec::with_capacity(lines.ends.len());
    let mut start = 0;
    for &(number, end) in &lines.ends {
        let line = &lines.bytes[start..end];
        start = end;
        slots.push(match gate.at_once(number, line, census) {
            Ok(judged) => Slot::Ready(judged),
            Err(NeedsRetry) => {
                let (done, result) = bounded(1);
                // If the retries have stopped, the receiver finds that out.
                let _ = retries.send(Retry { number, line: line.to_vec(), done });
                Slot::Retrying(result)
            }
        });
    }
    slots
}

impl Chunks {
    /// The next chunk. `before_wait` is called if that is not ready yet.
    pub fn next(
        &mut self,
        mut before_wait: impl FnMut() -> Result<(), Trouble>,
    ) -> Result<Option<Chunk>, Trouble> {
        if self.order.is_empty() {
            before_wait()?;
        }
        let Ok(ticket) = self.order.recv() else { return Ok(None) };
        let Ticket { rows, bytes_read } = ticket?;
        let stopped = |_| Trouble::Usage("a worker stopped before the end of the batch".to_owned());
        let rows = rows.recv().map_err(stopped)?.into_iter().map(|slot| match slot {
            Slot::Ready(judged) => Ok(judged),
            Slot::Retrying(result) => {
                before_wait()?;
                result.recv().map_err(stopped)?
            }
        });
        Ok(Some(Chunk { rows: rows.collect::<Result<_, _>>()?, bytes_read }))
    }

    /// Once all chunks are out, ends the workers and adds up what they have counted.
    pub fn finish(self) -> Census {
        let mut all = Census::default();
        for census in self.workers.into_iter().flat_map(JoinHandle::join) {
            all.merge(census);
        }
        all
    }
}
