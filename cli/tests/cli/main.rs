//! The command, run as a user runs it.

mod calls;
mod checks;
mod docs;
mod files;
mod modes;
mod pipes;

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
