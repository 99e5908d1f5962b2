//! Works out what a roster changes, and applies that. The caller holds the import lock.

use std::collections::HashMap;

use serde::Serialize;
use sqlx::{FromRow, PgTransaction};

use super::roster::Person;
use crate::apps::hr::model::{ChangeKind, Employee, ImportId};
use crate::outbox::{self, Error, NewEvent};

const EVENTS_PER_STATEMENT: usize = 5000;

#[derive(FromRow, Serialize)]
struct Payload {
    #[serde(flatten)]
    #[sqlx(flatten)]
    employee: Employee,
    import_id: ImportId,
    #[serde(skip)]
    kind: ChangeKind,
}

/// Stores the import's changes and their counts, and says whether they are a mass removal.
pub(super) async fn compare(
    tx: &mut PgTransaction<'_>,
    id: ImportId,
    mut people: Vec<Person>,
) -> sqlx::Result<bool> {
    restore_zeros(tx, &mut people).await?;
    let texts = |field: fn(&Person) -> &str| people.iter().map(field).collect::<Vec<_>>();
    sqlx::query_scalar(include_str!("compare.sql"))
        .bind(id)
        .bind(texts(|person| &person.employee_no))
        .bind(texts(|person| &person.name))
        .bind(texts(|person| &person.email))
        .bind(texts(|person| &person.department))
        .bind(people.iter().map(|person| person.is_admin).collect::<Vec<_>>())
        .fetch_one(&mut **tx)
        .await
}

/// A spreadsheet that opens a CSV file drops the leading zeros of every number. So in a roster that has
/// none, 101 is the stored 00101, provided that it could be nobody else.
async fn restore_zeros(tx: &mut PgTransaction<'_>, people: &mut [Person]) -> sqlx::Result<()> {
    if people.iter().any(|person| person.employee_no.starts_with('0')) {
        return Ok(());
    }
    let padded: Vec<(String, String)> = sqlx::query_as(
        "SELECT ltrim(employee_no, '0'), min(employee_no) FROM hr.employee
         WHERE employee_no ~ '^[0-9]+$' AND (employee_no LIKE '0%' OR NOT is_removed)
         GROUP BY 1
         HAVING count(*) = 1 AND min(employee_no) LIKE '0%'",
    )
    .fetch_all(&mut **tx)
    .await?;
    let mut padded: HashMap<_, _> = padded.into_iter().collect();
    for person in people {
        if let Some(number) = padded.remove(&person.employee_no) {
            person.employee_no = number;
        }
    }
    Ok(())
}

/// Writes the stored changes to the employees, enqueues an event for each, and gives their number.
pub(super) async fn apply(tx: &mut PgTransaction<'_>, id: ImportId) -> Result<usize, Error> {
    sqlx::query(
        "INSERT INTO hr.employee (employee_no, name, email, department, is_admin, is_removed, version)
         SELECT employee_no, name, email, department, is_admin, kind = 'removed', version
         FROM hr.change WHERE import_id = $1
         ON CONFLICT (employee_no) DO UPDATE
         SET name = excluded.name, email = excluded.email, department = excluded.department,
             is_admin = excluded.is_admin, is_removed = excluded.is_removed, version = excluded.version,
             updated_at = now()",
    )
    .bind(id)
    .execute(&mut **tx)
    .await?;

    let payloads: Vec<Payload> = sqlx::query_as(
        "SELECT employee_no, name, email, department, is_admin, version, import_id, kind
         FROM hr.change WHERE import_id = $1 ORDER BY employee_no",
    )
    .bind(id)
    .fetch_all(&mut **tx)
    .await?;
    for payloads in payloads.chunks(EVENTS_PER_STATEMENT) {
        let events = payloads.iter().map(event).collect::<Result<Vec<_>, _>>()?;
        outbox::enqueue_all(tx, &events).await?;
    }
    Ok(payloads.len())
}

fn event(payload: &Payload) -> Result<NewEvent, Error> {
    let event = NewEvent::new(format!("employee.{}", payload.kind.as_str()), payload)?;
    Ok(event.key(super::event_key(&payload.employee.employee_no)))
}
