use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;

use crate::secret::Secret;
use crate::sinks::envelope::default_source;

/// The settings of a [`WebhookSink`](super::WebhookSink).
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct WebhookConfig {
    /// Where to POST. A user name and password in it become Basic authentication.
    pub url: Secret,
    /// The signing key: `whsec_` and base64. Without one, requests carry no signature.
    pub secret: Option<Secret>,
    /// Keys that sign as well, while receivers move to `secret`.
    #[serde(default)]
    pub previous_secrets: Vec<Secret>,
    /// Sent with every request, such as `Authorization`.
    #[serde(default)]
    pub headers: BTreeMap<String, Secret>,
    /// PEM certificates to trust beside the system's.
    pub ca_file: Option<PathBuf>,
    /// The CloudEvents source, `sendoff` by default.
    #[serde(default = "default_source")]
    pub source: String,
}

impl WebhookConfig {
    /// The defaults, for `url`.
    pub fn new(url: impl Into<Secret>) -> Self {
        Self {
            url: url.into(),
            secret: None,
            previous_secrets: Vec::new(),
            headers: BTreeMap::new(),
            ca_file: None,
            source: default_source(),
        }
    }
}
