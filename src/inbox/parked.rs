//! The records that could not be applied, and what a person can do about them.

use std::collections::HashSet;
use std::time::Duration;

use sqlx::{FromRow, PgPool, PgTransaction};

use super::Record;
use crate::model::{EventId, Page, PageRequest, ParkedId, ParkedRecord, Retried};
use crate::outbox::{self, Actor, Error, Keyset, clean_error};

/// A retry waits for its outcome this often, this long each time.
const OUTCOME_POLLS: (u32, Duration) = (60, Duration::from_millis(50));

/// Counts the parked records of every consumer in this database.
pub async fn parked_count(pool: &PgPool) -> Result<i64, Error> {
    let count = sqlx::query_scalar("SELECT count(*) FROM outbox.parked_record WHERE discarded_at IS NULL");
    Ok(count.fetch_one(pool).await?)
}

/// Lists the parked records of every consumer in this database, newest first.
pub async fn parked(pool: &PgPool, page: &PageRequest) -> Result<Page<ParkedRecord>, Error> {
    #[derive(FromRow)]
    struct Row {
        #[sqlx(flatten)]
        record: ParkedRecord,
        key_start: Option<Vec<u8>>,
        value_start: Vec<u8>,
    }
    let keyset = Keyset::new(page)?;
    let rows: Vec<Row> = sqlx::query_as(
        "SELECT id, consumer, origin, event_id, event_type, error, retry_count, is_retrying, parked_at,
                last_attempt_at, length(value) AS value_bytes, length(value) > 4096 AS is_value_cut,
                substr(key, 1, 1024) AS key_start, substr(value, 1, 4096) AS value_start
         FROM outbox.parked_record
         WHERE discarded_at IS NULL AND id < $1
         ORDER BY id DESC
         LIMIT $2",
    )
    .bind(keyset.before)
    .bind(keyset.limit + 1)
    .fetch_all(pool)
    .await?;
    let shown = |Row { record, key_start, value_start }| ParkedRecord {
        key: key_start.as_deref().map(legible),
        value_preview: legible(&value_start),
        ..record
    };
    Ok(keyset.page(rows.into_iter().map(shown).collect(), |record| record.id.0))
}

/// Asks the record's consumer to try it again, and waits about 3 s for the outcome. The request is stored,
/// so a consumer that is not running sees it when it starts.
pub async fn retry(pool: &PgPool, id: ParkedId, by: &Actor) -> Result<Retried, Error> {
    let request = "UPDATE outbox.parked_record SET is_retrying = true WHERE id = $1 AND discarded_at IS NULL";
    act(pool, request, id, by, "record.retry").await?;
    for _ in 0..OUTCOME_POLLS.0 {
        tokio::time::sleep(OUTCOME_POLLS.1).await;
        let state = sqlx::query_as(
            "SELECT is_retrying, discarded_at IS NOT NULL, error FROM outbox.parked_record WHERE id = $1",
        );
        match state.bind(id).fetch_optional(pool).await? {
            None => return Ok(Retried::Applied),
            Some((_, true, _)) => return Err(Error::Conflict(format!("Record {id} has been discarded."))),
            Some((false, _, error)) => return Ok(Retried::Parked { error }),
            Some((true, ..)) => {}
        }
    }
    Ok(Retried::Waiting)
}

/// Gives a parked record up and deletes its contents.
pub async fn discard(pool: &PgPool, id: ParkedId, by: &Actor, reason: &str) -> Result<(), Error> {
    if reason.trim().is_empty() {
        return Err(Error::Invalid("Give a reason for the discard.".to_owned()));
    }
    let empty = "UPDATE outbox.parked_record
         SET discarded_at = now(), is_retrying = false, error = '',
             key = NULL, header_names = '{}', header_values = '{}', value = ''
         WHERE id = $1 AND discarded_at IS NULL";
    act(pool, empty, id, &by.clone().because(reason), "record.discard").await
}

async fn act(
    pool: &PgPool,
    update: &'static str,
    id: ParkedId,
    by: &Actor,
    action: &str,
) -> Result<(), Error> {
    let mut tx = pool.begin().await?;
    if sqlx::query(update).bind(id).execute(&mut *tx).await?.rows_affected() == 0 {
        return Err(Error::NotFound(format!(
            "Record {id} is not parked. It may have been applied or discarded."
        )));
    }
    outbox::audit(&mut tx, by, action, &format!("record {id}")).await?;
    Ok(tx.commit().await?)
}

/// Gives the new row's id, or nothing if the record is parked already or was discarded.
pub(super) async fn park(
    pool: &PgPool,
    consumer: &str,
    record: &Record,
    error: &str,
) -> sqlx::Result<Option<ParkedId>> {
    sqlx::query_scalar(
        "INSERT INTO outbox.parked_record
             (consumer, fingerprint, value, origin, event_id, event_type, key, header_names, header_values, error)
         VALUES ($1, sha256($2 || $3), $3, $4, $5, $6, $7, $8, $9, $10)
         ON CONFLICT DO NOTHING
         RETURNING id",
    )
    .bind(consumer)
    .bind(identity(record))
    .bind(&record.value)
    .bind(clean_error(&record.origin))
    .bind(record.event_id())
    .bind(record.event_type())
    .bind(&record.key)
    .bind(record.headers.iter().map(|(name, _)| name.as_bytes()).collect::<Vec<_>>())
    .bind(record.headers.iter().map(|(_, value)| value.as_slice()).collect::<Vec<_>>())
    .bind(error)
    .fetch_optional(pool)
    .await
}

