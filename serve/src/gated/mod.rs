//! Moves the bytes of one request through its relay, attempt by attempt.

mod attempts;
mod feed;
mod observe;

use std::pin::{Pin, pin};
use std::sync::atomic::Ordering;

use bytes::Bytes;
use hyper::header::{CONTENT_TYPE, HeaderValue, USER_AGENT};
use hyper::{HeaderMap, Request, Response, StatusCode};
use jmend::__private::relay::{Fault, Relay, Route};
use tokio::time::{Instant, Sleep, sleep};

use crate::coding::accept_what_is_read;
use crate::downstream::Downstream;
use crate::headers::{content_type, remove_of_bytes};
use crate::memory::Share;
use crate::request::{self, Inspected};
use crate::server::Proxy;
use crate::status::BAD_GATEWAY;
use crate::upstream::Answer;
use crate::{Record, secrets};
use feed::Room;

/// So much of a server's error is read, to see whether its parser failed.
const LONGEST_ERROR: usize = 4 << 20;

struct Session<'a, 'p> {
    proxy: &'a Proxy,
    request: &'a Request<Bytes>,
    client: &'a mut Downstream,
    room: Room<'a, 'p>,
    /// A request gets its number at the upstream's first success.
    number: Option<u64>,
    relay: Relay,
    /// The head of the latest successful response, until it goes out.
    head: Response<()>,
    /// One timer serves all waits, since setting it for each event costs more than the event.
    timer: Pin<Box<Sleep>>,
    last_sent: Instant,
}

pub async fn relay(
    proxy: &Proxy,
    route: Route,
    request: &Request<Bytes>,
    share: &mut Share<'_>,
    client: &mut Downstream,
) -> Result<(), Fault> {
    let Inspected { parsed: mut relay, size } = read_request(proxy, route, request, share)?;
    for warning in relay.warnings.drain(..) {
        proxy.witness.warning(&warning);
    }
    let mut session = Session {
        proxy,
        request,
        client,
        room: Room { share, request_size: size },
        number: None,
        relay,
        head: Response::new(()),
        timer: Box::pin(sleep(proxy.config.keep_alive.min(proxy.config.upstream_timeout))),
        last_sent: Instant::now(),
    };
    let (headers, body) = session.outgoing();
    let mut response = proxy.upstream.send(request, headers, body).await?;
    if session.relay.takes_back(response.status().as_u16()) {
        response = session.send_again().await?;
    }
    let response = session.admit_parser_failure(response).await?;
    if !response.status().is_success() {
        return session.pass_on(response).await;
    }
    session.number = Some(proxy.gated.fetch_add(1, Ordering::Relaxed) + 1);
    if proxy.config.gate.observes {
        session.observe(response).await
    } else {
        session.gate(response).await
    }
}

fn read_request(
    proxy: &Proxy,
    route: Route,
    request: &Request<Bytes>,
    share: &mut Share,
) -> Result<Inspected<Relay>, Fault> {
    let client = request.headers().get(USER_AGENT).and_then(|name| name.to_str().ok());
    let new = |text| Relay::new(proxy.policy.clone(), route, client.unwrap_or_default(), text);
    match request::inspect(request, proxy, share, new) {
        // An observer lets through even a request that it cannot read.
        Err(_) if proxy.config.gate.observes => {
            Ok(Inspected { parsed: new(Bytes::new()), size: request.body().len() })
        }
        read => read,
    }
}

impl Session<'_, '_> {
    fn outgoing(&self) -> (HeaderMap, Bytes) {
        let mut headers = self.request.headers().clone();
        accept_what_is_read(&mut headers);
        match self.relay.amended() {
            Some(body) => {
                remove_of_bytes(&mut headers);
                (headers, body)
            }
            None => (headers, self.request.body().clone()),
        }
    }

    async fn send_again(&mut self) -> Result<Response<Answer>, Fault> {
        let (mut headers, body) = self.outgoing();
        // It is another request, and must not get the answer to the first.
        headers.remove("idempotency-key");
        self.wait(self.proxy.upstream.send_afresh(self.request, headers, body)).await
    }

