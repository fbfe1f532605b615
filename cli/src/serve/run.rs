//! `jmend run`: the proxy for as long as one command runs, with that command's base URLs pointing at it.

use std::env;
use std::io;
use std::process::Command;

use jmend::__private::Slice;
use jmend_serve::{Address, Door};

use super::{child, start};
use crate::args::Run;
use crate::diagnostics::say;
use crate::status::{Status, Trouble};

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
    /// It follows the door's address.
    path: String,
}

pub fn run(args: &Run) -> Result<Status, Trouble> {
    let mut all = Vec::new();
    for (variable, default) in VARIABLES {
        all.extend(redirected(variable, default, args.upstream.as_ref())?);
    }
    let doors = Vec::from_iter(all.iter().map(|each| each.door.clone()));
    let (program, arguments) = (&args.command[0], &args.command[1..]);
    // Its arguments may hold a prompt or a key.
    let name =
        format!("run {}{}", if args.proxy.observe { "--observe " } else { "" }, program.display());
    let (server, log) = start(&args.proxy, &doors, &name, io::sink())?;
    let mut command = Command::new(program);
    for (Redirected { variable, path, .. }, address) in all.iter().zip(&server.addresses) {
        command.env(variable, format!("http://{address}{path}"));
    }
    keep_loopback_direct(&mut command);
    #[cfg(windows)]
    server.outlive_interrupts().map_err(|error| Trouble::Usage(error.to_string()))?;
    let ended = child::run(command.args(arguments));
    let traffic = server.stop();
    if let Err(trouble) = log.finish() {
        say(&trouble.to_string());
    }
    match ended {
        Ok(status) => {
            log.summary(traffic).iter().for_each(|line| say(line));
            Ok(Status::OfCommand(child::end_alike(status)))
        }
        Err(error) => {
            say(&format!("cannot run {}: {error}", program.display()));
            Ok(Status::OfCommand(if error.kind() == io::ErrorKind::NotFound { 127 } else { 126 }))
        }
    }
}

fn redirected(
    variable: &'static str,
    default: Option<&str>,
    chosen: Option<&Address>,
) -> Result<Option<Redirected>, Trouble> {
    let earlier = env::var_os(variable).map(|value| value.to_string_lossy().trim().to_owned());
    let earlier = earlier.filter(|value| !value.is_empty());
    let earlier =
        earlier.map(|value| if variable == "OLLAMA_HOST" { url_of_ollama(&value) } else { value });
    let Some(url) = earlier.as_deref().or(default) else { return Ok(None) };
    let (upstream, path) = match chosen {
        Some(chosen) => {
            (chosen.clone(), if variable.starts_with("OPENAI") { "/v1" } else { "" }.to_owned())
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

/// Ollama's server reads the variable too, so it may be only a host or a port to listen on.
fn url_of_ollama(value: &str) -> String {
    let value = value.trim_matches(['"', '\'']);
    let (scheme, rest) = value.split_once("://").unwrap_or(("http", value));
    let (place, path) = rest.halves(rest.find('/').unwrap_or(rest.len()));
    let (host, port) = match place.rsplit_once(':') {
        _ if place.parse::<std::net::Ipv6Addr>().is_ok() => (format!("[{place}]"), None),
        Some((host, port)) if !port.contains(']') => (host.to_owned(), Some(port)),
        _ => (place.to_owned(), None),
    };
    let host = match &*host {
        "" | "0.0.0.0" => "127.0.0.1",
        "[::]" => "[::1]",
        host => host,
    };
    let port = port.or((!value.contains("://")).then_some("11434"));
    format!("{scheme}://{host}{}{path}", port.map(|port| format!(":{port}")).unwrap_or_default())
}

/// Or the command would ask its own proxy for jmend's address.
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
