//! The life of an import: it arrives, and is applied at once or waits for a person.

use sqlx::{PgPool, PgTransaction};
use tokio::sync::Mutex;

use super::layout::{self, File};
use super::roster::{self, Guide, Mapping, Person, Reading};
use super::{history, sync};
use crate::apps::hr::model::{Import, ImportId, ImportSource, ImportStatus, RosterLayout};
use crate::model::Timestamp;
use crate::outbox::{self, Actor, Error, clean_error};
use crate::table;

/// Imports queue here first, so that those which wait hold no connection and no parsed roster.
static TURN: Mutex<()> = Mutex::const_new(());

/// A roster as it arrived.
pub(crate) struct Upload {
    pub bytes: Vec<u8>,
    /// The encoding of a CSV file that has no BOM, such as `euc-kr`. UTF-8 if there is none.
    pub encoding: Option<String>,
    /// What a person says the columns hold.
    pub columns: Mapping,
    pub file_name: Option<String>,
    pub source: ImportSource,
    pub mode: Mode,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    /// Store the changes for a person to confirm.
    Preview,
    /// Apply the changes, unless they are a mass removal.
    Apply,
    /// Apply even a mass removal.
    Confirmed,
}

/// What the history says about how a roster came.
pub(super) struct Arrival<'a> {
    pub source: ImportSource,
    pub file_name: Option<String>,
    pub mode: Mode,
    pub scheduled_for: Option<Timestamp>,
    /// The preview whose file this is, read again.
    pub replaces: Option<ImportId>,
    pub by: &'a str,
}

/// What is stored about a file that has a header.
struct Found {
    layout: RosterLayout,
    is_chosen: bool,
    /// Only a preview's file is kept.
    file: Option<File>,
}

/// Gives the import, which has failed if the roster is refused.
pub(crate) async fn import(pool: &PgPool, upload: Upload, by: &str) -> Result<Import, Error> {
    let Upload { bytes: content, encoding, columns, file_name, source, mode } = upload;
    let arrival = Arrival { source, file_name, mode, scheduled_for: None, replaces: None, by };
    receive(pool, Ok(File { content, encoding }), columns, &arrival).await
}

/// Previews the file of an earlier preview again, with other columns.
pub(crate) async fn map_columns(
    pool: &PgPool,
    id: ImportId,
    columns: Mapping,
    by: &str,
) -> Result<Import, Error> {
    let file_name = history::find(pool, id).await?.file_name;
    let _room = table::room(None).await?;
    let gone = || Error::Conflict(format!("The file of import {id} is no longer kept. Upload it again."));
    let file = layout::file(pool, id).await?.ok_or_else(gone)?;
    let (source, mode) = (ImportSource::Console, Mode::Preview);
    let arrival = Arrival { source, file_name, mode, scheduled_for: None, replaces: Some(id), by };
    receive(pool, Ok(file), columns, &arrival).await
}

/// Imports a file, or records why there is none or it is refused.
pub(super) async fn receive(
    pool: &PgPool,
    file: Result<File, String>,
    chosen: Mapping,
    arrival: &Arrival<'_>,
) -> Result<Import, Error> {
    let _turn = TURN.lock().await;
    let file = match file {
        Ok(file) => file,
        Err(why) => return fail(pool, arrival, &why, None).await,
    };
    let today = sqlx::query_scalar("SELECT (now() AT TIME ZONE 'UTC')::date").fetch_one(pool).await?;
    let (is_chosen, is_preview) = (!chosen.is_empty(), arrival.mode == Mode::Preview);
    let guide =
        Guide { encoding: file.encoding.clone(), chosen, remembered: layout::remembered(pool).await?, today };
    let read = table::read_aside(move |asker| {
        (roster::read(&file.content, &guide, asker), is_preview.then_some(file))
    });
    let damaged = || (Reading::refused("The file is damaged, and cannot be read.".to_owned()), None);
    let (Reading { people, layout }, file) = read.await.unwrap_or_else(damaged);
    let found = layout.map(|layout| Found { layout, is_chosen, file });
    match people {
        Ok(people) => {
            let imported = take_in(pool, people, arrival, found).await;
            if imported.as_ref().is_err_and(|error| !error.is_unavailable()) {
                fail(pool, arrival, "The database refused the import, and nothing was changed.", None)
                    .await
                    .ok();
            }
            imported
        }
        Err(refusal) => fail(pool, arrival, &refusal, found).await,
    }
}

