//! The ways in: the settings, and what takes a slice, a stream or a provider's reply.

mod options;
pub mod reply;
mod slice;
mod stream;

pub use options::Options;
pub use stream::{Settled, Stream};
