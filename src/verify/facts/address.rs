//! URLs, e-mail addresses and IP addresses.

use std::net::IpAddr;

use regex::{Captures, Regex};

use super::chars::has_digit;
use super::{Fact, Kind, Surety, Text, pattern};
use crate::lazy::Lazy;
use crate::text::Slice;

const EMAIL: &str = r"[a-z0-9._%+-][a-z0-9._%+'-]*@[a-z0-9-]+(?:\.[a-z0-9-]+)+";
const HOST: &str = r"[a-z0-9-]+(?:\.[a-z0-9-]+)*";
const IN_URL: &str = r"[!\x23-&(-;=?-Z_a-z~]";
/// At the end of a URL, these belong to the sentence or change nothing.
const AFTER_URL: [char; 9] = ['/', '.', ',', ';', ':', '!', '?', ')', '*'];

/// With no scheme, a host needs a path and a well-known ending to tell it from a file's name.
static SURE: Lazy<Regex> = Lazy::new(|| {
    let url = format!(r"(?:[a-z][a-z0-9+]*://|www\.){IN_URL}+");
    pattern(&format!(r"{url}|{EMAIL}|{HOST}\.(?:com|org|net|io|gov|edu|example)/{IN_URL}*"))
});
static POSSIBLE: Lazy<Regex> =
    Lazy::new(|| pattern(&format!(r"{EMAIL}|{HOST}\.[a-z]{{2,}}(?:[/?\x23:]{IN_URL}*)?")));
static IP: Lazy<Regex> =
    Lazy::new(|| pattern(r"#{1,3}(?:\.#{1,3}){3,8}|[0-9a-f]{0,4}(?::[0-9a-f]{0,4}){2,7}"));

pub fn read(text: &Text) -> Vec<Fact> {
    let all = text.all();
    let mut facts = Vec::new();
    if all.contains(['@', '/']) || all.contains("www.") {
        facts.extend(SURE.find_iter(all).map(|found| address(text, found, Surety::Surely)));
    }
    if text.is_source() {
        facts.extend(POSSIBLE.find_iter(all).map(|found| address(text, found, Surety::Maybe)));
    }
    facts
}

fn address(text: &Text, found: regex::Match, surety: Surety) -> Fact {
    let written = found.as_str().trim_end_matches(AFTER_URL);
    let span = found.start()..found.start() + written.len();
    // In a row of CSV, what follows may be the next cells.
    let may_run_on = text.is_source() && written.contains([',', ';']);
    let is_sure = surety.is_sure() && !may_run_on;
    let bare = bare(text.folded.cased.part(span.clone()));
    Fact::new(span, Kind::Address(bare), is_sure)
}

/// Without `https://` or `www.`, and in lower case. A path keeps its case, which can name another page.
fn bare(address: &str) -> String {
    let host_start = address.find("://").map_or(0, |at| at + "://".len());
    let path_start =
        address.part(host_start..).find('/').map_or(address.len(), |at| host_start + at);
    let (host, path) = address.halves(path_start);
    let host = host.to_ascii_lowercase();
    let host = host.strip_prefix("https://").or(host.strip_prefix("http://")).unwrap_or(&host);
    [host.trim_start_matches("www."), path].concat()
}

pub fn read_ips(text: &Text) -> Vec<Fact> {
    let read = |found: &Captures| {
        let span = found.get_match().range();
        let address: IpAddr = found[0].parse().ok()?;
        // `::f` is well formed, but more likely a piece of a program.
        let is_address = has_digit(&found[0]) && text.is_whole_tokens(&span);
        is_address.then(|| Fact::sure(span, Kind::Ip(address)))
    };
    if text.has_digits() { text.facts(&IP, read) } else { Vec::new() }
}

#[test]
fn examples() {
    let rows = [
        ("See https://www.Example.org/aB/2026.", "example.org/aB/2026; example.org/aB/2026?"),
        ("Ada7@Example.org", "ada7@example.org; ada7@example.org?"),
        ("in notes.txt", "notes.txt?"),
        ("from 10.1.11.100:8080", "10.1.11.100; 8080"),
        ("via 2001:DB8:0::1", "2001:db8::1"),
        ("std::fmt", ""),
    ];
    let is_shown = |kind: &Kind| matches!(kind, Kind::Address(_) | Kind::Ip(_) | Kind::Number(_));
    super::examples::check(is_shown, &rows);
}
