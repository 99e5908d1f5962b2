//! OAuth 2.0's client credentials grant: RFC 6749, section 4.4.

use std::time::{Duration, Instant};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::header::{ACCEPT, CONTENT_TYPE};
use reqwest::{Client, Url};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::Mutex;

use super::connections::{Connections, start_of_body};
use super::trust::Trust;
use super::{answer, web_address};
use crate::outbox::Error;
use crate::secret::Secret;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
/// For a server that does not say.
const USUAL_LIFE: Duration = Duration::from_secs(3600);
const LONGEST_LIFE: Duration = Duration::from_secs(86_400);
/// For this long, all who ask get the same refusal.
const REFUSAL_LIFE: Duration = Duration::from_secs(1);
/// A 403 may refuse the payload and not the token, so it causes one token request in this time at most.
const FORBIDDEN_GAP: Duration = Duration::from_secs(60);
const MAX_ANSWER_BYTES: usize = 64 * 1024;

/// A client of an authorization server.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with token_url, client_id and client_secret")]
#[non_exhaustive]
pub struct OAuth2 {
    pub token_url: Secret,
    pub client_id: String,
    pub client_secret: Secret,
    pub scope: Option<String>,
    pub audience: Option<String>,
    /// Sends the id and the secret in the request's body, for a server that does not take Basic authentication.
    #[serde(default)]
    pub credentials_in_body: bool,
}

impl OAuth2 {
    pub fn new(
        token_url: impl Into<Secret>,
        client_id: impl Into<String>,
        client_secret: impl Into<Secret>,
    ) -> Self {
        Self {
            token_url: token_url.into(),
            client_id: client_id.into(),
            client_secret: client_secret.into(),
            scope: None,
            audience: None,
            credentials_in_body: false,
        }
    }
}

#[derive(Clone)]
pub(crate) struct Token {
    pub text: String,
    pub fetched_at: Instant,
    pub life: Duration,
}

impl Token {
    fn kept_until(&self) -> Instant {
        self.fetched_at + self.life - (self.life / 5).min(Duration::from_secs(60))
    }
}

#[derive(Default)]
struct Kept {
    /// The latest answer, and until when it stands.
    latest: Option<(Result<Token, String>, Instant)>,
    /// When a 403 last caused a token request.
    forbidden_at: Option<Instant>,
}

/// Fetches tokens, and keeps the latest until shortly before it expires.
pub(crate) struct Tokens {
    client: OAuth2,
    url: Url,
    connections: Connections,
    timeout: Duration,
    kept: Mutex<Kept>,
}

impl Tokens {
    /// `timeout` is the destination's. A token may take half of it.
    pub(crate) fn new(client: &OAuth2, trust: Trust, timeout: Duration) -> Result<Self, Error> {
        Ok(Self {
            url: web_address("`oauth2` needs a token_url that is", &client.token_url)?,
            client: client.clone(),
            connections: Connections::new(trust, timeout / 2)?,
            timeout: timeout / 2,
            kept: Mutex::default(),
        })
    }

    /// A token other than the one that was `refused`. Callers who wait together share one request.
    pub(super) async fn get(&self, refused: Option<&Token>) -> Result<Token, String> {
        let latest = &mut self.kept.lock().await.latest;
        let is_refused =
            |token: &Token| refused.is_some_and(|refused| refused.fetched_at == token.fetched_at);
        if let Some((answer, until)) = &*latest
            && Instant::now() < *until
            && !answer.as_ref().is_ok_and(is_refused)
        {
            return answer.clone();
        }
        let answer = self.fetch().await;
        let until = answer.as_ref().map_or(Instant::now() + REFUSAL_LIFE, Token::kept_until);
        latest.insert((answer, until)).0.clone()
    }

    /// Another token than the one that drew a 403, if there is one to be had. Otherwise that one stays in use,
    /// since other events may pass with it.
    pub(super) async fn instead_of_forbidden(&self, forbidden: &Token) -> Option<Token> {
        let mut kept = self.kept.lock().await;
        let latest = kept.latest.as_ref()?.0.as_ref().ok()?;
        if latest.fetched_at != forbidden.fetched_at {
            return Some(latest.clone());
        }
        if kept.forbidden_at.is_some_and(|at| at.elapsed() < FORBIDDEN_GAP) {
            return None;
        }
        kept.forbidden_at = Some(Instant::now());
        let token = self.fetch().await.ok()?;
        kept.latest = Some((Ok(token.clone()), token.kept_until()));
        Some(token)
    }

    pub(crate) async fn fetch(&self) -> Result<Token, String> {
        let (fetched_at, origin) = (Instant::now(), self.url.origin().ascii_serialization());
        let no_token = |why: String| format!("There is no OAuth2 token. {why}");
        self.connections.check(&self.url).map_err(|failure| no_token(failure.to_string()))?;
        let sent = self.connections.send(|client| self.request(client)).await;
        let mut response = sent.map_err(|error| no_token(answer::silence(&origin, error).to_string()))?;
        let body = start_of_body(&mut response, MAX_ANSWER_BYTES, self.timeout).await;
        let answer: Value = serde_json::from_slice(&body).unwrap_or_default();
        let is_token = |text: &&str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_graphic());
        let Some(text) =
            answer["access_token"].as_str().filter(is_token).filter(|_| response.status().is_success())
        else {
            // The rest of the answer may echo the credentials.
            let is_code = |code: &&str| {
                code.len() < 40 && code.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')
            };
            let code =
                answer["error"].as_str().filter(is_code).map(|code| format!(" ({code})")).unwrap_or_default();
            return Err(no_token(format!(
                "{origin} answered {}{code}, and gave none.",
                response.status().as_u16()
            )));
        };
        let secs = answer["expires_in"].as_f64().or_else(|| answer["expires_in"].as_str()?.parse().ok());
        let life = secs.and_then(|secs| Duration::try_from_secs_f64(secs).ok()).unwrap_or(USUAL_LIFE);
        Ok(Token { text: text.to_owned(), fetched_at, life: life.min(LONGEST_LIFE) })
    }

    fn request(&self, client: &Client) -> reqwest::RequestBuilder {
        let OAuth2 { client_id, client_secret, scope, audience, credentials_in_body, .. } = &self.client;
        let escaped = |text: &str| utf8_percent_encode(text, ESCAPED).to_string();
        let fields = [
            ("grant_type", Some("client_credentials")),
            ("scope", scope.as_deref()),
            ("audience", audience.as_deref()),
            ("client_id", credentials_in_body.then_some(client_id)),
            ("client_secret", credentials_in_body.then_some(client_secret.expose())),
        ];
        let fields =
            fields.into_iter().filter_map(|(name, value)| Some(format!("{name}={}", escaped(value?))));
        let request =
            client.post(self.url.clone()).timeout(self.timeout).body(Vec::from_iter(fields).join("&"));
        let request = request
            .header(CONTENT_TYPE, "application/x-www-form-urlencoded")
            .header(ACCEPT, "application/json");
        match credentials_in_body {
            true => request,
            false => request.basic_auth(escaped(client_id), Some(escaped(client_secret.expose()))),
        }
    }
}
