//! This process's own sockets to a node.
//!
//! When a node vanishes, a statement that was under way waits until TCP gives up, or for ever. sqlx has no
//! timeout for that and lends out no socket, so they are found among the process's descriptors.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::os::fd::RawFd;
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use nix::sys::socket::{Shutdown, SockaddrStorage, getpeername, getsockname, shutdown};

/// When any database at each address last answered on a connection that it already had.
static ANSWERS: Mutex<BTreeMap<SocketAddr, Instant>> = Mutex::new(BTreeMap::new());

pub(super) fn note_answer(addresses: &[SocketAddr]) {
    let mut answers = ANSWERS.lock().unwrap_or_else(PoisonError::into_inner);
    answers.extend(addresses.iter().map(|&address| (address, Instant::now())));
}

/// Databases may share an address, as behind a pooler, and their sockets cannot be told apart. While one of them
/// answers, the node has not vanished.
pub(super) fn have_answered_since(addresses: &[SocketAddr], time: Instant) -> bool {
    let answers = ANSWERS.lock().unwrap_or_else(PoisonError::into_inner);
    addresses.iter().any(|address| answers.get(address) > Some(&time))
}

pub(super) struct Socket {
    descriptor: RawFd,
    /// The local address and the peer's.
    ends: [SocketAddr; 2],
}

/// Lists those that are connected to one of these addresses.
pub(super) fn to(addresses: &[SocketAddr]) -> Vec<Socket> {
    let entries = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    entries
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .filter_map(|descriptor| Some(Socket { descriptor, ends: ends(descriptor)? }))
        .filter(|socket| addresses.contains(&socket.ends[1]))
        .collect()
}

impl Socket {
    /// Fails whatever waits on it. The descriptor stays its owner's to close.
    pub fn sever(self) {
        // It may have been closed since it was listed, and its number given to another.
        if ends(self.descriptor) == Some(self.ends) {
            shutdown(self.descriptor, Shutdown::Both).ok();
        }
    }
}

fn ends(descriptor: RawFd) -> Option<[SocketAddr; 2]> {
    let plain = |address: SockaddrStorage| {
        let v4 = address.as_sockaddr_in().copied().map(SocketAddr::from);
        v4.or_else(|| address.as_sockaddr_in6().copied().map(SocketAddr::from))
    };
    Some([plain(getsockname(descriptor).ok()?)?, plain(getpeername(descriptor).ok()?)?])
}
