mod answer;
mod body;
mod config;
mod connections;
mod headers;
mod hidden;
mod identity;
pub(super) mod oauth2;
mod retry_after;
mod signer;
mod trust;

use std::fmt;
use std::time::{Duration, Instant};

pub use answer::AnswerClass;
use answer::Answers;
pub use config::WebhookConfig;
use connections::{Connections, start_of_body};
use headers::Headers;
pub(crate) use hidden::Hidden;
pub use identity::ClientCertificate;
pub use oauth2::OAuth2;
use oauth2::{Token, Tokens};
use reqwest::{Client, Method, RequestBuilder, Response, StatusCode, Url, Version};
pub(super) use trust::Trust;

use crate::outbox::{Error, Event, Failure, Sink};
use crate::secret::Secret;

/// A response is read to its end so that its connection can be used again, but no further than this.
const MAX_RESPONSE_BYTES: usize = 16 * 1024;
const MAX_BODY_WAIT: Duration = Duration::from_secs(1);

/// Sends each payload to a URL, with Standard Webhooks and CloudEvents headers.
pub struct WebhookSink {
    connections: Connections,
    url: Url,
    method: Method,
    headers: Headers,
    answers: Answers,
    tokens: Option<Box<Tokens>>,
    timeout: Duration,
    hidden: Hidden,
}

impl WebhookSink {
    /// The concurrency that suits most receivers.
    pub const CONCURRENCY: usize = 32;

    /// Checks the settings. `timeout` bounds each send, and becomes the destination's.
    pub fn new(config: &WebhookConfig, timeout: Duration) -> Result<Self, Error> {
        let url = web_address("`url` must be", &config.url)?;
        let method = match config.method.as_deref().unwrap_or("POST").to_ascii_uppercase().as_str() {
            "POST" => Method::POST,
            "PUT" => Method::PUT,
            "PATCH" => Method::PATCH,
            "DELETE" => Method::DELETE,
            _ => return Err(Error::Invalid("`method` must be POST, PUT, PATCH or DELETE.".into())),
        };
        if config.oauth2.is_some() && url.authority().contains('@') {
            return Err(Error::Invalid("`oauth2` cannot stand beside a user name in the url.".into()));
        }
        let identity = config.client_certificate.as_ref().map(ClientCertificate::read).transpose()?;
        let trust = Trust::new(config.ca_file.as_deref(), config.ca.as_deref(), identity, config.is_guarded)?;
        let tokens = config.oauth2.as_ref().map(|client| Tokens::new(client, trust.clone(), timeout));
        Ok(Self {
            tokens: tokens.transpose()?.map(Box::new),
            connections: Connections::new(trust, timeout)?,
            method,
            headers: Headers::new(config)?,
            answers: Answers::new(&config.answers)?,
            timeout,
            hidden: Hidden::new(config, &url),
            url,
        })
    }

    /// Asks for the headers of its address, which sends no event. Gives what came of that, in a sentence.
    #[cfg(feature = "ssr")]
    pub(crate) async fn test(&self) -> Result<String, String> {
        let head = |client: &Client| client.head(self.url.clone()).headers(self.headers.configured.clone());
        let (response, _) = self.exchange(head).await.map_err(|failure| failure.to_string())?;
        let (origin, status) = (self.origin(), response.status());
        match status.as_u16() {
            _ if response.version() == Version::HTTP_09 => {
                Err(format!("What answers at {origin} does not speak HTTP."))
            }
            401 | 407 => Err(format!("{origin} answered {status}. Check the credentials.")),
            _ => Ok(format!(
                "{origin} can be reached. It answered {status} to a HEAD request, and no event was sent."
            )),
        }
    }

    fn origin(&self) -> String {
        self.url.origin().ascii_serialization()
    }

    async fn request(
        &self,
        request: &impl Fn(&Client) -> RequestBuilder,
        token: Option<&Token>,
    ) -> Result<Response, Failure> {
        let request = |client: &Client| {
            token.iter().map(|token| &token.text).fold(request(client), RequestBuilder::bearer_auth)
        };
        self.connections.send(request).await.map_err(|error| answer::silence(&self.origin(), error))
    }

    /// Makes a request, and again with a new token if one from before is refused.
    async fn exchange(
        &self,
        request: impl Fn(&Client) -> RequestBuilder,
    ) -> Result<(Response, Option<Token>), Failure> {
        self.connections.check(&self.url)?;
        let Some(tokens) = &self.tokens else { return Ok((self.request(&request, None).await?, None)) };
        let began_at = Instant::now();
        // Boxed, since every send would otherwise carry the room for it.
        Box::pin(async {
            let token = tokens.get(None).await.map_err(Failure::Unavailable)?;
            let response = self.request(&request, Some(&token)).await?;
            let renewed = match response.status() {
                _ if token.fetched_at >= began_at => None,
                status if self.answers.class_of(status) == Some(AnswerClass::Delivered) => None,
                StatusCode::UNAUTHORIZED => {
                    Some(tokens.get(Some(&token)).await.map_err(Failure::Unavailable)?)
                }
                StatusCode::FORBIDDEN => tokens.instead_of_forbidden(&token).await,
                _ => None,
            };
            match renewed {
                Some(token) => Ok((self.request(&request, Some(&token)).await?, Some(token))),
                None => Ok((response, Some(token))),
            }
        })
        .await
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
            client
                .request(self.method.clone(), self.url.clone())
                .headers(headers.clone())
                .body(event.payload.clone())
        };
        let (mut response, token) = self.exchange(request).await?;
        let body =
            start_of_body(&mut response, MAX_RESPONSE_BYTES, MAX_BODY_WAIT.min(self.timeout / 4)).await;
        if response.version() == Version::HTTP_09 {
            return Err(answer::without_status(&self.origin(), &body));
        }
        let class = self.answers.class_of(response.status());
        if class == Some(AnswerClass::Delivered) {
            return Ok(());
        }
        let body = body::readable(response.headers(), &body).unwrap_or_default();
        let body = token.iter().fold(body, |body, token| body.replace(&token.text, hidden::MARK));
        Err(answer::refusal(response.status(), class, response.headers(), &self.hidden.remove_from(body)))
    }
}

impl fmt::Debug for WebhookSink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WebhookSink").field("origin", &self.origin()).finish_non_exhaustive()
    }
}

/// `subject` begins the sentence that refuses any other.
fn web_address(subject: &str, text: &Secret) -> Result<Url, Error> {
    let url = Url::parse(text.expose()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| Error::Invalid(format!("{subject} a whole http:// or https:// address.")))
}
