use std::sync::{Arc, Mutex};
use std::time::Instant;

use axum::Router;
use axum::body::Bytes;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use serde_json::Value;
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;

use super::eventually;

/// How long a [`Hook`] that answers 429 asks to be left alone.
pub const RETRY_AFTER_SECS: u64 = 3;

/// A loopback HTTP server that keeps what it is sent. A refusal echoes the address, as error pages do.
pub struct Hook {
    pub url: String,
    state: Arc<Mutex<(u16, Vec<Received>)>>,
    _task: AbortOnDropHandle<std::io::Result<()>>,
}

#[derive(Clone, Debug)]
pub struct Received {
    pub at: Instant,
    pub method: Method,
    pub uri: Uri,
    pub headers: HeaderMap,
    pub body: Bytes,
    /// What it was answered.
    pub status: u16,
}

impl Received {
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }
}

impl Hook {
    pub async fn start(status: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let state = Arc::new(Mutex::new((status, Vec::new())));
        let shared = state.clone();
        let routes =
            Router::new().fallback(async move |method: Method, uri: Uri, headers: HeaderMap, body: Bytes| {
                let (status, received) = &mut *shared.lock().unwrap();
                let echo = if *status == 200 { String::new() } else { format!("no_service at {uri}") };
                received.push(Received { at: Instant::now(), method, uri, headers, body, status: *status });
                (
                    StatusCode::from_u16(*status).unwrap(),
                    [("retry-after", RETRY_AFTER_SECS.to_string())],
                    echo,
                )
            });
        let task = tokio::spawn(axum::serve(listener, routes).into_future());
        Self { url, state, _task: AbortOnDropHandle::new(task) }
    }

    pub fn answer(&self, status: u16) {
        self.state.lock().unwrap().0 = status;
    }

    pub fn received(&self) -> Vec<Received> {
        self.state.lock().unwrap().1.clone()
    }

    pub fn accepted(&self) -> Vec<Received> {
        self.received().into_iter().filter(|request| request.status == 200).collect()
    }

    /// Waits until it has accepted at least `count` requests, and gives all that it has.
    pub async fn accepts(&self, count: usize) -> Vec<Received> {
        eventually(&format!("{count} requests are accepted"), async || self.accepted().len() >= count).await;
        self.accepted()
    }

    /// A `[[destinations]]` table named `orders` that sends `order.*` here.
    pub fn as_orders(&self) -> String {
        format!(
            "[[destinations]]\nname = 'orders'\nkind = 'webhook'\ntypes = ['order.*']\nurl = '{}'\n",
            self.url
        )
    }
}
