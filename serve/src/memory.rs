//! One bound on what all open requests hold.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use jmend::__private::relay::Fault;
use tokio::sync::Notify;

use crate::status::SERVICE_UNAVAILABLE;

/// A share grows by at least this, so that most events touch nothing shared.
const STEP: usize = 64 << 10;
/// One part in so many is kept for the requests that have begun, so that those can end.
const RESERVE: usize = 4;

pub struct Memory {
    limit: usize,
    used: AtomicUsize,
    freed: Notify,
}

/// What one request has of the memory, until this is dropped.
pub struct Share<'a> {
    memory: &'a Memory,
    bytes: usize,
}

impl Memory {
    pub fn new(limit: usize) -> Self {
        Self { limit, used: AtomicUsize::new(0), freed: Notify::new() }
    }

    /// Waits for room for a new request.
    pub async fn share(&self, bytes: usize, patience: Duration) -> Result<Share<'_>, Fault> {
        let bytes = bytes.saturating_add(STEP);
        if bytes > self.limit {
            return Err(self.full());
        }
        let room = (self.limit - self.limit / RESERVE).max(bytes);
        let wait = async {
            loop {
                let freed = self.freed.notified();
                if self.take(bytes, room) {
                    return Share { memory: self, bytes };
                }
                freed.await;
            }
        };
        tokio::time::timeout(patience, wait).await.map_err(|_| self.full())
    }

    /// Adds `bytes` to what is used, if the sum stays within `room`.
    fn take(&self, bytes: usize, room: usize) -> bool {
        let more = |used: usize| used.checked_add(bytes).filter(|&all| all <= room);
        self.used.fetch_update(Ordering::AcqRel, Ordering::Acquire, more).is_ok()
    }

    fn full(&self) -> Fault {
        let limit = self.limit;
        Fault::new(
            SERVICE_UNAVAILABLE,
            format!("the open requests need more than the {limit} bytes of --max-memory-bytes"),
        )
    }
}

impl Share<'_> {
    /// This never waits, since two requests could each wait for the other.
    pub fn grow_to(&mut self, bytes: usize) -> Result<(), Fault> {
        if bytes > self.bytes {
            let more = (bytes - self.bytes).max(STEP);
            if !self.memory.take(more, self.memory.limit) {
                return Err(self.memory.full());
            }
            self.bytes += more;
        }
        Ok(())
    }

    pub fn shrink_to(&mut self, bytes: usize) {
        if bytes < self.bytes {
            self.memory.used.fetch_sub(self.bytes - bytes, Ordering::AcqRel);
            self.bytes = bytes;
            self.memory.freed.notify_waiters();
        }
    }
}

impl Drop for Share<'_> {
    fn drop(&mut self) {
        self.shrink_to(0);
    }
}
