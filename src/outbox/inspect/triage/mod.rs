//! Finding out what is wrong: failures by cause, the keys that they block, and events that nobody takes.

use sqlx::PgPool;

use super::keyset::{Keyset, Ranking};
use super::search;
use crate::model::{BlockedKey, FailureGroup, Page, PageRequest, UnroutedGroup};
use crate::outbox::{Error, refuse_nul};

static FAILURES: Ranking<Ranked> = Ranking::new();
static UNROUTED: Ranking<UnroutedGroup> = Ranking::new();

/// A group without its example, which is long, may be erased, and is read only for the page that shows it.
#[derive(sqlx::FromRow)]
struct Ranked {
    #[sqlx(flatten)]
    group: FailureGroup,
    latest_id: i64,
}

/// Groups FAILED deliveries by cause, largest group first.
pub async fn failure_groups(
    pool: &PgPool,
    destination: Option<&str>,
    page: &PageRequest,
) -> Result<Page<FailureGroup>, Error> {
    refuse_nul([destination])?;
    let read = |skip: i64, count: i64| async move {
        let query = sqlx::query_as(include_str!("failure_groups.sql")).bind(destination).bind(skip);
        query.bind(count).fetch_all(&mut *search::begin(pool).await?).await.map_err(search::explain)
    };
    let Page { items, next_cursor } = FAILURES.page(destination, page, read).await?;

    let latest: Vec<i64> = items.iter().map(|ranked| ranked.latest_id).collect();
    let query = sqlx::query_as(include_str!("failure_examples.sql")).bind(latest).persistent(false);
    let examples: Vec<(String, String)> =
        query.fetch_all(&mut *search::begin(pool).await?).await.map_err(search::explain)?;
    let complete = |(Ranked { group, .. }, (example, pattern))| FailureGroup { example, pattern, ..group };
    Ok(Page { items: items.into_iter().zip(examples).map(complete).collect(), next_cursor })
}

/// Lists the keys whose deliveries wait behind a failure, newest blocker first.
pub async fn blocked_keys(pool: &PgPool, page: &PageRequest) -> Result<Page<BlockedKey>, Error> {
    let keyset = Keyset::new(page)?;
    let query = sqlx::query_as(include_str!("blocked_keys.sql")).bind(keyset.before).bind(keyset.limit + 1);
    let mut tx = search::begin_routed(pool).await?;
    search::look_up(&mut tx).await?;
    if !keyset.is_first() {
        search::allow_sorting(&mut tx, false).await?;
    }
    let rows: Vec<BlockedKey> = query.persistent(false).fetch_all(&mut *tx).await.map_err(search::explain)?;
    Ok(keyset.page(rows, |row| row.blocker.0))
}

/// Groups unrouted events by type, largest group first.
pub async fn unrouted(pool: &PgPool, page: &PageRequest) -> Result<Page<UnroutedGroup>, Error> {
    let read = |skip: i64, count: i64| async move {
        let query = sqlx::query_as(include_str!("unrouted.sql"));
        query
            .bind(skip)
            .bind(count)
            .fetch_all(&mut *search::begin_routed(pool).await?)
            .await
            .map_err(search::explain)
    };
    UNROUTED.page(None, page, read).await
}
