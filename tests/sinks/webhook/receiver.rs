use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use axum::Router;
use axum::body::Bytes;
use axum::extract::ConnectInfo;
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use sendoff::sinks::{WebhookConfig, WebhookSink};
use tokio::sync::oneshot;

use crate::sinks::rig::PATIENT;
use crate::support::steady_port;

#[derive(Clone, Debug)]
pub struct Request {
    pub peer: SocketAddr,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|value| value.to_str().unwrap())
    }
}

/// An HTTP server on loopback that keeps its requests. It has its own thread, so that it can be stopped
/// with all its connections.
pub struct Receiver {
    pub port: u16,
    router: Router,
    requests: Arc<Mutex<Vec<Request>>>,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Receiver {
    pub fn accepting() -> Self {
        Self::answering(async |_| (StatusCode::OK, "Thank you."))
    }

    pub fn answering<F>(answer: impl Fn(Request) -> F + Clone + Send + Sync + 'static) -> Self
    where
        F: Future<Output: IntoResponse> + Send + 'static,
    {
        let requests = Arc::<Mutex<Vec<_>>>::default();
        let log = requests.clone();
        let router = Router::new().fallback(axum::routing::post(move |ConnectInfo(peer), headers, body| {
            let request = Request { peer, headers, body };
            log.lock().unwrap().push(request.clone());
            answer(request)
        }));
        let mut receiver = Self { port: steady_port(), router, requests, running: None };
        receiver.start();
        receiver
    }

    pub fn start(&mut self) {
        let listener = std::net::TcpListener::bind(("127.0.0.1", self.port)).unwrap();
        listener.set_nonblocking(true).unwrap();
        let service = self.router.clone().into_make_service_with_connect_info::<SocketAddr>();
        let (stop, stopped) = oneshot::channel();
        let thread = std::thread::spawn(|| {
            tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
                let listener = tokio::net::TcpListener::from_std(listener).unwrap();
                tokio::spawn(axum::serve(listener, service).into_future());
                stopped.await.ok();
            });
        });
        self.running = Some((stop, thread));
    }

    pub fn stop(&mut self) {
        let (stop, thread) = self.running.take().unwrap();
        drop(stop);
        thread.join().unwrap();
    }

    pub fn config(&self) -> WebhookConfig {
        WebhookConfig::new(format!("http://127.0.0.1:{}/hook", self.port))
    }

    pub fn sink(&self) -> WebhookSink {
        WebhookSink::new(&self.config(), PATIENT).unwrap()
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}
