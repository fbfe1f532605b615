//! Reads headers, and removes those that do not hold for the message that is sent on.

use hyper::HeaderMap;
use hyper::header::{CONNECTION, CONTENT_TYPE, HeaderName};

/// These are about one connection, and not about the message (RFC 9110, section 7.6.1).
const HOP_BY_HOP: [&str; 9] = [
    "proxy-authenticate",
    "connection",
    "keep-alive",
    "proxy-connection",
    "proxy-authorization",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];
/// These describe a body's bytes, and do not hold for a body that is written anew.
const OF_BYTES: [&str; 7] = [
    "content-length",
    "content-encoding",
    "content-digest",
    "repr-digest",
    "digest",
    "content-md5",
    "etag",
];

pub fn content_type(headers: &HeaderMap) -> &str {
    headers.get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok()).unwrap_or_default()
}

/// The items of a header that is a list, such as `gzip, br`.
pub fn items(headers: &HeaderMap, name: HeaderName) -> impl Iterator<Item = &str> {
    let lists = headers.get_all(name).iter().filter_map(|list| list.to_str().ok());
    lists.flat_map(|list| list.split(',')).map(str::trim)
}

/// Also removes each header that `Connection` names.
pub fn remove_hop_by_hop(headers: &mut HeaderMap) {
    let named = Vec::from_iter(items(headers, CONNECTION));
    let is_of_hop = |name: &&HeaderName| {
        HOP_BY_HOP.contains(&name.as_str())
            || named.iter().any(|other| other.eq_ignore_ascii_case(name.as_str()))
    };
    for name in Vec::from_iter(headers.keys().filter(is_of_hop).cloned()) {
        headers.remove(name);
    }
}

pub fn remove_of_bytes(headers: &mut HeaderMap) {
    let is_of_bytes = |name: &&HeaderName| OF_BYTES.contains(&name.as_str());
    for name in Vec::from_iter(headers.keys().filter(is_of_bytes).cloned()) {
        headers.remove(name);
    }
}
