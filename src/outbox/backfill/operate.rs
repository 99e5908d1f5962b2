//! What a person asks of backfills.

use sqlx::{FromRow, PgPool, PgTransaction, Row};

use super::{announce, request};
use crate::model::{
    Backfill, BackfillRequest, LeftOut, Page, PageRequest, PastEvents, SkippedEvent, Timestamp,
};
use crate::outbox::error::is_timeout;
use crate::outbox::inspect::search;
use crate::outbox::{Actor, Error, Keyset, audit, destination, log, refuse_nul};

/// Opens a statement with `left_out`, a destination's events that were left out.
macro_rules! with_left_out {
    ($rest:expr) => {
        concat!(include_str!("left_out.sql"), $rest)
    };
}

/// Asks for the stored events that a destination takes and has not had. Running relays do the work.
pub(crate) async fn start_backfill(
    pool: &PgPool,
    name: &str,
    wanted: BackfillRequest,
    by: &Actor,
) -> Result<Backfill, Error> {
    refuse_nul([Some(name)])?;
    check(wanted)?;
    let mut tx = destination::begin(pool, by.name()).await?;
    let found = sqlx::query_as("SELECT id, retired FROM outbox.destination WHERE name = $1").bind(name);
    let (id, is_retired) =
        found.fetch_optional(&mut *tx).await?.ok_or_else(|| Error::no_destination(name))?;
    if is_retired {
        return Err(Error::Conflict(format!("{name} is retired, and takes no events.")));
    }
    let id = match wanted.only_left_out {
        true => request_left_out(&mut tx, (id, name), wanted, by).await?,
        false => request(&mut tx, (id, name), wanted.since, wanted.out_of_order, by).await?,
    };
    let backfill =
        sqlx::query_as(include_str!("progress.sql")).bind(name).bind(id).fetch_one(&mut *tx).await?;
    tx.commit().await?;
    Ok(backfill)
}

fn check(wanted: BackfillRequest) -> Result<(), Error> {
    if wanted.only_left_out && !wanted.out_of_order {
        return Err(Error::Invalid(
            "Events that were left out can only be sent out of order. Ask for that too.".into(),
        ));
    }
    Ok(())
}

async fn request_left_out(
    tx: &mut PgTransaction<'_>,
    (destination_id, name): (i32, &str),
    wanted: BackfillRequest,
    by: &Actor,
) -> Result<i64, Error> {
    let request = sqlx::query_as(with_left_out!(
        "INSERT INTO outbox.backfill (destination_id, since, actor, subject, out_of_order, chosen)
         SELECT $3, $2, $4, 'left_out', true, ARRAY(SELECT event_id FROM left_out)
         RETURNING id, cardinality(chosen)"
    ));
    let request = request.bind(name).bind(wanted.since).bind(destination_id).bind(by.name());
    let (id, count): (i64, i32) = request.persistent(false).fetch_one(&mut **tx).await?;
    if let Some(shown) = wanted.at_most.filter(|&shown| i64::from(count) > shown) {
        return Err(Error::Conflict(format!(
            "{count} events are left out now, not {shown}. Nothing was sent. Look again."
        )));
    }
    announce(tx, &[destination_id]).await?;
    let target = format!("destination {name}: {count} events that were left out, out of order");
    audit(tx, by, "destination.backfill", &target).await?;
    Ok(id)
}

/// A destination's latest five, newest first.
pub(crate) async fn backfills(pool: &PgPool, name: &str) -> Result<Vec<Backfill>, Error> {
    refuse_nul([Some(name)])?;
    let mut tx =
        pool.begin_with("BEGIN READ ONLY; SET LOCAL jit = off; SET LOCAL enable_seqscan = off").await?;
    let backfills =
        sqlx::query_as(include_str!("progress.sql")).bind(name).bind(None::<i64>).fetch_all(&mut *tx).await?;
    tx.commit().await?;
    Ok(backfills)
}

/// The events that were left out for a destination and that a person may still have sent, newest first.
pub(crate) async fn left_out(pool: &PgPool, name: &str, page: &PageRequest) -> Result<LeftOut, Error> {
    refuse_nul([Some(name)])?;
    let keyset = Keyset::new(page)?;
    let mut tx = search::begin(pool).await?;
    search::look_up(&mut tx).await?;
    let count =
        sqlx::query_scalar(with_left_out!("SELECT count(*) FROM (SELECT FROM left_out LIMIT $3) AS some_of"));
    let count =
        count.bind(name).bind(Timestamp::UNIX_EPOCH).bind(LeftOut::MAX_COUNT + 1).fetch_one(&mut *tx).await?;
    let list = sqlx::query(with_left_out!(
        "SELECT pos, event_id, type AS event_type, key, created_at AS at FROM left_out WHERE pos < $3 ORDER BY pos DESC LIMIT $4"
    ));
    let list = list.bind(name).bind(Timestamp::UNIX_EPOCH).bind(keyset.before).bind(keyset.limit + 1);
    let rows = list
        .try_map(|row| Ok((row.try_get("pos")?, SkippedEvent::from_row(&row)?)))
        .fetch_all(&mut *tx)
        .await?;
    tx.commit().await?;
    let Page { items, next_cursor } = keyset.page(rows, |&(pos, _)| pos);
    Ok(LeftOut { count, items: items.into_iter().map(|(_, event)| event).collect(), next_cursor })
}

/// What a backfill would find for a destination with these types and this tenant, which need not exist yet.
pub(crate) async fn count_past_events(
    pool: &PgPool,
    name: &str,
    (types, tenant): (&[String], Option<&str>),
    wanted: BackfillRequest,
) -> Result<PastEvents, Error> {
    check(wanted)?;
    let is_routed = log::route_briefly(pool).await?;
    let mut tx =
        pool.begin_with("BEGIN READ ONLY; SET LOCAL jit = off; SET LOCAL statement_timeout = '8s'").await?;
    let cutoff =
        sqlx::query_scalar("SELECT now() - make_interval(secs => retention_secs) FROM outbox.setting");
    let unknown =
        PastEvents { count: None, left_out: None, retained_since: cutoff.fetch_one(&mut *tx).await? };
    let count = match wanted.only_left_out {
        _ if !is_routed => return Ok(unknown),
        true => sqlx::query_as(with_left_out!("SELECT count(*), count(*) FROM left_out")).bind(name).bind(wanted.since),
        false => sqlx::query_as(
            "SELECT count(*), count(*) FILTER (WHERE is_overtaken)
             FROM outbox.missing_since((SELECT id FROM outbox.destination WHERE name = $1), outbox.patterns_of($3), $4, $2)",
        )
        .bind(name)
        .bind(wanted.since)
        .bind(types)
        .bind(tenant),
    };
    let (found, overtaken): (i64, i64) = match count.persistent(false).fetch_one(&mut *tx).await {
        Err(error) if is_timeout(&error) => return Ok(unknown),
        counted => counted?,
    };
    tx.commit().await?;
    let left_out = if wanted.out_of_order { 0 } else { overtaken };
    Ok(PastEvents { count: Some(found - left_out), left_out: Some(left_out), ..unknown })
}
