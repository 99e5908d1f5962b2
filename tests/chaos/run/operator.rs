//! A person at the REST API, who reads the counts, and retries or amends what has FAILED.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::Result;
use reqwest::{Client, Method};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::event::{Destination, amended_payload, needs_amending, number_in};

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
    destination: String,
    payload_preview: String,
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
    pub amendments: AtomicUsize,
}

impl Operator {
    pub fn new(ports: Vec<u16>, token: String) -> Result<Self> {
        let client = Client::builder().no_proxy().timeout(Duration::from_secs(12)).build()?;
        let (requests, retries, unprovoked_retries, amendments) = Default::default();
        Ok(Self { client, ports, token, requests, retries, unprovoked_retries, amendments })
    }

    /// Asks each relay in turn.
    pub async fn send(
        &self,
        method: Method,
        path: &str,
        body: Option<&Value>,
    ) -> reqwest::Result<reqwest::Response> {
        let port = self.ports[self.requests.fetch_add(1, Ordering::Relaxed) % self.ports.len()];
        let request = self.client.request(method, format!("http://127.0.0.1:{port}/api/v1/{path}"));
        let request = body.into_iter().fold(request, |request, body| request.json(body));
        request.bearer_auth(&self.token).send().await?.error_for_status()
    }

    async fn get<T: DeserializeOwned>(&self, path: &str) -> reqwest::Result<T> {
        self.send(Method::GET, path, None).await?.json().await
    }

    pub async fn counts(&self) -> reqwest::Result<Vec<Counts>> {
        self.get("destinations").await.map(|list: List<Counts>| list.items)
    }

    pub async fn stats(&self) -> reqwest::Result<Stats> {
        self.get("stats").await
    }

    async fn amend(&self, id: i64, number: i64) {
        let request = json!({ "payload": amended_payload(number), "reason": "The receiver refused it" });
        if self.send(Method::POST, &format!("deliveries/{id}/amend"), Some(&request)).await.is_ok() {
            self.amendments.fetch_add(1, Ordering::Relaxed);
        }
    }

    /// Every second retry goes by a replay.
    async fn retry(&self, id: i64) -> bool {
        let replay = json!({ "action": "retry", "ids": [id] });
        match self.retries.load(Ordering::Relaxed) % 2 {
            0 => self.send(Method::POST, "replays", Some(&replay)).await.is_ok(),
            _ => self.send(Method::POST, &format!("deliveries/{id}/retry"), None).await.is_ok(),
        }
    }

    /// Never ends. A request that a fault breaks is made again at the next look.
    pub async fn keep_retrying(&self) -> Result<()> {
        loop {
            tokio::time::sleep(Duration::from_secs(1)).await;
            let Ok(List::<Failed> { items }) = self.get("deliveries?status=FAILED").await else { continue };
            for Failed { id, destination, payload_preview, last_error } in items {
                let is_changing = destination == Destination::Changing.name();
                if let Some(number) =
                    number_in(&payload_preview).filter(|&it| is_changing && needs_amending(it))
                {
                    self.amend(id, number).await;
                } else if self.retry(id).await {
                    self.retries.fetch_add(1, Ordering::Relaxed);
                    if !["400", "500", "503"]
                        .iter()
                        .any(|status| last_error.contains(&format!("answered {status}")))
                    {
                        self.unprovoked_retries.fetch_add(1, Ordering::Relaxed);
                        eprintln!("        delivery {id} was FAILED: {last_error}");
                    }
                }
            }
        }
    }
}
