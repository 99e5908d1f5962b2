//! The ways to reach people.

mod email;
mod recipients;
mod smtp;

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use reqwest::Url;
use serde::Deserialize;

use self::email::{EmailConfig, Mailer};
use super::message::{Console, Message};
use crate::model::EventId;
use crate::outbox::{Error, Event, Failure, Sink, clean_error};
use crate::secret::Secret;
use crate::sinks::{WebhookConfig, WebhookSink};

/// The longest that one send may take.
pub(super) const TIMEOUT: Duration = Duration::from_secs(10);
const MAX_PAUSE: Duration = Duration::from_secs(3600);
/// Hiding shorter parts of an address, such as `hook`, would only garble an error.
const MIN_HIDDEN_BYTES: usize = 8;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SlackConfig {
    url: Secret,
    ca_file: Option<PathBuf>,
}

pub(crate) struct Channel {
    pub name: String,
    transport: Transport,
    /// The parts of the settings that an error may quote.
    hidden: Vec<String>,
    /// The end of the pause that the channel last asked this instance for.
    paused_until: Mutex<Instant>,
}

enum Transport {
    Slack(WebhookSink),
    Webhook(WebhookSink),
    Email(Mailer),
}

/// Why a message was not sent, in words that are safe to log and show.
pub(super) struct Refusal {
    pub reason: String,
    /// How long the channel wants to be left alone.
    pub pause: Duration,
}

impl Channel {
    pub(crate) fn slack(name: String, config: &SlackConfig) -> Result<Self, Error> {
        let mut webhook = WebhookConfig::new(config.url.clone());
        webhook.ca_file.clone_from(&config.ca_file);
        let sink = WebhookSink::new(&webhook, TIMEOUT)?;
        Ok(Self::new(name, Transport::Slack(sink), url_parts(&config.url)))
    }

    pub(crate) fn webhook(name: String, config: &WebhookConfig) -> Result<Self, Error> {
        let sink = WebhookSink::new(config, TIMEOUT)?;
        Ok(Self::new(name, Transport::Webhook(sink), url_parts(&config.url)))
    }

    pub(crate) fn email(name: String, config: &EmailConfig) -> Result<Self, Error> {
        let mailer = Mailer::new(config)?;
        let hidden = mailer.addresses().chain(config.credentials()).collect();
        Ok(Self::new(name, Transport::Email(mailer), hidden))
    }

    fn new(name: String, transport: Transport, hidden: Vec<String>) -> Self {
        Self { name, transport, hidden, paused_until: Mutex::new(Instant::now()) }
    }

    pub(super) fn kind(&self) -> &'static str {
        match self.transport {
            Transport::Slack(_) => "slack",
            Transport::Webhook(_) => "webhook",
            Transport::Email(_) => "email",
        }
    }

    pub(super) async fn send(&self, message: &Message, console: &Console) -> Result<(), Refusal> {
        let pause = self.paused_until.lock().unwrap().saturating_duration_since(Instant::now());
        if !pause.is_zero() {
            let reason = format!("It asked for a pause, which lasts another {} s.", pause.as_secs() + 1);
            return Err(Refusal { reason, pause });
        }
        // The mail library's own timeout covers only connecting.
        let answer = tokio::time::timeout(TIMEOUT, self.transport.send(message, console)).await;
        let answer =
            answer.unwrap_or_else(|_| Err(Failure::Unanswered(format!("No answer within {TIMEOUT:?}."))));
        answer.map_err(|failure| self.refusal(&failure))?;
        if let Some(error) = self.left_out() {
            tracing::warn!(channel = self.name, error, "alert not sent to every recipient");
        }
        Ok(())
    }

    /// Which recipients were refused when this instance last tried them.
    pub(crate) fn left_out(&self) -> Option<String> {
        let Transport::Email(mailer) = &self.transport else { return None };
        mailer.refusals().map(|refusals| self.fit_to_show(refusals))
    }

    fn refusal(&self, failure: &Failure) -> Refusal {
        let mut pause = Duration::ZERO;
        if let Failure::Throttled { retry_after, .. } = failure {
            pause = MAX_PAUSE.min(*retry_after);
            *self.paused_until.lock().unwrap() = Instant::now() + pause;
        }
        Refusal { reason: self.fit_to_show(failure.to_string()), pause }
    }

    fn fit_to_show(&self, error: String) -> String {
        clean_error(&self.hidden.iter().fold(error, |text, part| text.replace(part, "[hidden]")))
    }
}

impl Transport {
    async fn send(&self, message: &Message, console: &Console) -> Result<(), Failure> {
        let (sink, body) = match self {
            Self::Slack(sink) => (sink, message.for_slack(console)),
            Self::Webhook(sink) => (sink, message.for_webhook(console)),
            Self::Email(mailer) => return mailer.send(message, console).await,
        };
        let event = Event::new(message.event_type(), None, body.to_string());
        sink.send(&Event { id: EventId(message.message_id), created_at: message.created_at, ..event }).await
    }
}

/// Any part of a channel's address may be what keeps others from posting to it, the host included.
fn url_parts(url: &Secret) -> Vec<String> {
    let origin = Url::parse(url.expose()).map(|url| url.origin().ascii_serialization());
    let parts =
        url.expose().split(['/', '?', '&', '=', ':', '@']).filter(|part| part.len() >= MIN_HIDDEN_BYTES);
    origin.into_iter().chain(parts.map(str::to_owned)).collect()
}
