//! Reads the files that a schema's references name. Nothing is fetched.

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use jsonschema::{Retrieve, Uri};
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::load;
use crate::text::Slice;

const LONGEST_FILE: u64 = 16 << 20;

type Error = Box<dyn std::error::Error + Send + Sync>;

#[derive(Clone)]
pub struct LocalFiles {
    folder: Option<PathBuf>,
    /// The folder of the schema's `$id`, against which its relative references resolve.
    published_at: Option<String>,
    /// Each file is read once, so that all that is compiled from it agrees.
    known: Arc<Mutex<HashMap<PathBuf, Value>>>,
}

impl LocalFiles {
    /// For a schema with this `$id` that was read from `path`.
    pub fn beside(path: Option<&Path>, id: Option<&str>) -> Self {
        let folder_of = |id: &str| Some(id.part(..=id.rfind('/')?).to_owned());
        Self {
            folder: path.and_then(Path::parent).map(Path::to_owned),
            published_at: id.and_then(folder_of),
            known: Arc::default(),
        }
    }

    /// The files that have been read so far.
    pub fn known(&self) -> MutexGuard<'_, HashMap<PathBuf, Value>> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn path_of(&self, uri: &str) -> Result<PathBuf, &'static str> {
        let Some(local) = uri.strip_prefix("file:///") else {
            return self.saved_copy_of(uri).ok_or(
                "remote references are never fetched; save the file beside the schema and refer to it by name",
            );
        };
        if self.folder.is_none() {
            return Err("this schema was not read from a file, so it cannot refer to one");
        }
        Ok(Path::new("/").join(decoded(local)))
    }

    /// A document that is published beside the schema may also be saved beside it.
    fn saved_copy_of(&self, uri: &str) -> Option<PathBuf> {
        let name = uri.strip_prefix(self.published_at.as_deref()?)?;
        let path = self.folder.as_ref()?.join(decoded(name));
        path.is_file().then_some(path)
    }
}

impl Retrieve for LocalFiles {
    fn retrieve(&self, uri: &Uri<String>) -> Result<Value, Error> {
        let path = self.path_of(uri.as_str())?;
        if let Some(known) = self.known().get(&path) {
            return Ok(known.clone());
        }
        let schema = load::parse(&read(&path)?)?;
        self.known().insert(path, schema.clone());
        Ok(schema)
    }
}

fn decoded(path: &str) -> String {
    percent_decode_str(path).decode_utf8_lossy().into_owned()
}

fn read(path: &Path) -> Result<Vec<u8>, Error> {
    if !path.metadata()?.is_file() {
        return Err("it is not a regular file".into());
    }
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(LONGEST_FILE + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > LONGEST_FILE {
        return Err(format!("it is longer than {} MiB", LONGEST_FILE >> 20).into());
    }
    Ok(bytes)
}
