//! Listening for clients, and answering them.

mod client;
mod connection;
mod peer;
mod room;
mod watched;

use std::io::ErrorKind;
use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use axum::Router;
use axum::serve::Listener;
use tokio::net::{TcpListener, TcpSocket};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub(super) use self::client::Client;
pub(super) use self::peer::Peer;
use self::room::Room;

/// How long open requests may take to finish at shutdown.
const DRAIN_LIMIT: Duration = Duration::from_secs(5);
/// Connections that may wait in the kernel for their turn, where they take no descriptor.
const BACKLOG: u32 = 4096;
/// Left alone, the kernel buffers megabytes, and a slow reader would look stalled while it worked through them.
const SEND_BUFFER_BYTES: u32 = 128 * 1024;

/// Comes before the database, so that a port in use is reported at once.
pub(crate) async fn bind(address: SocketAddr) -> Result<TcpListener> {
    match listen(address) {
        Err(error) if error.kind() == ErrorKind::AddrInUse => {
            bail!(
                "The address {address} is already in use. Stop what listens there, or choose another --listen."
            )
        }
        bound => bound.with_context(|| format!("Cannot listen on {address}")),
    }
}

fn listen(address: SocketAddr) -> std::io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.set_send_buffer_size(SEND_BUFFER_BYTES)?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

pub(crate) async fn answer_requests(mut listener: TcpListener, routes: Router, stop: &CancellationToken) {
    // This builds the routes once, which each request would otherwise do again.
    let routes: Router = routes.with_state(());
    let (mut room, connections) = (Room::within_descriptor_limit(), TaskTracker::new());
    let accept = async {
        loop {
            // Unlike the listener's own method, this one logs an error and tries again.
            let (stream, from) = Listener::accept(&mut listener).await;
            let seat = room.seat().await;
            connections.spawn(connection::serve(stream, Peer(from.ip()), seat, routes.clone(), stop.clone()));
        }
    };
    stop.run_until_cancelled(accept).await;
    drop(listener);

    tracing::info!("stopping");
    connections.close();
    if tokio::time::timeout(DRAIN_LIMIT, connections.wait()).await.is_err() {
        tracing::warn!("closing requests that did not finish in time");
    }
}

pub(crate) fn parse_address(text: &str) -> Result<SocketAddr, &'static str> {
    text.replacen("localhost:", "127.0.0.1:", 1).parse().map_err(|_| "write it like 127.0.0.1:3000")
}
