//! The writers of the protocols that the proxy speaks.

pub mod chat;
pub mod messages;
pub mod responses;
