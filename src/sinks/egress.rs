//! Where a *guarded* sink may connect: one whose settings came by API, and not from whoever runs the process.
//!
//! The rule is the process's own, since Kafka's client asks for it from threads that know no sink.

#![cfg_attr(not(feature = "ssr"), allow(dead_code))]

use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::{LazyLock, PoisonError, RwLock};

use ipnet::IpNet;

/// What IANA's registries of special addresses do not call globally reachable, and multicast.
static PRIVATE: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.168.0.0/16 \
     198.18.0.0/15 224.0.0.0/3 ::/96 64:ff9b:1::/48 100::/64 2001::/32 fc00::/7 fe80::/9 ff00::/8"
        .split(' ')
        .map(|range| range.parse().expect("it is a range"))
        .collect()
});

static ALLOWED: RwLock<Vec<IpNet>> = RwLock::new(Vec::new());

pub(crate) fn allow(ranges: Vec<IpNet>) {
    *ALLOWED.write().unwrap_or_else(PoisonError::into_inner) = ranges;
}

pub(crate) fn allowed() -> Vec<IpNet> {
    ALLOWED.read().unwrap_or_else(PoisonError::into_inner).clone()
}

fn permits(allowed: &[IpNet], address: IpAddr) -> bool {
    let address = carried_ipv4(address).map_or(address, IpAddr::V4);
    let is_among = |ranges: &[IpNet]| ranges.iter().any(|range| range.contains(&address));
    !is_among(&PRIVATE) || is_among(allowed)
}

/// The IPv4 address that an IPv6 one leads to: by mapping, by NAT64 or by 6to4.
fn carried_ipv4(address: IpAddr) -> Option<Ipv4Addr> {
    let IpAddr::V6(address) = address else { return None };
    match address.segments() {
        [0, 0, 0, 0, 0, 0xffff, high, low]
        | [0x64, 0xff9b, 0, 0, 0, 0, high, low]
        | [0x2002, high, low, ..] => Some((u32::from(high) << 16 | u32::from(low)).into()),
        _ => None,
    }
}

pub(crate) fn check(address: IpAddr) -> io::Result<()> {
    if permits(&ALLOWED.read().unwrap_or_else(PoisonError::into_inner), address) {
        return Ok(());
    }
    let why = format!(
        "{address} is a private address, which `allow` under [egress] in the config file does not list"
    );
    Err(io::Error::new(io::ErrorKind::PermissionDenied, why))
}

/// The addresses of `host` that may be connected to. Connect to these and not to the name, which could change.
pub(crate) async fn resolve(host: &str, port: u16) -> io::Result<Vec<SocketAddr>> {
    let (mut permitted, mut refusal) = (Vec::new(), None);
    for address in tokio::net::lookup_host((host.trim_matches(['[', ']']), port)).await? {
        match check(address.ip()) {
            Ok(()) => permitted.push(address),
            Err(error) => refusal = Some(error),
        }
    }
    refusal.filter(|_| permitted.is_empty()).map_or(Ok(permitted), Err)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn permitted<'a>(allowed: &str, addresses: &'a str) -> Vec<&'a str> {
        let allowed: Vec<IpNet> = allowed.split_whitespace().map(|range| range.parse().unwrap()).collect();
        addresses.split_whitespace().filter(|address| permits(&allowed, address.parse().unwrap())).collect()
    }

    #[test]
    fn private_addresses_are_refused_in_every_spelling() {
        let private = "0.0.0.0 10.1.2.3 100.100.100.200 127.0.0.1 127.255.0.9 169.254.169.254 172.16.0.1 172.31.255.255
            192.168.1.1 198.19.0.1 224.0.0.1 255.255.255.255 :: ::1 ::127.0.0.1 ::ffff:127.0.0.1 ::ffff:10.0.0.1
            64:ff9b::a9fe:a9fe 2002:a00:1:: fd00:ec2::254 fe80::1 fec0::1 ff02::1";
        assert_eq!(permitted("", private), [""; 0]);
    }

    #[test]
    fn public_addresses_pass_up_to_the_edge_of_a_range() {
        let public = "9.255.255.255 11.0.0.0 100.128.0.0 172.15.255.255 172.32.0.0 203.0.113.7 2001:db8::1
            ::ffff:203.0.113.7 64:ff9b::cb00:7107";
        assert_eq!(permitted("", public).len(), 9);
    }

    #[test]
    fn an_allowed_range_opens_itself_alone() {
        let addresses = "10.20.0.1 10.21.0.1 ::ffff:10.20.9.9 127.0.0.1 ::1";
        assert_eq!(permitted("10.20.0.0/16", addresses), ["10.20.0.1", "::ffff:10.20.9.9"]);
    }
}
