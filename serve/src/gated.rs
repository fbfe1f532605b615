//! Moves the bytes of one request through its relay, attempt by attempt.

use std::borrow::Cow;
use std::sync::atomic::Ordering;
use std::time::Duration;

use bytes::Bytes;
use hyper::body::Incoming;
use hyper::header::{CONTENT_ENCODING, CONTENT_LENGTH, CONTENT_TYPE, ETAG, HeaderValue};
use hyper::{HeaderMap, Request, Response};
use jmend::__private::relay::{Fault, Relay, Route, Step};
use tokio::task::block_in_place;
use tokio::time::{Instant, sleep_until, timeout};

use crate::Record;
use crate::coding::{Decoder, accept_what_is_read};
use crate::downstream::Downstream;
use crate::route::too_large;
use crate::server::Proxy;

const EVENT_STREAM: &str = "text/event-stream";
/// After the end signal, for the connection's own end. Waiting for that lets it be used again.
const GRACE: Duration = Duration::from_millis(250);
/// Reading more than this at once is work that other requests must not wait for.
const HEAVY: usize = 16 << 10;
/// These belong to the first body alone.
const OF_BODY: [&str; 4] = ["content-encoding", "idempotency-key", "content-digest", "content-md5"];

struct Session<'a> {
    proxy: &'a Proxy,
    client: &'a mut Downstream,
    number: u64,
    relay: Relay,
    /// That of the latest successful response.
    head: Response<()>,
    next_keep_alive: Instant,
}

pub async fn relay(
    proxy: &Proxy,
    route: Route,
    request: &Request<Bytes>,
    client: &mut Downstream,
) -> Result<(), Fault> {
    let (text, mut relay) = block_in_place(|| {
        let text = match decoded(request, proxy.config.max_request_bytes) {
            Err(_) if proxy.config.observes => Cow::default(),
            text => text?,
        };
        let relay = Relay::new(proxy.policy.clone(), route, &text);
        Ok((text, relay))
    })?;
    relay.warnings.drain(..).for_each(|warning| proxy.witness.warning(&warning));
    let mut headers = request.headers().clone();
    accept_what_is_read(&mut headers);
    let response = proxy.upstream.send(request, headers.clone(), request.body().clone()).await?;
    if !response.status().is_success() {
        return client.copy(response, &proxy.upstream, |_| {}).await;
    }
    let number = proxy.requests.fetch_add(1, Ordering::Relaxed) + 1;
    let mut session = Session {
        proxy,
        client,
        number,
        relay,
        head: Response::new(()),
        next_keep_alive: Instant::now(),
    };
    if proxy.config.observes {
        return session.observe(response).await;
    }
    let mut step = session.attempt(response, &text).await;
    for name in OF_BODY {
        headers.remove(name);
    }
    loop {
        session.flush().await;
        step = match step {
            Step::Retry(body) => {
                let body = Bytes::from(body);
                match session
                    .wait(proxy.upstream.send(request, headers.clone(), body.clone()))
                    .await
                {
                    Ok(response) if response.status().is_success() => {
                        session.attempt(response, &body).await
                    }
                    failed => {
                        let cause = failed.map_or_else(
                            |fault| fault.cause,
                            |response| response.status().to_string(),
                        );
                        proxy
                            .witness
                            .warning(&format!("request {number}: the retry failed: {cause}"));
                        block_in_place(|| session.relay.conclude())
                    }
                }
            }
            Step::Streamed => return Ok(()),
            Step::Whole(body) => {
                session.client.start(&session.head, Some(body.into()));
                return Ok(());
            }
            Step::Failed(fault) => return Err(fault),
        };
    }
}

fn decoded(request: &Request<Bytes>, limit: usize) -> Result<Cow<'_, [u8]>, Fault> {
    let unknown = |name| {
        Fault::new(415, format!("cannot read a request in the encoding {name:?}; use gzip or none"))
    };
    let (mut decoder, mut text) = (Decoder::of(request.headers()).map_err(unknown)?, Vec::new());
    if matches!(decoder, Decoder::Identity) {
        return Ok(Cow::Borrowed(request.body()));
    }
    for piece in decoder.decode(request.body()) {
        text.extend(
            piece.map_err(|error| {
                Fault::new(400, format!("cannot decompress the request: {error}"))
            })?,
        );
        if text.len() > limit {
            return Err(too_large(limit));
        }
    }
    Ok(text.into())
}

fn is_stream(headers: &HeaderMap) -> bool {
    headers
        .get(CONTENT_TYPE)
        .is_some_and(|kind| kind.as_bytes().starts_with(EVENT_STREAM.as_bytes()))
}

fn decoder(headers: &HeaderMap) -> Result<Decoder, Fault> {
    Decoder::of(headers).map_err(|name| {
        Fault::new(
            502,
            format!("the upstream answered in the encoding {name:?}, which was not asked for"),
        )
    })
}

