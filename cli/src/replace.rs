//! A temporary file that takes the place of another, and keeps what it can of that one.

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile};

use crate::diagnostics::say;
use crate::leftovers::{Leftover, Watched};

/// Two files are compared in pieces of this many bytes.
const PIECE: u64 = 64 << 10;

pub struct Replacement {
    temporary: NamedTempFile,
    target: PathBuf,
    old: Option<Metadata>,
    _watched: Watched,
}

impl Replacement {
    pub fn of(path: &Path) -> io::Result<Self> {
        let old = fs::metadata(path).ok();
        // Replace what a link points to, not the link.
        let target =
            if old.is_some() { fs::canonicalize(path) } else { std::path::absolute(path) }?;
        let (temporary, _watched) = Watched::make(|| {
            let folder = target.parent().unwrap_or(&target);
            let file =
                Builder::new().prefix(".jmend-").make_in(folder, |path| File::create_new(path))?;
            let leftover = Leftover::File(file.path().to_owned());
            io::Result::Ok((file, leftover))
        })?;
        if let Some(old) = &old {
            temporary.as_file().set_permissions(plain_permissions(old))?;
        }
        Ok(Self { temporary, target, old, _watched })
    }

    pub fn file(&self) -> &File {
        self.temporary.as_file()
    }

    pub fn changes_nothing(&self) -> io::Result<bool> {
        let len = self.file().metadata()?.len();
        if self.old.as_ref().is_none_or(|old| old.len() != len) {
            return Ok(false);
        }
        let mut new = File::open(self.temporary.path())?;
        let mut old = File::open(&self.target)?;
        let piece = |file: &mut File| {
            let mut piece = Vec::new();
            file.take(PIECE).read_to_end(&mut piece).map(|_| piece)
        };
        for _ in 0..len.div_ceil(PIECE) {
            if piece(&mut new)? != piece(&mut old)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn put_in_place(self, name: &str) -> io::Result<()> {
        let losses = match &self.old {
            Some(old) => inherit(self.file(), old)?,
            None => Vec::new(),
        };
        self.temporary.persist(&self.target)?;
        for loss in losses {
            say(&format!("{name}: {loss}"));
        }
        Ok(())
    }
}

/// Those of `old`, without the setuid and setgid bits, which would run the file as its new owner.
#[cfg(unix)]
fn plain_permissions(old: &Metadata) -> fs::Permissions {
    use std::os::unix::fs::PermissionsExt;
    fs::Permissions::from_mode(old.permissions().mode() & 0o777)
}

/// Gives `new` the owner and mode of `old`, and says what could not be kept.
#[cfg(unix)]
fn inherit(new: &File, old: &Metadata) -> io::Result<Vec<&'static str>> {
    use std::os::unix::fs::{MetadataExt, fchown};
    let mut losses = Vec::new();
    match fchown(new, Some(old.uid()), Some(old.gid())) {
        Ok(()) => new.set_permissions(old.permissions())?,
        Err(_) => {
            losses.push("its owner and group could not be kept, nor any setuid or setgid bit")
        }
    }
    if old.nlink() > 1 {
        losses.push("its other hard links still hold the old text");
    }
    Ok(losses)
}

#[cfg(not(unix))]
fn plain_permissions(old: &Metadata) -> fs::Permissions {
    old.permissions()
}

#[cfg(not(unix))]
fn inherit(_: &File, _: &Metadata) -> io::Result<Vec<&'static str>> {
    Ok(Vec::new())
}
