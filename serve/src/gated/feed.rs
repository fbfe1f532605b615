//! Gives a response's bytes to a relay, within the request's share of the memory.

use hyper::HeaderMap;
use jmend::__private::relay::{Fault, Relay};

use crate::coding::Decoder;
use crate::memory::Share;
use crate::request::aside;
use crate::status::BAD_GATEWAY;

/// Reading more than this at once is work that other requests must not wait for.
const HEAVY_REPLY: usize = 32 << 10;
/// The bytes of memory for each byte of a reply that is kept.
const PER_HELD_BYTE: usize = 4;

/// The memory of one gated request.
pub struct Room<'a, 'p> {
    pub share: &'a mut Share<'p>,
    /// How much of the share the request itself takes.
    pub request_size: usize,
}

pub fn decoder(headers: &HeaderMap) -> Result<Decoder, Fault> {
    Decoder::of(headers).map_err(|name| {
        Fault::new(
            BAD_GATEWAY,
            format!("the upstream answered in the encoding {name:?}, which was not asked for"),
        )
    })
}

pub fn feed(
    relay: &mut Relay,
    decoder: &mut Decoder,
    part: &[u8],
    room: &mut Room,
) -> Result<(), Fault> {
    for piece in decoder.decode(part) {
        let piece = piece.map_err(|error| {
            Fault::new(BAD_GATEWAY, format!("cannot decompress the upstream's answer: {error}"))
        })?;
        aside(piece.len() + relay.unread_len() > HEAVY_REPLY, || relay.feed(&piece))?;
        room.share.grow_to(room.request_size + PER_HELD_BYTE * relay.held_len())?;
    }
    Ok(())
}

/// Runs `work` on all that `relay` holds, where no other request waits if that is much.
pub fn on_held<T>(relay: &mut Relay, work: impl FnOnce(&mut Relay) -> T) -> T {
    aside(relay.held_len() > HEAVY_REPLY, || work(relay))
}
