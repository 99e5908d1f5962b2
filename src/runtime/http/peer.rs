use std::net::IpAddr;

use axum::http::HeaderMap;
use ipnet::IpNet;

/// The address at the other end of a request's connection.
#[derive(Clone, Copy)]
pub(in crate::runtime) struct Peer(pub IpAddr);

impl Peer {
    /// Whom the request is from. Each of the `proxies` is believed about the hop before it, and nobody else.
    pub(in crate::runtime) fn behind(self, proxies: &[IpNet], headers: &HeaderMap) -> IpAddr {
        let lines = headers.get_all("x-forwarded-for").iter().map(|line| line.to_str().unwrap_or_default());
        let mut hops = lines.flat_map(|line| line.split(',')).rev();
        let mut address = self.0.to_canonical();
        while proxies.iter().any(|proxy| proxy.contains(&address))
            && let Some(Ok(before)) = hops.next().map(|hop| hop.trim().parse::<IpAddr>())
        {
            address = before.to_canonical();
        }
        address
    }
}
