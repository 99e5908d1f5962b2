//! A webhook receiver on loopback. It takes every event, and never answers at `/hang`.

use std::sync::{Arc, Mutex};

use anyhow::Result;
use axum::Router;
use axum::body::Bytes;
use axum::extract::DefaultBodyLimit;
use axum::routing::post;
use tokio::net::TcpListener;
use tokio::task::JoinSet;

use crate::arrivals;
use crate::backlog::{self, Backlog};

pub struct Hook {
    /// It ends with a slash.
    pub url: String,
    arrived: Arc<Mutex<Vec<(i64, i64)>>>,
    _server: JoinSet<std::io::Result<()>>,
}

impl Hook {
    pub async fn start() -> Result<Self> {
        let arrived = Arc::new(Mutex::new(Vec::new()));
        let receive = {
            let arrived = arrived.clone();
            async move |body: Bytes| arrived.lock().unwrap().push((backlog::number(&body).unwrap_or(-1), 0))
        };
        let routes = Router::new().route("/hang", post(std::future::pending::<()>)).fallback(receive);
        let (listener, mut server) = (TcpListener::bind("127.0.0.1:0").await?, JoinSet::new());
        let url = format!("http://{}/", listener.local_addr()?);
        server.spawn(axum::serve(listener, routes.layer(DefaultBodyLimit::disable())).into_future());
        Ok(Self { url, arrived, _server: server })
    }

    pub fn count(&self) -> i64 {
        self.arrived.lock().unwrap().len() as i64
    }

    /// Fails unless the whole backlog has arrived, each key's events in order.
    pub fn check(&self, backlog: Backlog) -> Result<()> {
        arrivals::check(&self.arrived.lock().unwrap(), backlog.count, Some(backlog.keys)).map(drop)
    }
}
