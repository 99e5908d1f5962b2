//! The producers' own tables. They are written in the transaction that enqueues, so afterwards they tell
//! what committed even where the answer to a COMMIT was lost.

use anyhow::Result;
use futures_util::TryStreamExt;
use sqlx::PgConnection;

use super::event::{Arrival, Committed, Destination, payload};

pub const SCHEMA: &str = "
    CREATE SCHEMA chaos;
    CREATE TABLE chaos.event (transaction bigint, number bigint, id uuid, type text, key text);
    -- The business row of each key, and which transaction wrote each of its versions.
    CREATE TABLE chaos.thing (key text PRIMARY KEY, version bigint NOT NULL DEFAULT 1);
    CREATE TABLE chaos.change (transaction bigint, key text, version bigint);
    CREATE TABLE chaos.captured (id text PRIMARY KEY, key text, number bigint);
    SELECT outbox.capture('chaos.captured');
    -- The `sql` destination writes this one.
    CREATE TABLE chaos.effect (place bigserial, number bigint, key text);
";

pub const EFFECT: &str = "INSERT INTO chaos.effect (number, key) \
    VALUES (($1 #>> '{payload, after, number}')::bigint, $1 #>> '{payload, after, key}')";

/// An event to be enqueued. Numbers rise within a transaction, which goes by its first.
pub struct Draft {
    pub number: i64,
    pub destination: Destination,
    pub key: Option<String>,
}

pub async fn enqueue(tx: &mut PgConnection, drafts: &[Draft]) -> sqlx::Result<()> {
    sqlx::query(
        "INSERT INTO chaos.event
         SELECT $1[1], number, CASE WHEN type <> 'captured' THEN outbox.enqueue(type, key, payload) END, type, key
         FROM unnest($1, $2, $3, $4) AS draft (number, type, key, payload)",
    )
    .bind(Vec::from_iter(drafts.iter().map(|draft| draft.number)))
    .bind(Vec::from_iter(drafts.iter().map(|draft| draft.destination.event_type())))
    .bind(Vec::from_iter(drafts.iter().map(|draft| draft.key.as_deref())))
    .bind(Vec::from_iter(drafts.iter().map(|draft| payload(draft.number))))
    .execute(tx)
    .await
    .map(drop)
}

/// Writes the row of each key, in sorted order so that producers cannot deadlock.
pub async fn change(tx: &mut PgConnection, drafts: &[Draft]) -> sqlx::Result<()> {
    sqlx::query(
        "WITH written AS (
             INSERT INTO chaos.thing SELECT DISTINCT key FROM unnest($2) AS key ORDER BY key
             ON CONFLICT (key) DO UPDATE SET version = thing.version + 1
             RETURNING key, version
         )
         INSERT INTO chaos.change SELECT $1, key, version FROM written",
    )
    .bind(drafts[0].number)
    .bind(Vec::from_iter(drafts.iter().filter_map(|draft| draft.key.as_deref())))
    .execute(tx)
    .await
    .map(drop)
}

/// Makes the events of `captured`. It must follow [`change`], whose locks keep these writes from deadlocking.
pub async fn write_captured(tx: &mut PgConnection, drafts: &[Draft]) -> sqlx::Result<()> {
    for draft in drafts.iter().filter(|draft| draft.destination == Destination::Captured) {
        let write = sqlx::query(
            "INSERT INTO chaos.captured VALUES (coalesce($1, $2::text), $1, $2)
             ON CONFLICT (id) DO UPDATE SET number = excluded.number",
        );
        write.bind(&draft.key).bind(draft.number).execute(&mut *tx).await?;
    }
    Ok(())
}

pub async fn effects(db: &mut PgConnection) -> Result<Vec<Arrival>> {
    let rows = sqlx::query_as("SELECT number, key FROM chaos.effect ORDER BY place").fetch_all(db).await?;
    Ok(rows.into_iter().map(|(number, key)| Arrival { number, id: None, key }).collect())
}

pub async fn committed(db: &mut PgConnection) -> Result<Vec<Committed>> {
    let rows = sqlx::query_as::<_, (_, _, String, _, _)>(
        "SELECT number, id, type, key, coalesce(version, 0)
         FROM chaos.event LEFT JOIN chaos.change USING (transaction, key)",
    );
    let events = rows.fetch(db).map_ok(|(number, id, event_type, key, version)| Committed {
        number,
        id,
        destination: Destination::of_type(&event_type),
        key,
        version,
    });
    Ok(events.try_collect().await?)
}
