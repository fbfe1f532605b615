//! The writers of the protocols that the proxy speaks.

pub mod chat;
pub mod gemini;
pub mod messages;
pub mod ollama;
pub mod responses;
