//! Opens a ledger, and changes nothing in a file that is not one of ours.

use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior};

use crate::status::Trouble;

const APPLICATION_ID: i32 = i32::from_be_bytes(*b"JMND");
const FORMAT_VERSION: i32 = 1;
const LOCK_PATIENCE: Duration = Duration::from_secs(3);
const NOT_A_LEDGER: &str = "it is not a jmend ledger";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

/// What a database says that it is.
#[derive(PartialEq)]
struct Identity {
    application: i32,
    version: i32,
    /// How many tables, indexes and so on it has.
    objects: i32,
}

impl Identity {
    const BLANK: Self = Self { application: 0, version: 0, objects: 0 };

    fn of(connection: &Connection) -> rusqlite::Result<Self> {
        let query = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
                     FROM pragma_application_id, pragma_user_version";
        let (application, version, objects) =
            connection.query_one(query, [], |row| row.try_into())?;
        Ok(Self { application, version, objects })
    }

    fn is_current_ledger(&self) -> bool {
        self.application == APPLICATION_ID && self.version == FORMAT_VERSION
    }
}

pub fn open(path: &Path, access: Access) -> Result<Connection, Trouble> {
    if access == Access::Read {
        path.metadata().map_err(|error| unusable(path, &error.to_string()))?;
    }
    // SQLite gives names such as `:memory:` a meaning, which an absolute path never has.
    let file = std::path::absolute(path).map_err(|error| unusable(path, &error.to_string()))?;
    let (connection, identity) = connect(&file, access).map_err(|error| failure(path, &error))?;
    if identity.application != APPLICATION_ID {
        return Err(unusable(path, NOT_A_LEDGER));
    }
    if identity.version != FORMAT_VERSION {
        let cause = format!(
            "its format is version {}, and this jmend reads up to {FORMAT_VERSION}; use a newer jmend",
            identity.version
        );
        return Err(unusable(path, &cause));
    }
    Ok(connection)
}

fn connect(path: &Path, access: Access) -> rusqlite::Result<(Connection, Identity)> {
    let mut flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    flags.set(OpenFlags::SQLITE_OPEN_CREATE, access == Access::Write);
    let mut connection = Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(LOCK_PATIENCE)?;
    connection.pragma_update(None, "query_only", access == Access::Read)?;
    // SQLite takes a file of one byte for an empty database.
    let is_blank = path.metadata().is_ok_and(|file| file.len() != 1)
        && Identity::of(&connection)? == Identity::BLANK;
    if access == Access::Write && is_blank {
        create(&mut connection)?;
    }
    let identity = Identity::of(&connection)?;
    if access == Access::Write && identity.is_current_ledger() {
        // A commit then survives the process without waiting for the disk, and readers do not block.
        connection.pragma_update(None, "journal_mode", "wal")?;
        connection.pragma_update(None, "synchronous", "normal")?;
    }
    Ok((connection, identity))
}

fn create(connection: &mut Connection) -> rusqlite::Result<()> {
    let creation = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Another process may have been first.
    if Identity::of(&creation)? == Identity::BLANK {
        creation.execute_batch(include_str!("schema.sql"))?;
        creation.pragma_update(None, "application_id", APPLICATION_ID)?;
        creation.pragma_update(None, "user_version", FORMAT_VERSION)?;
    }
    creation.commit()
}

pub fn failure(path: &Path, error: &rusqlite::Error) -> Trouble {
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
            unusable(path, "another process has it locked")
        }
        Some(ErrorCode::NotADatabase) => unusable(path, NOT_A_LEDGER),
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
