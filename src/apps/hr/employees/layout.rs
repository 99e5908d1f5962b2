//! How files were read: the layouts, the mappings that are remembered, and the files of recent previews.

use sqlx::types::Json;
use sqlx::{PgConnection, PgPool};

use crate::apps::hr::model::{ImportId, RosterColumn, RosterLayout};

const MAX_REMEMBERED: i64 = 20;
const MAX_KEPT_FILES: i64 = 3;

/// A file as it arrived.
#[derive(sqlx::FromRow)]
pub(super) struct File {
    pub content: Vec<u8>,
    pub encoding: Option<String>,
}

/// Stores a layout for good. Its sample values are kept only with the `file`, and for as long.
pub(super) async fn store(
    database: &mut PgConnection,
    id: ImportId,
    mut layout: RosterLayout,
    is_chosen: bool,
    file: Option<File>,
) -> sqlx::Result<()> {
    if let Some(File { content, encoding }) = file {
        sqlx::query(
            "INSERT INTO hr.import_file (import_id, content, encoding, layout) VALUES ($1, $2, $3, $4::json)",
        )
        .bind(id)
        .bind(content)
        .bind(encoding.as_deref().map(crate::outbox::clean_error))
        .bind(Json(RosterLayout { can_map: true, ..layout.clone() }))
        .execute(&mut *database)
        .await?;
    }
    layout.columns.iter_mut().for_each(|column| column.samples.clear());
    let insert = "INSERT INTO hr.import_layout (import_id, layout, is_chosen) VALUES ($1, $2::json, $3)";
    sqlx::query(insert).bind(id).bind(Json(layout)).bind(is_chosen).execute(database).await.map(drop)
}

pub(super) async fn find(database: &mut PgConnection, id: ImportId) -> sqlx::Result<Option<RosterLayout>> {
    let select = sqlx::query_scalar(
        "SELECT coalesce(file.layout, kept.layout)::jsonb
         FROM hr.import_layout AS kept LEFT JOIN hr.import_file AS file USING (import_id)
         WHERE import_id = $1",
    );
    let layout: Option<Json<RosterLayout>> = select.bind(id).fetch_optional(database).await?;
    Ok(layout.map(|Json(layout)| layout))
}

pub(super) async fn file(pool: &PgPool, id: ImportId) -> sqlx::Result<Option<File>> {
    let select = sqlx::query_as("SELECT content, encoding FROM hr.import_file WHERE import_id = $1");
    select.bind(id).fetch_optional(pool).await
}

/// A mapping counts from when its import is applied, so that one which is only tried changes no other import.
pub(super) async fn remembered(pool: &PgPool) -> sqlx::Result<Vec<Vec<RosterColumn>>> {
    let select = sqlx::query_scalar(
        "SELECT (layout -> 'columns')::jsonb FROM hr.import_layout JOIN hr.import ON id = import_id
         WHERE is_chosen AND status = 'applied'
         GROUP BY 1 ORDER BY max(updated_at) DESC LIMIT $1",
    );
    let mappings: Vec<Json<Vec<RosterColumn>>> = select.bind(MAX_REMEMBERED).fetch_all(pool).await?;
    Ok(mappings.into_iter().map(|Json(columns)| columns).collect())
}

/// Keeps only the files of the latest previews that wait, or were refused since the last import was applied.
pub(super) async fn drop_old_files(database: &mut PgConnection) -> sqlx::Result<()> {
    let delete = sqlx::query(
        "DELETE FROM hr.import_file WHERE import_id IN (
             SELECT import_id FROM hr.import_file
             WHERE import_id NOT IN (
                 SELECT id FROM hr.import_file JOIN hr.import AS own ON id = import_id
                 WHERE status = 'previewed' OR status = 'failed' AND NOT EXISTS (
                     SELECT FROM hr.import WHERE status = 'applied' AND updated_at > own.updated_at
                 )
                 ORDER BY id DESC LIMIT $1
             )
             FOR UPDATE SKIP LOCKED
         )",
    );
    delete.bind(MAX_KEPT_FILES).execute(database).await.map(drop)
}
