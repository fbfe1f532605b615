//! The response to the client: its head once that is known, and then its body piece by piece.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};

use bytes::Bytes;
use hyper::body::{Body, Frame, Incoming, SizeHint};
use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::{Response, StatusCode};
use jmend::__private::relay::{Fault, Route};
use tokio::sync::{mpsc, oneshot};

use crate::upstream::Upstream;

/// A slow client slows the upstream, and nothing piles up between them.
const PIECES_AHEAD: usize = 2;

type Piece = io::Result<Bytes>;

pub enum Outgoing {
    Whole(Option<Bytes>),
    Pieces(mpsc::Receiver<Piece>),
}

impl Outgoing {
    pub fn whole(bytes: Bytes) -> Self {
        Self::Whole(Some(bytes))
    }
}

impl Body for Outgoing {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(
        self: Pin<&mut Self>,
        context: &mut Context,
    ) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        let piece = match self.get_mut() {
            Self::Whole(bytes) => Poll::Ready(bytes.take().map(Ok)),
            Self::Pieces(pieces) => pieces.poll_recv(context),
        };
        piece.map_ok(Frame::data)
    }

    fn size_hint(&self) -> SizeHint {
        match self {
            Self::Whole(Some(bytes)) => SizeHint::with_exact(bytes.len() as u64),
            _ => SizeHint::default(),
        }
    }
}

pub struct Downstream {
    route: Option<Route>,
    head: Option<oneshot::Sender<(Response<()>, Option<Bytes>)>>,
    pieces: mpsc::Sender<Piece>,
}

impl Downstream {
    /// With the response, which the server drops if the client leaves.
    pub fn new(
        route: Option<Route>,
    ) -> (Self, impl Future<Output = Result<Response<Outgoing>, oneshot::error::RecvError>>) {
        let ((head, awaited), (pieces, body)) = (oneshot::channel(), mpsc::channel(PIECES_AHEAD));
        let response = async {
            let (head, whole): (Response<()>, Option<Bytes>) = awaited.await?;
            Ok(head.map(|()| whole.map_or(Outgoing::Pieces(body), Outgoing::whole)))
        };
        (Self { route, head: Some(head), pieces }, response)
    }

    pub fn left(&self) -> impl Future<Output = ()> + use<> {
        let pieces = self.pieces.clone();
        async move { pieces.closed().await }
    }

    /// Only the first head counts. Without a `whole` body, pieces follow.
    pub fn start(&mut self, head: &Response<()>, whole: Option<Bytes>) {
        // It fails only if the client has left.
        let _ = self.head.take().map(|sender| sender.send((head.clone(), whole)));
    }

    pub async fn send(&mut self, piece: Bytes) {
        let _ = self.pieces.send(Ok(piece)).await;
    }

    /// Sends a response on as it is, and shows each piece to `see`.
    pub async fn copy(
        &mut self,
        response: Response<Incoming>,
        upstream: &Upstream,
        mut see: impl FnMut(&[u8]),
    ) -> Result<(), Fault> {
        let (head, mut body) = response.into_parts();
        self.start(&Response::from_parts(head, ()), None);
        while let Some(piece) = upstream.next(&mut body).await? {
            see(&piece);
            self.send(piece).await;
        }
        Ok(())
    }

    /// After the head, the only way left to say so is to break the connection.
    pub async fn fail(&mut self, fault: &Fault) {
        match self.head {
            Some(_) => self.start(&error_head(fault), Some(fault.body(self.route).into())),
            None => _ = self.pieces.send(Err(io::Error::other(fault.cause.clone()))).await,
        }
    }
}

pub fn error_response(fault: &Fault, route: Option<Route>) -> Response<Outgoing> {
    error_head(fault).map(|()| Outgoing::whole(fault.body(route).into()))
}

fn error_head(fault: &Fault) -> Response<()> {
    let mut head = Response::new(());
    *head.status_mut() = StatusCode::from_u16(fault.status).unwrap_or(StatusCode::BAD_GATEWAY);
    head.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    head
}