async fn take_in(
    pool: &PgPool,
    people: Vec<Person>,
    arrival: &Arrival<'_>,
    found: Option<Found>,
) -> Result<Import, Error> {
    let mut tx = begin(pool).await?;
    let id = record(&mut tx, arrival, None, found).await?;
    let is_mass_removal = sync::compare(&mut tx, id, people).await?;
    match arrival.mode {
        Mode::Preview => supersede(&mut tx, id, Outdated::One(arrival.replaces)).await?,
        Mode::Apply if is_mass_removal => {
            supersede(&mut tx, id, Outdated::HeldBefore).await?;
            set_status(&mut tx, id, ImportStatus::Held, None).await?;
            outbox::audit(&mut tx, &Actor::new(arrival.by), "import.hold", &format!("import {id}")).await?;
        }
        Mode::Apply => apply(&mut tx, id, None).await?,
        Mode::Confirmed => apply(&mut tx, id, Some(arrival.by)).await?,
    }
    commit(tx, id).await
}

async fn fail(
    pool: &PgPool,
    arrival: &Arrival<'_>,
    error: &str,
    found: Option<Found>,
) -> Result<Import, Error> {
    let mut tx = pool.begin().await?;
    let id = record(&mut tx, arrival, Some(&clean_error(error)), found).await?;
    commit(tx, id).await
}

/// Applies the stored changes of an import that waits.
pub(crate) async fn confirm(pool: &PgPool, id: ImportId, by: &str) -> Result<Import, Error> {
    let _turn = TURN.lock().await;
    let mut tx = begin(pool).await?;
    decide(&mut tx, id, by, "import.confirm").await?;
    apply(&mut tx, id, Some(by)).await?;
    commit(tx, id).await
}

pub(crate) async fn cancel(pool: &PgPool, id: ImportId, by: &str) -> Result<Import, Error> {
    let mut tx = pool.begin().await?;
    decide(&mut tx, id, by, "import.cancel").await?;
    set_status(&mut tx, id, ImportStatus::Cancelled, Some(by)).await?;
    sqlx::query("DELETE FROM hr.change WHERE import_id = $1").bind(id).execute(&mut *tx).await?;
    commit(tx, id).await
}

async fn begin(pool: &PgPool) -> sqlx::Result<PgTransaction<'static>> {
    let mut tx = pool
        .begin_with(
            "BEGIN ISOLATION LEVEL READ COMMITTED;
         SET LOCAL statement_timeout = '10min';
         SET LOCAL idle_in_transaction_session_timeout = '1min';
         SET LOCAL jit = off;
         SET LOCAL work_mem = '64MB'",
        )
        .await?;
    lock_employees(&mut tx).await.map(|()| tx)
}

/// Takes the lock that lets one transaction at a time read and change the employees, across all instances.
/// At READ COMMITTED, the statements after it see all that its last holder did.
pub(crate) async fn lock_employees(tx: &mut PgTransaction<'_>) -> sqlx::Result<()> {
    sqlx::query("SELECT pg_advisory_xact_lock(hashtext('sendoff hr import'))")
        .execute(&mut **tx)
        .await
        .map(drop)
}

async fn commit(mut tx: PgTransaction<'_>, id: ImportId) -> Result<Import, Error> {
    layout::drop_old_files(&mut tx).await?;
    let import = history::read(&mut tx, id).await?;
    tx.commit().await?;
    let (status, changes) = (import.status.as_str(), import.counts.total());
    // Whoever sent a refused roster is told why, and a command says that in one line.
    if import.status != ImportStatus::Failed {
        tracing::info!(import_id = id.0, status, changes, "import recorded");
    }
    Ok(import)
}

