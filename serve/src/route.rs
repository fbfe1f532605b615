//! Decides what a request gets: a refusal, a page of the proxy's own, the gate, or the upstream's answer.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use bytes::Bytes;
use futures_util::FutureExt;
use hyper::body::Incoming;
use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::{Method, Request, Response};
use jmend::__private::relay::{Fault, Route};

use crate::downstream::{Downstream, Outgoing};
use crate::memory::Share;
use crate::server::Proxy;
use crate::status::{BAD_GATEWAY, BAD_REQUEST, UNSUPPORTED_MEDIA_TYPE};
use crate::{admit, gated, request};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub fn answer(
    proxy: Arc<Proxy>,
    request: Request<Incoming>,
) -> impl Future<Output = Response<Outgoing>> {
    let route = request.uri().path_and_query().and_then(|target| Route::of(target.as_str()));
    Downstream::answer(route, move |mut client| async move {
        let served =
            AssertUnwindSafe(serve(&proxy, request, route, &mut client)).catch_unwind().await;
        // A panic's message may quote the model.
        let panicked =
            |_| Err(Fault::new(BAD_GATEWAY, "jmend failed on this request; please report that"));
        if let Err(fault) = served.unwrap_or_else(panicked) {
            proxy.report(&fault);
            client.fail(&fault).await;
        }
    })
}

async fn serve(
    proxy: &Proxy,
    request: Request<Incoming>,
    route: Option<Route>,
    client: &mut Downstream,
) -> Result<(), Fault> {
    let (head, body) = request.into_parts();
    admit::check(&head, proxy)?;
    if let Some((kind, text)) = own_page(head.uri.path(), proxy) {
        let mut head = Response::new(());
        head.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(kind));
        client.start(head, Some(text.into()));
        return Ok(());
    }
    proxy.arrived.fetch_add(1, Ordering::Relaxed);
    let (body, mut share) = request::read(body, proxy).await?;
    let request = Request::from_parts(head, body);
    let route = if request.method() == Method::POST { route } else { None };
    let _open = proxy.metrics.open(route);
    if let Some(route) = route {
        return gated::relay(proxy, route, &request, &mut share, client).await;
    }
    heed_tools(proxy, &request, &mut share)?;
    let mut response =
        proxy.upstream.send(&request, request.headers().clone(), request.body().clone()).await?;
    if !proxy.config.gate.observes {
        proxy.upstream.address.lead_back(&mut response);
    }
    client.copy(response, &proxy.upstream, |_| {}).await
}

/// A request that offers tools where the gate cannot see the calls needs the user's word.
fn heed_tools(proxy: &Proxy, request: &Request<Bytes>, share: &mut Share) -> Result<(), Fault> {
    let path = request.uri().path();
    if request.body().is_empty()
        || admit::is_among(path.trim_end_matches('/'), &proxy.config.ungated_paths)
    {
        return Ok(());
    }
    let observes = proxy.config.gate.observes;
    let inspected =
        request::inspect(request, proxy, share, |text| Route::is_evaded_by(path, &text));
    let evades = match inspected {
        Ok(inspected) => inspected.parsed,
        // An encoding that only the upstream knows is its own affair.
        Err(Fault { status: BAD_REQUEST | UNSUPPORTED_MEDIA_TYPE, .. }) => false,
        Err(_) if observes => false,
        Err(fault) => return Err(fault),
    };
    if !evades {
        return Ok(());
    }
    let path = admit::fit_for_flag(path, "PATH");
    let cause = format!("the request offers tools at {path}, where jmend cannot gate the calls");
    if observes {
        proxy.witness.warning(&format!("{cause}; only observed"));
        return Ok(());
    }
    Err(Fault::new(
        BAD_REQUEST,
        format!("{cause}; to let them through unchecked, give --ungated {path}"),
    ))
}

/// The content type and the text of the page at `path`.
fn own_page(path: &str, proxy: &Proxy) -> Option<(&'static str, String)> {
    match path {
        "/jmend/health" => Some(("application/json", "{\"status\":\"ok\"}\n".to_owned())),
        "/jmend/metrics" => Some((OPEN_METRICS, proxy.metrics.page())),
        _ => None,
    }
}
