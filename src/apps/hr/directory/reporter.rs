//! The directory's reports to the server of what it has applied.

use std::time::Duration;

use reqwest::{Client, Url};
use serde::Deserialize;
use serde_json::{Value, json};
use sqlx::PgPool;

use super::{NAME, Token};
use crate::apps::hr::fetch::{cause, web_address};
use crate::inbox::UnsentReceipts;
use crate::model::{Receipt, ReceiptTally};
use crate::outbox::clean_error;
use crate::secret::Secret;

const IDLE_WAIT: Duration = Duration::from_millis(200);
const MAX_OUTAGE_WAIT: Duration = Duration::from_secs(5);
const TIME_LIMIT: Duration = Duration::from_secs(15);

/// The `[receipts]` table.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ReporterConfig {
    url: Secret,
    /// A demo needs none.
    token: Option<Token>,
}

pub(crate) struct Reporter {
    client: Client,
    url: Url,
    token: Option<Token>,
}

impl Reporter {
    pub(crate) fn new(ReporterConfig { url, token }: ReporterConfig) -> Result<Self, String> {
        let mut url = web_address(&url)?;
        url.set_path(&format!("{}/api/v1/receipts", url.path().trim_end_matches('/')));
        let client = Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none());
        Ok(Self { client: client.timeout(TIME_LIMIT).build().map_err(cause)?, url, token })
    }

    /// Reports for ever. A receipt stays in the database until the server has answered for it.
    pub(crate) async fn run(self, pool: PgPool) {
        let (mut wait, mut last_complaint) = (IDLE_WAIT, None);
        loop {
            let outcome = self.report(&pool).await;
            wait = match &outcome {
                Ok(Receipt::MAX_BATCH) => Duration::ZERO,
                Ok(_) => IDLE_WAIT,
                Err(_) => (wait * 2).clamp(IDLE_WAIT, MAX_OUTAGE_WAIT),
            };
            let complaint = outcome.err();
            if complaint.is_some() && complaint != last_complaint {
                tracing::warn!(error = complaint, "cannot report receipts, and will try again");
            }
            last_complaint = complaint;
            tokio::time::sleep(wait).await;
        }
    }

    /// Reports one batch, and gives its size.
    async fn report(&self, pool: &PgPool) -> Result<usize, String> {
        let batch = UnsentReceipts::read(pool, NAME).await.map_err(|error| error.to_string())?;
        let count = batch.receipts().len();
        if count > 0 {
            let unknown = self.send(batch.receipts()).await?.unknown;
            if let Some(first) = unknown.first() {
                tracing::warn!(count = unknown.len(), %first, "the server knows no delivery of these events");
            }
            batch.forget(pool).await.map_err(|error| error.to_string())?;
        }
        Ok(count)
    }

    async fn send(&self, receipts: &[Receipt]) -> Result<ReceiptTally, String> {
        let request =
            self.client.post(self.url.clone()).json(&json!({ "destination": NAME, "receipts": receipts }));
        let request = self.token.iter().fold(request, |request, token| request.bearer_auth(token.0.expose()));
        let response = request.send().await.map_err(cause)?;
        let status = response.status();
        let body: Value = response.json().await.unwrap_or_default();
        // Any web server may say 200. Only Sendoff's own answer shows that the receipts have arrived.
        ReceiptTally::deserialize(&body).ok().filter(|_| status.is_success()).ok_or_else(|| {
            let detail = body["detail"].as_str().map_or("That is not Sendoff's answer.".into(), clean_error);
            format!("The server answers {status}. {detail}")
        })
    }
}
