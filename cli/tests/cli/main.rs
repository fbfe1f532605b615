//! The command, run as a user runs it.

#[cfg(unix)]
mod batch;
mod calls;
mod cases;
mod checks;
mod config;
mod docs;
#[cfg(unix)]
mod doors;
mod files;
#[cfg(unix)]
mod ledger;
#[cfg(unix)]
mod losses;
mod modes;
mod pipes;
#[cfg(unix)]
mod retry;
#[cfg(unix)]
mod rows;
#[cfg(unix)]
mod score;
#[cfg(unix)]
mod surface;

use std::path::Path;

use assert_cmd::Command;
use serde_json::Value;

const CUT: &str = r#"{"run": "rm -r build/cache"#;
const PROGRAM: &str = env!("CARGO_BIN_EXE_jmend");

struct Ran {
    code: i32,
    stdout: String,
    stderr: String,
}

impl Ran {
    fn result(&self) -> (i32, &str) {
        (self.code, &self.stdout)
    }

    /// Checks the status, that nothing was printed, and that standard error names the `cause`.
    #[track_caller]
    fn assert_fails(&self, code: i32, cause: &str) {
        assert_eq!(self.result(), (code, ""), "{}", self.stderr);
        assert!(self.stderr.contains(cause), "{cause:?} is not in: {}", self.stderr);
    }

    fn outcomes(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn run(command: &mut Command) -> Ran {
    let output = command.env_remove("CLICOLOR_FORCE").output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran {
        code: output.status.code().unwrap(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

/// Runs in `folder`, with `args` split at spaces.
fn jmend_in(folder: &Path, args: &str, input: impl Into<Vec<u8>>) -> Ran {
    run(Command::new(PROGRAM).current_dir(folder).args(args.split_whitespace()).write_stdin(input))
}

fn jmend(args: &str, input: impl Into<Vec<u8>>) -> Ran {
    jmend_in(root(), args, input)
}

fn shell(folder: &Path, script: &str) -> std::process::Command {
    let programs = Path::new(PROGRAM).parent().unwrap().display();
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", script]).current_dir(folder);
    shell.env("PATH", format!("{programs}:{}", std::env::var("PATH").unwrap()));
    shell
}

/// A scratch folder in which shell commands find `jmend`.
struct Folder(tempfile::TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (name, text) in files {
            folder.write(name, text);
        }
        folder
    }

    fn shell(&self, script: &str) -> std::process::Command {
        shell(self.0.path(), script)
    }

    fn run(&self, script: &str) -> Ran {
        run(&mut Command::from_std(self.shell(script)))
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap_or_default()
    }

    fn rows(&self, name: &str) -> Vec<Value> {
        self.read(name).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}
