//! Which requests the proxy takes at all.

use std::borrow::Cow;
use std::net::IpAddr;

use hyper::Uri;
use hyper::header::{HOST, HeaderName, ORIGIN, UPGRADE};
use hyper::http::request::Parts;
use jmend::__private::relay::Fault;

use crate::server::Proxy;
use crate::status::{BAD_REQUEST, FORBIDDEN, UPGRADE_REQUIRED};

/// In bytes, for a value that a message offers for a flag.
const LONGEST_QUOTED: usize = 200;

pub fn check(head: &Parts, proxy: &Proxy) -> Result<(), Fault> {
    if !stays_below_upstream(&head.uri, proxy) {
        let cause =
            "a request may name only a path below the upstream; use the proxy as a base URL";
        return Err(Fault::new(BAD_REQUEST, cause));
    }
    // A web page can reach loopback, also through a name of its own.
    if proxy.address.ip().is_loopback() {
        check_sender(head, proxy)?;
    }
    if values(head, UPGRADE).any(|protocols| protocols.to_lowercase().contains("websocket")) {
        return Err(Fault::new(
            UPGRADE_REQUIRED,
            "a WebSocket would escape the gate; use plain HTTP",
        ));
    }
    Ok(())
}

fn stays_below_upstream(target: &Uri, proxy: &Proxy) -> bool {
    // `GET http://other.example/v1`, as a client writes to a forward proxy.
    let names_other_server = target.authority().is_some_and(|server| {
        server.port_u16() != Some(proxy.address.port()) || !is_own_host(server.as_str(), proxy)
    });
    // `/v1/%2e%2e/admin`
    let is_parent = |segment: &str| segment.to_lowercase().replace("%2e", ".") == "..";
    let path = target.path();
    !names_other_server && path.starts_with('/') && !path.split(['/', '\\']).any(is_parent)
}

fn check_sender(head: &Parts, proxy: &Proxy) -> Result<(), Fault> {
    if let Some(host) = values(head, HOST).find(|host| !is_own_host(host, proxy)) {
        let name = host_of(&host).unwrap_or(host.into_owned());
        return Err(forbidden("Host", &name, "--allow-host"));
    }
    if let Some(origin) = values(head, ORIGIN).find(|origin| !is_own_origin(origin, proxy)) {
        return Err(forbidden("Origin", &origin, "--allow-origin"));
    }
    Ok(())
}

fn values(head: &Parts, name: HeaderName) -> impl Iterator<Item = Cow<'_, str>> {
    head.headers.get_all(name).iter().map(|value| String::from_utf8_lossy(value.as_bytes()))
}

fn forbidden(header: &str, value: &str, flag: &str) -> Fault {
    let value = fit_for_flag(value, "VALUE");
    Fault::new(
        FORBIDDEN,
        format!("the request's {header} is not loopback; if you trust it, give {flag} {value}"),
    )
}

/// `value` if it is plain, and else `placeholder`: a flag may be pasted into a shell, and a stranger
/// chose the value.
pub fn fit_for_flag<'a>(value: &'a str, placeholder: &'a str) -> &'a str {
    let is_plain = |mark: char| mark.is_ascii_alphanumeric() || "-._:/+%@".contains(mark);
    if value.len() <= LONGEST_QUOTED && value.chars().all(is_plain) { value } else { placeholder }
}

fn is_own_host(authority: &str, proxy: &Proxy) -> bool {
    host_of(authority).is_some_and(|host| {
        let is_allowed = |name| is_among(name, &proxy.config.allowed_hosts);
        is_loopback(&host) || is_allowed(&host) || is_allowed(authority)
    })
}

fn is_own_origin(origin: &str, proxy: &Proxy) -> bool {
    host_of(origin).is_some_and(|host| is_loopback(&host))
        || is_among(origin, &proxy.config.allowed_origins)
}

fn host_of(address: &str) -> Option<String> {
    address.parse::<Uri>().ok()?.host().map(str::to_lowercase)
}

/// No resolver may take a name under `localhost` elsewhere (RFC 6761, section 6.3).
pub fn is_loopback(host: &str) -> bool {
    let is_loopback = |address: IpAddr| address.to_canonical().is_loopback();
    host.rsplit('.').next().is_some_and(|last| last.eq_ignore_ascii_case("localhost"))
        || host.trim_matches(['[', ']']).parse().is_ok_and(is_loopback)
}

/// A `*` in a pattern stands for any run of characters.
pub fn is_among(value: &str, patterns: &[String]) -> bool {
    let value = value.to_lowercase();
    let mut patterns = patterns.iter().map(|pattern| pattern.trim_end_matches('/').to_lowercase());
    patterns.any(|pattern| wildmatch::WildMatch::new(&pattern).matches(&value))
}