    /// A server that could not read the model's call reports an error. That counts as an attempt, and
    /// so becomes a success here.
    async fn admit_parser_failure(
        &mut self,
        response: Response<Answer>,
    ) -> Result<Response<Answer>, Fault> {
        let (mut head, mut body) = response.into_parts();
        let mut start = Vec::new();
        if head.status == StatusCode::INTERNAL_SERVER_ERROR && !self.proxy.config.gate.observes {
            while start.len() < LONGEST_ERROR
                && let Some(part) = self.wait(self.proxy.upstream.next_whenever(&mut body)).await?
            {
                start.extend_from_slice(&part);
            }
            if Relay::is_parser_failure(&start) {
                head.status = StatusCode::OK;
            }
        }
        if !start.is_empty() {
            body.read_ahead = Some(start.into());
        }
        Ok(Response::from_parts(head, body))
    }

    /// An error goes on as it is. A client would follow a redirect, and so leave the gate.
    async fn pass_on(&mut self, mut response: Response<Answer>) -> Result<(), Fault> {
        let upstream = &self.proxy.upstream;
        if response.status().is_redirection() && !self.proxy.config.gate.observes {
            let target = upstream.address.lead_back(&mut response);
            if target.and_then(|target| Route::of(&target)).is_none() {
                let cause = format!(
                    "the upstream answered {} with a place that is not gated; give --upstream the address that it leads to",
                    response.status().as_u16()
                );
                return Err(Fault::new(BAD_GATEWAY, cause));
            }
        }
        self.client.copy(response, upstream, |_| {}).await
    }

    /// Waits for the upstream, and shows signs of life meanwhile.
    async fn wait<T>(&mut self, work: impl Future<Output = Result<T, Fault>>) -> Result<T, Fault> {
        let mut work = pin!(work);
        let config = &self.proxy.config;
        let start = Instant::now();
        loop {
            tokio::select! {
                biased;
                done = &mut work => return done,
                () = &mut self.timer => {}
            }
            if start.elapsed() >= config.upstream_timeout {
                return Err(self.proxy.upstream.silent());
            }
            if self.last_sent.elapsed() >= config.keep_alive {
                self.last_sent = Instant::now();
                self.relay.keep_alive();
                self.flush().await;
            }
            let next = (self.last_sent + config.keep_alive).min(start + config.upstream_timeout);
            self.timer.as_mut().reset(next);
        }
    }

    async fn flush(&mut self) {
        let ready = self.relay.ready();
        if !ready.is_empty() {
            self.start_stream();
            self.client.send(ready.into()).await;
            self.last_sent = Instant::now();
        }
    }

    fn start_stream(&mut self) {
        if self.client.has_started() {
            return;
        }
        let headers = self.head.headers_mut();
        if !content_type(headers).starts_with(self.relay.content_type()) {
            headers.insert(CONTENT_TYPE, HeaderValue::from_static(self.relay.content_type()));
        }
        // Without this, nginx would hold the stream.
        headers.insert("x-accel-buffering", HeaderValue::from_static("no"));
        self.client.start(std::mem::take(&mut self.head), None);
    }
}

/// The verdicts count even if the client leaves.
impl Drop for Session<'_, '_> {
    fn drop(&mut self) {
        let Some(request) = self.number else { return };
        if std::thread::panicking() {
            return;
        }
        if self.proxy.config.gate.observes {
            self.finish_observing();
        }
        let relay = &mut self.relay;
        for warning in relay.warnings.drain(..) {
            self.proxy.witness.warning(&format!("request {request}: {warning}"));
        }
        let attempts = std::mem::take(&mut relay.attempts);
        if attempts.iter().any(|rulings| !rulings.is_empty()) {
            let captures = relay.captures.drain(..);
            let captures =
                captures.map(|text| secrets::without_credentials(text, self.request)).collect();
            let record = Record {
                request,
                attempts,
                captures,
                fate: relay.fate,
                discarded: relay.discarded,
            };
            self.proxy.metrics.count(&record);
            self.proxy.witness.verdicts(record);
        }
    }
}
