//! Moves the bytes of one request through its relay, attempt by attempt.

use std::pin::{Pin, pin};
use std::sync::atomic::Ordering;
use std::time::Duration;

use bytes::Bytes;
use hyper::header::{CONTENT_TYPE, HeaderName, HeaderValue, USER_AGENT};
use hyper::{HeaderMap, Request, Response, StatusCode};
use jmend::__private::relay::{Fault, Relay, Route, Step};
use tokio::time::{Instant, Sleep, sleep, timeout};

use crate::coding::{Decoder, accept_what_is_read};
use crate::downstream::Downstream;
use crate::memory::Share;
use crate::request::{self, aside};
use crate::server::Proxy;
use crate::upstream::Answer;
use crate::{Record, secrets};

/// After the end signal, for the connection's own end. Waiting for that lets it be used again.
const GRACE: Duration = Duration::from_millis(250);
/// Reading more than this at once is work that other requests must not wait for.
const HEAVY_REPLY: usize = 32 << 10;
/// The bytes of memory for each byte of a reply that is kept.
const PER_HELD_BYTE: usize = 4;
/// A server's error that is longer is none of its parser.
const LONGEST_ERROR: usize = 4 << 20;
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

struct Session<'a, 'p> {
    proxy: &'a Proxy,
    request: &'a Request<Bytes>,
    client: &'a mut Downstream,
    share: &'a mut Share<'p>,
    /// What of the share the request itself takes.
    request_size: usize,
    /// It has one from the upstream's first success on.
    number: Option<u64>,
    relay: Relay,
    /// That of the latest successful response, until it goes out.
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
    let (mut relay, request_size) = read_request(proxy, route, request, share)?;
    relay.warnings.drain(..).for_each(|warning| proxy.witness.warning(&warning));
    let mut session = Session {
        proxy,
        request,
        client,
        share,
        request_size,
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
    let response = session.weigh(response).await?;
    if !response.status().is_success() {
        return session.pass_on(response).await;
    }
    session.number = Some(proxy.requests.fetch_add(1, Ordering::Relaxed) + 1);
    match proxy.config.gate.observes {
        true => session.observe(response).await,
        false => session.gate(response).await,
    }
}

/// Gives the relay, and how much memory the request goes on to take.
fn read_request(
    proxy: &Proxy,
    route: Route,
    request: &Request<Bytes>,
    share: &mut Share,
) -> Result<(Relay, usize), Fault> {
    let client = request.headers().get(USER_AGENT).and_then(|name| name.to_str().ok());
    let new = |text| Relay::new(proxy.policy.clone(), route, client.unwrap_or_default(), text);
    match request::inspect(request, proxy, share, new) {
        Err(_) if proxy.config.gate.observes => Ok((new(Bytes::new()), request.body().len())),
        read => read,
    }
}

fn content_type(headers: &HeaderMap) -> &str {
    headers.get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok()).unwrap_or_default()
}

fn decoder(headers: &HeaderMap) -> Result<Decoder, Fault> {
    Decoder::of(headers).map_err(|name| {
        Fault::new(
            502,
            format!("the upstream answered in the encoding {name:?}, which was not asked for"),
        )
    })
}

fn remove_of_bytes(headers: &mut HeaderMap) {
    let is_of_bytes = |name: &&HeaderName| OF_BYTES.contains(&name.as_str());
    for name in Vec::from_iter(headers.keys().filter(is_of_bytes).cloned()) {
        headers.remove(name);
    }
}

/// `others` is what else the share must cover.
fn feed(
    relay: &mut Relay,
    decoder: &mut Decoder,
    part: &[u8],
    (share, others): (&mut Share, usize),
) -> Result<(), Fault> {
    decoder.decode(part).try_for_each(|piece| {
        let piece = piece.map_err(|error| {
            Fault::new(502, format!("cannot decompress the upstream's answer: {error}"))
        })?;
        aside(piece.len() + relay.unread_len() > HEAVY_REPLY, || relay.feed(&piece))?;
        share.grow_to(others + PER_HELD_BYTE * relay.held_len())
    })
}

impl Session<'_, '_> {
    fn outgoing(&self) -> (HeaderMap, Bytes) {
        let mut headers = self.request.headers().clone();
        accept_what_is_read(&mut headers);
        let amended = self.relay.amended().inspect(|_| remove_of_bytes(&mut headers));
        (headers, amended.unwrap_or_else(|| self.request.body().clone()))
    }

    async fn send_again(&mut self) -> Result<Response<Answer>, Fault> {
        let (mut headers, body) = self.outgoing();
        // It is another request, and must not get the answer to the first.
        headers.remove("idempotency-key");
        self.wait(self.proxy.upstream.send_afresh(self.request, headers, body)).await
    }

