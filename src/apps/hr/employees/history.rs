use std::time::Duration;

use sqlx::types::Json;
use sqlx::{FromRow, PgConnection, PgPool};

use super::layout;
use crate::apps::hr::model::{Change, ChangeKind, Employee, HrStatus, Import, ImportId};
use crate::apps::hr::roll::ByNumber;
use crate::model::{Page, PageRequest};
use crate::outbox::{Error, Keyset};

/// Lists imports, newest first.
pub(crate) async fn imports(pool: &PgPool, page: &PageRequest) -> Result<Page<Import>, Error> {
    let keyset = Keyset::new(page)?;
    let select = sqlx::query_as(
        "SELECT * FROM hr.import LEFT JOIN hr.import_successor ON import_id = id
         WHERE id < $1 ORDER BY id DESC LIMIT $2",
    );
    let rows: Vec<Import> = select.bind(keyset.before).bind(keyset.limit + 1).fetch_all(pool).await?;
    Ok(keyset.page(rows, |import| import.id.0))
}

pub(crate) async fn find(pool: &PgPool, id: ImportId) -> Result<Import, Error> {
    read(&mut *pool.acquire().await?, id).await
}

pub(super) async fn read(database: &mut PgConnection, id: ImportId) -> Result<Import, Error> {
    let select = "SELECT * FROM hr.import LEFT JOIN hr.import_successor ON import_id = id WHERE id = $1";
    let import: Option<Import> = sqlx::query_as(select).bind(id).fetch_optional(&mut *database).await?;
    let import = import.ok_or_else(|| Error::NotFound(format!("There is no import {id}.")))?;
    Ok(Import { layout: layout::find(database, id).await?, ..import })
}

/// Lists an import's changes by employee number, which is also the cursor.
pub(crate) async fn changes(
    pool: &PgPool,
    id: ImportId,
    kind: Option<ChangeKind>,
    page: &PageRequest,
) -> Result<Page<Change>, Error> {
    #[derive(FromRow)]
    struct Row {
        kind: ChangeKind,
        #[sqlx(flatten)]
        after: Employee,
        before: Option<Json<Employee>>,
    }
    let range = ByNumber::new(page)?;
    find(pool, id).await?;
    let rows: Vec<Row> = sqlx::query_as(
        "SELECT * FROM hr.change
         WHERE import_id = $1 AND employee_no > $2 AND kind = coalesce($3, kind)
         ORDER BY employee_no
         LIMIT $4",
    )
    .bind(id)
    .bind(range.after)
    .bind(kind)
    .bind(range.limit + 1)
    .fetch_all(pool)
    .await?;
    let change = |Row { kind, after, before }| Change {
        employee_no: after.employee_no.clone(),
        kind,
        before: before.map(|Json(before)| before),
        after: (kind != ChangeKind::Removed).then_some(after),
    };
    Ok(range.page(rows.into_iter().map(change).collect(), |last| &last.employee_no))
}

pub(crate) async fn status(pool: &PgPool) -> Result<HrStatus, Error> {
    let mut tx = pool.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await?;
    let latest = sqlx::query_as(
        "SELECT *, NULL::bigint AS superseded_by FROM hr.import
         WHERE status = 'applied' OR (NOT is_preview AND status <> 'superseded')
         ORDER BY updated_at DESC
         LIMIT 1",
    );
    let held = sqlx::query_as("SELECT *, NULL::bigint AS superseded_by FROM hr.import WHERE status = 'held'");
    let schedule = sqlx::query_as(
        "SELECT cron, time_zone, due_at, due_at < now() - interval '15 minutes' AS is_overdue FROM hr.schedule",
    );
    let status = HrStatus {
        latest: latest.fetch_optional(&mut *tx).await?,
        held: held.fetch_optional(&mut *tx).await?,
        schedule: schedule.fetch_optional(&mut *tx).await?,
    };
    tx.commit().await?;
    Ok(status)
}

/// Deletes the changes of the imports that were applied over `age` ago, one import at a time. Their counts stay.
pub(crate) async fn purge_changes(pool: &PgPool, age: Duration) -> Result<(), Error> {
    let old = sqlx::query_scalar(
        "SELECT id FROM hr.import
         WHERE status = 'applied' AND updated_at < now() - make_interval(secs => $1)
           AND EXISTS (SELECT FROM hr.change WHERE import_id = id)",
    );
    let old: Vec<ImportId> = old.bind(age.as_secs_f64()).fetch_all(pool).await?;
    for id in old {
        let mut tx = pool.begin_with("BEGIN; SET LOCAL statement_timeout = '10min'").await?;
        sqlx::query("DELETE FROM hr.change WHERE import_id = $1").bind(id).execute(&mut *tx).await?;
        tx.commit().await?;
    }
    Ok(())
}
