//! Serving the definitions that came by API.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use anyhow::Result;
use ipnet::IpNet;

use super::{Staff, Watched};
use crate::definitions::{Definitions, Keyring, Stored, current_versions};
use crate::outbox::RetryPolicy;
use crate::sinks::egress;

/// Versions count from 1.
const OUTDATED: i32 = 0;

pub(in crate::runtime) struct Served {
    keyring: Arc<Keyring>,
    retry: RetryPolicy,
    versions: HashMap<String, i32>,
    /// The private addresses to which they may have connected.
    allowed: Vec<IpNet>,
    /// Why each of those that it cannot serve is so. They are tried again in every round.
    refused: BTreeMap<String, String>,
}

impl Served {
    pub(in crate::runtime) fn new(keyring: Arc<Keyring>, retry: RetryPolicy) -> Self {
        Self { keyring, retry, versions: HashMap::new(), allowed: Vec::new(), refused: BTreeMap::new() }
    }

    pub(super) fn complaints(&self) -> impl Iterator<Item = &String> {
        self.refused.values()
    }

    pub(super) async fn apply(&mut self, staff: &Staff, file: &Watched) -> Result<()> {
        // An address is judged only as it is connected to, so a narrower rule needs new clients.
        let before = std::mem::replace(&mut self.allowed, egress::allowed());
        if before.iter().any(|range| !self.allowed.contains(range)) {
            self.versions.values_mut().for_each(|version| *version = OUTDATED);
        }
        let (of_file, current): (HashMap<_, _>, HashMap<_, _>) =
            current_versions(&staff.pool).await?.into_iter().partition(|(name, _)| file.owns(name));
        // Somebody defined these while this instance was out of touch. The file owns what it declares.
        staff.serve(of_file.keys().filter_map(|name| file.destination(name)).cloned().collect()).await?;
        for (name, _) in self.versions.extract_if(|name, _| !current.contains_key(name)) {
            if !file.owns(&name) {
                staff.dismiss(&name);
            }
        }
        self.refused.retain(|name, _| current.contains_key(name));
        let changed = current.iter().filter(|(name, version)| self.versions.get(*name) != Some(version));
        let changed: Vec<_> = changed.map(|(name, _)| name.as_str()).collect();
        if changed.is_empty() { Ok(()) } else { self.serve(staff, &changed).await }
    }

    async fn serve(&mut self, staff: &Staff, names: &[&str]) -> Result<()> {
        let (stored, keyring, retry) =
            (Stored::latest_of(&staff.pool, names).await?, self.keyring.clone(), self.retry);
        let is_any_exposed = stored.iter().any(Stored::is_exposed);
        let build = move |stored: Stored| (stored.build(&keyring, retry), stored.name, stored.version);
        let (mut destinations, mut versions) = (Vec::new(), Vec::new());
        for (built, name, version) in
            tokio::task::spawn_blocking(|| Vec::from_iter(stored.into_iter().map(build))).await?
        {
            match built {
                Ok(destination) => {
                    self.refused.remove(&name);
                    destinations.push(destination);
                    versions.push((name, version));
                }
                // An older version must not go on sending.
                Err(error) => {
                    staff.dismiss(&name);
                    self.versions.remove(&name);
                    if self.refused.insert(name.clone(), format!("cannot serve {name}: {error}")).is_none() {
                        tracing::error!(destination = name, version, %error, "cannot serve a destination");
                    }
                }
            }
        }
        staff.serve(destinations).await?;
        self.versions.extend(versions);
        // A command that lacks the key may have saved one.
        if is_any_exposed {
            Definitions { pool: staff.pool.clone(), keyring: self.keyring.clone() }
                .encrypt_addresses()
                .await?;
        }
        Ok(())
    }
}
