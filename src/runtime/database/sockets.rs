//! This process's own sockets to a node.
//!
//! When a node vanishes, a statement that was under way waits until TCP gives up, or for ever. sqlx has no
//! timeout for that and lends out no socket, so they are found among the process's descriptors.
//!
//! Several databases may share an address, as behind a pooler, and one of them may fall silent alone. So each
//! connection's socket is noted as its database's when it opens.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::os::fd::RawFd;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use nix::sys::socket::{Shutdown, SockaddrStorage, getpeername, getsockname, shutdown};
use sqlx::{AssertSqlSafe, Executor, PgConnection};

use super::url::Node;

const MAX_ROUNDS: usize = 4;
/// A statement this long still fits one TLS record.
const MAX_PADDING: usize = 8000;
/// The most that PostgreSQL's protocol and TLS add to a statement.
const MAX_OVERHEAD: u64 = 100;

/// The owner of the socket that was last claimed under each descriptor.
static CLAIMS: Mutex<BTreeMap<RawFd, (Socket, u64)>> = Mutex::new(BTreeMap::new());

fn claims() -> MutexGuard<'static, BTreeMap<RawFd, (Socket, u64)>> {
    CLAIMS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One database, as the owner of sockets.
#[derive(Clone)]
pub(super) struct Owner {
    id: u64,
    /// Those of its nodes, or none if a connection may be on a Unix socket.
    ports: Vec<u16>,
}

impl Owner {
    pub fn new(nodes: &[Node]) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let ports = nodes.iter().map(|node| (!node.is_socket()).then(|| node.options.get_port()));
        Self {
            id: NEXT.fetch_add(1, Ordering::Relaxed),
            ports: ports.collect::<Option<_>>().unwrap_or_default(),
        }
    }

    /// Notes the socket of a new connection, which is one of those that nobody has claimed.
    ///
    /// When several open at once, it sends a statement of a random length, and sees which socket carried that much.
    /// Asking the server for the client's port would not do, since a pooler or a NAT changes it.
    pub async fn claim(&self, connection: &mut PgConnection) -> sqlx::Result<()> {
        let is_candidate =
            |socket: &Socket| self.ports.contains(&socket.peer().port()) && socket.owner().is_none();
        let mut candidates = Vec::from_iter(all().filter(is_candidate));
        for _ in 0..MAX_ROUNDS {
            let counts =
                candidates.iter().filter_map(|&socket| Some((socket, bytes_sent(socket.descriptor)?)));
            let counts = Vec::from_iter(counts);
            if counts.len() < 2 {
                break;
            }
            let statement = format!("SELECT 1{}", " ".repeat(rand::random_range(0..MAX_PADDING)));
            let length = statement.len() as u64;
            connection.execute(AssertSqlSafe(statement)).await?;
            let carried_it = |(socket, before): (Socket, u64)| {
                let overhead = bytes_sent(socket.descriptor)?.checked_sub(before + length)?;
                (overhead <= MAX_OVERHEAD).then_some(socket)
            };
            candidates = counts.into_iter().filter_map(carried_it).collect();
        }
        candidates.retain(Socket::is_open);
        if let [socket] = candidates[..] {
            claims().insert(socket.descriptor, (socket, self.id));
        }
        Ok(())
    }

    /// A socket that nobody could claim may be anybody's.
    pub fn may_own(&self, socket: &Socket) -> bool {
        socket.owner().is_none_or(|id| id == self.id)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Socket {
    descriptor: RawFd,
    /// The local address and the peer's.
    ends: [SocketAddr; 2],
}

/// Lists those that are connected to one of these addresses.
pub(super) fn to(addresses: &[SocketAddr]) -> Vec<Socket> {
    all().filter(|socket| addresses.contains(&socket.peer())).collect()
}

fn all() -> impl Iterator<Item = Socket> {
    let entries = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    entries
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .filter_map(|descriptor| Some(Socket { descriptor, ends: ends(descriptor)? }))
}

impl Socket {
    /// Fails whatever waits on it. The descriptor stays its owner's to close.
    pub fn sever(self) {
        if self.is_open() {
            shutdown(self.descriptor, Shutdown::Both).ok();
        }
    }

    /// It may have been closed since it was listed, and its number given to another.
    fn is_open(&self) -> bool {
        ends(self.descriptor) == Some(self.ends)
    }

    fn peer(&self) -> SocketAddr {
        self.ends[1]
    }

    fn owner(&self) -> Option<u64> {
        claims().get(&self.descriptor).filter(|(claimed, _)| claimed == self).map(|&(_, id)| id)
    }
}

/// How many bytes the peer has acknowledged.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn bytes_sent(descriptor: RawFd) -> Option<u64> {
    let mut length = size_of::<libc::tcp_info>() as libc::socklen_t;
    // SAFETY: The structure holds only integers, for which zero is valid. The kernel writes `length` bytes at most.
    unsafe {
        let mut info: libc::tcp_info = std::mem::zeroed();
        let outcome = libc::getsockopt(
            descriptor,
            libc::IPPROTO_TCP,
            libc::TCP_INFO,
            (&raw mut info).cast(),
            &raw mut length,
        );
        (outcome == 0).then_some(info.tcpi_bytes_acked)
    }
}

#[cfg(not(target_os = "linux"))]
fn bytes_sent(_: RawFd) -> Option<u64> {
    None
}

fn ends(descriptor: RawFd) -> Option<[SocketAddr; 2]> {
    let plain = |address: SockaddrStorage| {
        let v4 = address.as_sockaddr_in().copied().map(SocketAddr::from);
        v4.or_else(|| address.as_sockaddr_in6().copied().map(SocketAddr::from))
    };
    Some([plain(getsockname(descriptor).ok()?)?, plain(getpeername(descriptor).ok()?)?])
}
