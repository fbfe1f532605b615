//! Keeps an output from replacing an input, or another output.

use std::path::{Path, PathBuf};

use crate::args::Gate;
use crate::status::Trouble;

/// What the user calls a file, and its path if one was given.
pub type Named<'a> = (&'a str, Option<&'a Path>);

/// The files that a gate reads.
pub fn of_gate(gate: &Gate) -> [Named<'_>; 3] {
    [("--schema", &gate.schema), ("--source", &gate.source), ("--checks", &gate.checks)]
        .map(|(name, path)| (name, path.as_deref()))
}

/// The file, or the one that standard input was redirected from.
pub fn of_input(file: Option<&Path>) -> Named<'_> {
    ("the input", file.filter(|path| path.as_os_str() != "-").or(Some(Path::new("/dev/stdin"))))
}

pub fn keep_apart<'a>(
    (output, path): Named,
    others: impl IntoIterator<Item = Named<'a>>,
) -> Result<(), Trouble> {
    match others.into_iter().find(|&(_, other)| is_same_file(path, other)) {
        Some((other, _)) => Err(Trouble::Usage(format!("{other} and {output} are the same file"))),
        None => Ok(()),
    }
}

/// Or the next run would take it for an input.
pub fn keep_outside((output, path): Named, folder: Option<&Path>) -> Result<(), Trouble> {
    let folder =
        folder.filter(|folder| folder.is_dir()).and_then(|folder| folder.canonicalize().ok());
    match folder.is_some_and(|folder| place(path).is_some_and(|place| place.starts_with(folder))) {
        true => Err(Trouble::Usage(format!("{output} is inside the folder that is read"))),
        false => Ok(()),
    }
}

pub fn is_same_file(one: Option<&Path>, other: Option<&Path>) -> bool {
    place(one).is_some_and(|one| Some(one) == place(other))
}

/// Where a regular file is or will be, whatever links lead there.
fn place(path: Option<&Path>) -> Option<PathBuf> {
    let path = std::path::absolute(path.filter(|path| path.as_os_str() != "-")?).ok()?;
    match path.exists() {
        true => path.canonicalize().ok().filter(|_| path.is_file()),
        false => Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?)),
    }
}
