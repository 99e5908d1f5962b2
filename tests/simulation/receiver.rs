//! The far end of every webhook. Its addresses are `/NAME` and `/NAME/TENANT`.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, Mutex};

use axum::http::{HeaderMap, StatusCode, Uri};
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;
use uuid::Uuid;

use crate::seen::Arrival;
use crate::step::Name;

/// What an amendment puts in a payload's place.
pub const AMENDED: &str = r#"{"amended": true}"#;
/// What an erasure puts there.
pub const ERASED: &str = r#""[erased]""#;

#[derive(Default)]
pub struct Hook {
    pub is_down: bool,
    pub rejects_next: bool,
    /// The arrivals have no number yet, since one may come before the producer has learned its id.
    pub accepted: Vec<(Uuid, Arrival)>,
    pub rejected: Vec<Uuid>,
    known: HashSet<Uuid>,
}

pub struct Receiver {
    pub url: String,
    hooks: Arc<Mutex<BTreeMap<String, Hook>>>,
    _task: AbortOnDropHandle<std::io::Result<()>>,
}

impl Receiver {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let hooks = Arc::<Mutex<BTreeMap<String, Hook>>>::default();
        let shared = hooks.clone();
        let routes = axum::Router::new().fallback(async move |uri: Uri, headers: HeaderMap, body: String| {
            let mut path = uri.path().split('/').skip(1).map(str::to_owned);
            shared.lock().unwrap().entry(path.next().unwrap()).or_default().answer(
                path.next(),
                &headers,
                &body,
            )
        });
        let task = tokio::spawn(axum::serve(listener, routes).into_future());
        Self { url, hooks, _task: AbortOnDropHandle::new(task) }
    }

    pub fn with<T>(&self, name: Name, act: impl FnOnce(&mut Hook) -> T) -> T {
        act(self.hooks.lock().unwrap().entry(format!("{name:?}")).or_default())
    }
}

impl Hook {
    fn answer(&mut self, tenant: Option<String>, headers: &HeaderMap, body: &str) -> StatusCode {
        let id = Uuid::try_parse_ascii(headers["webhook-id"].as_bytes()).unwrap();
        if self.is_down {
            return StatusCode::SERVICE_UNAVAILABLE;
        }
        if self.known.insert(id) && std::mem::take(&mut self.rejects_next) {
            self.rejected.push(id);
            return StatusCode::BAD_REQUEST;
        }
        let has = |name| headers.get(name).is_some_and(|value| value == "true");
        let arrival = Arrival {
            number: 0,
            tenant,
            is_marked: has("sendoff-out-of-order"),
            has_amended_header: has("sendoff-amended"),
            has_amended_payload: body == AMENDED,
            is_erased: body == ERASED,
        };
        self.accepted.push((id, arrival));
        StatusCode::OK
    }
}
