//! Accepts connections until it is stopped, and then lets the open ones finish.

use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use futures_util::FutureExt;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use jmend::__private::relay::{Fault, Policy, Settings};
use tokio::net::{TcpListener, TcpSocket};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::watch;
use tokio::task::{JoinSet, block_in_place};
use tokio_io_timeout::TimeoutWriter;

use crate::memory::Memory;
use crate::metrics::Metrics;
use crate::signals::Signals;
use crate::upstream::{self, Upstream};
use crate::{Config, Door, Traffic, Witness, route};

/// The validator follows a schema's references by recursion.
const STACK: usize = 16 << 20;
const BACKLOG: u32 = 4096;
/// After a failure to accept, such as too many open files.
const PAUSE: Duration = Duration::from_millis(200);

/// What all requests share.
pub struct Shared {
    pub config: Config,
    pub witness: Arc<dyn Witness>,
    pub metrics: Metrics,
    pub memory: Memory,
    /// Those that the upstream has answered on a gated route, and all that were not for the proxy itself.
    pub requests: AtomicU64,
    pub arrivals: AtomicU64,
}

/// One door: where it listens, and what stands behind it.
pub struct Proxy {
    shared: Arc<Shared>,
    pub address: SocketAddr,
    pub upstream: Upstream,
    pub policy: Arc<Policy>,
}

impl Deref for Proxy {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.shared
    }
}

impl Shared {
    pub fn report(&self, fault: &Fault) {
        self.metrics.count_fault(fault.status);
        self.witness.warning(&fault.cause);
    }
}

/// The proxy while it serves, on threads of its own.
pub struct Server {
    runtime: Runtime,
    shared: Arc<Shared>,
    /// Where each door listens.
    pub addresses: Vec<SocketAddr>,
    doors: JoinSet<()>,
    closing: watch::Sender<()>,
}

impl Server {
    pub fn start(config: Config, doors: &[Door], witness: Arc<dyn Witness>) -> io::Result<Self> {
        let log = witness.clone();
        let (starter, usual_hook) = (std::thread::current().id(), std::panic::take_hook());
        std::panic::set_hook(Box::new(move |panic| {
            // This thread reads no reply, and its panic ends the process before the log is written.
            if std::thread::current().id() == starter {
                return usual_hook(panic);
            }
            // The panic's own message may quote the model.
            let place = panic.location().map(ToString::to_string).unwrap_or_default();
            log.warning(&format!("a fault in jmend, at {place}"));
        }));
        let needs_tls = doors.iter().any(|door| door.upstream.is_secure());
        let tls = upstream::tls(needs_tls, |cause| witness.warning(cause))?;
        let shared = Arc::new(Shared {
            metrics: Metrics::new(),
            memory: Memory::new(config.max_memory_bytes),
            requests: AtomicU64::new(0),
            arrivals: AtomicU64::new(0),
            config,
            witness,
        });
        let mut server = Self {
            runtime: Builder::new_multi_thread().thread_stack_size(STACK).enable_all().build()?,
            shared: shared.clone(),
            addresses: Vec::new(),
            doors: JoinSet::new(),
            closing: watch::Sender::new(()),
        };
        for Door { listen: place, upstream } in doors {
            let cannot_listen =
                |error| io::Error::other(format!("cannot listen on {place}: {error}"));
            let listener = server.runtime.block_on(listen(place)).map_err(cannot_listen)?;
            let gate =
                Settings { aside: |work| block_in_place(work), ..shared.config.gate.clone() };
            let proxy = Arc::new(Proxy {
                shared: shared.clone(),
                address: listener.local_addr()?,
                upstream: Upstream::new(upstream.clone(), &shared.config, tls.clone())?,
                policy: Arc::new(Policy::new(gate)),
            });
            server.addresses.push(proxy.address);
            let serving = serve(listener, proxy, server.closing.subscribe());
            server.doors.spawn_on(serving, server.runtime.handle());
        }
        Ok(server)
    }

    /// Serves until SIGTERM or SIGINT, and lets the open requests finish. A second signal does not.
    /// `ready` is called once a signal would be heard.
    pub fn until_signal(self, ready: impl FnOnce(&Self)) -> io::Result<()> {
        let mut signals = self.runtime.block_on(async { Signals::new() })?;
        ready(&self);
        self.runtime.block_on(signals.next());
        self.close(signals.next());
        Ok(())
    }

    /// Keeps Ctrl-C from ending this process, which the console also sends to the command.
    #[cfg(windows)]
    pub fn outlive_interrupts(&self) -> io::Result<()> {
        let mut signals = self.runtime.block_on(async { Signals::new() })?;
        self.runtime.spawn(async move {
            loop {
                signals.next().await;
            }
        });
        Ok(())
    }

    /// Stops with only a moment for the open requests, whose clients are gone.
    pub fn stop(self) -> Traffic {
        let Shared { requests, arrivals, .. } = &*self.shared.clone();
        self.close(async { tokio::time::sleep(PAUSE).await });
        Traffic {
            arrived: arrivals.load(Ordering::Relaxed),
            gated: requests.load(Ordering::Relaxed),
        }
    }

    fn close(mut self, impatience: impl Future) {
        self.closing.send_replace(());
        self.runtime.block_on(async {
            tokio::select! {
                _ = std::mem::take(&mut self.doors).join_all() => {}
                _ = impatience => {}
            }
        });
        self.runtime.shutdown_timeout(Duration::from_secs(1));
    }
}

async fn serve(listener: TcpListener, proxy: Arc<Proxy>, mut closing: watch::Receiver<()>) {
    let (open, mut http) = (GracefulShutdown::new(), http1::Builder::new());
    http.timer(TokioTimer::new()).header_read_timeout(proxy.config.stall_timeout);
    loop {
        let socket = tokio::select! {
            accepted = listener.accept() => accepted,
            _ = closing.changed() => break,
        };
        let socket = match socket.and_then(|(socket, _)| socket.set_nodelay(true).map(|()| socket))
        {
            Ok(socket) => socket,
            Err(error) => {
                proxy.witness.warning(&format!("cannot accept a connection: {error}"));
                tokio::time::sleep(PAUSE).await;
                continue;
            }
        };
        let (mut socket, proxy) = (TimeoutWriter::new(socket), proxy.clone());
        socket.set_timeout(Some(proxy.config.stall_timeout));
        let answer = service_fn(move |request| {
            route::answer(proxy.clone(), request).map(Ok::<_, Infallible>)
        });
        tokio::spawn(open.watch(http.serve_connection(TokioIo::new(Box::pin(socket)), answer)));
    }
    drop(listener);
    open.shutdown().await;
}

async fn listen(address: &str) -> io::Result<TcpListener> {
    let address =
        tokio::net::lookup_host(address).await?.next().ok_or(io::ErrorKind::AddrNotAvailable)?;
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // On Windows this would let another program take the port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}
