//! `--capture DIR`: a file for each reply with a refused call, within a bound on them all.

use std::collections::VecDeque;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Past either of these limits, the oldest files go.
const MOST_BYTES: u64 = 64 << 20;
const MOST_FILES: usize = 1000;
pub const LONGEST_FILE: usize = 4 << 20;
const PREFIX: &str = "jmend-refused-";

pub struct Folder {
    path: PathBuf,
    /// The captures with their lengths, the oldest first.
    files: VecDeque<(PathBuf, u64)>,
}

impl Folder {
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(path)?;
        // Better to fail now than with the first refusal.
        tempfile::tempfile_in(path)?;
        let mut files = Vec::new();
        for entry in fs::read_dir(path)? {
            let entry = entry?;
            if entry.file_name().to_str().is_some_and(is_own_name) {
                files.push((entry.path(), entry.metadata()?.len()));
            }
        }
        files.sort();
        Ok(Self { path: path.to_owned(), files: files.into() })
    }

    /// The file is whole or absent, and only its user can read it.
    pub fn add(&mut self, request: u64, text: &str) -> io::Result<PathBuf> {
        let now = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let path = self.path.join(format!("{PREFIX}{}-{request}.json", now.as_micros()));
        let mut file = tempfile::NamedTempFile::new_in(&self.path)?;
        file.write_all(text.as_bytes())?;
        file.persist_noclobber(&path)?;
        self.files.push_back((path.clone(), text.len() as u64));
        self.make_room();
        Ok(path)
    }

    fn make_room(&mut self) {
        let mut bytes: u64 = self.files.iter().map(|(_, len)| len).sum();
        while (bytes > MOST_BYTES || self.files.len() > MOST_FILES)
            && let Some((oldest, len)) = self.files.pop_front()
        {
            // The user may have taken it away.
            let _ = fs::remove_file(oldest);
            bytes -= len;
        }
    }
}

/// A file that the user has renamed is theirs to keep.
fn is_own_name(name: &str) -> bool {
    let numbers = name.strip_prefix(PREFIX).and_then(|rest| rest.strip_suffix(".json"));
    numbers.is_some_and(|numbers| numbers.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_captures_make_room_and_no_other_file_does() {
        let place = tempfile::tempdir().unwrap();
        let kept = place.path().join("jmend-refused-mine.json");
        fs::write(&kept, "{}").unwrap();
        let text = " ".repeat(LONGEST_FILE);
        let add = |request| Folder::open(place.path()).unwrap().add(request, &text).unwrap();
        let paths = Vec::from_iter((0..20).map(add));
        assert_eq!(paths.iter().position(|path| path.exists()), Some(4));
        assert!(paths[4..].iter().all(|path| path.exists()) && kept.exists());
    }
}
