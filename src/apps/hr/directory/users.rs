use serde::Deserialize;
use sqlx::PgTransaction;

use crate::apps::hr::model::ChangeKind;
use crate::outbox::{Event, Failure, Handler};

#[derive(Default, Deserialize)]
#[serde(expecting = "an object that holds an employee")]
struct User {
    employee_no: String,
    name: String,
    email: String,
    department: String,
    is_admin: bool,
    version: i64,
    #[serde(skip)]
    is_removed: bool,
}

/// Brings each user up to the newest version among the events, and ignores older ones.
pub(crate) struct Users;

impl Handler for Users {
    async fn handle(&self, tx: &mut PgTransaction<'_>, events: &[Event]) -> Result<(), Failure> {
        let users = events.iter().map(user_of).collect::<Result<Vec<_>, _>>()?;
        let texts = |field: fn(&User) -> &str| users.iter().map(field).collect::<Vec<_>>();
        sqlx::query(include_str!("apply.sql"))
            .bind(texts(|user| &user.employee_no))
            .bind(texts(|user| &user.name))
            .bind(texts(|user| &user.email))
            .bind(texts(|user| &user.department))
            .bind(users.iter().map(|user| user.is_admin).collect::<Vec<_>>())
            .bind(users.iter().map(|user| user.is_removed).collect::<Vec<_>>())
            .bind(users.iter().map(|user| user.version).collect::<Vec<_>>())
            .bind(events.iter().map(|event| event.id.0).collect::<Vec<_>>())
            .execute(&mut **tx)
            .await?;
        Ok(())
    }
}

fn user_of(event: &Event) -> Result<User, Failure> {
    let kind = event.event_type.strip_prefix("employee.").and_then(|kind| kind.parse().ok());
    let unknown = || Failure::Reject(format!("The directory has no rule for {} events.", event.event_type));
    let kind: ChangeKind = kind.ok_or_else(unknown)?;
    let user: User = event.parse()?;
    if user.employee_no.is_empty() || user.version < 1 {
        return Err(Failure::Reject(
            "The payload needs an employee_no, and a version of 1 or more.".to_owned(),
        ));
    }
    Ok(match kind {
        ChangeKind::Removed => {
            User { employee_no: user.employee_no, version: user.version, is_removed: true, ..User::default() }
        }
        _ => user,
    })
}
