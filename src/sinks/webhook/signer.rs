//! Standard Webhooks signatures.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use hmac::{Hmac, KeyInit as _, Mac as _};
use sha2::Sha256;

use super::WebhookConfig;
use crate::outbox::{Error, Event};
use crate::secret::Secret;

pub(super) struct Signer {
    /// The current one first.
    keys: Vec<Hmac<Sha256>>,
    previous_until: i64,
}

impl Signer {
    pub(super) fn new(config: &WebhookConfig) -> Result<Self, Error> {
        if config.secret.is_none() && !config.previous_secrets.is_empty() {
            return Err(Error::Invalid("`previous_secrets` needs a `secret` as well.".into()));
        }
        let current = config.secret.iter().map(|secret| key("`secret`", secret));
        let previous = config.previous_secrets.iter().map(|secret| key("Each of `previous_secrets`", secret));
        let previous_until = config.previous_secrets_until.map_or(i64::MAX, |at| at.timestamp());
        Ok(Self { keys: current.chain(previous).collect::<Result<_, _>>()?, previous_until })
    }

    /// The value of `webhook-signature`, unless there is no key.
    pub(super) fn sign(&self, event: &Event, timestamp: i64) -> Option<String> {
        let prefix = format!("{}.{timestamp}.", event.id);
        let count = if timestamp <= self.previous_until { self.keys.len() } else { 1 };
        let signatures = self.keys.iter().take(count).map(|key| {
            let digest = key.clone().chain_update(&prefix).chain_update(&event.payload).finalize();
            format!("v1,{}", STANDARD.encode(digest.into_bytes()))
        });
        signatures.reduce(|all, next| format!("{all} {next}"))
    }
}

fn key(setting: &str, secret: &Secret) -> Result<Hmac<Sha256>, Error> {
    let text = secret.expose();
    let bytes = STANDARD.decode(text.strip_prefix("whsec_").unwrap_or(text)).ok();
    bytes.filter(|bytes| !bytes.is_empty()).and_then(|bytes| Hmac::new_from_slice(&bytes).ok()).ok_or_else(|| {
        Error::Invalid(format!(
            "{setting} must be whsec_ and then base64. Make one with: echo whsec_$(openssl rand -base64 32)"
        ))
    })
}
