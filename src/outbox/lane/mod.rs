//! Transactions on lanes. Whoever changes an existing delivery locks its lane's row first, in a statement
//! of its own, so that the statements after it see all that the previous holder did.

use std::collections::BTreeSet;
use std::time::Duration;

use sqlx::{AssertSqlSafe, Executor, PgPool, PgTransaction, Row};

/// How long a person's action may sit idle with a lane locked before PostgreSQL ends it.
pub(super) const IDLE_LIMIT: Duration = Duration::from_secs(5);

/// The delivery tables swing between empty and huge. A plan made from the statistics of an empty one
/// scans or sorts it whole, and is kept through the burst that follows, so only index scans are allowed.
pub(super) const PIN_PLANS: &str = "SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; \
    SET LOCAL enable_sort = off; SET LOCAL enable_memoize = off; SET LOCAL jit = off; SET LOCAL plan_cache_mode = force_generic_plan; \
    SET LOCAL statement_timeout = '30s'";

/// Begins a transaction for the engine's own writes. If the process freezes inside it, PostgreSQL frees
/// its locks after `idle_limit`.
pub(super) async fn begin(pool: &PgPool, idle_limit: Duration) -> sqlx::Result<PgTransaction<'static>> {
    let begin = || pool.begin_with(opening("READ COMMITTED", idle_limit, PIN_PLANS));
    for _ in 0..pool.size() {
        let mut tx = begin().await?;
        if !leaves_read_only_node(&mut tx).await? {
            return Ok(tx);
        }
    }
    begin().await
}

/// Ends the transaction's connection if it is on a read-only node, and says whether it did.
///
/// After a failover such a connection still answers a pool's ping, so the pool would keep it. Only the
/// server can end it from inside a transaction, and that also rids a pooler of it. A young one is kept,
/// or every try would log in again for as long as no node takes writes.
async fn leaves_read_only_node(tx: &mut PgTransaction<'_>) -> sqlx::Result<bool> {
    if tx.fetch_one("SHOW transaction_read_only").await?.try_get::<&str, _>(0)? == "off" {
        return Ok(false);
    }
    let end = "SELECT pg_terminate_backend(pid) FROM pg_stat_get_activity(pg_backend_pid())
               WHERE backend_start < now() - interval '2 seconds'";
    Ok(!matches!(tx.fetch_optional(end).await, Ok(None)))
}

/// The statements that begin a transaction. Settings are made inside it, so they reach no other user of the pool or
/// of a pooler.
pub(super) fn opening(
    isolation: &'static str,
    idle_limit: Duration,
    settings: &str,
) -> AssertSqlSafe<String> {
    let idle_ms = idle_limit.as_millis();
    AssertSqlSafe(format!(
        "BEGIN ISOLATION LEVEL {isolation}; SET LOCAL idle_in_transaction_session_timeout = {idle_ms}; {settings}"
    ))
}

/// Locks lanes, each given by its destination and its number.
///
/// Handlers' lanes come first. The wait for one may be long, and no sink should stand still meanwhile.
pub(super) async fn lock(tx: &mut PgTransaction<'_>, lanes: Vec<(i32, i16)>) -> sqlx::Result<()> {
    let (destinations, lanes): (Vec<_>, Vec<_>) = BTreeSet::from_iter(lanes).into_iter().unzip();
    let lock = sqlx::query(
        "SELECT FROM outbox.lane WHERE (destination_id, lane) IN (SELECT * FROM unnest($1::integer[], $2::smallint[]))
         ORDER BY (SELECT NOT outbox.is_handler(kind, version) FROM outbox.destination WHERE id = destination_id), destination_id, lane
         FOR NO KEY UPDATE",
    );
    lock.bind(destinations).bind(lanes).execute(&mut **tx).await.map(drop)
}

/// For each key whose held deliveries start with shelved ones, makes up to that many of them ready.
///
/// Calling this whenever a key's last ready delivery goes is what keeps shelved ones from being stranded.
/// An extra call is harmless: ready deliveries go in order of position.
pub(super) async fn unshelve<'a>(
    tx: &mut PgTransaction<'_>,
    destination_id: i32,
    keys: impl IntoIterator<Item = (&'a str, i32)>,
) -> sqlx::Result<()> {
    let (keys, counts): (Vec<&str>, Vec<i32>) = keys.into_iter().unzip();
    if !keys.is_empty() {
        let unshelve = sqlx::query(include_str!("unshelve.sql")).bind(destination_id).bind(keys).bind(counts);
        unshelve.execute(&mut **tx).await?;
    }
    Ok(())
}