fn feed(relay: &mut Relay, decoder: &mut Decoder, part: &[u8]) -> Result<(), Fault> {
    decoder.decode(part).try_for_each(|piece| {
        let piece = piece.map_err(|error| {
            Fault::new(502, format!("cannot decompress the upstream's answer: {error}"))
        })?;
        if piece.len() + relay.unread_len() > HEAVY {
            block_in_place(|| relay.feed(&piece))
        } else {
            relay.feed(&piece)
        }
    })
}

impl Session<'_> {
    async fn attempt(&mut self, response: Response<Incoming>, request: &[u8]) -> Step {
        let (head, mut body) = response.into_parts();
        self.relay.begin(is_stream(&head.headers));
        self.next_keep_alive = Instant::now() + self.proxy.config.keep_alive;
        let decoder = decoder(&head.headers);
        self.head = Response::from_parts(head, ());
        for name in [CONTENT_LENGTH, CONTENT_ENCODING, ETAG] {
            self.head.headers_mut().remove(name);
        }
        let fed = async { self.feed_all(&mut body, decoder?).await }.await;
        let (fault, broken) = (fed.clone().err(), fed.ok().flatten());
        let step = match fault.clone() {
            Some(fault) => self.relay.fail(fault),
            None => block_in_place(|| self.relay.end(request, broken.clone())),
        };
        // Any other failure is reported as it is sent.
        fault
            .or(broken)
            .filter(|_| !matches!(step, Step::Failed(_)))
            .inspect(|fault| self.proxy.report(fault));
        step
    }

    /// Gives why the connection broke, if it did.
    async fn feed_all(
        &mut self,
        body: &mut Incoming,
        mut decoder: Decoder,
    ) -> Result<Option<Fault>, Fault> {
        let upstream = &self.proxy.upstream;
        loop {
            let next = match self.relay.is_over() {
                true => Ok(timeout(GRACE, upstream.next(body))
                    .await
                    .ok()
                    .and_then(Result::ok)
                    .flatten()),
                false => self.wait(upstream.next(body)).await,
            };
            match next {
                Ok(Some(part)) => feed(&mut self.relay, &mut decoder, &part)?,
                ended => return Ok(ended.err()),
            }
            self.flush().await;
        }
    }

    /// Shows signs of life meanwhile.
    async fn wait<T>(&mut self, work: impl Future<Output = T>) -> T {
        let mut work = std::pin::pin!(work);
        loop {
            tokio::select! {
                done = &mut work => return done,
                () = sleep_until(self.next_keep_alive) => {
                    self.next_keep_alive = Instant::now() + self.proxy.config.keep_alive;
                    self.relay.keep_alive();
                    self.flush().await;
                }
            }
        }
    }

    async fn flush(&mut self) {
        let ready = self.relay.ready();
        if ready.is_empty() {
            return;
        }
        let headers = self.head.headers_mut();
        if !is_stream(headers) {
            headers.insert(CONTENT_TYPE, HeaderValue::from_static(EVENT_STREAM));
        }
        // Or nginx would hold the stream.
        headers.insert("x-accel-buffering", HeaderValue::from_static("no"));
        self.client.start(&self.head, None);
        self.client.send(ready.into()).await;
        self.next_keep_alive = Instant::now() + self.proxy.config.keep_alive;
    }

    async fn observe(&mut self, response: Response<Incoming>) -> Result<(), Fault> {
        let (relay, mut decoder) = (&mut self.relay, decoder(response.headers()));
        relay.begin(is_stream(response.headers()));
        let see = |part: &[u8]| {
            if let Ok(Err(fault)) = decoder.as_mut().map(|decoder| feed(relay, decoder, part)) {
                decoder = Err(fault);
            }
            relay.ready();
        };
        let copied = self.client.copy(response, &self.proxy.upstream, see).await;
        match decoder {
            Ok(_) => drop(block_in_place(|| relay.end(&[], copied.clone().err()))),
            Err(fault) => self
                .proxy
                .witness
                .warning(&format!("request {}: not observed: {}", self.number, fault.cause)),
        }
        copied
    }
}

/// The verdicts count even if the client leaves.
impl Drop for Session<'_> {
    fn drop(&mut self) {
        // An agent hangs up as soon as it has the end signal, which may be before the connection's end.
        if self.proxy.config.observes && self.relay.is_over() {
            block_in_place(|| self.relay.end(&[], None));
        }
        for warning in self.relay.warnings.drain(..) {
            self.proxy.witness.warning(&format!("request {}: {warning}", self.number));
        }
        let (attempts, fate) = (std::mem::take(&mut self.relay.attempts), self.relay.fate);
        if attempts.iter().any(|rulings| !rulings.is_empty()) {
            let record = Record { request: self.number, attempts, fate };
            self.proxy.metrics.count(&record);
            block_in_place(|| self.proxy.witness.verdicts(record));
        }
    }
}
