//! Reads a request's body, within the limits.

use std::io::Read;

use bytes::Bytes;
use http_body_util::BodyExt;
use hyper::Request;
use hyper::body::{Body, Incoming};
use jmend::__private::relay::Fault;
use tokio::time::timeout;

use crate::coding;
use crate::memory::Share;
use crate::server::Proxy;

/// A request is kept as it came, and perhaps as it was amended.
pub const COPIES: usize = 2;
const DECODED_STEP: u64 = 1 << 20;

pub async fn read(mut body: Incoming, proxy: &Proxy) -> Result<(Bytes, Share<'_>), Fault> {
    let read = read_all(&mut body, proxy).await;
    // A client that is still sending would see a reset connection, and not the error.
    if read.as_ref().is_err_and(|fault| [413, 503].contains(&fault.status)) {
        let drain = async move { while let Some(Ok(_)) = body.frame().await {} };
        tokio::spawn(timeout(proxy.config.stall_timeout, drain));
    }
    read
}

async fn read_all<'p>(body: &mut Incoming, proxy: &'p Proxy) -> Result<(Bytes, Share<'p>), Fault> {
    let (limit, patience) = (proxy.config.max_request_bytes, proxy.config.stall_timeout);
    let declared = usize::try_from(body.size_hint().lower()).ok().filter(|&len| len <= limit);
    let declared = declared.ok_or_else(|| too_large(limit))?;
    let mut share = proxy.memory.share(COPIES * declared, patience).await?;
    let mut bytes = Vec::with_capacity(declared);
    let stalled =
        |_| Fault::new(408, format!("the request stalled for the {patience:?} of --stall-timeout"));
    while let Some(frame) = timeout(patience, body.frame()).await.map_err(stalled)? {
        let frame =
            frame.map_err(|error| Fault::new(400, format!("cannot read the request: {error}")))?;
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

/// The body without its compression.
pub fn decoded(request: &Request<Bytes>, limit: usize, share: &mut Share) -> Result<Bytes, Fault> {
    let Some(mut reader) = coding::request_reader(request.headers(), request.body())? else {
        return Ok(request.body().clone());
    };
    let damaged = |error| Fault::new(400, format!("cannot decompress the request: {error}"));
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
    Fault::new(413, format!("the request is longer than the {limit} bytes of --max-request-bytes"))
}
