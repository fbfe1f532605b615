//! Decides what a request gets: a refusal, a page of the proxy's own, the gate, or the upstream's answer.

use std::net::IpAddr;
use std::sync::Arc;

use bytes::Bytes;
use http_body_util::BodyExt;
use hyper::body::{Body, Incoming};
use hyper::header::{CONTENT_TYPE, HOST, HeaderValue, ORIGIN, UPGRADE};
use hyper::http::request::Parts;
use hyper::{Method, Request, Response, Uri};
use jmend::__private::relay::{Fault, Route};
use tokio::time::timeout;

use crate::downstream::{Downstream, Outgoing, error_response};
use crate::gated;
use crate::server::Proxy;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub async fn answer(proxy: Arc<Proxy>, request: Request<Incoming>) -> Response<Outgoing> {
    let route = Route::of(request.uri().path());
    forward(proxy, request, route).await.unwrap_or_else(|fault| error_response(&fault, route))
}

async fn forward(
    proxy: Arc<Proxy>,
    request: Request<Incoming>,
    route: Option<Route>,
) -> Result<Response<Outgoing>, Fault> {
    let (head, body) = request.into_parts();
    admit(&head, proxy.is_on_loopback)?;
    match head.uri.path() {
        "/jmend/health" => return Ok(page("application/json", "{\"status\":\"ok\"}\n".to_owned())),
        "/jmend/metrics" => return Ok(page(OPEN_METRICS, proxy.metrics.page())),
        _ => {}
    }
    let request = Request::from_parts(head, read(body, &proxy).await?);
    let route = route.filter(|_| request.method() == Method::POST);
    let (mut client, response) = Downstream::new(route);
    tokio::spawn(async move {
        let (_open, left) = (proxy.metrics.open(route), client.left());
        let work = async {
            let done = match route {
                Some(route) => gated::relay(&proxy, route, &request, &mut client).await,
                None => pass_through(&proxy, &request, &mut client).await,
            };
            if let Err(fault) = done {
                proxy.report(&fault);
                client.fail(&fault).await;
            }
        };
        // Dropping the work closes its connection to the upstream.
        tokio::select! {
            () = work => {}
            () = left => {}
        }
    });
    response.await.map_err(|_| Fault::new(500, "the request ended with no response"))
}

async fn pass_through(
    proxy: &Proxy,
    request: &Request<Bytes>,
    client: &mut Downstream,
) -> Result<(), Fault> {
    let response =
        proxy.upstream.send(request, request.headers().clone(), request.body().clone()).await?;
    client.copy(response, &proxy.upstream, |_| {}).await
}

fn admit(head: &Parts, is_on_loopback: bool) -> Result<(), Fault> {
    let values = |name| head.headers.get_all(name).iter();
    let is_dots = |segment: &str| segment.to_lowercase().replace("%2e", ".") == "..";
    if head.uri.authority().is_some()
        || !head.uri.path().starts_with('/')
        || head.uri.path().split(['/', '\\']).any(is_dots)
    {
        return Err(Fault::new(
            400,
            "a request may name only a path below the upstream; use the proxy as a base URL",
        ));
    }
    if is_on_loopback && !values(HOST).chain(values(ORIGIN)).all(names_loopback) {
        return Err(Fault::new(
            403,
            "on loopback, the Host and the Origin must be localhost or a loopback address",
        ));
    }
    if values(UPGRADE).any(|protocols| {
        String::from_utf8_lossy(protocols.as_bytes()).to_lowercase().contains("websocket")
    }) {
        return Err(Fault::new(426, "a WebSocket would escape the gate; use plain HTTP"));
    }
    Ok(())
}

fn names_loopback(header: &HeaderValue) -> bool {
    let is_loopback = |host: &str| {
        host.eq_ignore_ascii_case("localhost")
            || host
                .trim_matches(['[', ']'])
                .parse()
                .is_ok_and(|address: IpAddr| address.is_loopback())
    };
    Uri::try_from(header.as_bytes()).is_ok_and(|uri| uri.host().is_some_and(is_loopback))
}

async fn read(mut body: Incoming, proxy: &Proxy) -> Result<Bytes, Fault> {
    let (limit, patience, mut bytes) =
        (proxy.config.max_request_bytes, proxy.config.stall_timeout, Vec::new());
    let stalled =
        |_| Fault::new(408, format!("the request stalled for the {patience:?} of --stall-timeout"));
    while bytes.len() as u64 + body.size_hint().lower() <= limit as u64 {
        let Some(frame) = timeout(patience, body.frame()).await.map_err(stalled)? else {
            bytes.shrink_to_fit();
            return Ok(bytes.into());
        };
        let frame =
            frame.map_err(|error| Fault::new(400, format!("cannot read the request: {error}")))?;
        bytes.extend_from_slice(&frame.into_data().unwrap_or_default());
    }
    // A client that is still sending would see a reset connection, and not the error.
    tokio::spawn(timeout(patience, async move { while let Some(Ok(_)) = body.frame().await {} }));
    Err(too_large(limit))
}

pub fn too_large(limit: usize) -> Fault {
    Fault::new(413, format!("the request is longer than the {limit} bytes of --max-request-bytes"))
}

fn page(kind: &'static str, text: String) -> Response<Outgoing> {
    let mut response = Response::new(Outgoing::whole(text.into()));
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(kind));
    response
}
