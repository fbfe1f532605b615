//! Decides what a request gets: a refusal, a page of the proxy's own, the gate, or the upstream's answer.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures_util::FutureExt;
use hyper::body::Incoming;
use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::{Method, Request, Response};
use jmend::__private::relay::{Fault, Route};

use crate::downstream::{Downstream, Outgoing};
use crate::server::Proxy;
use crate::{admit, gated, request};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub fn answer(
    proxy: Arc<Proxy>,
    request: Request<Incoming>,
) -> impl Future<Output = Response<Outgoing>> {
    let route = Route::of(request.uri().path());
    Downstream::answer(route, move |mut client| async move {
        let served =
            AssertUnwindSafe(serve(&proxy, request, route, &mut client)).catch_unwind().await;
        // A panic's message may quote the model.
        let panicked = |_| Err(Fault::new(502, "jmend failed on this request; please report that"));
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
    let (body, mut share) = request::read(body, proxy).await?;
    let request = Request::from_parts(head, body);
    let route = route.filter(|_| request.method() == Method::POST);
    let _open = proxy.metrics.open(route);
    if let Some(route) = route {
        return gated::relay(proxy, route, &request, &mut share, client).await;
    }
    let (headers, body) = (request.headers().clone(), request.body().clone());
    let mut response = proxy.upstream.send(&request, headers, body).await?;
    if !proxy.config.gate.observes {
        proxy.upstream.address.lead_back(&mut response);
    }
    client.copy(response, &proxy.upstream, |_| {}).await
}

fn own_page(path: &str, proxy: &Proxy) -> Option<(&'static str, String)> {
    match path {
        "/jmend/health" => Some(("application/json", "{\"status\":\"ok\"}\n".to_owned())),
        "/jmend/metrics" => Some((OPEN_METRICS, proxy.metrics.page())),
        _ => None,
    }
}