    /// A server that could not read the model's call reports an error, but it is an attempt.
    async fn weigh(&mut self, response: Response<Answer>) -> Result<Response<Answer>, Fault> {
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
        body.read_ahead = Some(start.into()).filter(|start: &Bytes| !start.is_empty());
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
                return Err(Fault::new(502, cause));
            }
        }
        self.client.copy(response, upstream, |_| {}).await
    }

    async fn gate(&mut self, response: Response<Answer>) -> Result<(), Fault> {
        let mut step = self.attempt(response).await;
        loop {
            step = match step {
                Step::Retry => self.retry().await,
                Step::Streamed => {
                    self.start_stream();
                    self.flush().await;
                    return Ok(());
                }
                Step::Whole(body) => {
                    self.client.start(std::mem::take(&mut self.head), Some(body.into()));
                    return Ok(());
                }
                Step::Failed(fault) => return Err(fault),
            };
        }
    }

    async fn retry(&mut self) -> Step {
        let response = async {
            let response = self.send_again().await?;
            self.weigh(response).await
        };
        let cause = match response.await {
            Ok(response) if response.status().is_success() => return self.attempt(response).await,
            Ok(response) => response.status().to_string(),
            Err(fault) => fault.cause,
        };
        self.relay.warnings.push(format!("the retry failed: {cause}"));
        aside(self.relay.held_len() > HEAVY_REPLY, || self.relay.conclude())
    }

    async fn attempt(&mut self, response: Response<Answer>) -> Step {
        let (head, mut body) = response.into_parts();
        self.relay.begin(content_type(&head.headers));
        let decoder = decoder(&head.headers);
        self.head = Response::from_parts(head, ());
        remove_of_bytes(self.head.headers_mut());
        let fed = async { self.feed_all(&mut body, decoder?).await }.await;
        let (step, fault) = match fed {
            Err(fault) => (self.relay.fail(fault.clone()), Some(fault)),
            Ok(broken) => {
                let is_heavy = self.relay.held_len() > HEAVY_REPLY;
                (aside(is_heavy, || self.relay.end(broken.clone())), broken)
            }
        };
        // Any other failure is reported as it is sent.
        if let Some(fault) = fault.filter(|_| !matches!(step, Step::Failed(_))) {
            self.proxy.report(&fault);
        }
        step
    }

    /// Gives why the connection broke, if it did.
    async fn feed_all(
        &mut self,
        body: &mut Answer,
        mut decoder: Decoder,
    ) -> Result<Option<Fault>, Fault> {
        let upstream = &self.proxy.upstream;
        while !self.relay.has_had_enough() {
            let next = match self.relay.is_over() {
                true => Ok(timeout(GRACE, upstream.next_whenever(body))
                    .await
                    .ok()
                    .and_then(Result::ok)
                    .flatten()),
                false => self.wait(upstream.next_whenever(body)).await,
            };
            match next {
                Ok(Some(part)) => {
                    feed(&mut self.relay, &mut decoder, &part, (self.share, self.request_size))?
                }
                ended => return Ok(ended.err()),
            }
            self.flush().await;
        }
        Ok(None)
    }

    /// Waits for the upstream, and shows signs of life meanwhile.
    async fn wait<T>(&mut self, work: impl Future<Output = Result<T, Fault>>) -> Result<T, Fault> {
        let (mut work, config) = (pin!(work), &self.proxy.config);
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
        // Or nginx would hold the stream.
        headers.insert("x-accel-buffering", HeaderValue::from_static("no"));
        self.client.start(std::mem::take(&mut self.head), None);
    }

    async fn observe(&mut self, response: Response<Answer>) -> Result<(), Fault> {
        let Self { relay, share, request_size, .. } = self;
        let mut decoder = decoder(response.headers());
        relay.begin(content_type(response.headers()));
        let see = |part: &[u8]| {
            let fed =
                decoder.as_mut().map(|decoder| feed(relay, decoder, part, (share, *request_size)));
            if let Ok(Err(fault)) = fed {
                decoder = Err(fault);
            }
            relay.ready();
        };
        let copied = self.client.copy(response, &self.proxy.upstream, see).await;
        match decoder {
            Ok(_) => {
                drop(aside(relay.held_len() > HEAVY_REPLY, || relay.end(copied.clone().err())))
            }
            Err(fault) => relay.warnings.push(format!("not observed: {}", fault.cause)),
        }
        copied
    }
}

/// The verdicts count even if the client leaves.
impl Drop for Session<'_, '_> {
    fn drop(&mut self) {
        let Some(request) = self.number.filter(|_| !std::thread::panicking()) else { return };
        let relay = &mut self.relay;
        // An agent hangs up as soon as it has the end signal, which may be before the connection's end.
        if self.proxy.config.gate.observes
            && (relay.is_over() || !relay.is_stream())
            && relay.attempts.is_empty()
        {
            aside(relay.held_len() > HEAVY_REPLY, || relay.end(None));
        }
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
