//! Keeps an output from replacing an input, or another output.

use std::path::{Path, PathBuf};

use crate::args::{Gate, Retries};
use crate::status::Trouble;

/// A file that the command line may name.
#[derive(Clone, Copy)]
pub struct Named<'a> {
    /// What a message calls it, such as `--schema` or `the input`.
    name: &'a str,
    path: Option<&'a Path>,
}

impl<'a> Named<'a> {
    pub fn new(name: &'a str, path: Option<&'a Path>) -> Self {
        Self { name, path }
    }

    pub fn is_same_file(self, other: Named) -> bool {
        self.place().is_some_and(|place| Some(place) == other.place())
    }

    /// Where a regular file is or will be, whatever links lead there.
    fn place(self) -> Option<PathBuf> {
        let path = std::path::absolute(unless_dash(self.path)?).ok()?;
        if path.is_file() {
            path.canonicalize().ok()
        } else if path.exists() {
            None
        } else {
            Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
        }
    }
}

/// The files that a gate reads.
pub fn of_gate(gate: &Gate) -> [Named<'_>; 3] {
    [("--schema", &gate.schema), ("--source", &gate.source), ("--checks", &gate.checks)]
        .map(|(name, path)| Named::new(name, path.as_deref()))
}

pub fn of_prompt(retries: &Retries) -> Named<'_> {
    Named::new("--prompt", retries.prompt.as_deref())
}

/// The file, or the one that standard input was redirected from.
pub fn of_input(file: Option<&Path>) -> Named<'_> {
    Named::new("the input", Some(unless_dash(file).unwrap_or(Path::new("/dev/stdin"))))
}

pub fn keep_apart<'a>(
    output: Named,
    others: impl IntoIterator<Item = Named<'a>>,
) -> Result<(), Trouble> {
    for other in others {
        if output.is_same_file(other) {
            let message = format!("{} and {} are the same file", other.name, output.name);
            return Err(Trouble::Usage(message));
        }
    }
    Ok(())
}

/// The next run would take an output inside the folder that is read for an input.
pub fn keep_outside(output: Named, input: Named) -> Result<(), Trouble> {
    if let Some(folder) = input.path
        && folder.is_dir()
        && let Ok(folder) = folder.canonicalize()
        && output.place().is_some_and(|place| place.starts_with(folder))
    {
        return Err(Trouble::Usage(format!("{} is inside the folder that is read", output.name)));
    }
    Ok(())
}

/// `-` stands for standard input or output.
pub fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn unless_dash(path: Option<&Path>) -> Option<&Path> {
    path.filter(|path| !is_dash(path))
}
