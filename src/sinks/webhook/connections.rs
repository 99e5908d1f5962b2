//! Keeps connections alive for a while, and does not blame an event for one that died while it was idle.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use reqwest::dns::{Name, Resolve, Resolving};
use reqwest::{Client, ClientBuilder, RequestBuilder, Response, Url, redirect};

use super::answer::root_cause;
use super::trust::Trust;
use crate::outbox::{Error, Failure};
use crate::sinks::egress;

/// Far less than any balancer waits before it forgets a connection, so that few dead ones are ever tried.
const MAX_IDLE: Duration = Duration::from_secs(2);
/// How long a connection takes new requests. A name is only looked up to connect, so a busy connection would
/// otherwise never follow a change of DNS.
const MAX_AGE: Duration = Duration::from_secs(30);
/// This long after the last response, the pool is sure to be empty.
const POOL_MEMORY: Duration = Duration::from_secs(10);
const MAX_RESPONSE_HEADERS: usize = 5000;

struct GuardedNames;

impl Resolve for GuardedNames {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move { Ok(Box::new(egress::resolve(name.as_str(), 0).await?.into_iter()) as _) })
    }
}

pub(super) struct Connections {
    /// The client that keeps connections, and when it was made.
    pooled: Mutex<(Client, Instant)>,
    trust: Trust,
    timeout: Duration,
    answered_at: Mutex<Option<Instant>>,
}

impl Connections {
    /// `timeout` is the destination's.
    pub(super) fn new(trust: Trust, timeout: Duration) -> Result<Self, Error> {
        let pooled = pooled_client(&trust, timeout)
            .map_err(|error| Error::Invalid(format!("TLS cannot be set up: {}", root_cause(&error))))?;
        Ok(Self {
            pooled: Mutex::new((pooled, Instant::now())),
            trust,
            timeout,
            answered_at: Mutex::default(),
        })
    }

    /// reqwest cannot limit a connection's age, so the whole client is replaced. The old one's connections close as
    /// their requests end.
    fn pooled(&self) -> reqwest::Result<Client> {
        let mut pooled = self.pooled.lock().unwrap_or_else(PoisonError::into_inner);
        if pooled.1.elapsed() >= MAX_AGE {
            *pooled = (pooled_client(&self.trust, self.timeout)?, Instant::now());
        }
        Ok(pooled.0.clone())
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
        let sending = request(&self.pooled()?).send();
        match sending.await {
            Ok(response) => {
                *self.answered_at() = Some(Instant::now());
                Ok(response)
            }
            Err(error) if error.is_connect() => Err(error),
            // The short wait for acknowledgements also ends a large request that is merely slow to be read.
            Err(error) if error.is_timeout() || self.may_have_kept_one(started) => {
                let fresh = builder(&self.trust, self.timeout).pool_max_idle_per_host(0).build()?;
                // Boxed, since every send would otherwise carry the room for it.
                Box::pin(request(&fresh).send()).await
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

fn pooled_client(trust: &Trust, timeout: Duration) -> reqwest::Result<Client> {
    // Connections tend to die together. Those beside a dead one expire before it has been given up.
    let builder = builder(trust, timeout).pool_idle_timeout(MAX_IDLE.min(timeout / 4));
    // Even a slow receiver's kernel acknowledges a request at once. Only a dead path does not.
    #[cfg(target_os = "linux")]
    let builder = builder.tcp_user_timeout(Duration::from_secs(30).min(timeout / 3));
    builder.build()
}

fn builder(Trust { tls, is_guarded }: &Trust, timeout: Duration) -> ClientBuilder {
    let mut builder = Client::builder().tls_backend_preconfigured(tls.clone());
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
