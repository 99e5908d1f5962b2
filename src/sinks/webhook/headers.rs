use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use reqwest::header::{self, HeaderMap, HeaderName, HeaderValue};

use super::WebhookConfig;
use super::signer::Signer;
use crate::outbox::{Error, Event, Failure};
use crate::sinks::envelope::{CONTENT_TYPE, Envelope};

/// What the CloudEvents HTTP binding escapes, beside everything outside ASCII.
const ESCAPED_IN_ATTRIBUTES: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'%');

/// These frame the request, steer the connection or vouch for the body, so only the sink sets them.
const RESERVED: [&str; 16] = [
    "accept-encoding",
    "connection",
    "content-encoding",
    "content-length",
    "content-type",
    "expect",
    "host",
    "keep-alive",
    "proxy-connection",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
    "webhook-id",
    "webhook-signature",
    "webhook-timestamp",
];

/// The destination's settings may hold credentials. An event may not choose others.
const CREDENTIALS: [HeaderName; 3] = [header::AUTHORIZATION, header::COOKIE, header::PROXY_AUTHORIZATION];

/// Makes the headers of each request.
pub(super) struct Headers {
    pub configured: HeaderMap,
    envelope: Envelope,
    signer: Signer,
}

impl Headers {
    pub(super) fn new(config: &WebhookConfig) -> Result<Self, Error> {
        let envelope = Envelope::new("ce-", &config.source)?;
        let mut configured = HeaderMap::new();
        for (text, value) in &config.headers {
            let invalid = |problem| Error::Invalid(format!("In `headers`, {text:?} {problem}."));
            let name = HeaderName::try_from(text).map_err(|_| invalid("is not a header name"))?;
            if RESERVED.contains(&name.as_str()) || envelope.is_attribute(text) {
                return Err(invalid("is one that Sendoff sets itself"));
            }
            let mut value = HeaderValue::try_from(value.expose())
                .map_err(|_| invalid("has a line break or another control character in its value"))?;
            value.set_sensitive(true);
            configured.insert(name, value);
        }
        if config.oauth2.is_some() && configured.contains_key(header::AUTHORIZATION) {
            return Err(Error::Invalid("`oauth2` cannot stand beside an Authorization header.".into()));
        }
        let content_type = config.content_type.as_deref().unwrap_or(CONTENT_TYPE);
        let content_type = content_type.parse::<mime::Mime>().ok().and_then(|_| content_type.try_into().ok());
        let unfit =
            || Error::Invalid("`content_type` must be a media type, such as \"application/xml\".".into());
        configured.insert(header::CONTENT_TYPE, content_type.ok_or_else(unfit)?);
        Ok(Self { configured, envelope, signer: Signer::new(config)? })
    }

    pub(super) fn of(&self, event: &Event) -> Result<HeaderMap, Failure> {
        let mut headers = HeaderMap::new();
        let mut set = |name: &str, value: &str, escaped: &'static AsciiSet| {
            let unfit = || Failure::Reject(format!("The header {name:?} cannot be sent over HTTP."));
            let value = utf8_percent_encode(value, escaped).to_string().try_into().map_err(|_| unfit())?;
            let name = HeaderName::try_from(name).map_err(|_| unfit())?;
            headers.try_insert(name, value).map(drop).map_err(|_| unfit())
        };
        for (name, value) in self.envelope.own_headers(event, &RESERVED) {
            set(name, value, CONTROLS)?;
        }
        for (name, value) in self.envelope.attributes(event) {
            set(name, &value, ESCAPED_IN_ATTRIBUTES)?;
        }
        // Receivers refuse an old timestamp as a replay, so it is the attempt's and not the event's.
        let timestamp = chrono::Utc::now().timestamp();
        set("webhook-id", &event.id.to_string(), CONTROLS)?;
        set("webhook-timestamp", &timestamp.to_string(), CONTROLS)?;
        if let Some(signature) = self.signer.sign(event, timestamp) {
            set("webhook-signature", &signature, CONTROLS)?;
        }
        for name in CREDENTIALS {
            headers.remove(name);
        }
        headers.extend(self.configured.clone());
        Ok(headers)
    }
}
