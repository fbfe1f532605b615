//! Runs the user's own model client: a prompt on its standard input, the reply on its output.

use std::io::{self, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use crate::args::{Gate, Retries};

/// How much of the end of its standard error is shown when it fails.
const LONGEST_COMPLAINT: usize = 300;

#[derive(Clone)]
pub struct Model {
    command: String,
    timeout: Duration,
    max_bytes: u64,
}

impl Model {
    pub fn of(args: &Retries, gate: &Gate) -> Option<Self> {
        let (command, timeout) = (args.retry_with.clone()?, args.retry_timeout);
        Some(Self { command, timeout, max_bytes: gate.held_limit() })
    }

    pub fn ask(&self, prompt: &str) -> Result<Vec<u8>, String> {
        let mut child = shell(&self.command)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|error| format!("the retry command cannot start: {error}"))?;
        // Each pipe has a thread, since the client may fill one before it empties another.
        let (stdin, stderr, prompt) = (child.stdin.take(), child.stderr.take(), prompt.to_owned());
        thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(prompt.as_bytes())));
        let complaint = in_thread(move || stderr.map(last_words));
        let (id, max_bytes) = (child.id(), self.max_bytes);
        let finished = in_thread(move || read_reply(child, max_bytes)).recv_timeout(self.timeout);

        let failure = match finished {
            Ok(Ok(reply)) => return Ok(reply),
            Ok(Err(error)) => error.to_string(),
            Err(_) => {
                stop(id);
                format!("it took longer than {:?}; raise that with --retry-timeout", self.timeout)
            }
        };
        let complaint = complaint.recv_timeout(Duration::from_millis(200)).ok().flatten();
        let complaint =
            complaint.filter(|words| !words.is_empty()).map(|words| format!(": {words}"));
        Err(format!("the retry command failed: {failure}{}", complaint.unwrap_or_default()))
    }
}

fn in_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> mpsc::Receiver<T> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(work()).is_ok());
    receiver
}

fn read_reply(mut child: Child, max_bytes: u64) -> io::Result<Vec<u8>> {
    let mut reply = Vec::new();
    if let Some(stdout) = child.stdout.take() {
        stdout.take(max_bytes.saturating_add(1)).read_to_end(&mut reply)?;
    }
    let is_too_long = reply.len() as u64 > max_bytes;
    if is_too_long {
        stop(child.id());
    }
    match child.wait()? {
        _ if is_too_long => Err(io::Error::other(format!(
            "its reply is longer than {max_bytes} bytes; raise that with --max-bytes"
        ))),
        status if status.success() => Ok(reply),
        status => Err(io::Error::other(status.to_string())),
    }
}

fn last_words(mut stderr: impl Read) -> String {
    let (mut end, mut chunk) = (Vec::new(), [0; 4096]);
    while let Ok(len @ 1..) = stderr.read(&mut chunk) {
        end.extend_from_slice(&chunk[..len]);
        end.drain(..end.len().saturating_sub(LONGEST_COMPLAINT));
    }
    String::from_utf8_lossy(&end).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// In a process group of its own, so that a timeout stops all that it started.
#[cfg(unix)]
fn shell(command: &str) -> Command {
    let mut shell = Command::new("sh");
    std::os::unix::process::CommandExt::process_group(shell.args(["-c", command]), 0);
    shell
}

#[cfg(unix)]
fn stop(id: u32) {
    use rustix::process::{Pid, Signal, kill_process_group};
    // It fails only if the group has just ended by itself.
    let _ = Pid::from_raw(id as i32).map(|group| kill_process_group(group, Signal::KILL));
}

#[cfg(windows)]
fn shell(command: &str) -> Command {
    let mut shell = Command::new("cmd");
    std::os::windows::process::CommandExt::raw_arg(shell.arg("/C"), command);
    shell
}

#[cfg(windows)]
fn stop(id: u32) {
    let _ = Command::new("taskkill").args(["/F", "/T", "/PID", &id.to_string()]).output();
}
