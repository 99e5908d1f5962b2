//! Fetches a roster at set times. The clock is the database's, so instances agree.

use std::path::PathBuf;
use std::time::Duration;

use croner::Cron;
use jiff::tz::TimeZone;
use reqwest::Url;
use serde::Deserialize;
use sqlx::PgPool;

use super::Mapping;
use super::import::{self, Arrival, Mode};
use super::layout::File;
use crate::apps::hr::fetch::{cause, web_address};
use crate::apps::hr::model::{ImportSource, ImportStatus};
use crate::model::Timestamp;
use crate::outbox::Error;
use crate::secret::Secret;
use crate::table;

const POLL: Duration = Duration::from_secs(1);
const DOWNLOAD_LIMIT: Duration = Duration::from_secs(120);

/// The `[hr.schedule]` table.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    cron: String,
    time_zone: Option<String>,
    file: Option<PathBuf>,
    url: Option<Secret>,
    token: Option<Secret>,
    encoding: Option<String>,
}

#[derive(Deserialize)]
#[serde(try_from = "Settings")]
pub(crate) struct Schedule {
    cron: Cron,
    expression: String,
    time_zone: String,
    zone: TimeZone,
    place: Place,
    encoding: Option<String>,
}

enum Place {
    File(PathBuf),
    Web { url: Url, token: Option<Secret> },
}

impl TryFrom<Settings> for Schedule {
    type Error = String;

    fn try_from(settings: Settings) -> Result<Self, String> {
        let Settings { cron: expression, time_zone, file, url, token, encoding } = settings;
        let cron =
            expression.parse().map_err(|error| format!("`cron` must be like \"0 6 * * *\": {error}"))?;
        let place = match (file, url, token) {
            (Some(path), None, None) => Place::File(path),
            (None, Some(url), token) => Place::Web { url: web_address(&url)?, token },
            _ => return Err("give either `file`, or `url` with an optional `token`".to_owned()),
        };
        table::encoding(encoding.as_deref())?;
        let time_zone = time_zone.unwrap_or_else(|| "UTC".to_owned());
        // PostgreSQL's zones will not do: it reads a name such as CET as an offset with no summer time.
        let zone = TimeZone::get(time_zone.trim_start_matches("posix/"))
            .map_err(|_| format!("`time_zone` must be a name such as \"Asia/Seoul\", not {time_zone:?}"))?;
        Ok(Self { cron, expression, time_zone, zone, place, encoding })
    }
}

impl Schedule {
    /// Records this instance's schedule, or that there is none. An unchanged one keeps its time, so a run
    /// that was missed while every instance was down is made up for.
    pub(crate) async fn record(pool: &PgPool, schedule: Option<&Self>) -> Result<(), Error> {
        sqlx::query("DELETE FROM hr.schedule WHERE (cron, time_zone) IS DISTINCT FROM ($1, $2)")
            .bind(schedule.map(|schedule| &schedule.expression))
            .bind(schedule.map(|schedule| &schedule.time_zone))
            .execute(pool)
            .await?;
        match schedule {
            Some(schedule) => schedule.plan(pool, None).await,
            None => Ok(()),
        }
    }

    /// Imports whenever a run is due, for ever.
    pub(crate) async fn run(&self, pool: &PgPool) {
        loop {
            match self.tick(pool).await {
                Err(error) if !error.is_unavailable() => tracing::warn!(%error, "scheduled import broke off"),
                _ => {}
            }
            tokio::time::sleep(POLL).await;
        }
    }

    async fn tick(&self, pool: &PgPool) -> Result<(), Error> {
        let is_due = sqlx::query_scalar("SELECT greatest(due_at, claimed_until) <= now() FROM hr.schedule");
        match is_due.fetch_optional(pool).await? {
            // An instance without a schedule has started since this one did.
            None => return self.plan(pool, None).await,
            Some(false) => return Ok(()),
            Some(true) => {}
        }
        // The claim runs out if its instance dies. If that is only slow, the history's unique time still
        // lets one of the two commit.
        let claimed: Option<(Timestamp, bool)> = sqlx::query_as(
            "UPDATE hr.schedule SET claimed_until = now() + interval '5 minutes'
             WHERE greatest(due_at, claimed_until) <= now()
             RETURNING due_at, EXISTS (SELECT FROM hr.import WHERE scheduled_for = due_at)",
        )
        .fetch_optional(pool)
        .await?;
        let Some((due_at, is_done)) = claimed else { return Ok(()) };
        if !is_done {
            let arrival = Arrival {
                source: ImportSource::Schedule,
                file_name: self.place.file_name(),
                mode: Mode::Apply,
                scheduled_for: Some(due_at),
                replaces: None,
                by: "schedule",
            };
            let file =
                self.place.fetch().await.map(|content| File { content, encoding: self.encoding.clone() });
            if import::receive(pool, file, Mapping::default(), &arrival).await?.status == ImportStatus::Failed
            {
                tracing::warn!("scheduled import failed; the history says why");
            }
        }
        self.plan(pool, Some(due_at)).await
    }

    /// Sets the next time, if there is none or it is the one that has just `finished`.
    async fn plan(&self, pool: &PgPool, finished: Option<Timestamp>) -> Result<(), Error> {
        let now =
            sqlx::query_scalar("SELECT floor(extract(epoch FROM now()))::bigint").fetch_one(pool).await?;
        let never =
            || Error::Invalid(format!("The cron expression {:?} names no time to come.", self.expression));
        sqlx::query(
            "INSERT INTO hr.schedule AS stored (cron, time_zone, due_at) VALUES ($1, $2, to_timestamp($3::bigint))
             ON CONFLICT (only_row) DO UPDATE SET due_at = excluded.due_at, claimed_until = '-infinity'
             WHERE stored.due_at = $4",
        )
        .bind(&self.expression)
        .bind(&self.time_zone)
        .bind(self.next_after(now).ok_or_else(never)?)
        .bind(finished)
        .execute(pool)
        .await?;
        Ok(())
    }

    /// Both times are in seconds since 1970.
    fn next_after(&self, now: i64) -> Option<i64> {
        let now = jiff::Timestamp::from_second(now).ok()?.to_zoned_datetime(self.zone.clone());
        Some(self.cron.find_next_occurrence(&now, false).ok()?.timestamp().as_second())
    }
}

impl Place {
    /// Any part of a URL but its host may be a secret.
    fn file_name(&self) -> Option<String> {
        match self {
            Self::File(path) => path.file_name().map(|name| name.to_string_lossy().into_owned()),
            Self::Web { url, .. } => url.host_str().map(str::to_owned),
        }
    }

    async fn fetch(&self) -> Result<Vec<u8>, String> {
        match self {
            Self::File(path) => table::load(path).await,
            Self::Web { url, token } => (download(url, token.as_ref()).await)
                .map_err(|error| format!("The roster cannot be downloaded: {}", cause(error))),
        }
    }
}

/// Stops just past the size limit, which is enough for the roster to be refused.
async fn download(url: &Url, token: Option<&Secret>) -> reqwest::Result<Vec<u8>> {
    let mut request =
        reqwest::Client::builder().referer(false).timeout(DOWNLOAD_LIMIT).build()?.get(url.clone());
    if let Some(token) = token {
        request = request.bearer_auth(token.expose());
    }
    let mut response = request.send().await?.error_for_status()?;
    let mut bytes = Vec::new();
    while bytes.len() <= table::MAX_BYTES
        && let Some(chunk) = response.chunk().await?
    {
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}
