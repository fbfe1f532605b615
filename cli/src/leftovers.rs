//! What must not outlive the command if it is stopped: temporary files and running children.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

static LEFTOVERS: Mutex<Vec<Leftover>> = Mutex::new(Vec::new());

#[derive(Clone, PartialEq)]
pub enum Leftover {
    File(PathBuf),
    /// A child that leads a process group.
    Child(u32),
}

/// Its leftover is cleared away if a signal or a failure ends the command before this is dropped.
pub struct Watched(Leftover);

impl Watched {
    /// No signal is acted on between making the thing and watching it.
    pub fn make<T, E>(make: impl FnOnce() -> Result<(T, Leftover), E>) -> Result<(T, Self), E> {
        watch_signals();
        let mut leftovers = lock();
        let (made, leftover) = make()?;
        leftovers.push(leftover.clone());
        Ok((made, Self(leftover)))
    }
}

/// After a signal this waits for the end, so a child that was killed is never recorded as failed.
impl Drop for Watched {
    fn drop(&mut self) {
        lock().retain(|leftover| *leftover != self.0);
    }
}

fn lock() -> MutexGuard<'static, Vec<Leftover>> {
    LEFTOVERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For the end of the process. Threads that are still at work can start nothing after this.
pub fn clear_away() {
    let leftovers = lock();
    for leftover in leftovers.iter() {
        match leftover {
            Leftover::File(path) => drop(std::fs::remove_file(path)),
            Leftover::Child(id) => stop(*id),
        }
    }
    if !leftovers.is_empty() {
        // The lock stays held, which stops each thread that would make or drop a `Watched`.
        std::mem::forget(leftovers);
    }
}

#[cfg(unix)]
fn watch_signals() {
    use signal_hook::consts::{SIGINT, SIGTERM};
    static WATCHING: std::sync::Once = std::sync::Once::new();
    WATCHING.call_once(|| {
        let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM]) else {
            return;
        };
        std::thread::spawn(move || {
            for signal in &mut signals {
                clear_away();
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        });
    });
}

#[cfg(not(unix))]
fn watch_signals() {}

/// Stops a child and all that it started.
#[cfg(unix)]
pub fn stop(id: u32) {
    use rustix::process::{Pid, Signal, kill_process_group};
    if let Some(group) = Pid::from_raw(id as i32) {
        // It fails only if the group has just ended by itself.
        let _ = kill_process_group(group, Signal::KILL);
    }
}

#[cfg(windows)]
pub fn stop(id: u32) {
    let taskkill = ["/F", "/T", "/PID", &id.to_string()];
    let _ = std::process::Command::new("taskkill").args(taskkill).output();
}
