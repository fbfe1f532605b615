//! A panic in one request is that request's error, and no more.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use jmend::__private::relay::Settings;
use jmend_serve::{Config, Door, Record, Server, Witness};

const WORDS: &str = "the model's words";

/// It panics at the warning for a schema, which comes before any connection to the upstream.
#[derive(Default)]
struct Fragile(Mutex<String>);

impl Witness for Fragile {
    fn warning(&self, message: &str) {
        assert!(!message.contains("without a schema"), "{WORDS}");
        *self.0.lock().unwrap() += message;
    }

    fn verdicts(&self, _: Record) {}
}

#[test]
fn a_panic_is_status_502_and_its_message_is_not_logged() {
    let patience = Duration::from_secs(20);
    let config = Config {
        gate: Settings::new(jmend::Options::new()),
        allowed_hosts: Vec::new(),
        allowed_origins: Vec::new(),
        ungated_paths: Vec::new(),
        max_request_bytes: 1 << 20,
        max_memory_bytes: 1 << 20,
        stall_timeout: patience,
        upstream_timeout: patience,
        keep_alive: patience,
    };
    let unused = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let upstream = format!("http://{}", unused.local_addr().unwrap()).parse().unwrap();
    let witness = Arc::new(Fragile::default());
    let door = Door { listen: "127.0.0.1:0".to_owned(), upstream };
    let server = Server::start(config, &[door], witness.clone()).unwrap();
    let post = |path: &str, body: &str| {
        let (mut socket, mut answer) =
            (TcpStream::connect(server.addresses[0]).unwrap(), String::new());
        let head =
            format!("POST {path} HTTP/1.1\r\nConnection: close\r\nContent-Length: {}", body.len());
        write!(socket, "{head}\r\n\r\n{body}").unwrap();
        socket.read_to_string(&mut answer).unwrap();
        answer
    };
    let failed =
        post("/messages", r#"{"tools": [{"name": "a", "input_schema": {"pattern": "("}}]}"#);
    let health = post("/jmend/health", "");
    drop(std::panic::take_hook());
    let log = witness.0.lock().unwrap().clone();
    assert!(failed.starts_with("HTTP/1.1 502") && health.starts_with("HTTP/1.1 200"), "{failed}");
    assert!(log.contains("a fault in jmend, at") && !(log + &failed).contains(WORDS));
}
