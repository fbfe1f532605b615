//! Work that may block, done on a thread of its own so that no request waits for it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, SyncSender};
use std::time::{Duration, Instant};

/// The worker rests so long when it has caught up, so that a busy proxy wakes it seldom.
const REST: Duration = Duration::from_millis(2);

enum Message<T> {
    Item(T),
    /// The worker answers this once all that came before is done.
    Drained(SyncSender<()>),
}

pub struct Queue<T> {
    sender: SyncSender<Message<T>>,
    lost: Arc<AtomicU64>,
}

impl<T: Send + 'static> Queue<T> {
    /// `work` gets the items in batches, with how many found no room since the last one.
    pub fn new(room: usize, mut work: impl FnMut(Vec<T>, u64) + Send + 'static) -> Self {
        let (sender, receiver) = mpsc::sync_channel(room);
        let lost = Arc::new(AtomicU64::new(0));
        let queue = Self { sender, lost: lost.clone() };
        std::thread::spawn(move || {
            while let Ok(first) = receiver.recv() {
                let mut items = Vec::new();
                let mut waiting = Vec::new();
                for message in [first].into_iter().chain(receiver.try_iter().take(room)) {
                    match message {
                        Message::Item(item) => items.push(item),
                        Message::Drained(answer) => waiting.push(answer),
                    }
                }
                work(items, lost.swap(0, Ordering::Relaxed));
                for answer in waiting {
                    let _ = answer.send(());
                }
                std::thread::sleep(REST);
            }
        });
        queue
    }

    pub fn push(&self, item: T) {
        if self.sender.try_send(Message::Item(item)).is_err() {
            self.lost.fetch_add(1, Ordering::Relaxed);
        }
    }

    /// Waits for the work on all that was pushed, and says whether that was done in time.
    pub fn drain(&self, patience: Duration) -> bool {
        let (answer, answered) = mpsc::sync_channel(1);
        let start = Instant::now();
        while self.sender.try_send(Message::Drained(answer.clone())).is_err() {
            if start.elapsed() > patience {
                return false;
            }
            std::thread::sleep(REST);
        }
        answered.recv_timeout(patience).is_ok()
    }
}
