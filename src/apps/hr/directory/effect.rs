//! What the directory holds for an event's employee, for the event's timeline.

use serde::Deserialize;
use sqlx::PgPool;

use super::{Remote, stored_user};
use crate::model::{Moment, Step};
use crate::outbox::Error;

/// Gives nothing for a payload that names no employee, such as one that was erased.
pub(crate) async fn effect_of(
    pool: &PgPool,
    remote: Option<&Remote>,
    payload: &str,
) -> Result<Option<Moment>, Error> {
    #[derive(Deserialize)]
    struct Subject {
        employee_no: String,
        version: i64,
    }
    let Ok(Subject { employee_no, version: event_version }) = serde_json::from_str(payload) else {
        return Ok(None);
    };
    let stored = match remote {
        Some(remote) => remote.stored_user(&employee_no).await?,
        None => stored_user(pool, &employee_no).await?,
    };
    let version = stored.as_ref().map(|stored| stored.user.version);
    let is_removed = stored.as_ref().is_some_and(|stored| stored.is_removed);
    Ok(Some(Moment {
        version: None,
        at: stored.filter(|_| version == Some(event_version)).map(|stored| stored.updated_at),
        step: Step::DirectoryUser { employee_no, event_version, version, is_removed },
    }))
}
