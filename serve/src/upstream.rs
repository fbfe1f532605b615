//! The model server: the only place that the proxy connects to.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::header::{CONTENT_LENGTH, EXPECT, HOST, HeaderValue, PROXY_AUTHORIZATION, SERVER, VIA};
use hyper::{HeaderMap, Request, Response};
use hyper_rustls::{ConfigBuilderExt, HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use jmend::__private::relay::Fault;
use rustls::ClientConfig;
use tokio::time::timeout;

use crate::dialer::Dialer;
use crate::headers::remove_hop_by_hop;
use crate::status::{BAD_GATEWAY, BAD_REQUEST, GATEWAY_TIMEOUT};
use crate::{Address, Config, Door, Witness};

/// llama.cpp and uvicorn close an idle connection after five seconds, perhaps just as it is used again.
const LONGEST_IDLE: Duration = Duration::from_secs(4);
/// The system takes no shorter time between probes of an idle connection.
const SHORTEST_PROBE_GAP: Duration = Duration::from_secs(1);
/// The servers that close a connection after a stream, without saying so.
const SILENT_CLOSERS: [&str; 1] = ["llama.cpp"];
const VIA_PROXY: HeaderValue = HeaderValue::from_static("1.1 jmend");

type Sender = Client<HttpsConnector<Dialer>, Full<Bytes>>;

/// The body of a response.
pub struct Answer {
    /// A start that has been looked at, and is to be given again.
    pub read_ahead: Option<Bytes>,
    rest: Incoming,
}

pub struct Upstream {
    pub address: Address,
    client: Sender,
    /// A client that keeps no connection, and so has none that the server has closed.
    fresh: Sender,
    /// The server closes connections without a word, so none is used twice.
    closes_silently: AtomicBool,
    patience: Duration,
    proxy_credentials: Option<HeaderValue>,
}

impl Upstream {
    pub fn new(address: Address, config: &Config, tls: ClientConfig) -> io::Result<Self> {
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        tcp.set_connect_timeout(Some(config.stall_timeout));
        // A host that has gone away is told from a slow model by its network stack.
        tcp.set_keepalive(Some(config.stall_timeout.max(SHORTEST_PROBE_GAP)));
        let dialer = Dialer::to(&address, tcp)?;
        let proxy_credentials = dialer.credentials();
        let connector = HttpsConnectorBuilder::new().with_tls_config(tls);
        let connector = connector.https_or_http().enable_http1().wrap_connector(dialer);
        let mut builder = Client::builder(TokioExecutor::new());
        builder.pool_timer(TokioTimer::new()).pool_idle_timeout(LONGEST_IDLE);
        Ok(Self {
            address,
            proxy_credentials,
            client: builder.build(connector.clone()),
            fresh: builder.pool_max_idle_per_host(0).build(connector),
            closes_silently: AtomicBool::new(false),
            patience: config.upstream_timeout,
        })
    }

    /// Sends `headers` and `body` with the method, the path and the query of `request`. They are sent
    /// again only if no byte of them left.
    pub async fn send(
        &self,
        request: &Request<Bytes>,
        headers: HeaderMap,
        body: Bytes,
    ) -> Result<Response<Answer>, Fault> {
        let may_reuse = !self.closes_silently.load(Ordering::Relaxed);
        let sender = if may_reuse { &self.client } else { &self.fresh };
        self.send_by(sender, request, headers, body).await
    }

    /// For a request that follows a response at once, when its connection may be about to close.
    pub async fn send_afresh(
        &self,
        request: &Request<Bytes>,
        headers: HeaderMap,
        body: Bytes,
    ) -> Result<Response<Answer>, Fault> {
        self.send_by(&self.fresh, request, headers, body).await
    }

    async fn send_by(
        &self,
        sender: &Sender,
        request: &Request<Bytes>,
        headers: HeaderMap,
        body: Bytes,
    ) -> Result<Response<Answer>, Fault> {
        let sent = self.outgoing(request, headers, body)?;
        let response =
            timeout(self.patience, sender.request(sent)).await.map_err(|_| self.silent())?;
        let closes_silently = match &response {
            Ok(response) => names_silent_closer(response.headers()),
            // The request may have gone into a connection that was closed already.
            Err(error) => !error.is_connect(),
        };
        if closes_silently {
            self.closes_silently.store(true, Ordering::Relaxed);
        }
        let mut response = response.map_err(|error| self.fault("gave no answer", &error))?;
        remove_hop_by_hop(response.headers_mut());
        Ok(response.map(|rest| Answer { read_ahead: None, rest }))
    }

    fn outgoing(
        &self,
        request: &Request<Bytes>,
        mut headers: HeaderMap,
        body: Bytes,
    ) -> Result<Request<Full<Bytes>>, Fault> {
        remove_hop_by_hop(&mut headers);
        headers.remove(HOST);
        headers.remove(EXPECT);
        if !body.is_empty() {
            headers.remove(CONTENT_LENGTH);
        }
        if let Some(credentials) = &self.proxy_credentials {
            headers.insert(PROXY_AUTHORIZATION, credentials.clone());
        }
        headers.append(VIA, VIA_PROXY);

        let target = request.uri().path_and_query().map_or("/", |path| path.as_str());
        let unusable =
            |error| Fault::new(BAD_REQUEST, format!("cannot use the request's path: {error}"));
        let mut sent = Request::new(Full::new(body));
        *sent.uri_mut() = self.address.url_for(target).try_into().map_err(unusable)?;
        *sent.method_mut() = request.method().clone();
        *sent.headers_mut() = headers;
        Ok(sent)
    }

    /// The next part of a body, within the time that the upstream may say nothing.
    pub async fn next(&self, body: &mut Answer) -> Result<Option<Bytes>, Fault> {
        timeout(self.patience, self.next_whenever(body)).await.map_err(|_| self.silent())?
    }

    /// Like `next`, for a caller that keeps the time itself.
    pub async fn next_whenever(&self, body: &mut Answer) -> Result<Option<Bytes>, Fault> {
        if let Some(start) = body.read_ahead.take() {
            return Ok(Some(start));
        }
        let frame = body
            .rest
            .frame()
            .await
            .transpose()
            .map_err(|error| self.fault("broke the connection", &error))?;
        Ok(frame.map(|frame| frame.into_data().unwrap_or_default()))
    }

    pub fn silent(&self) -> Fault {
        Fault::new(
            GATEWAY_TIMEOUT,
            format!(
                "the upstream {} said nothing for the {:?} of --upstream-timeout",
                self.address, self.patience
            ),
        )
    }

    fn fault(&self, what: &str, error: &(dyn std::error::Error + 'static)) -> Fault {
        let cause =
            std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
        Fault::new(BAD_GATEWAY, format!("the upstream {} {what}: {cause}", self.address))
    }
}

fn names_silent_closer(headers: &HeaderMap) -> bool {
    let Some(server) = headers.get(SERVER) else { return false };
    SILENT_CLOSERS.iter().any(|name| server.as_bytes().starts_with(name.as_bytes()))
}

/// With the system's certificates, if a door needs them and the system has some.
pub fn tls(doors: &[Door], witness: &dyn Witness) -> io::Result<ClientConfig> {
    #[expect(deprecated, reason = "the post-quantum provider adds minutes to each install")]
    let tls = ClientConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
    let tls = tls.with_safe_default_protocol_versions().map_err(io::Error::other)?;
    if doors.iter().any(|door| door.upstream.is_secure()) {
        match tls.clone().with_native_roots() {
            Ok(trusting) => return Ok(trusting.with_no_client_auth()),
            Err(error) => witness.warning(&format!("no HTTPS upstream can be trusted: {error}")),
        }
    }
    Ok(tls.with_root_certificates(rustls::RootCertStore::empty()).with_no_client_auth())
}
