//! Listening on an address, until a signal.

use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::http::Request;
use axum::routing::get;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service as _, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio::time::timeout;
use tokio_io_timeout::TimeoutStream;

use super::endpoint::PATH;
use super::{Endpoint, Settings};
use crate::Error;
use crate::dispatch::Service;

/// The time that errors for abandoned calls get to go out.
const LAST_WRITES: Duration = Duration::from_secs(1);

pub(crate) async fn serve(
    service: Arc<Service>,
    mut settings: Settings,
    address: &str,
) -> Result<(), Error> {
    let addresses = resolve(address).await?;
    let is_public = addresses.iter().any(|address| !address.ip().is_loopback());
    if is_public && settings.verifier.is_none() && !settings.allows_unauthenticated {
        return Err(Error::new(format!(
            "{address} is open to other machines, and nothing checks who calls; add `--http-tokens` or a verifier, \
             or else `--http-allow-unauthenticated` or `Settings::allow_unauthenticated`"
        )));
    }
    settings.allows_addresses = is_public;
    let (places, patience) =
        (Semaphore::new(settings.clients.min(Semaphore::MAX_PERMITS)), settings.patience);
    let endpoint = Endpoint::new(Arc::clone(&service), settings)?;

    let stop = stop_signal()?;
    let listener = TcpListener::bind(&*addresses)
        .await
        .map_err(|error| Error::new(format!("cannot listen on {address}: {error}")))?;
    eprintln!("{} is listening on http://{}/mcp", service.about.name, listener.local_addr()?);
    let connections = GracefulShutdown::new();
    tokio::select! {
        () = accept(listener, &endpoint, Arc::new(places), patience, &connections) => {}
        () = stop => {}
    }
    // Streams and questions would never end by themselves.
    endpoint.capacity.end_streams();
    endpoint.sessions.hang_up_all();
    let mut finished = pin!(async {
        connections.shutdown().await;
        endpoint.capacity.calls_ended().await;
    });
    if timeout(service.limits.shutdown_grace, &mut finished).await.is_err() {
        tracing::warn!(
            "failing the calls still in flight after {:?}",
            service.limits.shutdown_grace
        );
        endpoint.capacity.abandon_calls();
        let _ = timeout(LAST_WRITES, finished).await;
    }
    Ok(())
}

async fn resolve(address: &str) -> Result<Vec<SocketAddr>, Error> {
    if let Ok(port) = address.parse() {
        return Ok(vec![(std::net::Ipv4Addr::LOCALHOST, port).into()]);
    }
    let found = tokio::net::lookup_host(address).await;
    Ok(found
        .map_err(|error| Error::new(format!("`{address}` is not a port or HOST:PORT: {error}")))?
        .collect())
}

/// Past the limit of connections, new ones wait in the kernel's queue.
async fn accept(
    listener: TcpListener,
    endpoint: &Arc<Endpoint>,
    places: Arc<Semaphore>,
    patience: Duration,
    connections: &GracefulShutdown,
) {
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(patience).max_buf_size(64 << 10);
    let router = Arc::clone(endpoint).router().route("/health", get(async || "ok\n"));
    let shared = Arc::new((Arc::clone(endpoint), TowerToHyperService::new(router.with_state(()))));
    let service = service_fn(move |request: Request<Incoming>| {
        let shared = Arc::clone(&shared);
        async move {
            let (endpoint, router) = &*shared;
            // The one busy path skips the router's matching and boxing.
            match request.uri().path() {
                PATH => Ok(endpoint.handle(request.map(Body::new)).await),
                _ => router.call(request).await,
            }
        }
    });
    while let Ok(place) = Arc::clone(&places).acquire_owned().await {
        let stream = match listener.accept().await {
            Ok((stream, _)) => stream,
            Err(error) => {
                // Most likely out of descriptors, which closing connections will free.
                tracing::warn!("cannot accept a connection: {error}");
                tokio::time::sleep(Duration::from_millis(100)).await;
                continue;
            }
        };
        let _ = stream.set_nodelay(true);
        let mut stream = TimeoutStream::new(stream);
        stream.set_write_timeout(Some(patience));
        let connection = connections
            .watch(builder.serve_connection(TokioIo::new(Box::pin(stream)), service.clone()));
        tokio::spawn(async move {
            let _ = connection.await;
            drop(place);
        });
    }
}

/// Listens from now on, so that a signal that comes before the first poll counts.
#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { _ = interrupt.recv().await })
}
