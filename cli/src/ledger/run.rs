//! Records one run of a batch or a proxy.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use jmend::Verdict;
use rusqlite::{Connection, OptionalExtension, Transaction, TransactionBehavior, params};
use sha2::{Digest, Sha256};

use super::Census;
use super::file::{self, Access};
use crate::status::Trouble;

const NOW: &str = "strftime('%Y-%m-%dT%H:%M:%SZ')";

pub struct Recording {
    connection: Mutex<Connection>,
    path: PathBuf,
    number: i64,
    /// Runs with the same settings share their answers.
    settings: String,
}

pub struct Entry<'a> {
    pub line: u64,
    pub id: Option<&'a str>,
    pub verdict: Verdict,
    pub retries: usize,
    pub attempts: Option<&'a str>,
    pub dead_letter: Option<&'a str>,
}

/// The model's reply, or why there is none.
type Answer = Result<Vec<u8>, String>;

impl Recording {
    pub fn begin(path: &Path, input: &str, settings: &str) -> Result<Self, Trouble> {
        let connection = Mutex::new(file::open(path, Access::Write)?);
        let mut run =
            Self { connection, path: path.to_owned(), number: 0, settings: settings.to_owned() };
        run.number = run.write(|ledger| {
            let insert =
                format!("INSERT INTO runs (input, settings, started) VALUES (?, ?, {NOW})");
            ledger.prepare(&insert)?.insert([input, settings])
        })?;
        Ok(run)
    }

    pub fn add<'a>(&self, entries: impl Iterator<Item = Entry<'a>>) -> Result<(), Trouble> {
        self.write(|ledger| {
            let mut insert =
                ledger.prepare_cached("INSERT INTO rows VALUES (?, ?, ?, ?, ?, ?, ?)")?;
            for Entry { line, id, verdict, retries, attempts, dead_letter } in entries {
                insert.execute((
                    self.number,
                    line as i64,
                    id,
                    verdict.name(),
                    retries as i64,
                    attempts,
                    dead_letter,
                ))?;
            }
            Ok(())
        })
    }

    /// The answer that this question has had, or else a new one, which is saved before it is used.
    pub fn answer(
        &self,
        row: &[u8],
        attempt: u64,
        prompt: &str,
        ask: impl FnOnce() -> Answer,
    ) -> Result<Answer, Trouble> {
        let question = Sha256::new()
            .chain_update(&self.settings)
            .chain_update(attempt.to_le_bytes())
            .chain_update(Sha256::digest(row))
            .chain_update(prompt)
            .finalize()
            .to_vec();
        let saved = |ledger: &Transaction| {
            let mut select =
                ledger.prepare_cached("SELECT reply, failure FROM answers WHERE question = ?")?;
            select.query_one([&question], |row| {
                let (reply, failure): (Option<Vec<u8>>, Option<String>) = row.try_into()?;
                Ok(reply.ok_or(failure.unwrap_or_default()))
            })
        };
        if let Some(answer) = self.write(|ledger| saved(ledger).optional())? {
            return Ok(answer);
        }
        let answer = ask();
        self.write(|ledger| {
            let values =
                params![question, self.settings, answer.as_ref().ok(), answer.as_ref().err()];
            ledger.execute("INSERT OR IGNORE INTO answers VALUES (?, ?, ?, ?)", values)?;
            // An equal row may have been answered meanwhile, and a later run will take that answer.
            saved(ledger)
        })
    }

    pub fn finish(&self, census: &Census) -> Result<(), Trouble> {
        self.write(|ledger| {
            let mut insert = ledger.prepare("INSERT INTO field_values VALUES (?, ?, ?, ?)")?;
            for (path, value, count) in census.counts() {
                insert.execute((self.number, path, value, count))?;
            }
            // A command that failed is worth another try in the next run.
            ledger.execute(
                "DELETE FROM answers WHERE failure IS NOT NULL AND settings = ?",
                [&self.settings],
            )?;
            ledger.execute(
                &format!("UPDATE runs SET finished = {NOW} WHERE run = ?"),
                [self.number],
            )?;
            Ok(())
        })
    }

    fn write<T>(
        &self,
        work: impl FnOnce(&Transaction) -> rusqlite::Result<T>,
    ) -> Result<T, Trouble> {
        let mut connection = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        let failure = |error| file::failure(&self.path, &error);
        let transaction = connection
            .transaction_with_behavior(TransactionBehavior::Immediate)
            .map_err(failure)?;
        let result = work(&transaction).map_err(failure)?;
        transaction.commit().map_err(failure)?;
        Ok(result)
    }
}