/// The ids of those of these records that have ever been parked. Few have, and the rest need no closer look.
pub(super) async fn known(
    pool: &PgPool,
    consumer: &str,
    records: &[Record],
) -> sqlx::Result<HashSet<EventId>> {
    let ids: Vec<_> = records.iter().filter_map(Record::event_id).collect();
    if ids.is_empty() {
        return Ok(HashSet::new());
    }
    let known = sqlx::query_scalar(
        "SELECT event_id FROM outbox.parked_record WHERE consumer = $1 AND event_id = ANY ($2)",
    );
    Ok(known.bind(consumer).bind(ids).fetch_all(pool).await?.into_iter().collect())
}

/// Whether this very message was discarded. The same event from another origin has been sent again.
pub(super) async fn was_discarded(pool: &PgPool, consumer: &str, record: &Record) -> sqlx::Result<bool> {
    let discarded = sqlx::query_scalar(
        "SELECT EXISTS (SELECT FROM outbox.parked_record
                        WHERE consumer = $1 AND fingerprint = sha256($2 || $3) AND origin = $4
                          AND discarded_at IS NOT NULL)",
    );
    let discarded = discarded.bind(consumer).bind(identity(record)).bind(&record.value);
    discarded.bind(clean_error(&record.origin)).fetch_one(pool).await
}

/// Whether this record, or a repeat of it, waits for a person.
pub(super) async fn holds(pool: &PgPool, consumer: &str, record: &Record) -> sqlx::Result<bool> {
    let held = sqlx::query_scalar(
        "SELECT EXISTS (SELECT FROM outbox.parked_record
                        WHERE consumer = $1 AND fingerprint = sha256($2 || $3) AND discarded_at IS NULL)",
    );
    held.bind(consumer).bind(identity(record)).bind(&record.value).fetch_one(pool).await
}

/// Deletes the parked copy of a record, if its event has been applied since.
pub(super) async fn release_if_applied(pool: &PgPool, consumer: &str, record: &Record) -> sqlx::Result<()> {
    let delete = sqlx::query(
        "DELETE FROM outbox.parked_record AS parked
         WHERE consumer = $1 AND fingerprint = sha256($2 || $3) AND discarded_at IS NULL
           AND EXISTS (SELECT FROM outbox.inbox WHERE consumer = $1 AND event_id = parked.event_id)",
    );
    delete.bind(consumer).bind(identity(record)).bind(&record.value).execute(pool).await.map(drop)
}

/// With the value, this tells a repeat from another record. An origin alone would not: a topic that is made
/// again uses the same offsets.
fn identity(record: &Record) -> Vec<u8> {
    match record.event_id() {
        Some(id) => format!("{id} {:?} {:?}", record.event_type(), record.key).into_bytes(),
        None => record.origin.clone().into_bytes(),
    }
}

pub(super) async fn awaiting_retry(pool: &PgPool, consumer: &str) -> sqlx::Result<Vec<ParkedId>> {
    let ids = "SELECT id FROM outbox.parked_record WHERE consumer = $1 AND is_retrying ORDER BY id LIMIT 100";
    sqlx::query_scalar(ids).bind(consumer).fetch_all(pool).await
}

pub(super) async fn read(pool: &PgPool, id: ParkedId) -> sqlx::Result<Option<Record>> {
    type Row = (String, Option<Vec<u8>>, Vec<Vec<u8>>, Vec<Vec<u8>>, Vec<u8>);
    let row = sqlx::query_as(
        "SELECT origin, key, header_names, header_values, value
         FROM outbox.parked_record WHERE id = $1 AND is_retrying",
    );
    let row: Option<Row> = row.bind(id).fetch_optional(pool).await?;
    Ok(row.map(|(origin, key, names, values, value)| {
        let names = names.iter().map(|name| String::from_utf8_lossy(name).into_owned());
        Record { origin, key, headers: names.zip(values).collect(), value }
    }))
}

/// Deletes a record in the transaction that applies it. False if a discard or another instance came first.
pub(super) async fn release(tx: &mut PgTransaction<'_>, id: ParkedId) -> sqlx::Result<bool> {
    let delete = sqlx::query("DELETE FROM outbox.parked_record WHERE id = $1 AND is_retrying").bind(id);
    Ok(delete.execute(&mut **tx).await?.rows_affected() == 1)
}

pub(super) async fn park_again(pool: &PgPool, id: ParkedId, error: &str) -> sqlx::Result<()> {
    let update = sqlx::query(
        "UPDATE outbox.parked_record
         SET is_retrying = false, error = $2, retry_count = retry_count + 1, last_attempt_at = now()
         WHERE id = $1 AND is_retrying",
    );
    update.bind(id).bind(error).execute(pool).await.map(drop)
}

/// Shows bytes as text, with an escape for each that is a control character or not UTF-8.
fn legible(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        for c in chunk.valid().chars() {
            if c.is_control() && c != '\n' { text.extend(c.escape_default()) } else { text.push(c) }
        }
        text += &chunk.invalid().escape_ascii().to_string();
    }
    text
}
