//! The configuration file.

mod alerts;
mod apps;
pub(super) mod check;
mod databases;
mod destination;
mod egress;
mod oidc;
mod sql;

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use ipnet::IpNet;
use serde::Deserialize;
use serde_json::Value;
use toml::Spanned;

use self::databases::Share;
use super::application::{Applications, Setting};
use super::database::Budget;
use super::document::{Mistake, Table};
use super::purge::Retention;
use crate::access::Oidc;
use crate::alerts::Alerts;
use crate::demo;
use crate::outbox::{Destination, MAX_PAYLOAD_LIMIT, RetryPolicy};
use crate::plain_sql::SqlCheck;
use crate::secret::Secret;
use crate::service::Apps;

const DEFAULT_LEASE: Duration = Duration::from_secs(10);
const DEFAULT_MAX_CONNECTIONS: u32 = 30;
const DEFAULT_RECONCILE_EVERY: Duration = Duration::from_hours(1);

/// The settings for one database, with their defaults filled in.
pub(crate) struct Config {
    pub database_name: String,
    /// The first database's settings have the others', each with its URL.
    pub others: Vec<(Secret, Config)>,
    pub apps: Apps,
    pub payload_limit: Option<u32>,
    pub retention: Option<Duration>,
    pub inbox_retention: Option<Duration>,
    pub lease: Duration,
    pub max_connections: u32,
    pub reconcile_every: Duration,
    /// An origin and perhaps a path, with no slash at its end. The demo has none, since it must stay on loopback.
    pub public_url: Option<String>,
    /// Further names that a request's `Host` may have, in lower case.
    pub allowed_hosts: Vec<String>,
    /// Those whose `X-Forwarded-For` is believed.
    pub trusted_proxies: Vec<IpNet>,
    /// The applications' destinations, then the file's.
    pub destinations: Vec<Destination>,
    /// The defaults of every destination.
    pub retry: RetryPolicy,
    /// The private ranges that destinations made by API may reach.
    pub egress: Vec<IpNet>,
    pub alerts: Alerts,
    pub oidc: Option<Oidc>,
    pub checks: Vec<SqlCheck>,
    /// All that the file says, secrets included, by which a reload tells what has changed.
    pub document: Value,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    apps: Vec<Spanned<String>>,
    payload_limit: Option<Spanned<u32>>,
    public_url: Option<Spanned<String>>,
    #[serde(default)]
    allowed_hosts: Vec<Spanned<String>>,
    #[serde(default)]
    trusted_proxies: Vec<Spanned<String>>,
    retention: Option<Retention>,
    inbox_retention: Option<Retention>,
    lease: Option<Spanned<humantime_serde::Serde<Duration>>>,
    max_connections: Option<Spanned<u32>>,
    reconcile_every: Option<Spanned<humantime_serde::Serde<Duration>>>,
    /// Read apart, since each one's keys depend on its kind. It is named here to be among the known keys.
    #[serde(rename = "destinations")]
    _destinations: Option<serde::de::IgnoredAny>,
    #[serde(rename = "databases")]
    _databases: Option<serde::de::IgnoredAny>,
    #[serde(rename = "database_name")]
    _database_name: Option<serde::de::IgnoredAny>,
    #[serde(rename = "alerts")]
    _alerts: Option<serde::de::IgnoredAny>,
    #[serde(rename = "checks")]
    _checks: Option<serde::de::IgnoredAny>,
    #[serde(default)]
    alerting: alerts::Alerting,
    #[serde(default)]
    egress: egress::Egress,
    oidc: Option<oidc::Table>,
}

