//! The ledger: a SQLite file that records each run of a batch or a proxy, and each reply that a retry got.
//!
//! A verdict is never read back from it. A run that starts again judges every row again, and takes
//! only the model's replies from here, so it cannot be answered from an old result.

pub mod attempts;
mod census;
mod failures;
mod file;
mod fingerprint;
mod history;
mod run;
mod show;

pub use census::Census;
pub use fingerprint::fingerprint;
pub use run::{Entry, Recording};
pub use show::run as show;
