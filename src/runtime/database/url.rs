//! Reads a database URL and the `PG` variables as libpq does. No message here quotes the URL, which holds
//! the password.

use std::net::IpAddr;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use percent_encoding::percent_decode_str;
use reqwest::Url;
use sqlx::ConnectOptions;
use sqlx::postgres::PgConnectOptions;

use super::parameters::Parameters;
use super::sockets::Owner;
use super::tls::Tls;

const DEFAULT_LOGIN_LIMIT: Duration = Duration::from_secs(5);
const SHAPE: &str = "The database URL must look like postgres://user:password@host:5432/name, with any \
    / ? # or @ in the password percent-encoded.";

#[derive(Clone)]
pub(super) struct Target {
    /// In the order in which to try them.
    pub nodes: Vec<Node>,
    pub owner: Owner,
    pub tls: Tls,
    /// For each node.
    pub login_limit: Duration,
    pub must_take_writes: bool,
    /// The parameters and variables that were given and have no effect.
    pub ignored: Vec<String>,
}

#[derive(Clone)]
pub(super) struct Node {
    pub options: PgConnectOptions,
    hostaddr: Option<IpAddr>,
}

impl Target {
    pub fn parse(text: &str) -> Result<Self> {
        let mut parameters = Parameters::from_environment();
        read_url(text.trim(), &mut parameters).context(SHAPE)?;
        let nodes = nodes(&mut parameters)?;
        let tls = Tls::take(&mut parameters)?;
        let seconds =
            parameters.take_if("connect_timeout", |value| value.parse().ok().filter(|&n: &u16| n > 0));
        let is_writer = |value: &str| matches!(value, "read-write" | "primary").then_some(());
        Ok(Self {
            owner: Owner::new(&nodes),
            nodes,
            tls,
            login_limit: seconds
                .map_or(DEFAULT_LOGIN_LIMIT, |seconds| Duration::from_secs(seconds.max(2).into())),
            must_take_writes: parameters.take_if("target_session_attrs", is_writer).is_some(),
            ignored: parameters.ignored(),
        })
    }
}

impl Node {
    pub fn is_socket(&self) -> bool {
        self.options.get_socket().is_some() || self.options.get_host().starts_with('/')
    }

    /// An IPv6 address comes without its brackets.
    pub fn host(&self) -> &str {
        self.options.get_host().trim_matches(['[', ']'])
    }

    /// Where TCP connects to.
    pub fn endpoint(&self) -> (String, u16) {
        let host = self.hostaddr.map_or_else(|| self.host().to_owned(), |address| address.to_string());
        (host, self.options.get_port())
    }

    pub fn address(&self) -> String {
        match self.options.get_socket() {
            Some(folder) => folder.display().to_string(),
            None => format!("{}:{}", self.options.get_host(), self.options.get_port()),
        }
    }
}

/// Turns each part of the URL into the parameter that it stands for.
fn read_url(text: &str, parameters: &mut Parameters) -> Option<()> {
    // A list of hosts, or none, is more than `Url` takes, so it gets a stand-in.
    let (scheme, rest) = text.split_once("://")?;
    let (authority, rest) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
    let (login, hosts) = authority.split_at(authority.rfind('@').map_or(0, |at| at + 1));
    let url = Url::parse(&format!("{scheme}://{login}host{rest}")).ok()?;
    // A bare / ? or # in a password cuts it in two, and the first half would be shown as the host.
    let is_cut = url.path().contains('@')
        || url.fragment().is_some()
        || url.query_pairs().any(|(name, _)| name.contains('@'));
    if is_cut || !matches!(url.scheme(), "postgres" | "postgresql") {
        return None;
    }

    let (hosts, ports): (Vec<&str>, Vec<&str>) = hosts.split(',').map(split_port).unzip();
    if !ports.iter().all(|port| port.is_empty() || port.parse::<u16>().is_ok()) {
        return None;
    }
    let list = |items: &[&str]| if items.concat().is_empty() { String::new() } else { items.join(",") };
    for (name, value) in [
        ("host", list(&hosts).as_str()),
        ("port", list(&ports).as_str()),
        ("user", url.username()),
        ("password", url.password().unwrap_or_default()),
        ("dbname", url.path().trim_start_matches('/')),
    ] {
        if !value.is_empty() {
            parameters.set(name, &percent_decode_str(value).decode_utf8().ok()?);
        }
    }
    for (name, value) in url.query_pairs() {
        match (&*name, &*value) {
            ("ssl", "true") => parameters.set("sslmode", "require"),
            (name, value) => parameters.set(name, value),
        }
    }
    Some(())
}

fn split_port(address: &str) -> (&str, &str) {
    address.rsplit_once(':').filter(|_| !address.ends_with(']')).unwrap_or((address, ""))
}

fn nodes(parameters: &mut Parameters) -> Result<Vec<Node>> {
    let [hosts, hostaddrs, ports] = ["host", "hostaddr", "port"].map(|name| {
        let list = parameters.take(name);
        Vec::from_iter(list.iter().flat_map(|list| list.split(',')).map(|item| item.trim().to_owned()))
    });
    let count = hosts.len().max(hostaddrs.len()).max(1);
    ensure!(
        [&hosts, &hostaddrs].iter().all(|list| [0, count].contains(&list.len()))
            && [0, 1, count].contains(&ports.len()),
        "The database's lists of hosts, addresses and ports differ in length."
    );
    let application = parameters.take("fallback_application_name").unwrap_or_else(|| "sendoff".to_owned());
    let node = |index: usize| {
        let hostaddr = hostaddrs.get(index).filter(|address| !address.is_empty());
        let place = [
            ("host", hosts.get(index).filter(|host| !host.is_empty()).or(hostaddr)),
            ("hostaddr", hostaddr),
            ("port", ports.get(index).or(ports.first()).filter(|port| !port.is_empty())),
        ];
        let place = place.into_iter().filter_map(|(name, value)| Some((name, value?)));
        // Only from a URL does sqlx look the password up for the right host.
        let mut url = Url::parse("postgres://")?;
        url.query_pairs_mut().extend_pairs(&parameters.for_sqlx).extend_pairs(place);
        let options = PgConnectOptions::from_url(&url).context("The database URL has a bad parameter")?;
        // PgBouncer refuses this setting, and PostgreSQL's own default is exact.
        let mut options = options.extra_float_digits(None);
        if options.get_application_name().is_none() {
            options = options.application_name(&application);
        }
        Ok(Node { options, hostaddr: hostaddr.and_then(|address| address.parse().ok()) })
    };
    (0..count).map(node).collect()
}
