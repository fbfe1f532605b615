//! The model server: the only place that the proxy connects to.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::header::{CONNECTION, CONTENT_LENGTH, EXPECT, HOST};
use hyper::{HeaderMap, Request, Response, Uri};
use hyper_rustls::{ConfigBuilderExt, HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::{Client, Error};
use hyper_util::rt::{TokioExecutor, TokioTimer};
use jmend::__private::relay::Fault;
use tokio::time::timeout;

use crate::Config;

/// llama.cpp and uvicorn close an idle connection after five seconds, perhaps just as it is used again.
const LONGEST_IDLE: Duration = Duration::from_secs(4);
/// A connection that fails later than this was open, and the server may have begun to work.
const AT_ONCE: Duration = Duration::from_secs(1);
/// These are about one connection, and not about the message (RFC 9110, section 7.6.1).
const HOP_BY_HOP: [&str; 8] = [
    "connection",
    "keep-alive",
    "proxy-connection",
    "proxy-authorization",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];

/// A URL that paths are appended to.
#[derive(Clone, Debug)]
pub struct Address(String);

impl std::str::FromStr for Address {
    type Err = &'static str;

    fn from_str(url: &str) -> Result<Self, Self::Err> {
        let uri = url
            .parse::<Uri>()
            .ok()
            .filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
        match uri.as_ref().and_then(|uri| Some((uri, uri.scheme()?, uri.authority()?))) {
            None => Err("give a URL that starts with http:// or https://"),
            Some((.., host)) if host.as_str().contains('@') => {
                Err("jmend holds no credentials; give them to the client")
            }
            Some(_) if url.contains(['?', '#']) => {
                Err("give a URL with no query; each request brings its own")
            }
            Some((uri, scheme, host)) => {
                Ok(Self(format!("{scheme}://{host}{}", uri.path().trim_end_matches('/'))))
            }
        }
    }
}

impl std::fmt::Display for Address {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

type Sender = Client<HttpsConnector<HttpConnector>, Full<Bytes>>;

pub struct Upstream {
    address: Address,
    client: Sender,
    /// It keeps no connection, and so has none that the server has closed.
    fresh: Sender,
    has_answered: AtomicBool,
    patience: Duration,
}

impl Upstream {
    pub fn new(config: &Config) -> io::Result<Self> {
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        tcp.set_connect_timeout(Some(config.stall_timeout));
        // A host that has gone away is told from a slow model by its network stack.
        tcp.set_keepalive(Some(config.stall_timeout.max(Duration::from_secs(1))));
        #[expect(deprecated, reason = "the post-quantum provider adds minutes to each install")]
        let tls = rustls::ClientConfig::builder_with_provider(
            rustls::crypto::ring::default_provider().into(),
        );
        let tls = tls.with_safe_default_protocol_versions().map_err(io::Error::other)?;
        let tls = match config.upstream.0.starts_with("https") {
            true => tls.with_native_roots()?,
            false => tls.with_root_certificates(rustls::RootCertStore::empty()),
        };
        let connector = HttpsConnectorBuilder::new().with_tls_config(tls.with_no_client_auth());
        let connector = connector.https_or_http().enable_http1().wrap_connector(tcp);
        let mut builder = Client::builder(TokioExecutor::new());
        builder.pool_timer(TokioTimer::new()).pool_idle_timeout(LONGEST_IDLE);
        Ok(Self {
            address: config.upstream.clone(),
            client: builder.build(connector.clone()),
            fresh: builder.pool_max_idle_per_host(0).build(connector),
            has_answered: AtomicBool::new(false),
            patience: config.upstream_timeout,
        })
    }

    /// With the method, the path and the query of `request`.
    pub async fn send(
        &self,
        request: &Request<Bytes>,
        mut headers: HeaderMap,
        body: Bytes,
    ) -> Result<Response<Incoming>, Fault> {
        let path = request.uri().path_and_query().map_or("/", |path| path.as_str());
        let uri = format!("{}{path}", self.address).parse();
        remove_hop_by_hop(&mut headers);
        for name in [HOST, EXPECT].into_iter().chain((!body.is_empty()).then_some(CONTENT_LENGTH)) {
            headers.remove(name);
        }
        let mut sent = Request::new(Full::new(body));
        *sent.uri_mut() = uri
            .map_err(|error| Fault::new(400, format!("cannot use the request's path: {error}")))?;
        (*sent.method_mut(), *sent.headers_mut()) = (request.method().clone(), headers);
        let response =
            timeout(self.patience, self.request(sent)).await.map_err(|_| self.silent())?;
        let mut response = response.map_err(|error| self.fault("gave no answer", &error))?;
        self.has_answered.store(true, Ordering::Relaxed);
        remove_hop_by_hop(response.headers_mut());
        Ok(response)
    }

    /// llama.cpp closes a connection after a stream without saying so. As browsers do, a request that
    /// may have met a closed one is sent once more.
    async fn request(&self, request: Request<Full<Bytes>>) -> Result<Response<Incoming>, Error> {
        let (may_be_reused, start) = (self.has_answered.load(Ordering::Relaxed), Instant::now());
        match self.client.request(request.clone()).await {
            Err(error) if may_be_reused && !error.is_connect() && start.elapsed() < AT_ONCE => {
                self.fresh.request(request).await
            }
            answered => answered,
        }
    }

    pub async fn next(&self, body: &mut Incoming) -> Result<Option<Bytes>, Fault> {
        let frame = timeout(self.patience, body.frame()).await.map_err(|_| self.silent())?;
        let frame =
            frame.transpose().map_err(|error| self.fault("broke the connection", &error))?;
        Ok(frame.map(|frame| frame.into_data().unwrap_or_default()))
    }

    fn silent(&self) -> Fault {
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

fn remove_hop_by_hop(headers: &mut HeaderMap) {
    let lists = headers.get_all(CONNECTION).iter().filter_map(|list| list.to_str().ok());
    let named =
        Vec::from_iter(lists.flat_map(|list| list.split(',')).map(|name| name.trim().to_owned()));
    for name in named.iter().map(String::as_str).chain(HOP_BY_HOP) {
        headers.remove(name);
    }
}
