//! The server's client of `sendoff directory`.

use std::time::Duration;

use async_trait::async_trait;
use reqwest::{Client, RequestBuilder, StatusCode, Url};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::StoredUser;
use crate::apps::hr::fetch::{cause, web_address};
use crate::apps::hr::model::Employee;
use crate::apps::hr::roll::Tally;
use crate::model::{InboxSite, Page, PageRequest, ParkedId, ParkedRecord, Retried};
use crate::outbox::{Error, clean_error};
use crate::secret::Secret;
use crate::service::RemoteInbox;

const TIME_LIMIT: Duration = Duration::from_secs(8);

/// The secret that the server and the directory share.
#[derive(Clone, Deserialize)]
#[serde(try_from = "Secret")]
pub(crate) struct Token(pub(super) Secret);

impl TryFrom<Secret> for Token {
    type Error = &'static str;

    fn try_from(secret: Secret) -> Result<Self, Self::Error> {
        let text = secret.expose();
        let is_sound = text.len() >= 16 && text.bytes().all(|byte| byte.is_ascii_graphic());
        is_sound.then_some(Self(secret)).ok_or("a token needs 16 or more ASCII characters, without spaces")
    }
}

impl Token {
    /// Digests are compared, so the time taken says nothing about the token.
    #[cfg_attr(not(feature = "kafka"), allow(dead_code))]
    pub(crate) fn matches(&self, offered: &str) -> bool {
        Sha256::digest(offered) == Sha256::digest(self.0.expose())
    }
}

/// The body of a retry or a discard, for the directory's audit log.
#[derive(Serialize, Deserialize)]
pub(crate) struct Action {
    pub actor: String,
    #[serde(default)]
    pub reason: String,
}

#[derive(Clone)]
pub(crate) struct Remote {
    client: Client,
    url: Url,
    token: Token,
}

impl Remote {
    pub(crate) fn new(url: &Secret, token: Token) -> Result<Self, String> {
        let client = Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none());
        let client = client.connect_timeout(Duration::from_secs(2)).timeout(TIME_LIMIT).build();
        Ok(Self { client: client.map_err(cause)?, url: web_address(url)?, token })
    }

    pub(crate) async fn users(&self, prefix: &str, page: &PageRequest) -> Result<Page<Employee>, Error> {
        let mut url = self.page_url("users", page);
        url.query_pairs_mut().append_pair("prefix", prefix);
        self.ask(self.client.get(url)).await
    }

    pub(crate) async fn stored_users(&self, after: &str) -> Result<Vec<StoredUser>, Error> {
        let mut url = self.url("stored-users");
        url.query_pairs_mut().append_pair("after", after);
        self.ask(self.client.get(url)).await
    }

    pub(crate) async fn stored_user(&self, employee_no: &str) -> Result<Option<StoredUser>, Error> {
        let mut url = self.url("stored-user");
        url.query_pairs_mut().append_pair("employee_no", employee_no);
        self.ask(self.client.get(url)).await
    }

    /// Whether it has read every record that Kafka held when this was called.
    pub(crate) async fn has_caught_up(&self) -> Result<bool, Error> {
        self.ask(self.client.get(self.url("caught-up"))).await
    }

    pub(crate) async fn tally(&self) -> Result<Tally, Error> {
        self.ask(self.client.get(self.url("tally"))).await
    }

    fn url(&self, path: &str) -> Url {
        let mut url = self.url.clone();
        url.set_path(&format!("{}/api/v1/directory/{path}", self.url.path().trim_end_matches('/')));
        url
    }

    fn page_url(&self, path: &str, page: &PageRequest) -> Url {
        let mut url = self.url(path);
        let limit = page.limit.map(|limit| ("limit", limit.to_string()));
        url.query_pairs_mut().extend_pairs(limit).extend_pairs(page.cursor.as_ref().map(|at| ("cursor", at)));
        url
    }

    async fn ask<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T, Error> {
        let unreachable = |why: String| Error::TimedOut(format!("The directory cannot be reached: {why}"));
        let sent = request.bearer_auth(self.token.0.expose()).send().await;
        let response = sent.map_err(|error| unreachable(cause(error)))?;
        let status = response.status();
        let body: Value = response.json().await.unwrap_or_default();
        let detail = body["detail"].as_str().map(clean_error);
        Err(match (status, detail) {
            _ if status.is_success() => match T::deserialize(body) {
                Ok(answer) => return Ok(answer),
                Err(_) => unreachable("its answer is not that of `sendoff directory`.".to_owned()),
            },
            (StatusCode::UNAUTHORIZED, _) => unreachable("it refuses the token.".to_owned()),
            (StatusCode::NOT_FOUND, Some(detail)) => Error::NotFound(detail),
            (StatusCode::CONFLICT, Some(detail)) => Error::Conflict(detail),
            (StatusCode::BAD_REQUEST | StatusCode::UNPROCESSABLE_ENTITY, Some(detail)) => {
                Error::Invalid(detail)
            }
            (_, detail) => unreachable(detail.unwrap_or_else(|| format!("it answers {status}."))),
        })
    }
}

#[async_trait]
impl RemoteInbox for Remote {
    fn site(&self) -> InboxSite {
        InboxSite::Directory
    }

    async fn state(&self) -> Result<(i64, Vec<String>), Error> {
        #[derive(Deserialize)]
        struct Inbox {
            parked: i64,
            /// A directory of an earlier release reports none.
            #[serde(default)]
            stalls: Vec<String>,
        }
        let Inbox { parked, stalls } = self.ask(self.client.get(self.url("inbox"))).await?;
        Ok((parked, stalls.iter().map(|stall| clean_error(stall)).collect()))
    }

    async fn parked(&self, page: &PageRequest) -> Result<Page<ParkedRecord>, Error> {
        self.ask(self.client.get(self.page_url("inbox/records", page))).await
    }

    async fn retry(&self, id: ParkedId, actor: &str) -> Result<Retried, Error> {
        let action = Action { actor: actor.to_owned(), reason: String::new() };
        self.ask(self.client.post(self.url(&format!("inbox/records/{id}/retry"))).json(&action)).await
    }

    async fn discard(&self, id: ParkedId, actor: &str, reason: &str) -> Result<(), Error> {
        let action = Action { actor: actor.to_owned(), reason: reason.to_owned() };
        self.ask(self.client.post(self.url(&format!("inbox/records/{id}/discard"))).json(&action)).await
    }
}
