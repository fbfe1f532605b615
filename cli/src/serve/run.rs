//! `jmend run`: the proxy for as long as one command runs, with that command's base URLs pointing at it.

use std::env;
use std::io;
use std::process::Command;

use jmend::__private::Slice;
use jmend_serve::{Address, Door};

use super::{child, name_in_ledger, start};
use crate::args::Run;
use crate::diagnostics::say;
use crate::status::{Status, Trouble};

/// The exit codes of a shell for a command that it cannot start.
const CANNOT_RUN: u8 = 126;
const NOT_FOUND: u8 = 127;

const OLLAMA_PORT: &str = "11434";
const OLLAMA: &str = "http://127.0.0.1:11434";
/// Each variable, with its provider's default. One that has none is changed only if it is set.
const VARIABLES: [(&str, Option<&str>); 7] = [
    ("OPENAI_BASE_URL", Some("https://api.openai.com/v1")),
    ("ANTHROPIC_BASE_URL", Some("https://api.anthropic.com")),
    ("OLLAMA_HOST", Some(OLLAMA)),
    ("GOOGLE_GEMINI_BASE_URL", Some("https://generativelanguage.googleapis.com")),
    ("OPENAI_API_BASE", None),
    ("OLLAMA_API_BASE", None),
    ("GOOGLE_VERTEX_BASE_URL", None),
];
/// Some clients use the proxy for HTTPS for everything.
const PROXIES: [&str; 6] =
    ["HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy"];

/// A variable of the command, which is to lead through a door.
struct Redirected {
    variable: &'static str,
    door: Door,
    /// What follows the door's address in the variable.
    path: String,
}

pub fn run(args: &Run) -> Result<Status, Trouble> {
    let mut all = Vec::new();
    for (variable, default) in VARIABLES {
        all.extend(redirected(variable, default, args.upstream.as_ref())?);
    }
    let doors = Vec::from_iter(all.iter().map(|each| each.door.clone()));
    let program = &args.command[0];
    // The command's arguments may hold a prompt or a key, so the ledger does not get them.
    let name = name_in_ledger("run", &args.proxy, program.display());
    let (server, log) = start(&args.proxy, &doors, &name, io::sink())?;
    let mut command = Command::new(program);
    for (Redirected { variable, path, .. }, address) in all.iter().zip(&server.addresses) {
        command.env(variable, format!("http://{address}{path}"));
    }
    keep_loopback_direct(&mut command);
    #[cfg(windows)]
    server.outlive_interrupts().map_err(super::cannot_serve)?;
    let ended = child::run(command.args(&args.command[1..]));
    let traffic = server.stop();
    if let Err(trouble) = log.finish() {
        say(&trouble.to_string());
    }
    match ended {
        Ok(status) => {
            for line in log.summary(traffic) {
                say(&line);
            }
            Ok(Status::OfCommand(child::end_alike(status)))
        }
        Err(error) => {
            say(&format!("cannot run {}: {error}", program.display()));
            let code = if error.kind() == io::ErrorKind::NotFound { NOT_FOUND } else { CANNOT_RUN };
            Ok(Status::OfCommand(code))
        }
    }
}

fn redirected(
    variable: &'static str,
    default: Option<&str>,
    chosen: Option<&Address>,
) -> Result<Option<Redirected>, Trouble> {
    let earlier = url_in(variable);
    let Some(url) = earlier.as_deref().or(default) else { return Ok(None) };
    let (upstream, path) = match chosen {
        Some(chosen) => {
            let path = if variable.starts_with("OPENAI") { "/v1" } else { "" };
            (chosen.clone(), path.to_owned())
        }
        None => {
            let unusable =
                |cause| Trouble::Usage(format!("cannot use the value of {variable}: {cause}"));
            let address: Address = url.parse().map_err(unusable)?;
            let (origin, path) = address.split();
            (origin, path.to_owned())
        }
    };
    Ok(Some(Redirected {
        variable,
        door: Door { listen: "127.0.0.1:0".to_owned(), upstream },
        path,
    }))
}

fn url_in(variable: &str) -> Option<String> {
    let value = env::var_os(variable)?;
    match value.to_string_lossy().trim() {
        "" => None,
        value if variable == "OLLAMA_HOST" => Some(url_of_ollama(value)),
        value => Some(value.to_owned()),
    }
}

/// Ollama's server reads the variable too, so it may be only a host or a port to listen on.
fn url_of_ollama(value: &str) -> String {
    let value = value.trim_matches(['"', '\'']);
    let (scheme, rest) = value.split_once("://").unwrap_or(("http", value));
    let (place, path) = rest.halves(rest.find('/').unwrap_or(rest.len()));
    let (host, port) = host_and_port(place);
    let host = match &*host {
        "" | "0.0.0.0" => "127.0.0.1",
        "[::]" => "[::1]",
        host => host,
    };
    match port {
        Some(port) => format!("{scheme}://{host}:{port}{path}"),
        None if value.contains("://") => format!("{scheme}://{host}{path}"),
        None => format!("{scheme}://{host}:{OLLAMA_PORT}{path}"),
    }
}

/// An IPv6 address comes back in brackets.
fn host_and_port(place: &str) -> (String, Option<&str>) {
    if place.parse::<std::net::Ipv6Addr>().is_ok() {
        return (format!("[{place}]"), None);
    }
    match place.rsplit_once(':') {
        Some((host, port)) if !port.contains(']') => (host.to_owned(), Some(port)),
        _ => (place.to_owned(), None),
    }
}

/// Adds loopback to `NO_PROXY`, or else the command would ask its own proxy for jmend's address.
fn keep_loopback_direct(command: &mut Command) {
    if !PROXIES.iter().any(|name| env::var_os(name).is_some()) {
        return;
    }
    for (name, other) in [("NO_PROXY", "no_proxy"), ("no_proxy", "NO_PROXY")] {
        let hosts = match env::var(name).or_else(|_| env::var(other)).unwrap_or_default().trim() {
            "" => "127.0.0.1".to_owned(),
            "*" => "*".to_owned(),
            hosts => format!("{hosts},127.0.0.1"),
        };
        command.env(name, hosts);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ollamas_variable_is_read_as_ollama_reads_it() {
        for (value, url) in [
            ("0.0.0.0", OLLAMA),
            (":11434", OLLAMA),
            ("gpu", "http://gpu:11434"),
            ("gpu:80/llm", "http://gpu:80/llm"),
            ("https://gpu", "https://gpu"),
            ("[::]:1", "http://[::1]:1"),
            ("::1", "http://[::1]:11434"),
        ] {
            assert_eq!(url_of_ollama(value), url);
        }
    }
}
