mod answer;
mod config;
mod headers;
mod signer;

use std::fmt;
use std::path::Path;
use std::time::Duration;

pub use config::WebhookConfig;
use headers::Headers;
use reqwest::{Certificate, Client, Response, Url, redirect};

use crate::outbox::{Error, Event, Failure, Sink};

/// A response is read to its end so that its connection can be used again, but no further than this.
const MAX_RESPONSE_BYTES: usize = 16 * 1024;
const MAX_BODY_WAIT: Duration = Duration::from_secs(1);
/// Hiding shorter parts of the settings, such as `Bearer` or `/hook`, would only garble a response.
const MIN_HIDDEN_BYTES: usize = 8;

/// POSTs each payload to a URL, with Standard Webhooks and CloudEvents headers.
pub struct WebhookSink {
    client: Client,
    url: Url,
    headers: Headers,
    body_wait: Duration,
    /// The parts of the settings that an error page may echo.
    hidden: Vec<String>,
}

impl WebhookSink {
    /// The concurrency that suits most receivers.
    pub const CONCURRENCY: usize = 32;

    /// Checks the settings. `timeout` is the destination's.
    pub fn new(config: &WebhookConfig, timeout: Duration) -> Result<Self, Error> {
        let url = Url::parse(config.url.expose())
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or_else(|| Error::Invalid("`url` must be a whole http:// or https:// address.".into()))?;
        let certificates = config.ca_file.as_deref().map(read_certificates).transpose()?;
        let client = Client::builder()
            .user_agent(concat!("sendoff/", env!("CARGO_PKG_VERSION")))
            .redirect(redirect::Policy::none())
            // Giving up before the relay does tells an unreachable host from a slow receiver.
            .connect_timeout(timeout / 2)
            .tls_certs_merge(certificates.unwrap_or_default())
            .build()
            .map_err(|error| {
                Error::Invalid(format!("TLS cannot be set up: {}", answer::root_cause(&error)))
            })?;

        let words = config.headers.values().flat_map(|value| value.expose().split(' '));
        let parts = words.chain([url.path()]).chain(url.query()).chain(url.password());
        let hidden = parts.filter(|part| part.len() >= MIN_HIDDEN_BYTES).map(str::to_owned).collect();
        let body_wait = MAX_BODY_WAIT.min(timeout / 4);
        Ok(Self { client, url, headers: Headers::new(config)?, body_wait, hidden })
    }

    fn origin(&self) -> String {
        self.url.origin().ascii_serialization()
    }

    /// The status has already decided, so a body that breaks off or stalls is no failure.
    async fn start_of_body(&self, response: &mut Response) -> Vec<u8> {
        let mut body = Vec::new();
        let read = async {
            while body.len() < MAX_RESPONSE_BYTES
                && let Ok(Some(chunk)) = response.chunk().await
            {
                body.extend(chunk.iter().take(MAX_RESPONSE_BYTES - body.len()));
            }
        };
        tokio::time::timeout(self.body_wait, read).await.ok();
        body
    }
}

impl Sink for WebhookSink {
    fn kind(&self) -> &'static str {
        "webhook"
    }

    async fn send(&self, event: &Event) -> Result<(), Failure> {
        let request = self.client.post(self.url.clone()).headers(self.headers.of(event)?);
        let sent = request.body(event.payload.clone()).send().await;
        let mut response = sent.map_err(|error| answer::silence(&self.origin(), error))?;
        let body = self.start_of_body(&mut response).await;
        if response.status().is_success() {
            return Ok(());
        }
        let body = String::from_utf8_lossy(&body).into_owned();
        let body = self.hidden.iter().fold(body, |body, secret| body.replace(secret, "[hidden]"));
        Err(answer::refusal(response.status(), response.headers(), &body))
    }
}

impl fmt::Debug for WebhookSink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WebhookSink").field("origin", &self.origin()).finish_non_exhaustive()
    }
}

fn read_certificates(path: &Path) -> Result<Vec<Certificate>, Error> {
    Certificate::from_pem_bundle(super::ca_file::read(path)?.as_bytes())
        .map_err(|_| Error::Invalid(format!("`ca_file` {} holds a damaged certificate.", path.display())))
}
