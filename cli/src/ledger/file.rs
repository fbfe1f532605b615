//! Opens a ledger, and changes nothing in a file that is not one of ours.

use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior};

use crate::status::Trouble;

const APPLICATION_ID: i32 = i32::from_be_bytes(*b"JMND");
const FORMAT_VERSION: i32 = 1;
const LOCK_PATIENCE: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

pub fn open(path: &Path, access: Access) -> Result<Connection, Trouble> {
    if access == Access::Read {
        path.metadata().map_err(|error| unusable(path, &error.to_string()))?;
    }
    // SQLite gives names such as `:memory:` a meaning, which an absolute path never has.
    let file = std::path::absolute(path).map_err(|error| unusable(path, &error.to_string()))?;
    match connect(&file, access).map_err(|error| failure(path, &error))? {
        (connection, APPLICATION_ID, FORMAT_VERSION) => Ok(connection),
        (_, APPLICATION_ID, version) => Err(unusable(
            path,
            &format!(
                "its format is version {version}, and this jmend reads up to {FORMAT_VERSION}; use a newer jmend"
            ),
        )),
        _ => Err(unusable(path, "it is not a jmend ledger")),
    }
}

fn connect(path: &Path, access: Access) -> rusqlite::Result<(Connection, i32, i32)> {
    let mut flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    flags.set(OpenFlags::SQLITE_OPEN_CREATE, access == Access::Write);
    let mut connection = Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(LOCK_PATIENCE)?;
    connection.pragma_update(None, "query_only", access == Access::Read)?;
    let identity = |connection: &Connection| {
        let query = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
                     FROM pragma_application_id, pragma_user_version";
        connection.query_one(query, [], |row| <(i32, i32, i32)>::try_from(row))
    };
    // SQLite takes a file of one byte for an empty database.
    let is_blank =
        path.metadata().is_ok_and(|file| file.len() != 1) && identity(&connection)? == (0, 0, 0);
    if access == Access::Write && is_blank {
        let creation = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        if identity(&creation)? == (0, 0, 0) {
            creation.execute_batch(include_str!("schema.sql"))?;
            creation.pragma_update(None, "application_id", APPLICATION_ID)?;
            creation.pragma_update(None, "user_version", FORMAT_VERSION)?;
        }
        creation.commit()?;
    }
    let (application, version, _) = identity(&connection)?;
    if access == Access::Write && (application, version) == (APPLICATION_ID, FORMAT_VERSION) {
        // A commit then survives the process without waiting for the disk, and readers do not block.
        connection.pragma_update(None, "journal_mode", "wal")?;
        connection.pragma_update(None, "synchronous", "normal")?;
    }
    Ok((connection, application, version))
}

pub fn failure(path: &Path, error: &rusqlite::Error) -> Trouble {
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
            unusable(path, "another process has it locked")
        }
        Some(ErrorCode::NotADatabase) => unusable(path, "it is not a jmend ledger"),
        Some(ErrorCode::DiskFull) => {
            unusable(path, "the disk is full; what it held before is intact")
        }
        Some(ErrorCode::SystemIoFailure) => {
            unusable(path, &format!("{error}; the disk may be full"))
        }
        _ => unusable(path, &error.to_string()),
    }
}

fn unusable(path: &Path, cause: &str) -> Trouble {
    Trouble::Usage(format!("cannot use the ledger {}: {cause}", path.display()))
}
