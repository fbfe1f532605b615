//! Opens a connection to the upstream: directly, or through the proxy that the environment names.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};

use futures_util::TryFutureExt;
use hyper::Uri;
use hyper::header::HeaderValue;
use hyper::rt::{Read, ReadBufCursor, Write};
use hyper_util::client::legacy::connect::proxy::{SocksV5, Tunnel};
use hyper_util::client::legacy::connect::{Connected, Connection, HttpConnector};
use hyper_util::client::proxy::matcher::Matcher;
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use tower_service::Service;

use crate::Address;
use crate::admit::is_loopback;

type Failure = Box<dyn std::error::Error + Send + Sync>;

#[derive(Clone)]
pub enum Dialer {
    Direct(HttpConnector),
    /// Plain HTTP goes to a proxy request by request, each with these credentials.
    Forward {
        tcp: HttpConnector,
        proxy: Uri,
        credentials: Option<HeaderValue>,
    },
    Tunnel(Tunnel<HttpConnector>),
    Socks(SocksV5<HttpConnector>),
}

impl Dialer {
    pub fn to(upstream: &Address, tcp: HttpConnector) -> io::Result<Self> {
        let target: Uri = upstream.to_string().parse().map_err(io::Error::other)?;
        if target.host().is_some_and(is_loopback) {
            return Ok(Self::Direct(tcp));
        }
        let Some(proxy) = Matcher::from_env().intercept(&target) else {
            return Ok(Self::Direct(tcp));
        };
        let address = proxy.uri().clone();
        let credentials = proxy.basic_auth().cloned();
        match proxy.uri().scheme_str().unwrap_or_default() {
            "http" if upstream.is_secure() => {
                let tunnel = Tunnel::new(address, tcp);
                Ok(Self::Tunnel(match credentials {
                    Some(credentials) => tunnel.with_auth(credentials),
                    None => tunnel,
                }))
            }
            "http" => Ok(Self::Forward { tcp, proxy: address, credentials }),
            scheme @ ("socks5" | "socks5h") => {
                let socks = SocksV5::new(address, tcp).local_dns(scheme == "socks5");
                Ok(Self::Socks(match proxy.raw_auth() {
                    Some((user, password)) => socks.with_auth(user.into(), password.into()),
                    None => socks,
                }))
            }
            scheme => Err(io::Error::other(format!(
                "the environment names a {scheme}:// proxy for {upstream}; give an http:// or socks5:// one, or set NO_PROXY"
            ))),
        }
    }

    /// For the `Proxy-Authorization` of each request.
    pub fn credentials(&self) -> Option<HeaderValue> {
        match self {
            Self::Forward { credentials, .. } => credentials.clone(),
            _ => None,
        }
    }
}

impl Service<Uri> for Dialer {
    type Response = Socket;
    type Error = Failure;
    type Future = Pin<Box<dyn Future<Output = Result<Socket, Failure>> + Send>>;

    fn poll_ready(&mut self, _: &mut Context) -> Poll<Result<(), Failure>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, target: Uri) -> Self::Future {
        let is_to_proxy = matches!(self, Self::Forward { .. });
        let socket = move |stream| Socket { stream, is_to_proxy };
        match self {
            Self::Direct(tcp) => Box::pin(tcp.call(target).map_ok(socket).err_into()),
            Self::Forward { tcp, proxy, .. } => {
                Box::pin(tcp.call(proxy.clone()).map_ok(socket).err_into())
            }
            Self::Tunnel(tunnel) => Box::pin(tunnel.call(target).map_ok(socket).err_into()),
            Self::Socks(socks) => Box::pin(socks.call(target).map_ok(socket).err_into()),
        }
    }
}

/// A stream that can tell the client to write each request's whole URL.
pub struct Socket {
    stream: TokioIo<TcpStream>,
    is_to_proxy: bool,
}

impl Connection for Socket {
    fn connected(&self) -> Connected {
        self.stream.connected().proxy(self.is_to_proxy)
    }
}

impl Read for Socket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: ReadBufCursor,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

impl Write for Socket {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(context, bytes)
    }

    /// Without vectored writes, a long body would be copied once more.
    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        parts: &[io::IoSlice],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write_vectored(context, parts)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
