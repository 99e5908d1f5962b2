//! A person at the REST API, who reads the counts and retries what has FAILED.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::Result;
use reqwest::{Client, Method};
use serde::Deserialize;
use serde::de::DeserializeOwned;

/// What Sendoff says of a destination.
#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
pub struct Counts {
    pub name: String,
    pub relays: usize,
    pub pending: usize,
    pub success: usize,
    pub failed: usize,
    pub discarded: usize,
}

/// What it says of all together.
#[derive(Debug, Default, Deserialize, PartialEq)]
pub struct Stats {
    pub pending: usize,
    pub success: usize,
    pub failed: usize,
    pub discarded: usize,
    pub unrouted: usize,
}

#[derive(Deserialize)]
struct List<T> {
    items: Vec<T>,
}

#[derive(Deserialize)]
struct Failed {
    id: i64,
    last_error: String,
}

pub struct Operator {
    client: Client,
    ports: Vec<u16>,
    token: String,
    requests: AtomicUsize,
    pub retries: AtomicUsize,
    /// The retries of deliveries that no receiver had refused.
    pub unprovoked_retries: AtomicUsize,
}

impl Operator {
    pub fn new(ports: Vec<u16>, token: String) -> Result<Self> {
        let client = Client::builder().no_proxy().timeout(Duration::from_secs(12)).build()?;
        let (requests, retries, unprovoked_retries) = Default::default();
        Ok(Self { client, ports, token, requests, retries, unprovoked_retries })
    }

    /// Asks each relay in turn.
    async fn request(&self, method: Method, path: &str) -> reqwest::Result<reqwest::Response> {
        let port = self.ports[self.requests.fetch_add(1, Ordering::Relaxed) % self.ports.len()];
        let request = self.client.request(method, format!("http://127.0.0.1:{port}/api/v1/{path}"));
        request.bearer_auth(&self.token).send().await?.error_for_status()
    }

    async fn get<T: DeserializeOwned>(&self, path: &str) -> reqwest::Result<T> {
        self.request(Method::GET, path).await?.json().await
    }

    pub async fn counts(&self) -> reqwest::Result<Vec<Counts>> {
        self.get("destinations").await.map(|list: List<Counts>| list.items)
    }

    pub async fn stats(&self) -> reqwest::Result<Stats> {
        self.get("stats").await
    }

    /// Never ends. A request that a fault breaks is made again at the next look.
    pub async fn keep_retrying(&self) -> Result<()> {
        loop {
            tokio::time::sleep(Duration::from_secs(1)).await;
            let Ok(List::<Failed> { items }) = self.get("deliveries?status=FAILED").await else { continue };
            for Failed { id, last_error } in items {
                if self.request(Method::POST, &format!("deliveries/{id}/retry")).await.is_ok() {
                    self.retries.fetch_add(1, Ordering::Relaxed);
                    if !["400", "503"].iter().any(|status| last_error.contains(&format!("answered {status}")))
                    {
                        self.unprovoked_retries.fetch_add(1, Ordering::Relaxed);
                        eprintln!("        delivery {id} was FAILED: {last_error}");
                    }
                }
            }
        }
    }
}
