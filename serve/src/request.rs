//! Reads a request's body, within the limits.

use std::io::Read;

use bytes::Bytes;
use http_body_util::BodyExt;
use hyper::Request;
use hyper::body::{Body, Incoming};
use hyper::header::CONTENT_ENCODING;
use jmend::__private::relay::Fault;
use tokio::task::block_in_place;
use tokio::time::timeout;

use crate::coding;
use crate::memory::Share;
use crate::server::Proxy;
use crate::status::{BAD_REQUEST, CONTENT_TOO_LARGE, REQUEST_TIMEOUT, SERVICE_UNAVAILABLE};

/// A request is kept as it came, and perhaps as it was amended.
const COPIES: usize = 2;
/// Reading more than this at once is work that other requests must not wait for.
const HEAVY: usize = 256 << 10;
/// The bytes of memory for each value of a request, while that is parsed.
const PER_VALUE: usize = 64;
/// A compressed request is held to the limits again after each so many decoded bytes.
const DECODED_STEP: u64 = 1 << 20;

pub async fn read(mut body: Incoming, proxy: &Proxy) -> Result<(Bytes, Share<'_>), Fault> {
    let read = read_all(&mut body, proxy).await;
    let has_no_room =
        |fault: &Fault| matches!(fault.status, CONTENT_TOO_LARGE | SERVICE_UNAVAILABLE);
    // A client that is still sending would see a reset connection, and not the error.
    if read.as_ref().is_err_and(has_no_room) {
        let drain = async move { while let Some(Ok(_)) = body.frame().await {} };
        tokio::spawn(timeout(proxy.config.stall_timeout, drain));
    }
    read
}

async fn read_all<'p>(body: &mut Incoming, proxy: &'p Proxy) -> Result<(Bytes, Share<'p>), Fault> {
    let limit = proxy.config.max_request_bytes;
    let patience = proxy.config.stall_timeout;
    let declared = match usize::try_from(body.size_hint().lower()) {
        Ok(len) if len <= limit => len,
        _ => return Err(too_large(limit)),
    };
    let mut share = proxy.memory.share(COPIES * declared, patience).await?;
    let mut bytes = Vec::with_capacity(declared);
    let stalled = |_| {
        Fault::new(
            REQUEST_TIMEOUT,
            format!("the request stalled for the {patience:?} of --stall-timeout"),
        )
    };
    while let Some(frame) = timeout(patience, body.frame()).await.map_err(stalled)? {
        let frame = frame.map_err(|error| {
            Fault::new(BAD_REQUEST, format!("cannot read the request: {error}"))
        })?;
        let part = frame.into_data().unwrap_or_default();
        if bytes.len() + part.len() > limit {
            return Err(too_large(limit));
        }
        share.grow_to(COPIES * (bytes.len() + part.len()))?;
        bytes.extend_from_slice(&part);
    }
    bytes.shrink_to_fit();
    Ok((bytes.into(), share))
}

pub struct Inspected<T> {
    pub parsed: T,
    /// How much memory the request goes on to take.
    pub size: usize,
}

/// Gives `parse` the body without its compression, with room to parse it in.
pub fn inspect<T>(
    request: &Request<Bytes>,
    proxy: &Proxy,
    share: &mut Share,
    parse: impl FnOnce(Bytes) -> T,
) -> Result<Inspected<T>, Fault> {
    let is_compressed = request.headers().contains_key(CONTENT_ENCODING);
    let text = aside(is_compressed, || decoded(request, proxy.config.max_request_bytes, share))?;
    let size = COPIES * text.len() + if is_compressed { request.body().len() } else { 0 };
    let is_object = text.iter().find(|byte| byte.is_ascii_graphic()) == Some(&b'{');
    let is_heavy = text.len() > HEAVY;
    aside(is_heavy, || {
        if is_heavy && is_object {
            let most_values = memchr::memchr3_iter(b',', b':', b'[', &text).count();
            share.grow_to(size + PER_VALUE * most_values)?;
        }
        let parsed = parse(text);
        if is_heavy {
            share.shrink_to(size);
        }
        Ok(Inspected { parsed, size })
    })
}

/// Runs heavy `work` where no other request waits for it.
pub fn aside<T>(is_heavy: bool, work: impl FnOnce() -> T) -> T {
    if is_heavy { block_in_place(work) } else { work() }
}

fn decoded(request: &Request<Bytes>, limit: usize, share: &mut Share) -> Result<Bytes, Fault> {
    let Some(mut reader) = coding::request_reader(request.headers(), request.body())? else {
        return Ok(request.body().clone());
    };
    let damaged =
        |error| Fault::new(BAD_REQUEST, format!("cannot decompress the request: {error}"));
    let mut text = Vec::new();
    while reader.by_ref().take(DECODED_STEP).read_to_end(&mut text).map_err(damaged)? > 0 {
        if text.len() > limit {
            return Err(too_large(limit));
        }
        share.grow_to(request.body().len() + COPIES * text.len())?;
    }
    text.shrink_to_fit();
    Ok(text.into())
}

fn too_large(limit: usize) -> Fault {
    Fault::new(
        CONTENT_TOO_LARGE,
        format!("the request is longer than the {limit} bytes of --max-request-bytes"),
    )
}
