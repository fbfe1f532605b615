//! Accepts connections until a signal comes, and then lets the open ones finish.

use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use jmend::__private::relay::{Fault, Policy, Settings};
use tokio::net::{TcpListener, TcpSocket};
use tokio::task::block_in_place;
use tokio_io_timeout::TimeoutWriter;

use crate::memory::Memory;
use crate::metrics::Metrics;
use crate::upstream::Upstream;
use crate::{Config, Witness, route};

/// The validator follows a schema's references by recursion.
const STACK: usize = 16 << 20;
const BACKLOG: u32 = 4096;
/// After a failure to accept, such as too many open files.
const PAUSE: Duration = Duration::from_millis(200);

/// What all requests share.
pub struct Proxy {
    pub config: Config,
    pub policy: Arc<Policy>,
    pub upstream: Upstream,
    pub witness: Arc<dyn Witness>,
    pub metrics: Metrics,
    pub requests: AtomicU64,
    pub memory: Memory,
    /// Where it listens.
    pub address: SocketAddr,
}

impl Proxy {
    pub fn report(&self, fault: &Fault) {
        self.metrics.count_fault(fault.status);
        self.witness.warning(&fault.cause);
    }
}

/// Serves until SIGTERM or SIGINT. A second signal does not wait for open requests.
pub fn run(config: Config, witness: Arc<dyn Witness>) -> io::Result<()> {
    let log = witness.clone();
    // A panic's own message may quote the model.
    std::panic::set_hook(Box::new(move |panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        log.warning(&format!("a fault in jmend, at {place}"));
    }));
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .thread_stack_size(STACK)
        .enable_all()
        .build()?;
    let served = runtime.block_on(serve(config, witness));
    runtime.shutdown_timeout(Duration::from_secs(1));
    served
}

async fn serve(config: Config, witness: Arc<dyn Witness>) -> io::Result<()> {
    let cannot_listen =
        |error| io::Error::other(format!("cannot listen on {}: {error}", config.listen));
    let (listener, mut signals) =
        (listen(&config.listen).await.map_err(cannot_listen)?, Signals::new()?);
    let address = listener.local_addr()?;
    let proxy = Arc::new(Proxy {
        policy: Arc::new(Policy::new(Settings {
            aside: |work| block_in_place(work),
            ..config.gate.clone()
        })),
        upstream: Upstream::new(&config)?,
        metrics: Metrics::new(),
        requests: AtomicU64::new(0),
        memory: Memory::new(config.max_memory_bytes),
        address,
        config,
        witness,
    });
    proxy.witness.listening(address);

    let (open, mut http) = (GracefulShutdown::new(), http1::Builder::new());
    http.timer(TokioTimer::new()).header_read_timeout(proxy.config.stall_timeout);
    loop {
        let socket = tokio::select! {
            accepted = listener.accept() => accepted,
            () = signals.next() => break,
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
            let proxy = proxy.clone();
            async move { Ok::<_, Infallible>(route::answer(proxy, request).await) }
        });
        tokio::spawn(open.watch(http.serve_connection(TokioIo::new(Box::pin(socket)), answer)));
    }
    drop(listener);
    tokio::select! {
        () = open.shutdown() => {}
        () = signals.next() => {}
    }
    Ok(())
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

#[cfg(unix)]
struct Signals([tokio::signal::unix::Signal; 2]);

#[cfg(unix)]
impl Signals {
    fn new() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self([signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?]))
    }

    async fn next(&mut self) {
        let [terminate, interrupt] = &mut self.0;
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    }
}

#[cfg(windows)]
struct Signals(tokio::signal::windows::CtrlC);

#[cfg(windows)]
impl Signals {
    fn new() -> io::Result<Self> {
        tokio::signal::windows::ctrl_c().map(Self)
    }

    async fn next(&mut self) {
        self.0.recv().await;
    }
}
