//! Keeping one database in line with its share of the configuration file.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use serde_json::Value;
use tokio::sync::watch;

use super::Staff;
use super::reload::Reload;
use crate::alerts::Alerts;
use crate::outbox::Destination;
use crate::plain_sql::SqlCheck;
use crate::runtime::config::Config;
use crate::runtime::migrate;
use crate::sinks::egress;

const LIVE_KEYS: [&str; 7] =
    ["destinations", "checks", "egress", "alerts", "alerting", "payload_limit", "retention"];

/// The file's destinations by name, each with the table that it was built from.
type Declared = HashMap<String, (Value, Destination)>;

/// The part of a good file that needs the database.
struct Pending {
    declared: Declared,
    payload_limit: Option<u32>,
    retention: Option<Duration>,
}

pub(in crate::runtime) struct Watched {
    /// The file as it was at the start, which is what the keys that need a restart still go by.
    first: Value,
    of_apps: Vec<String>,
    declared: Declared,
    pending: Option<Pending>,
    alerts: watch::Sender<Arc<Alerts>>,
    checks: watch::Sender<Vec<SqlCheck>>,
    /// What they were built from.
    check_tables: Value,
    pub(super) complaint: Option<String>,
}

impl Watched {
    /// For a server that has started with these `destinations`.
    pub(in crate::runtime) fn new(
        mut document: Value,
        destinations: &[Destination],
        alerts: watch::Sender<Arc<Alerts>>,
        checks: watch::Sender<Vec<SqlCheck>>,
    ) -> Self {
        let declared = declared(&mut document, destinations);
        let names = destinations.iter().map(|destination| destination.name().to_owned());
        let of_apps = names.filter(|name| !declared.contains_key(name)).collect();
        let check_tables = document["checks"].take();
        Self {
            first: document,
            of_apps,
            declared,
            pending: None,
            alerts,
            checks,
            check_tables,
            complaint: None,
        }
    }

    pub(super) fn destination(&self, name: &str) -> Option<&Destination> {
        self.declared.get(name).map(|(_, destination)| destination)
    }

    pub(super) fn owns(&self, name: &str) -> bool {
        self.declared.contains_key(name) || self.of_apps.iter().any(|own| own == name)
    }

    pub(super) fn hear(&mut self, reload: Reload) {
        match reload {
            Ok(config) => self.take_in(config),
            Err(error) => {
                self.complaint = Some(format!(
                    "goes on with its earlier config file, since this one has a mistake: {error}"
                ));
            }
        }
    }

    fn take_in(&mut self, config: Config) {
        let Config {
            mut document, destinations, egress, mut alerts, checks, payload_limit, retention, ..
        } = config;
        egress::allow(egress);
        alerts.console = self.alerts.borrow().console.clone();
        self.alerts.send_replace(alerts.into());
        if self.check_tables != document["checks"] {
            self.check_tables = document["checks"].take();
            self.checks.send_replace(checks);
        }
        let mut declared = declared(&mut document, &destinations);
        declared.retain(|name, _| !self.of_apps.contains(name));
        self.pending = Some(Pending { declared, payload_limit, retention });

        let keys =
            [&self.first, &document].into_iter().filter_map(Value::as_object).flat_map(|table| table.keys());
        let keys = keys
            .map(String::as_str)
            .filter(|key| !LIVE_KEYS.contains(key) && self.first[key] != document[key]);
        let keys = Vec::from_iter(BTreeSet::from_iter(keys)).join("`, `");
        self.complaint = (!keys.is_empty())
            .then(|| format!("needs a restart for the change to `{keys}` in its config file."));
        match self.complaint {
            Some(_) => {
                tracing::warn!("SIGHUP: read the config file again; the change to `{keys}` needs a restart")
            }
            None => tracing::info!("SIGHUP: read the config file again"),
        }
    }

    /// Makes the changes that wait for the database.
    pub(super) async fn apply(&mut self, staff: &Staff) -> Result<()> {
        let Some(Pending { declared, payload_limit, retention }) = &mut self.pending else { return Ok(()) };
        let mut changed = Vec::new();
        for (name, (table, destination)) in declared.iter_mut() {
            match self.declared.get(name) {
                Some((before, running)) if before == table && !names_files(table) => {
                    running.clone_into(destination)
                }
                _ => changed.push(destination.clone()),
            }
        }
        staff.serve(changed).await?;
        self.declared
            .keys()
            .filter(|name| !declared.contains_key(*name))
            .for_each(|name| staff.dismiss(name));
        self.declared.clone_from(declared);
        migrate::record_settings(&staff.pool, *payload_limit, *retention).await?;
        self.pending = None;
        Ok(())
    }
}

/// Takes the destinations' tables out of `document`. They are the last of `destinations`, in the same order.
fn declared(document: &mut Value, destinations: &[Destination]) -> Declared {
    let tables = document["destinations"].as_array_mut().map(std::mem::take).unwrap_or_default();
    let pairs = tables.into_iter().rev().zip(destinations.iter().rev().cloned());
    pairs.map(|pair| (pair.1.name().to_owned(), pair)).collect()
}

/// A certificate may have been replaced under the same name. Kafka's properties call such a file a location.
fn names_files(value: &Value) -> bool {
    let names_file = |(key, value): (&String, &Value)| {
        key.ends_with("_file") || key.ends_with("location") || names_files(value)
    };
    value.as_object().is_some_and(|table| table.iter().any(names_file))
}
