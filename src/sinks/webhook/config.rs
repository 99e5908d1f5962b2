use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;

use super::{AnswerClass, ClientCertificate, OAuth2};
use crate::model::Timestamp;
use crate::secret::Secret;
use crate::sinks::envelope::default_source;

/// The settings of a [`WebhookSink`](super::WebhookSink).
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct WebhookConfig {
    /// Where to send. A user name and password in it become Basic authentication.
    pub url: Secret,
    /// The signing key: `whsec_` and base64. Without one, requests carry no signature.
    pub secret: Option<Secret>,
    /// Keys that sign as well, while receivers move to `secret`.
    #[serde(default)]
    pub previous_secrets: Vec<Secret>,
    /// When those stop signing.
    pub previous_secrets_until: Option<Timestamp>,
    /// `POST` by default, or `PUT`, `PATCH` or `DELETE`.
    pub method: Option<String>,
    /// `application/json` by default.
    pub content_type: Option<String>,
    /// Classes in place of the usual ones, for a status such as `404` or for all of `4xx`.
    #[serde(default)]
    pub answers: BTreeMap<String, AnswerClass>,
    /// Where to get a bearer token.
    pub oauth2: Option<OAuth2>,
    pub client_certificate: Option<ClientCertificate>,
    /// Sent with every request, such as `Authorization`.
    #[serde(default)]
    pub headers: BTreeMap<String, Secret>,
    /// PEM certificates to trust beside the system's.
    pub ca_file: Option<PathBuf>,
    /// The same, as text.
    pub ca: Option<String>,
    /// The CloudEvents source, `sendoff` by default.
    #[serde(default = "default_source")]
    pub source: String,
    /// Whether it may connect only where `egress` allows.
    #[serde(skip)]
    pub(crate) is_guarded: bool,
}

impl WebhookConfig {
    /// The defaults, for `url`.
    pub fn new(url: impl Into<Secret>) -> Self {
        Self {
            url: url.into(),
            secret: None,
            previous_secrets: Vec::new(),
            previous_secrets_until: None,
            method: None,
            content_type: None,
            answers: BTreeMap::new(),
            oauth2: None,
            client_certificate: None,
            headers: BTreeMap::new(),
            ca_file: None,
            ca: None,
            is_guarded: false,
            source: default_source(),
        }
    }
}
