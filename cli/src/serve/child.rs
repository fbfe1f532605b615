//! Runs a command so that the terminal, the signals and the exit status are its own.

#[cfg(unix)]
pub use unix::{end_alike, run};
#[cfg(windows)]
pub use windows::{end_alike, run};

#[cfg(unix)]
mod unix {
    use std::io;
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, ExitStatus};

    // Not those of rustix, which panics in a container that cannot see its session's leader.
    use nix::unistd::{getpid, getsid};
    use rustix::process::{Pid, Signal, kill_process};
    use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    use signal_hook::iterator::SignalsInfo;
    use signal_hook::iterator::exfiltrator::WithOrigin;
    use signal_hook::low_level::emulate_default_handler;
    use signal_hook::low_level::siginfo::Cause;

    const PASSED_ON: [i32; 6] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2];
    /// A shell reports a death by a signal as this plus the signal's number.
    const SIGNALLED: i32 = 128;

    pub fn run(command: &mut Command) -> io::Result<ExitStatus> {
        let ignored = ignored_signals();
        // A signal stays ignored for the command only if it has no handler here.
        let heeded = PASSED_ON.into_iter().filter(|signal| ignored & (1 << (signal - 1)) == 0);
        let mut signals = SignalsInfo::<WithOrigin>::new(heeded.chain([SIGCHLD]))?;
        let mut child = command.spawn()?;
        let leads_session = getsid(None).is_ok_and(|leader| leader == getpid());
        loop {
            if let Some(status) = child.try_wait()? {
                return Ok(status);
            }
            for origin in signals.wait().filter(|origin| origin.signal != SIGCHLD) {
                // The terminal signals the command too, but tells only a session's leader of a hang-up.
                let is_from_terminal = origin.cause == Cause::Kernel;
                let is_for_leader_only = origin.signal == SIGHUP && leads_session;
                if is_from_terminal && !is_for_leader_only {
                    continue;
                }
                if let Some(signal) = Signal::from_named_raw(origin.signal) {
                    // The command may have ended just now.
                    let _ = kill_process(Pid::from_child(&child), signal);
                }
            }
        }
    }

    /// A bit for each signal that this process ignores, as under `nohup`. The lowest is for signal 1.
    fn ignored_signals() -> u64 {
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
        mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok()).unwrap_or(0)
    }

    /// Gives the command's exit code, or dies of its signal: only then does a shell's loop stop at Ctrl-C.
    pub fn end_alike(status: ExitStatus) -> u8 {
        if let Some(signal @ (SIGHUP | SIGINT | SIGTERM)) = status.signal() {
            let _ = emulate_default_handler(signal);
        }
        match (status.code(), status.signal()) {
            (Some(code), _) => code as u8,
            (None, Some(signal)) => (SIGNALLED + signal) as u8,
            (None, None) => 1,
        }
    }
}

#[cfg(windows)]
mod windows {
    use std::io;
    use std::process::{Command, ExitStatus};

    pub fn run(command: &mut Command) -> io::Result<ExitStatus> {
        command.status()
    }

    pub fn end_alike(status: ExitStatus) -> u8 {
        status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(1)
    }
}
