//! Runs the user's own model client: a prompt on its standard input, the reply on its output.

use std::io::{self, ErrorKind::TimedOut};
use std::time::{Duration, Instant};

use subprocess::{Exec, Job, Redirection::Pipe};

use crate::args::{Gate, Retries};
use crate::leftovers::{self, Leftover, Watched};

/// How much of the end of its standard error is shown when it fails.
const LONGEST_COMPLAINT: usize = 300;
/// How often to look whether the command has ended while its pipes are still open.
const GLANCE: Duration = Duration::from_millis(10);
const MOST_READ_IN_A_GLANCE: usize = 1 << 20;

#[derive(Clone)]
pub struct Model {
    command: String,
    timeout: Duration,
    max_bytes: u64,
}

impl Model {
    pub fn of(args: &Retries, gate: &Gate) -> Option<Self> {
        let command = args.retry_with.clone()?;
        Some(Self { command, timeout: args.retry_timeout, max_bytes: gate.held_limit() })
    }

    pub fn ask(&self, prompt: &str) -> Result<Vec<u8>, String> {
        let shell = Exec::shell(&self.command).stdin(prompt.as_bytes().to_vec());
        // In a process group of its own, so that a timeout stops all that it started.
        #[cfg(unix)]
        let shell = subprocess::ExecExt::setpgid(shell);
        let start = || {
            let job = shell.stdout(Pipe).stderr(Pipe).start()?;
            let child = Leftover::Child(job.pid());
            io::Result::Ok((job, child))
        };
        let (mut job, _watched) = Watched::make(start)
            .map_err(|error| format!("the retry command cannot start: {error}"))?;
        let mut complaint = Vec::new();
        self.read_reply(&mut job, &mut complaint).map_err(|failure| {
            leftovers::stop(job.pid());
            let complaint = String::from_utf8_lossy(&complaint);
            let words = Vec::from_iter(complaint.split_whitespace()).join(" ");
            let colon = if words.is_empty() { "" } else { ": " };
            format!("the retry command failed: {failure}{colon}{words}")
        })
    }

    /// A child left in the background keeps the pipes open, so their end cannot be waited for.
    fn read_reply(&self, job: &mut Job, complaint: &mut Vec<u8>) -> io::Result<Vec<u8>> {
        let started = Instant::now();
        let mut reply = Vec::new();
        let mut pipes = job.communicate()?.limit_time(GLANCE).limit_size(MOST_READ_IN_A_GLANCE);
        loop {
            // Taken before the read, which then gets all that a command that has ended wrote.
            let mut status = job.poll();
            let old_reply_len = reply.len();
            let old_complaint_len = complaint.len();
            let are_pipes_open = match pipes.read_to(&mut reply, &mut *complaint) {
                Ok(()) => reply.len() != old_reply_len || complaint.len() != old_complaint_len,
                Err(error) if error.kind() == TimedOut => true,
                Err(error) => return Err(error),
            };
            complaint.drain(..complaint.len().saturating_sub(LONGEST_COMPLAINT));
            if !are_pipes_open {
                status = job.wait_timeout(self.timeout.saturating_sub(started.elapsed()))?;
            }
            if reply.len() as u64 > self.max_bytes {
                return Err(io::Error::other(format!(
                    "its reply is longer than {} bytes; raise that with --max-bytes",
                    self.max_bytes
                )));
            }
            if let Some(status) = status {
                if !status.success() {
                    return Err(io::Error::other(match status.code() {
                        Some(code) => format!("exit status: {code}"),
                        None => status.to_string(),
                    }));
                }
                // `sleep 5 & echo [2]`
                let has_stopped_growing = !reply.is_empty() && reply.len() == old_reply_len;
                if !are_pipes_open || has_stopped_growing {
                    return Ok(reply);
                }
            }
            if started.elapsed() >= self.timeout {
                return Err(io::Error::other(format!(
                    "it took longer than {:?}; raise that with --retry-timeout",
                    self.timeout
                )));
            }
        }
    }
}
