//! The log's tail and its batches. `docs/architecture.md` has the picture.

mod compact;

use std::time::{Duration, Instant};

use sqlx::{AssertSqlSafe, PgConnection, PgPool, PgTransaction, Row};

pub(super) use self::compact::compact;
use super::Error;
use super::error::{has_code, is_timeout};
use crate::model::DeliveryId;

/// How long a person waits for the router: for a list, and for an action that must cover every event.
const BRIEF_LIMIT: Duration = Duration::from_millis(300);
const CATCH_UP_LIMIT: Duration = Duration::from_secs(3);

/// Opens a statement that takes the deliveries in `$1`, in rising order, out of their ready batches, as `member`.
macro_rules! taking {
    ($rest:expr) => {
        concat!(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/outbox/log/take.sql")), $rest)
    };
}
pub(super) use taking;

/// Work that is no one destination's. Rounds and nudges name it by these numbers, in place of a destination's id.
#[derive(Clone, Copy)]
pub(crate) enum Topic {
    Backfills = -2,
    #[cfg_attr(not(feature = "ssr"), allow(dead_code))]
    Definitions = -3,
}

/// Has the next round tell every relay that these destinations or [`Topic`]s have work.
pub(super) async fn nudge(tx: &mut PgTransaction<'_>, ids: &[i32]) -> sqlx::Result<()> {
    let nudge =
        sqlx::query("INSERT INTO outbox.nudge (destination_id) SELECT DISTINCT unnest($1::integer[])");
    nudge.bind(ids).execute(&mut **tx).await.map(drop)
}

/// What a call to the router found.
#[derive(sqlx::FromRow)]
pub(super) struct Round {
    pub latest: i64,
    pub has_more: bool,
    /// The destinations that have had work since the round that the caller knew. `None` stands for any.
    pub news: Option<Vec<i32>>,
}

/// Routes the next part of the tail, in one round trip.
pub(super) async fn route(
    conn: &mut PgConnection,
    seen: Option<i64>,
    close_gaps: bool,
) -> sqlx::Result<Round> {
    let seen = seen.map_or("NULL".to_owned(), |seen| seen.to_string());
    // Whatever depends on a round commits after it, and so flushes it too.
    let route = format!(
        "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL synchronous_commit = off;
         SET LOCAL statement_timeout = '30s'; SELECT * FROM outbox.route({seen}, {close_gaps})"
    );
    // Only the end of the answer tells that it has committed.
    sqlx::FromRow::from_row(&sqlx::raw_sql(AssertSqlSafe(route)).fetch_all(conn).await?[0])
}

/// Routes a round if any event waits for that, and says whether all that were committed before the call now are.
pub(super) async fn is_routed(pool: &PgPool) -> sqlx::Result<bool> {
    let route = "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL synchronous_commit = off;
         SET LOCAL statement_timeout = '3s'; SET LOCAL enable_seqscan = off; SET LOCAL jit = off;
         SELECT CASE
             WHEN EXISTS (SELECT FROM outbox.tail) OR outbox.is_set_back((SELECT ahead FROM outbox.round ORDER BY number DESC LIMIT 1))
             THEN NOT (outbox.route()).has_more ELSE true
         END";
    sqlx::raw_sql(route).fetch_all(pool).await?[0].try_get(0)
}

/// Gives the delayed events that have come due their positions. No destination is sent one before that.
pub(super) async fn place_delayed(pool: &PgPool) -> sqlx::Result<()> {
    let place = "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL synchronous_commit = off;
         SET LOCAL statement_timeout = '30s'; SELECT outbox.place_delayed()";
    sqlx::raw_sql(place).execute(pool).await.map(drop)
}

/// Routes the events that have been committed, so that their deliveries can be listed and changed though no relay runs,
/// and says whether they all are. It leaves a backlog to the relays, and routes nothing on a standby or a full disk.
pub(crate) async fn route_briefly(pool: &PgPool) -> Result<bool, Error> {
    match route_for(pool, BRIEF_LIMIT).await {
        Err(error) if has_code(&error, &["25006", "53100"]) => Ok(false),
        routed => Ok(routed?),
    }
}

/// The same, but it is an error if any are left.
pub(super) async fn catch_up(pool: &PgPool) -> Result<(), Error> {
    let backlog =
        || Error::TimedOut("The latest events are still being routed. Try again in a moment.".to_owned());
    route_for(pool, CATCH_UP_LIMIT).await?.then_some(()).ok_or_else(backlog)
}

async fn route_for(pool: &PgPool, limit: Duration) -> sqlx::Result<bool> {
    let began_at = Instant::now();
    while began_at.elapsed() < limit {
        match is_routed(pool).await {
            Ok(false) => {}
            Err(error) if is_timeout(&error) => break,
            routed => return routed,
        }
    }
    Ok(false)
}

/// Gives each of these deliveries that is in a ready batch a row of its own, which can then change. Their lanes must
/// be locked.
pub(super) async fn unpack(
    tx: &mut PgTransaction<'_>,
    mut ids: Vec<DeliveryId>,
    state: &'static str,
) -> sqlx::Result<()> {
    ids.sort_unstable();
    if !ids.is_empty() {
        sqlx::query(taking!(include_str!("unpack.sql"))).bind(ids).bind(state).execute(&mut **tx).await?;
    }
    Ok(())
}
