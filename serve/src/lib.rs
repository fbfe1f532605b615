//! The proxy behind `jmend serve`. It only moves bytes: [`jmend::relay`] decides what they are.
//!
//! It is a part of the `jmend` command, and has no stable interface of its own.

mod address;
mod admit;
mod coding;
mod dialer;
mod downstream;
mod gated;
mod headers;
mod memory;
mod metrics;
mod request;
mod route;
mod secrets;
mod server;
mod signals;
mod status;
mod upstream;

use std::time::Duration;

use jmend::__private::relay::{Fate, Ruling, Settings, Tokens};

pub use address::Address;
pub use server::Server;

/// A place to listen, with its one upstream.
#[derive(Clone)]
pub struct Door {
    /// A host and a port.
    pub listen: String,
    pub upstream: Address,
}

/// How many requests have come, and how many responses the gate has read.
pub struct Traffic {
    pub arrived: u64,
    pub gated: u64,
}

pub struct Config {
    pub gate: Settings,
    /// The hosts and the origins that are trusted beside loopback. A `*` stands for any run of
    /// characters.
    pub allowed_hosts: Vec<String>,
    pub allowed_origins: Vec<String>,
    /// The paths that may offer tools although they are not gated.
    pub ungated_paths: Vec<String>,
    pub max_request_bytes: usize,
    /// The limit for all open requests together.
    pub max_memory_bytes: usize,
    /// How long a client may take to send or to read its next bytes, and the upstream to accept.
    pub stall_timeout: Duration,
    /// How long the upstream may say nothing.
    pub upstream_timeout: Duration,
    /// How often a quiet stream gets a sign of life.
    pub keep_alive: Duration,
}

/// Hears what the proxy does. It is given no prompt and no credential, and it must not block.
pub trait Witness: Send + Sync {
    fn warning(&self, message: &str);
    fn verdicts(&self, record: Record);
}

/// The verdicts on one request that had something to judge.
pub struct Record {
    /// Counted from 1, over all gated requests.
    pub request: u64,
    pub attempts: Vec<Vec<Ruling>>,
    /// The attempts with a refused call, if those are captured.
    pub captures: Vec<String>,
    pub fate: Fate,
    /// What the attempts before the last one cost.
    pub discarded: Tokens,
}
