//! Keeps connections alive, and does not blame an event for one that died while it was idle.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use native_tls::TlsConnector;
use reqwest::{Certificate, Client, ClientBuilder, RequestBuilder, Response, redirect};
use tokio::sync::OnceCell;

/// Far less than any balancer waits before it forgets a connection, so that few dead ones are ever tried.
const MAX_IDLE: Duration = Duration::from_secs(2);
/// This long after the last response, the pool is sure to be empty.
const POOL_MEMORY: Duration = Duration::from_secs(10);
const MAX_RESPONSE_HEADERS: usize = 5000;

/// Reading the system's certificates takes a quarter of a second, so all who trust only those share one reading.
static SYSTEM_TLS: LazyLock<native_tls::Result<TlsConnector>> =
    LazyLock::new(|| TlsConnector::builder().request_alpns(&["h2", "http/1.1"]).build());

pub(super) struct Connections {
    pooled: Client,
    /// Connects anew for each request. It is built when first needed, since with a `ca_file` it reads every
    /// certificate of the system again.
    fresh: OnceCell<Client>,
    certificates: Vec<Certificate>,
    timeout: Duration,
    answered_at: Mutex<Option<Instant>>,
}

impl Connections {
    /// `timeout` is the destination's.
    pub(super) fn new(certificates: Vec<Certificate>, timeout: Duration) -> reqwest::Result<Self> {
        // Connections tend to die together. Those beside a dead one expire before it has been given up.
        let pooled = builder(&certificates, timeout).pool_idle_timeout(MAX_IDLE.min(timeout / 4));
        // Even a slow receiver's kernel acknowledges a request at once. Only a dead path does not.
        #[cfg(target_os = "linux")]
        let pooled = pooled.tcp_user_timeout(Duration::from_secs(30).min(timeout / 3));
        Ok(Self {
            pooled: pooled.build()?,
            fresh: OnceCell::new(),
            certificates,
            timeout,
            answered_at: Mutex::default(),
        })
    }

    /// Sends a request. If it breaks on what may be a kept connection, only its repeat on a new one counts.
    pub(super) async fn send(
        &self,
        request: impl Fn(&Client) -> RequestBuilder,
    ) -> reqwest::Result<Response> {
        let started = Instant::now();
        match request(&self.pooled).send().await {
            Ok(response) => {
                *self.answered_at() = Some(Instant::now());
                Ok(response)
            }
            Err(error) if error.is_connect() => Err(error),
            // The short wait for acknowledgements also ends a large request that is merely slow to be read.
            Err(error) if error.is_timeout() || self.may_have_kept_one(started) => {
                let build =
                    async || builder(&self.certificates, self.timeout).pool_max_idle_per_host(0).build();
                // Boxed, since every send would otherwise carry the room for it.
                Box::pin(async { request(self.fresh.get_or_try_init(build).await?).send().await }).await
            }
            Err(error) => Err(error),
        }
    }

    fn may_have_kept_one(&self, until: Instant) -> bool {
        self.answered_at().is_some_and(|at| until < at + POOL_MEMORY)
    }

    fn answered_at(&self) -> MutexGuard<'_, Option<Instant>> {
        self.answered_at.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn builder(certificates: &[Certificate], timeout: Duration) -> ClientBuilder {
    let builder = match (certificates, &*SYSTEM_TLS) {
        ([], Ok(system)) => Client::builder().tls_backend_preconfigured(system.clone()),
        _ => Client::builder().tls_certs_merge(certificates.iter().cloned()),
    };
    builder
        .user_agent(concat!("sendoff/", env!("CARGO_PKG_VERSION")))
        .redirect(redirect::Policy::none())
        // Giving up before the relay does tells an unreachable host from a slow receiver.
        .connect_timeout(timeout / 2)
        .http1_allow_obsolete_multiline_headers_in_responses(true)
        .http1_allow_spaces_after_header_name_in_responses(true)
        .http1_ignore_invalid_headers_in_responses(true)
        .http1_max_headers(MAX_RESPONSE_HEADERS)
        // What has no HTTP/1 status line then comes as a body, under a made-up 200 that must not be believed.
        .http09_responses()
}
