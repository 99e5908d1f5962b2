//! Keeps connections alive, and does not blame an event for one that died while it was idle.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use native_tls::TlsConnector;
use reqwest::dns::{Name, Resolve, Resolving};
use reqwest::{Certificate, Client, ClientBuilder, Identity, RequestBuilder, Response, Url, redirect};
use tokio::sync::OnceCell;

use super::answer::root_cause;
use crate::outbox::{Error, Failure};
use crate::sinks::egress;

/// Far less than any balancer waits before it forgets a connection, so that few dead ones are ever tried.
const MAX_IDLE: Duration = Duration::from_secs(2);
/// This long after the last response, the pool is sure to be empty.
const POOL_MEMORY: Duration = Duration::from_secs(10);
const MAX_RESPONSE_HEADERS: usize = 5000;

/// Reading the system's certificates takes a quarter of a second, so all who trust only those share one reading.
static SYSTEM_TLS: LazyLock<native_tls::Result<TlsConnector>> =
    LazyLock::new(|| TlsConnector::builder().request_alpns(&["h2", "http/1.1"]).build());

/// Whom a client trusts, who it says that it is, and where it may go.
#[derive(Clone, Default)]
pub(crate) struct Trust {
    pub certificates: Vec<Certificate>,
    pub identity: Option<Identity>,
    pub is_guarded: bool,
}

struct GuardedNames;

impl Resolve for GuardedNames {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move { Ok(Box::new(egress::resolve(name.as_str(), 0).await?.into_iter()) as _) })
    }
}

pub(super) struct Connections {
    pooled: Client,
    /// Connects anew for each request. It is built when first needed, since with a `ca_file` it reads every
    /// certificate of the system again.
    fresh: OnceCell<Client>,
    trust: Trust,
    timeout: Duration,
    answered_at: Mutex<Option<Instant>>,
}

impl Connections {
    /// `timeout` is the destination's.
    pub(super) fn new(trust: Trust, timeout: Duration) -> Result<Self, Error> {
        // Connections tend to die together. Those beside a dead one expire before it has been given up.
        let pooled = builder(&trust, timeout).pool_idle_timeout(MAX_IDLE.min(timeout / 4));
        // Even a slow receiver's kernel acknowledges a request at once. Only a dead path does not.
        #[cfg(target_os = "linux")]
        let pooled = pooled.tcp_user_timeout(Duration::from_secs(30).min(timeout / 3));
        Ok(Self {
            pooled: pooled
                .build()
                .map_err(|error| Error::Invalid(format!("TLS cannot be set up: {}", root_cause(&error))))?,
            fresh: OnceCell::new(),
            trust,
            timeout,
            answered_at: Mutex::default(),
        })
    }

    /// Call this before each request. A host that is written as an address never meets the resolver.
    pub(super) fn check(&self, url: &Url) -> Result<(), Failure> {
        let host = url.host_str().filter(|_| self.trust.is_guarded);
        let address = host.and_then(|host| host.trim_matches(['[', ']']).parse().ok());
        address.map_or(Ok(()), egress::check).map_err(|why| Failure::Unavailable(format!("{why}.")))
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
                let build = async || builder(&self.trust, self.timeout).pool_max_idle_per_host(0).build();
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

/// The status has already decided, so a body that breaks off or stalls is no failure.
pub(super) async fn start_of_body(response: &mut Response, max_bytes: usize, patience: Duration) -> Vec<u8> {
    let mut body = Vec::new();
    let read = async {
        while body.len() < max_bytes
            && let Ok(Some(chunk)) = response.chunk().await
        {
            body.extend(chunk.iter().take(max_bytes - body.len()));
        }
    };
    tokio::time::timeout(patience, read).await.ok();
    body
}

fn builder(Trust { certificates, identity, is_guarded }: &Trust, timeout: Duration) -> ClientBuilder {
    let mut builder = match (certificates.as_slice(), identity, &*SYSTEM_TLS) {
        ([], None, Ok(system)) => Client::builder().tls_backend_preconfigured(system.clone()),
        _ => identity
            .iter()
            .cloned()
            .fold(Client::builder().tls_certs_merge(certificates.clone()), ClientBuilder::identity),
    };
    if *is_guarded {
        // A proxy would resolve the name for itself.
        builder = builder.no_proxy().dns_resolver(GuardedNames);
    }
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
