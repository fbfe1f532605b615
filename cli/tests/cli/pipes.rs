//! Behaviour between live pipes.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use crate::PROGRAM;

fn spawn(args: &[&str], stdout: Stdio) -> Child {
    Command::new(PROGRAM)
        .args(args)
        .stdin(Stdio::piped())
        .stdout(stdout)
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

#[test]
fn each_line_is_answered_before_the_next_arrives() {
    let mut child = spawn(&["--lines"], Stdio::piped());
    let mut stdin = child.stdin.take().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for (line, answer) in [("[1,]\n[2", "[1]"), ("]\n", "[2]")] {
        stdin.write_all(line.as_bytes()).unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), answer);
    }
    drop(stdin);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_closed_pipe_is_quiet_and_is_not_exit_0() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut child = spawn(&["--for-execution"], writer.into());
    // More than a pipe holds, in case a process started by another test still has the other end.
    child
        .stdin
        .take()
        .unwrap()
        .write_all(format!("[{}1]", "1,".repeat(1 << 20)).as_bytes())
        .unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(2), &b""[..]));
}

#[cfg(target_os = "linux")]
#[test]
fn a_long_stream_takes_little_memory() {
    let mut child = spawn(&[], Stdio::null());
    let mut stdin = child.stdin.take().unwrap();
    let rows = "{'id': 12, 'ok': True, 'tags': ['a', 'b',]},\n".repeat(1 << 15);
    stdin.write_all(b"[").unwrap();
    for _ in 0..64 {
        stdin.write_all(rows.as_bytes()).unwrap();
    }

    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    let peak_kib: usize = peak.trim().trim_end_matches(" kB").parse().unwrap();
    drop(stdin);
    assert!(child.wait().unwrap().success());
    assert!(peak_kib < 32 << 10, "{peak_kib} KiB");
}
