mod answer;
mod body;
mod config;
mod connections;
mod headers;
mod hidden;
mod retry_after;
mod signer;

use std::fmt;
use std::path::Path;
use std::time::Duration;

pub use config::WebhookConfig;
use connections::Connections;
use headers::Headers;
use hidden::Hidden;
use reqwest::{Certificate, Client, Response, Url, Version};

use crate::outbox::{Error, Event, Failure, Sink};

/// A response is read to its end so that its connection can be used again, but no further than this.
const MAX_RESPONSE_BYTES: usize = 16 * 1024;
const MAX_BODY_WAIT: Duration = Duration::from_secs(1);

/// POSTs each payload to a URL, with Standard Webhooks and CloudEvents headers.
pub struct WebhookSink {
    connections: Connections,
    url: Url,
    headers: Headers,
    timeout: Duration,
    hidden: Hidden,
}

impl WebhookSink {
    /// The concurrency that suits most receivers.
    pub const CONCURRENCY: usize = 32;

    /// Checks the settings. `timeout` bounds each send, and becomes the destination's.
    pub fn new(config: &WebhookConfig, timeout: Duration) -> Result<Self, Error> {
        let url = Url::parse(config.url.expose())
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or_else(|| Error::Invalid("`url` must be a whole http:// or https:// address.".into()))?;
        let certificates = config.ca_file.as_deref().map(read_certificates).transpose()?;
        let connections = Connections::new(certificates.unwrap_or_default(), timeout).map_err(|error| {
            Error::Invalid(format!("TLS cannot be set up: {}", answer::root_cause(&error)))
        })?;
        Ok(Self {
            connections,
            headers: Headers::new(config)?,
            timeout,
            hidden: Hidden::new(config, &url),
            url,
        })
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
        tokio::time::timeout(MAX_BODY_WAIT.min(self.timeout / 4), read).await.ok();
        body
    }
}

impl Sink for WebhookSink {
    fn kind(&self) -> &'static str {
        "webhook"
    }

    fn timeout(&self) -> Duration {
        self.timeout
    }

    fn concurrency(&self) -> usize {
        Self::CONCURRENCY
    }

    async fn send(&self, event: &Event) -> Result<(), Failure> {
        let headers = self.headers.of(event)?;
        let request = |client: &Client| {
            client.post(self.url.clone()).headers(headers.clone()).body(event.payload.clone())
        };
        let sent = self.connections.send(request).await;
        let mut response = sent.map_err(|error| answer::silence(&self.origin(), error))?;
        let body = self.start_of_body(&mut response).await;
        if response.version() == Version::HTTP_09 {
            return Err(answer::without_status(&self.origin(), &body));
        }
        if response.status().is_success() {
            return Ok(());
        }
        let body = self.hidden.remove_from(body::readable(response.headers(), &body).unwrap_or_default());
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
