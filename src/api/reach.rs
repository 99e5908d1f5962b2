use std::net::{IpAddr, SocketAddr};

use axum::http::uri::Authority;

/// The addresses by which the server is reached.
#[derive(Clone)]
pub(crate) struct Reach {
    pub listen: SocketAddr,
    /// The origin that people use, with no slash at its end, if a proxy or a DNS name stands in between.
    origin: Option<String>,
    /// The path under that origin, with no slash at its end.
    pub root: String,
    /// Further names, in lower case.
    allowed_hosts: Vec<String>,
}

impl Reach {
    pub(crate) fn new(
        listen: SocketAddr,
        mut public_url: Option<String>,
        allowed_hosts: Vec<String>,
    ) -> Self {
        let root = public_url.as_mut().and_then(|url| Some(url.split_off(url.match_indices('/').nth(2)?.0)));
        Self { listen, origin: public_url, root: root.unwrap_or_default(), allowed_hosts }
    }

    /// What links to the console begin with.
    pub(crate) fn base_url(&self) -> String {
        match &self.origin {
            Some(origin) => format!("{origin}{}", self.root),
            None if self.listen.ip().is_unspecified() => format!("http://localhost:{}", self.listen.port()),
            None => format!("http://{}", self.listen),
        }
    }

    /// Whether a `Host` header holds a name that no other site can point at this machine.
    pub(super) fn has_host(&self, host: &str) -> bool {
        let Some(name) = name_in(host) else { return false };
        let is_on_network = !self.listen.ip().is_loopback();
        match name.trim_matches(['[', ']']).parse::<IpAddr>() {
            _ if self.is_public(host) || self.allowed_hosts.contains(&name) => true,
            Ok(address) => address.is_loopback() || is_on_network,
            // Containers call each other by names without a dot.
            Err(_) => name == "localhost" || is_on_network && !name.contains('.'),
        }
    }

    /// Whether `origin` is that of our own pages, for a request to `host`. A proxy may have replaced the host.
    pub(super) fn has_origin(&self, origin: &str, host: &str) -> bool {
        self.origin.as_deref() == Some(origin)
            || !self.is_public_over_https(host)
                && origin.split_once("://").is_some_and(|(_, own)| own == host)
    }

    fn is_public(&self, host: &str) -> bool {
        let public = self.origin.as_deref().and_then(|url| name_in(url.split_once("://")?.1));
        public.is_some() && public == name_in(host)
    }

    fn is_public_over_https(&self, host: &str) -> bool {
        self.is_https() && self.is_public(host)
    }

    pub(crate) fn is_https(&self) -> bool {
        self.origin.as_deref().is_some_and(|url| url.starts_with("https:"))
    }
}

/// A host without its port.
fn name_in(host: &str) -> Option<String> {
    Some(host.parse::<Authority>().ok()?.host().to_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn on_a_network_addresses_and_dotless_names_are_ours_too() {
        let hosts = ["localhost:80", "ops.example", "192.0.2.7:3000", "sendoff:3000", "other.example"];
        let served = |listen: &str| {
            let public_url = Some("https://ops.example".into());
            let reach = Reach::new(listen.parse().unwrap(), public_url, Vec::new());
            hosts.map(|host| reach.has_host(host))
        };
        assert_eq!(served("127.0.0.1:3000"), [true, true, false, false, false]);
        assert_eq!(served("0.0.0.0:3000"), [true, true, true, true, false]);
    }
}
