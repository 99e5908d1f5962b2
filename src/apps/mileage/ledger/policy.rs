//! Policies. Saving one adds a version, and the database subscribes the destination to its type.

use sqlx::{AssertSqlSafe, PgPool, PgTransaction};

use super::{draft_faults, snapshot};
use crate::apps::mileage::model::{Policy, PolicyDraft};
use crate::model::{Page, PageRequest, Timestamp};
use crate::outbox::{Error, Keyset};

/// The handler shares this lock and a save has it alone. An event created after a version begins therefore
/// never earns by the version before, because the save had not yet committed.
pub(super) const LOCK: &str = "hashtext('sendoff mileage policies')";

macro_rules! versions {
    ($select:literal) => {
        sqlx::query_as(concat!(include_str!("sql/policies.sql"), $select))
    };
}

/// The latest version of each policy, newest policy first.
pub(crate) async fn policies(pool: &PgPool, page: &PageRequest) -> Result<Page<Policy>, Error> {
    let keyset = Keyset::new(page)?;
    let mut tx = snapshot(pool).await?;
    let rows = versions!(
        "SELECT DISTINCT ON (id) * FROM versions WHERE id < $1 ORDER BY id DESC, version DESC LIMIT $2"
    );
    let rows = rows.bind(keyset.before).bind(keyset.limit + 1).fetch_all(&mut *tx).await?;
    tx.commit().await?;
    Ok(keyset.page(rows, |policy: &Policy| policy.id))
}

/// For each of a page of policies, the version in force and those to come, or else its latest.
pub(crate) async fn current_versions(pool: &PgPool, page: &PageRequest) -> Result<Page<Policy>, Error> {
    let Page { items: latest, next_cursor } = policies(pool, page).await?;
    let mut tx = snapshot(pool).await?;
    let current = versions!(
        "SELECT * FROM versions WHERE version = version_in_force OR next_due_at IS NOT NULL ORDER BY version"
    );
    let current: Vec<Policy> = current.fetch_all(&mut *tx).await?;
    tx.commit().await?;
    let shown = |latest: Policy| {
        let versions: Vec<_> = current.iter().filter(|version| version.id == latest.id).cloned().collect();
        if versions.is_empty() { vec![latest] } else { versions }
    };
    Ok(Page { items: latest.into_iter().flat_map(shown).collect(), next_cursor })
}

/// The versions of one policy, latest first.
pub(crate) async fn policy_versions(
    pool: &PgPool,
    id: i64,
    page: &PageRequest,
) -> Result<Page<Policy>, Error> {
    let keyset = Keyset::new(page)?;
    let mut tx = snapshot(pool).await?;
    latest(&mut tx, id).await?;
    let rows =
        versions!("SELECT * FROM versions WHERE id = $1 AND version < $2 ORDER BY version DESC LIMIT $3");
    let rows = rows.bind(id).bind(keyset.before).bind(keyset.limit + 1).fetch_all(&mut *tx).await?;
    tx.commit().await?;
    Ok(keyset.page(rows, |policy: &Policy| policy.version.into()))
}

/// When a version begins if its draft does not say.
#[derive(Clone, Copy)]
pub(crate) enum Start {
    Now,
    /// Now, or when the version before does, if that is later.
    NotBeforeTheLast,
}

/// Saves a new policy, or the next version of policy `id`.
pub(crate) async fn save_policy(
    tx: &mut PgTransaction<'_>,
    id: Option<i64>,
    draft: &PolicyDraft,
    start: Start,
    actor: &str,
) -> Result<Policy, Error> {
    let faults: Vec<_> =
        draft_faults(draft).into_iter().map(|(field, fault)| format!("`{field}`: {fault}")).collect();
    if !faults.is_empty() {
        return Err(Error::Invalid(faults.join(" ")));
    }
    let now = lock(tx).await?;
    let before = match id {
        Some(id) => Some(latest(tx, id).await?),
        None => None,
    };
    if let Some(Policy { event_type, version, .. }) = &before {
        if *event_type != draft.event_type {
            return Err(Error::Invalid(format!(
                "This policy is for {event_type}. Add another for another type."
            )));
        }
        if draft.replaces_version.is_some_and(|seen| seen != *version) {
            return Err(Error::Conflict(format!(
                "Someone has saved version {version} meanwhile. Read it first."
            )));
        }
    }
    let from = draft.in_force_from.unwrap_or(match (start, &before) {
        (Start::NotBeforeTheLast, Some(before)) => before.in_force_from.max(now),
        _ => now,
    });
    if draft.in_force_until.is_some_and(|until| until <= from) {
        return Err(Error::Invalid("The period must end after it begins.".to_owned()));
    }
    let insert = sqlx::query_scalar(
        "INSERT INTO mileage.policy (
             first_id, version, name, event_type, member_field, member_prefix, points, amount_field, per_amount,
             once_per, reference_field, expires_after_days, in_force_from, in_force_until, saved_by
         ) VALUES ($1, $2, $3, $4, $5, coalesce($6, ''), $7, $8, $9, $10, $11, $12, $13, $14, $15)
         RETURNING coalesce(first_id, id)",
    )
    .bind(id)
    .bind(before.map_or(1, |before| before.version + 1))
    .bind(&draft.name)
    .bind(&draft.event_type)
    .bind(&draft.member_field)
    .bind(&draft.member_prefix)
    .bind(draft.points)
    .bind(&draft.amount_field)
    .bind(draft.per_amount)
    .bind(draft.once_per)
    .bind(&draft.reference_field)
    .bind(draft.expires_after_days)
    .bind(from)
    .bind(draft.in_force_until)
    .bind(actor);
    let id = insert.fetch_one(&mut **tx).await?;
    latest(tx, id).await
}

/// Adds a version under which no event from now on earns.
pub(crate) async fn end_policy(tx: &mut PgTransaction<'_>, id: i64, actor: &str) -> Result<Policy, Error> {
    let now = lock(tx).await?;
    let before = latest(tx, id).await?;
    if before.in_force_until.is_some_and(|until| until <= now) {
        return Err(Error::Conflict(format!("Policy {id} has already ended.")));
    }
    let insert = sqlx::query(
        "INSERT INTO mileage.policy (
             first_id, version, name, event_type, member_field, member_prefix, points, amount_field, per_amount,
             once_per, reference_field, expires_after_days, in_force_from, in_force_until, saved_by
         )
         SELECT $1, version + 1, name, event_type, member_field, member_prefix, points, amount_field, per_amount,
                once_per, reference_field, expires_after_days, $3, $3, $4
         FROM mileage.policy WHERE coalesce(first_id, id) = $1 AND version = $2",
    );
    insert.bind(id).bind(before.version).bind(now).bind(actor).execute(&mut **tx).await?;
    latest(tx, id).await
}

/// Gives the time at which it had the lock.
async fn lock(tx: &mut PgTransaction<'_>) -> sqlx::Result<Timestamp> {
    let lock = format!("SELECT clock_timestamp() FROM pg_advisory_xact_lock({LOCK})");
    sqlx::query_scalar(AssertSqlSafe(lock)).fetch_one(&mut **tx).await
}

async fn latest(tx: &mut PgTransaction<'_>, id: i64) -> Result<Policy, Error> {
    let latest = versions!("SELECT * FROM versions WHERE id = $1 ORDER BY version DESC LIMIT 1").bind(id);
    latest
        .fetch_optional(&mut **tx)
        .await?
        .ok_or_else(|| Error::NotFound(format!("There is no policy {id}.")))
}
