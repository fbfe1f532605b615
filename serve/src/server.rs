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
use rustls::ClientConfig;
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
/// How long the open requests get to finish when their clients are gone.
const LAST_MOMENT: Duration = Duration::from_millis(200);
/// How long the end waits for threads that are busy with heavy work.
const THREAD_PATIENCE: Duration = Duration::from_secs(1);

/// What all requests share.
pub struct Shared {
    pub config: Config,
    pub witness: Arc<dyn Witness>,
    pub metrics: Metrics,
    pub memory: Memory,
    /// How many requests the upstream has answered on a gated route.
    pub gated: AtomicU64,
    /// How many requests were admitted, apart from those for the proxy's own pages.
    pub arrived: AtomicU64,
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
        log_panics(witness.clone());
        let tls = upstream::tls(doors, &*witness)?;
        let shared = Arc::new(Shared {
            metrics: Metrics::new(),
            memory: Memory::new(config.max_memory_bytes),
            gated: AtomicU64::new(0),
            arrived: AtomicU64::new(0),
            config,
            witness,
        });
        let mut server = Self {
            runtime: Builder::new_multi_thread().thread_stack_size(STACK).enable_all().build()?,
            shared,
            addresses: Vec::new(),
            doors: JoinSet::new(),
            closing: watch::Sender::new(()),
        };
        for door in doors {
            server.open(door, tls.clone())?;
        }
        Ok(server)
    }

    fn open(&mut self, door: &Door, tls: ClientConfig) -> io::Result<()> {
        let cannot_listen =
            |error| io::Error::other(format!("cannot listen on {}: {error}", door.listen));
        let listener = self.runtime.block_on(listen(&door.listen)).map_err(cannot_listen)?;
        let config = &self.shared.config;
        let gate = Settings { aside: |work| block_in_place(work), ..config.gate.clone() };
        let proxy = Arc::new(Proxy {
            shared: self.shared.clone(),
            address: listener.local_addr()?,
            upstream: Upstream::new(door.upstream.clone(), config, tls)?,
            policy: Arc::new(Policy::new(gate)),
        });
        self.addresses.push(proxy.address);
        let serving = serve(listener, proxy, self.closing.subscribe());
        self.doors.spawn_on(serving, self.runtime.handle());
        Ok(())
    }

    /// Serves until SIGTERM or SIGINT, and lets the open requests finish. A second signal ends them.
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
        let shared = self.shared.clone();
        self.close(async { tokio::time::sleep(LAST_MOMENT).await });
        Traffic {
            arrived: shared.arrived.load(Ordering::Relaxed),
            gated: shared.gated.load(Ordering::Relaxed),
        }
    }

    /// Waits for the open requests, but no longer than for `impatience`.
    fn close(mut self, impatience: impl Future) {
        self.closing.send_replace(());
        self.runtime.block_on(async {
            tokio::select! {
                _ = std::mem::take(&mut self.doors).join_all() => {}
                _ = impatience => {}
            }
        });
        self.runtime.shutdown_timeout(THREAD_PATIENCE);
    }
}

/// Sends the place of a panic to the log, and not its message, which may quote the model.
fn log_panics(witness: Arc<dyn Witness>) {
    let starter = std::thread::current().id();
    let usual_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        // This thread reads no reply, and its panic ends the process before the log is written.
        if std::thread::current().id() == starter {
            return usual_hook(panic);
        }
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        witness.warning(&format!("a fault in jmend, at {place}"));
    }));
}

async fn serve(listener: TcpListener, proxy: Arc<Proxy>, mut closing: watch::Receiver<()>) {
    let open = GracefulShutdown::new();
    let mut http = http1::Builder::new();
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
        let mut socket = TimeoutWriter::new(socket);
        socket.set_timeout(Some(proxy.config.stall_timeout));
        let proxy = proxy.clone();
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
