//! The response to the client: its head once that is known, and then its body piece by piece.
//!
//! The work on a request runs inside its response, so no piece changes threads. A client that reads
//! slowly slows the upstream, and one that leaves drops the work, with its connection to the upstream.

use std::future::poll_fn;
use std::io;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll};

use bytes::Bytes;
use hyper::body::{Body, Frame, SizeHint};
use hyper::header::{ACCEPT_ENCODING, CONTENT_TYPE, HeaderValue, RETRY_AFTER};
use hyper::{Response, StatusCode};
use jmend::__private::relay::{Fault, Route};

use crate::coding::OF_REQUESTS;
use crate::upstream::{Answer, Upstream};

type Work = Pin<Box<dyn Future<Output = ()> + Send>>;

/// What the work has made, and the server has not taken yet.
#[derive(Default)]
struct Made {
    head: Option<Response<()>>,
    piece: Option<io::Result<Bytes>>,
    /// The piece is all of the body.
    is_whole: bool,
}

#[derive(Clone, Default)]
struct Tray(Arc<Mutex<Made>>);

impl Tray {
    fn lock(&self) -> MutexGuard<'_, Made> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The body of a response. Polling it drives the work.
pub struct Outgoing {
    /// `None` once the work is done.
    work: Option<Work>,
    tray: Tray,
    /// The server has had nothing to wait for since the last piece, and may not have written that yet.
    has_unflushed: bool,
}

impl Outgoing {
    /// Goes on with the work, and says whether it is done.
    fn advance(&mut self, context: &mut Context) -> bool {
        self.work.take_if(|work| work.as_mut().poll(context).is_ready());
        self.work.is_none()
    }
}

impl Body for Outgoing {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(
        self: Pin<&mut Self>,
        context: &mut Context,
    ) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        let this = self.get_mut();
        let has_piece = this.tray.lock().piece.is_some();
        let is_done = !has_piece && this.advance(context);
        let mut made = this.tray.lock();
        let had_unflushed = std::mem::replace(&mut this.has_unflushed, made.piece.is_some());
        match made.piece.take() {
            // After an error the server drops what it has not written, so it gets a turn to
            // write first.
            Some(Err(error)) if had_unflushed => {
                made.piece = Some(Err(error));
                this.has_unflushed = false;
                context.waker().wake_by_ref();
                Poll::Pending
            }
            Some(piece) => Poll::Ready(Some(piece.map(Frame::data))),
            None if is_done => Poll::Ready(None),
            None => Poll::Pending,
        }
    }

    fn size_hint(&self) -> SizeHint {
        match &*self.tray.lock() {
            Made { piece: Some(Ok(body)), is_whole: true, .. } => {
                SizeHint::with_exact(body.len() as u64)
            }
            _ => SizeHint::default(),
        }
    }
}

/// The work's way to its client.
pub struct Downstream {
    route: Option<Route>,
    tray: Tray,
    has_started: bool,
}

impl Downstream {
    /// The response that `work` gives to its client.
    pub async fn answer<W>(route: Option<Route>, work: impl FnOnce(Self) -> W) -> Response<Outgoing>
    where
        W: Future<Output = ()> + Send + 'static,
    {
        let tray = Tray::default();
        let work = Box::pin(work(Self { route, tray: tray.clone(), has_started: false }));
        let mut body = Outgoing { work: Some(work), tray, has_unflushed: true };
        let head = poll_fn(|context| {
            let is_done = body.advance(context);
            match body.tray.lock().head.take() {
                None if !is_done => Poll::Pending,
                head => Poll::Ready(head),
            }
        });
        head.await.unwrap_or_else(|| error_head(StatusCode::BAD_GATEWAY)).map(|()| body)
    }

    pub fn has_started(&self) -> bool {
        self.has_started
    }

    /// Without a `whole` body, pieces follow.
    pub fn start(&mut self, head: Response<()>, whole: Option<Bytes>) {
        self.has_started = true;
        *self.tray.lock() =
            Made { head: Some(head), is_whole: whole.is_some(), piece: whole.map(Ok) };
    }

    pub async fn send(&mut self, piece: Bytes) {
        self.put(Ok(piece)).await;
    }

    /// Waits until the tray is free. That needs no waker: whoever takes the last piece goes on
    /// with the work.
    async fn put(&mut self, piece: io::Result<Bytes>) {
        let mut piece = Some(piece);
        poll_fn(|_| match &mut self.tray.lock().piece {
            Some(_) => Poll::Pending,
            free => {
                *free = piece.take();
                Poll::Ready(())
            }
        })
        .await;
    }

    /// Sends a response on as it is, and shows each piece to `see`.
    pub async fn copy(
        &mut self,
        response: Response<Answer>,
        upstream: &Upstream,
        mut see: impl FnMut(&[u8]),
    ) -> Result<(), Fault> {
        let (head, mut body) = response.into_parts();
        self.start(Response::from_parts(head, ()), None);
        while let Some(piece) = upstream.next(&mut body).await? {
            see(&piece);
            self.send(piece).await;
        }
        Ok(())
    }

    /// After the head, the only way left to tell of a fault is to break the connection.
    pub async fn fail(&mut self, fault: &Fault) {
        if self.has_started {
            return self.put(Err(io::Error::other(fault.cause.clone()))).await;
        }
        let status = StatusCode::from_u16(fault.status).unwrap_or(StatusCode::BAD_GATEWAY);
        self.start(error_head(status), Some(fault.body(self.route).into()));
    }
}

fn error_head(status: StatusCode) -> Response<()> {
    let mut head = Response::new(());
    *head.status_mut() = status;
    let mut add = |name, value| head.headers_mut().insert(name, HeaderValue::from_static(value));
    if status == StatusCode::UNSUPPORTED_MEDIA_TYPE {
        add(ACCEPT_ENCODING, OF_REQUESTS);
    } else if status == StatusCode::SERVICE_UNAVAILABLE {
        add(RETRY_AFTER, "1");
    }
    add(CONTENT_TYPE, "application/json");
    head
}
