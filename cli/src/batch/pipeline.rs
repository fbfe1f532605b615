//! Spreads chunks of lines over the cores and slow retries over their own threads, and gives the
//! results back in order. Only so many chunks are under way, which bounds memory.

use std::io;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use crossbeam_channel::{Receiver, Sender, bounded, unbounded};

use super::formats::Rows;
use super::judge::{Judged, RowGate};
use crate::args::Batch;
use crate::diagnostics::say;
use crate::ledger::Census;
use crate::status::Trouble;

const CHUNK_ROWS: usize = 1024;
const CHUNK_BYTES: usize = 128 << 10;
const CHUNKS_UNDER_WAY: usize = 32;
const ROOM_TO_WORK: usize = 256 << 20;

pub struct Chunk {
    pub rows: Vec<Judged>,
    pub bytes_read: usize,
}

pub struct Chunks {
    order: Receiver<Result<Ticket, Trouble>>,
    workers: Vec<JoinHandle<Census>>,
}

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

type Work = (Lines, Sender<Vec<Slot>>);
type Retry = (u64, Vec<u8>, Sender<Result<Judged, Trouble>>);

/// After a failure the process ends without waiting for the threads, which may be blocked.
pub fn start(rows: Rows, judge: Arc<RowGate>, args: &Batch) -> Result<Chunks, Trouble> {
    let (order_sender, order) = bounded(CHUNKS_UNDER_WAY);
    let (work_sender, work) = bounded::<Work>(1);
    let (retry_sender, retries) = unbounded::<Retry>();
    let no_thread = |error| Trouble::Usage(format!("cannot start a thread: {error}"));
    thread::Builder::new()
        .spawn(move || read(rows, &work_sender, &order_sender))
        .map_err(no_thread)?;

    let mut workers = Vec::new();
    for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
        let (judge, retries) = (Arc::clone(&judge), retry_sender.clone());
        workers.push(
            worker(work.clone(), move |(lines, done): Work, census| {
                drop(done.send(gate(&judge, &lines, &retries, census)));
            })
            .map_err(no_thread)?,
        );
    }
    let wanted = args.retries.retry_with.as_ref().map_or(0, |_| args.retry_jobs.get());
    // Threads must not take all the memory that the process may have.
    let mut room = Vec::<u8>::new();
    let _ = room.try_reserve_exact(if wanted > 16 { ROOM_TO_WORK } else { 0 });
    let retriers = (0..wanted.min(most_children())).map_while(|_| {
        let judge = Arc::clone(&judge);
        let retry = move |(number, line, done): Retry, census: &mut Census| {
            drop(done.send(judge.with_retries(number, &line, census)));
        };
        worker(retries.clone(), retry).ok()
    });
    let retriers = Vec::from_iter(retriers);
    drop(std::hint::black_box(room));
    match retriers.len() {
        started if started == wanted => {}
        0 => return Err(no_thread(io::ErrorKind::OutOfMemory.into())),
        started => say(&format!("this system's limits allow {started} retry jobs, not {wanted}")),
    }
    workers.extend(retriers);
    Ok(Chunks { order, workers })
}

/// Each child takes three pipes and a handle, and the one that is starting takes more.
fn most_children() -> usize {
    #[cfg(unix)]
    if let Some(files) = rustix::process::getrlimit(rustix::process::Resource::Nofile).current {
        return usize::try_from(files.saturating_sub(32) / 4).unwrap_or(usize::MAX).max(1);
    }
    usize::MAX
}

fn worker<T: Send + 'static>(
    jobs: Receiver<T>,
    work: impl Fn(T, &mut Census) + Send + 'static,
) -> io::Result<JoinHandle<Census>> {
    thread::Builder::new().spawn(move || {
        let mut census = Census::default();
        jobs.into_iter().for_each(|job| work(job, &mut census));
        census
    })
}

fn read(rows: Rows, work: &Sender<Work>, order: &Sender<Result<Ticket, Trouble>>) {
    let send = |lines: Lines| {
        let ((done, rows), bytes_read) = (bounded(1), lines.bytes.len() + lines.ends.len());
        order.send(Ok(Ticket { rows, bytes_read })).is_ok() && work.send((lines, done)).is_ok()
    };
    let mut lines = Lines::default();
    let read = rows.read(&mut |number, line, has_more| {
        if !line.trim_ascii().is_empty() {
            lines.bytes.extend_from_slice(line);
            lines.ends.push((number, lines.bytes.len()));
        }
        // Rows that trickle in are answered as they come.
        has_more && lines.ends.len() < CHUNK_ROWS && lines.bytes.len() < CHUNK_BYTES
            || send(std::mem::take(&mut lines))
    });
    match read {
        Ok(()) => _ = send(lines),
        Err(trouble) => drop(order.send(Err(trouble))),
    }
}

fn gate(judge: &RowGate, lines: &Lines, retries: &Sender<Retry>, census: &mut Census) -> Vec<Slot> {
    let mut start = 0;
    let slot = |&(number, end): &(u64, usize)| {
        let line = &lines.bytes[std::mem::replace(&mut start, end)..end];
        judge.at_once(number, line, census).map_or_else(
            || {
                let (done, result) = bounded(1);
                // If the retries have stopped, the receiver finds that out.
                let _ = retries.send((number, line.to_vec(), done));
                Slot::Retrying(result)
            },
            Slot::Ready,
        )
    };
    lines.ends.iter().map(slot).collect()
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
                before_wait().and_then(|()| result.recv().map_err(stopped)?)
            }
        });
        Ok(Some(Chunk { rows: rows.collect::<Result<_, _>>()?, bytes_read }))
    }

    /// Once all chunks are out, ends the workers and adds up what they have counted.
    pub fn finish(self) -> Census {
        let mut all = Census::default();
        self.workers.into_iter().flat_map(JoinHandle::join).for_each(|census| all.merge(census));
        all
    }
}
