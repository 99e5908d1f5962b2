use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use rdkafka::ClientContext;
use rdkafka::error::{KafkaError, RDKafkaErrorCode};

use super::KafkaConfig;
use crate::outbox::Error;
#[cfg(feature = "webhook")]
use crate::sinks::OAuth2;
#[cfg(feature = "webhook")]
use crate::sinks::webhook::{Trust, oauth2::Tokens};

/// What librdkafka tells a sink's producers, and asks of them.
#[derive(Clone)]
pub(super) struct Context {
    /// The client's last complaint since a record went through. A record itself only ever times out, whether
    /// the cause is a closed port, a certificate or a password.
    trouble: Arc<Mutex<Option<String>>>,
    pub is_guarded: bool,
    #[cfg(feature = "webhook")]
    login: Option<(OAuth2, Trust, Duration)>,
}

impl Context {
    #[cfg_attr(not(feature = "webhook"), allow(unused_variables))]
    pub(super) fn new(config: &KafkaConfig, timeout: Duration) -> Result<Self, Error> {
        #[cfg(feature = "webhook")]
        let login = match &config.oauth2 {
            Some(client) => {
                let trust =
                    Trust::new(config.ca_file.as_deref(), config.ca.as_deref(), None, config.is_guarded)?;
                Tokens::new(client, trust.clone(), timeout)?;
                Some((client.clone(), trust, timeout))
            }
            None => None,
        };
        Ok(Self {
            trouble: Arc::default(),
            is_guarded: config.is_guarded,
            #[cfg(feature = "webhook")]
            login,
        })
    }

    pub(super) fn trouble(&self) -> Option<String> {
        let trouble = self.trouble.lock().unwrap_or_else(PoisonError::into_inner).clone()?;
        let is_refusal = self.is_guarded && trouble.contains("Permission denied");
        Some(if is_refusal {
            format!("{trouble}. List a private address in `allow` under [egress].")
        } else {
            trouble
        })
    }

    pub(super) fn note_trouble(&self, reason: Option<String>) {
        *self.trouble.lock().unwrap_or_else(PoisonError::into_inner) = reason;
    }
}

impl ClientContext for Context {
    const ENABLE_REFRESH_OAUTH_TOKEN: bool = cfg!(feature = "webhook");

    fn error(&self, error: KafkaError, reason: &str) {
        // "All brokers are down" follows each complaint that says why.
        if error.rdkafka_error_code() != Some(RDKafkaErrorCode::AllBrokersDown) || self.trouble().is_none() {
            self.note_trouble(Some(reason.to_owned()));
        }
    }

    /// librdkafka asks on a thread of its own, at four fifths of a token's life, and every 10 s after a failure.
    #[cfg(feature = "webhook")]
    fn generate_oauth_token(
        &self,
        _: Option<&str>,
    ) -> Result<rdkafka::client::OAuthToken, Box<dyn std::error::Error>> {
        let (client, trust, timeout) = self.login.as_ref().ok_or("OAUTHBEARER needs the setting `oauth2`")?;
        let tokens = Tokens::new(client, trust.clone(), *timeout)?;
        let token =
            tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(tokens.fetch())?;
        let lifetime_ms = (chrono::Utc::now() + token.life).timestamp_millis();
        Ok(rdkafka::client::OAuthToken {
            token: token.text,
            principal_name: client.client_id.clone(),
            lifetime_ms,
        })
    }
}