/// Adds the history row, as previewed or as failed.
async fn record(
    tx: &mut PgTransaction<'_>,
    arrival: &Arrival<'_>,
    error: Option<&str>,
    found: Option<Found>,
) -> Result<ImportId, Error> {
    let is_preview = arrival.mode == Mode::Preview;
    let file_name = arrival.file_name.as_deref().filter(|name| !name.trim().is_empty());
    let id = sqlx::query_scalar(
        "INSERT INTO hr.import (status, source, is_preview, scheduled_for, file_name, error, created_by)
         VALUES ($1, $2, $3, $4, left($5, 255), $6, $7)
         RETURNING id",
    )
    .bind(if error.is_some() { ImportStatus::Failed } else { ImportStatus::Previewed })
    .bind(arrival.source)
    .bind(is_preview)
    .bind(arrival.scheduled_for)
    .bind(file_name.map(clean_error))
    .bind(error)
    .bind(arrival.by)
    .fetch_one(&mut **tx)
    .await?;
    if let Some(Found { layout, is_chosen, file }) = found {
        layout::store(tx, id, layout, is_chosen, file).await?;
    }
    let action = match error {
        Some(_) => "import.refuse",
        None if is_preview => "import.preview",
        None => "import.run",
    };
    outbox::audit(tx, &Actor::new(arrival.by), action, &format!("import {id}")).await?;
    Ok(id)
}

/// Locks an import that waits for a decision, and audits that decision.
async fn decide(tx: &mut PgTransaction<'_>, id: ImportId, by: &str, action: &str) -> Result<(), Error> {
    sqlx::query("SELECT FROM hr.import WHERE id = $1 FOR NO KEY UPDATE").bind(id).execute(&mut **tx).await?;
    let Import { status, superseded_by, .. } = history::read(tx, id).await?;
    match status {
        status if status.is_open() => {
            outbox::audit(tx, &Actor::new(by), action, &format!("import {id}")).await
        }
        ImportStatus::Superseded => Err(Error::Conflict(format!(
            "Import {id} is superseded: things have changed since, with {}. Import the roster again to see \
             what it would change now.",
            superseded_by.map_or_else(|| "another import".to_owned(), |other| format!("import {other}"))
        ))),
        status => Err(Error::Conflict(format!("Import {id} is {}, and waits for nothing.", status.as_str()))),
    }
}

async fn apply(tx: &mut PgTransaction<'_>, id: ImportId, confirmed_by: Option<&str>) -> Result<(), Error> {
    let changed = sync::apply(tx, id).await?;
    set_status(tx, id, ImportStatus::Applied, confirmed_by).await?;
    Ok(supersede(tx, id, if changed > 0 { Outdated::All } else { Outdated::HeldBefore }).await?)
}

/// Which open imports another takes the place of. They stay true until the employees change, so one that is
/// still open can always be applied as it is stored.
#[derive(Clone, Copy, PartialEq)]
enum Outdated {
    /// The employees have changed.
    All,
    /// A later roster overrules one that is held, and an earlier one does not.
    HeldBefore,
    One(Option<ImportId>),
}

async fn supersede(tx: &mut PgTransaction<'_>, by: ImportId, outdated: Outdated) -> sqlx::Result<()> {
    sqlx::query(
        "WITH superseded AS (
             UPDATE hr.import SET status = 'superseded', updated_at = clock_timestamp()
             WHERE status IN ('previewed', 'held') AND ($2 OR ($3 AND status = 'held' AND id < $1) OR id = $4)
             RETURNING id
         ),
         named AS (INSERT INTO hr.import_successor (import_id, superseded_by) SELECT id, $1 FROM superseded)
         DELETE FROM hr.change WHERE import_id = ANY (ARRAY(SELECT id FROM superseded))",
    )
    .bind(by)
    .bind(outdated == Outdated::All)
    .bind(outdated == Outdated::HeldBefore)
    .bind(if let Outdated::One(id) = outdated { id } else { None })
    .execute(&mut **tx)
    .await
    .map(drop)
}

async fn set_status(
    tx: &mut PgTransaction<'_>,
    id: ImportId,
    status: ImportStatus,
    by: Option<&str>,
) -> sqlx::Result<()> {
    let update =
        "UPDATE hr.import SET status = $2, decided_by = $3, updated_at = clock_timestamp() WHERE id = $1";
    sqlx::query(update).bind(id).bind(status).bind(by).execute(&mut **tx).await.map(drop)
}
