//! The model server: the only place that the proxy connects to.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::header::{
    CONNECTION, CONTENT_LENGTH, EXPECT, HOST, HeaderName, HeaderValue, PROXY_AUTHORIZATION, SERVER,
    VIA,
};
use hyper::{HeaderMap, Request, Response};
use hyper_rustls::{ConfigBuilderExt, HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use jmend::__private::relay::Fault;
use rustls::ClientConfig;
use tokio::time::timeout;

use crate::dialer::Dialer;
use crate::{Address, Config};

/// llama.cpp and uvicorn close an idle connection after five seconds, perhaps just as it is used again.
const LONGEST_IDLE: Duration = Duration::from_secs(4);
/// The servers that close a connection after a stream, without saying so.
const SILENT_CLOSERS: [&str; 1] = ["llama.cpp"];
const VIA_PROXY: HeaderValue = HeaderValue::from_static("1.1 jmend");
/// These are about one connection, and not about the message (RFC 9110, section 7.6.1).
const HOP_BY_HOP: [&str; 9] = [
    "proxy-authenticate",
    "connection",
    "keep-alive",
    "proxy-connection",
    "proxy-authorization",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];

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
    /// It keeps no connection, and so has none that the server has closed.
    fresh: Sender,
    /// It closes connections without a word, so none is used twice.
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
        tcp.set_keepalive(Some(config.stall_timeout.max(Duration::from_secs(1))));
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

    /// With the method, the path and the query of `request`. It is sent again only if none of it left.
    pub async fn send(
        &self,
        request: &Request<Bytes>,
        headers: HeaderMap,
        body: Bytes,
    ) -> Result<Response<Answer>, Fault> {
        let may_reuse = !self.closes_silently.load(Ordering::Relaxed);
        self.send_by(if may_reuse { &self.client } else { &self.fresh }, request, headers, body)
            .await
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
        mut headers: HeaderMap,
        body: Bytes,
    ) -> Result<Response<Answer>, Fault> {
        let target = request.uri().path_and_query().map_or("/", |path| path.as_str());
        let unusable = |error| Fault::new(400, format!("cannot use the request's path: {error}"));
        remove_hop_by_hop(&mut headers);
        for name in [HOST, EXPECT].into_iter().chain((!body.is_empty()).then_some(CONTENT_LENGTH)) {
            headers.remove(name);
        }
        headers.extend(self.proxy_credentials.clone().map(|value| (PROXY_AUTHORIZATION, value)));
        headers.append(VIA, VIA_PROXY);
        let mut sent = Request::new(Full::new(body));
        *sent.uri_mut() = self.address.url_for(target).try_into().map_err(unusable)?;
        (*sent.method_mut(), *sent.headers_mut()) = (request.method().clone(), headers);
        let response =
            timeout(self.patience, sender.request(sent)).await.map_err(|_| self.silent())?;
        let closes_silently = match &response {
            Ok(response) => response.headers().get(SERVER).is_some_and(|server| {
                SILENT_CLOSERS.iter().any(|name| server.as_bytes().starts_with(name.as_bytes()))
            }),
            Err(error) => !error.is_connect(),
        };
        if closes_silently {
            self.closes_silently.store(true, Ordering::Relaxed);
        }
        let mut response = response.map_err(|error| self.fault("gave no answer", &error))?;
        remove_hop_by_hop(response.headers_mut());
        Ok(response.map(|rest| Answer { read_ahead: None, rest }))
    }

    /// The next part of a body, within the time that the upstream may say nothing.
    pub async fn next(&self, body: &mut Answer) -> Result<Option<Bytes>, Fault> {
        timeout(self.patience, self.next_whenever(body)).await.map_err(|_| self.silent())?
    }

    /// The same, for a caller that keeps the time itself.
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
            504,
            format!(
                "the upstream {} said nothing for the {:?} of --upstream-timeout",
                self.address, self.patience
            ),
        )
    }

    fn fault(&self, what: &str, error: &(dyn std::error::Error + 'static)) -> Fault {
        let cause =
            std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
        Fault::new(502, format!("the upstream {} {what}: {cause}", self.address))
    }
}

/// With the system's certificates, if there is `need` for them and it has some.
pub fn tls(need: bool, warn: impl FnOnce(&str)) -> io::Result<ClientConfig> {
    #[expect(deprecated, reason = "the post-quantum provider adds minutes to each install")]
    let tls = ClientConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
    let tls = tls.with_safe_default_protocol_versions().map_err(io::Error::other)?;
    let trusting = need.then(|| tls.clone().with_native_roots()).transpose();
    let trusting =
        trusting.map_err(|error| warn(&format!("no HTTPS upstream can be trusted: {error}")));
    let trusting_none = || tls.with_root_certificates(rustls::RootCertStore::empty());
    Ok(trusting.ok().flatten().unwrap_or_else(trusting_none).with_no_client_auth())
}

fn remove_hop_by_hop(headers: &mut HeaderMap) {
    let lists = headers.get_all(CONNECTION).iter().filter_map(|list| list.to_str().ok());
    let named = Vec::from_iter(lists.flat_map(|list| list.split(',')).map(str::trim));
    let is_of_hop = |name: &&HeaderName| {
        HOP_BY_HOP.contains(&name.as_str())
            || named.iter().any(|other| other.eq_ignore_ascii_case(name.as_str()))
    };
    for name in Vec::from_iter(headers.keys().filter(is_of_hop).cloned()) {
        headers.remove(name);
    }
}
