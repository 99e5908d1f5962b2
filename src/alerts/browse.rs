//! What the console, the API and the metrics read.

use sqlx::PgPool;

use super::Channel;
use crate::model::{AlertChannel, Incident, Page, PageRequest};
use crate::outbox::{Error, Keyset};

/// Lists incidents, newest first: the open ones, the resolved ones, or both.
pub(crate) async fn incidents(
    pool: &PgPool,
    is_open: Option<bool>,
    page: &PageRequest,
) -> Result<Page<Incident>, Error> {
    let keyset = Keyset::new(page)?;
    let query = sqlx::query_as(include_str!("sql/incidents.sql")).bind(is_open);
    let rows = query.bind(keyset.before).bind(keyset.limit + 1).fetch_all(pool).await?;
    Ok(keyset.page(rows, |incident: &Incident| incident.id))
}

pub(crate) async fn open_incidents(pool: &PgPool) -> Result<i64, Error> {
    let count = sqlx::query_scalar("SELECT count(*) FROM outbox.incident WHERE resolved_at IS NULL");
    Ok(count.fetch_one(pool).await?)
}

pub(super) async fn channels(pool: &PgPool, channels: &[Channel]) -> Result<Vec<AlertChannel>, Error> {
    let (names, kinds): (Vec<_>, Vec<_>) =
        channels.iter().map(|channel| (channel.name.as_str(), channel.kind())).unzip();
    Ok(sqlx::query_as(include_str!("sql/channels.sql")).bind(names).bind(kinds).fetch_all(pool).await?)
}