impl Config {
    pub(crate) fn load(path: Option<&Path>, is_demo: bool, applications: Applications) -> Result<Self> {
        read(path, |file| {
            let read = |share: Share<'_>| {
                Ok((share.url, Self::from_table(share.name, share.table, is_demo, applications)?))
            };
            let shares = databases::split(file, &app_keys(applications), is_demo)?;
            let mut all = shares.into_iter().map(read).collect::<Result<Vec<_>, Mistake>>()?;
            let (_, first) = all.remove(0);
            Ok(Self {
                others: all.into_iter().filter_map(|(url, config)| Some((url?, config))).collect(),
                ..first
            })
        })
    }

    fn from_table(
        database_name: String,
        mut table: Table<'_>,
        is_demo: bool,
        applications: Applications,
    ) -> Result<Self, Mistake> {
        let document = table.to_json()?;
        let destination_tables = table.take_tables("destinations")?;
        let alert_tables = table.take_tables("alerts")?;
        let check_tables = table.take_tables("checks")?;
        let app_keys = app_keys(applications);
        let app_tables = table.take_keys(&app_keys);
        let file: File = table.parse().map_err(|mistake| mistake.also_expecting(&app_keys))?;
        let setting = Setting {
            destinations: destination_tables.iter().filter_map(|table| table.text("name")).collect(),
            has_inbox_retention: file.inbox_retention.is_some(),
        };
        let apps = apps::turn_on(applications, &file.apps, is_demo, app_tables, &setting)?;

        let mut retry = RetryPolicy::default();
        if is_demo {
            retry.first_delay = demo::FIRST_RETRY_DELAY;
            retry.max_delay = demo::MAX_RETRY_DELAY;
        }
        let of_apps = apps.iter().flat_map(|app| app.destinations());
        let mut destinations: Vec<_> = of_apps.map(|destination| destination.retry(retry)).collect();
        for table in destination_tables {
            destinations.push(destination::wire(&table, retry, &destinations)?);
        }

        let lease = duration(file.lease, 3600, "`lease` must be between 1s and 1h")?.unwrap_or(DEFAULT_LEASE);
        let reconcile_every =
            duration(file.reconcile_every, 366 * 86_400, "`reconcile_every` must be between 1s and 1 year")?;
        let public_url = file.public_url.as_ref().map(public_url).transpose()?.filter(|_| !is_demo);
        let allowed_hosts = file.allowed_hosts.iter().map(host).collect::<Result<_, _>>()?;
        let alerts = alerts::read(file.alerting, alert_tables, is_demo)?;
        Ok(Self {
            database_name,
            others: Vec::new(),
            checks: sql::checks(check_tables, &apps)?,
            apps,
            payload_limit: file.payload_limit.map(payload_limit).transpose()?,
            retention: file.retention.map(|Retention(age)| age),
            inbox_retention: file.inbox_retention.map(|Retention(age)| age),
            lease,
            max_connections: max_connections(file.max_connections)?,
            reconcile_every: reconcile_every.unwrap_or(DEFAULT_RECONCILE_EVERY),
            public_url,
            allowed_hosts: if is_demo { Vec::new() } else { allowed_hosts },
            trusted_proxies: egress::ranges("trusted_proxies", &file.trusted_proxies)?,
            destinations,
            retry,
            egress: file.egress.ranges(is_demo)?,
            alerts,
            oidc: file.oidc.map(oidc::Table::read).transpose()?.filter(|_| !is_demo),
            document,
        })
    }
}

fn app_keys(applications: Applications) -> Vec<&'static str> {
    applications.iter().flat_map(|application| application.config_keys).copied().collect()
}

fn duration(
    value: Option<Spanned<humantime_serde::Serde<Duration>>>,
    max_secs: u64,
    rule: &str,
) -> Result<Option<Duration>, Mistake> {
    match value {
        Some(value) if !(1..=max_secs).contains(&value.get_ref().as_secs()) => {
            Err(Mistake::new(value.span(), rule))
        }
        value => Ok(value.map(|value| value.into_inner().into_inner())),
    }
}

fn payload_limit(bytes: Spanned<u32>) -> Result<u32, Mistake> {
    match *bytes.get_ref() {
        bytes @ 1..=MAX_PAYLOAD_LIMIT => Ok(bytes),
        _ => {
            Err(Mistake::new(bytes.span(), format!("`payload_limit` must be 1 to {MAX_PAYLOAD_LIMIT} bytes")))
        }
    }
}

fn max_connections(value: Option<Spanned<u32>>) -> Result<u32, Mistake> {
    match value {
        Some(value) if *value.get_ref() < Budget::LEAST => {
            Err(Mistake::new(value.span(), format!("`max_connections` must be at least {}", Budget::LEAST)))
        }
        value => Ok(value.map_or(DEFAULT_MAX_CONNECTIONS, Spanned::into_inner)),
    }
}

fn public_url(text: &Spanned<String>) -> Result<String, Mistake> {
    let url = reqwest::Url::parse(text.get_ref()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let plain = url.and_then(|url| {
        let path = url.path().trim_end_matches('/');
        let is_plain =
            !path.contains("//") && path.chars().all(|c| c.is_ascii_alphanumeric() || "/-._".contains(c));
        let plain = url.origin().ascii_serialization() + path;
        (is_plain && url.as_str().trim_end_matches('/') == plain).then_some(plain)
    });
    plain.ok_or_else(|| {
        Mistake::new(
            text.span(),
            "`public_url` must look like https://sendoff.example.com or https://example.com/sendoff",
        )
    })
}

fn host(text: &Spanned<String>) -> Result<String, Mistake> {
    let name = text.get_ref();
    match !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c)) {
        true => Ok(name.to_ascii_lowercase()),
        false => Err(Mistake::new(
            text.span(),
            "`allowed_hosts` takes whole names such as sendoff.ops.svc, with no scheme, port or `*`",
        )),
    }
}

/// Reads another command's file, by the same rules.
#[cfg(feature = "kafka")]
pub(crate) fn parse<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T> {
    read(Some(path), |table| table.parse())
}

/// Reads a file with `interpret`, and places its mistake by line. No file is the same as an empty one.
fn read<T>(path: Option<&Path>, interpret: impl FnOnce(Table<'_>) -> Result<T, Mistake>) -> Result<T> {
    let name = path.unwrap_or(Path::new("The configuration")).display();
    let text = path.map(std::fs::read_to_string).transpose();
    let text = text.with_context(|| format!("Cannot read {name}"))?.unwrap_or_default();
    Table::from_text(&text)
        .and_then(interpret)
        .map_err(|mistake| anyhow::anyhow!("{name}, line {}: {}", mistake.line(&text), mistake.message))
}
