//! Which requests the proxy takes at all.

use std::net::IpAddr;

use hyper::Uri;
use hyper::header::{HOST, ORIGIN, UPGRADE};
use hyper::http::request::Parts;
use jmend::__private::relay::Fault;

use crate::server::Proxy;

const LONGEST_QUOTED: usize = 200;

pub fn check(head: &Parts, proxy: &Proxy) -> Result<(), Fault> {
    let values = |name| {
        head.headers.get_all(name).iter().map(|value| String::from_utf8_lossy(value.as_bytes()))
    };
    let is_dots = |segment: &str| segment.to_lowercase().replace("%2e", ".") == "..";
    let path = head.uri.path();
    let names_other_server = head.uri.authority().is_some_and(|target| {
        target.port_u16() != Some(proxy.address.port()) || !is_own_host(target.as_str(), proxy)
    });
    if names_other_server || !path.starts_with('/') || path.split(['/', '\\']).any(is_dots) {
        let cause =
            "a request may name only a path below the upstream; use the proxy as a base URL";
        return Err(Fault::new(400, cause));
    }
    // A web page can reach loopback, also through a name of its own.
    if proxy.address.ip().is_loopback() {
        if let Some(host) = values(HOST).find(|host| !is_own_host(host, proxy)) {
            return Err(forbidden(
                "Host",
                &host_of(&host).unwrap_or(host.into_owned()),
                "--allow-host",
            ));
        }
        if let Some(origin) = values(ORIGIN).find(|origin| !is_own_origin(origin, proxy)) {
            return Err(forbidden("Origin", &origin, "--allow-origin"));
        }
    }
    if values(UPGRADE).any(|protocols| protocols.to_lowercase().contains("websocket")) {
        return Err(Fault::new(426, "a WebSocket would escape the gate; use plain HTTP"));
    }
    Ok(())
}

fn forbidden(header: &str, value: &str, flag: &str) -> Fault {
    let value = fit_for_flag(value, "VALUE");
    Fault::new(
        403,
        format!("the request's {header} is not loopback; if you trust it, give {flag} {value}"),
    )
}

/// `value`, or else its `name`: a flag may be pasted into a shell, and a stranger chose the value.
pub fn fit_for_flag<'a>(value: &'a str, name: &'a str) -> &'a str {
    let is_plain = |mark: char| mark.is_ascii_alphanumeric() || "-._:/+%@".contains(mark);
    if value.len() <= LONGEST_QUOTED && value.chars().all(is_plain) { value } else { name }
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
