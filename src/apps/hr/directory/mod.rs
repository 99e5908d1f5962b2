//! The user directory. It knows HR only by its events.

mod effect;
mod remote;
#[cfg(feature = "kafka")]
mod reporter;
mod stored;
mod users;

use std::time::Duration;

use sqlx::{PgConnection, PgPool};

pub(crate) use self::effect::effect_of;
#[cfg(feature = "kafka")]
pub(crate) use self::remote::Action;
pub(crate) use self::remote::{Remote, Token};
#[cfg(feature = "kafka")]
pub(crate) use self::reporter::{Reporter, ReporterConfig};
pub(crate) use self::stored::{PAGE_ROWS, StoredUser, stored_user, stored_users};
pub(crate) use self::users::Users;
use super::roll::Roll;
use crate::inbox::{self, Once};
use crate::outbox::{Destination, Schema};
use crate::runtime::purge;

/// The name of its destination, of its inbox and of its Kafka group.
pub(crate) const NAME: &str = "directory";
pub(crate) const USERS: Roll = Roll { table: "directory.user" };

/// Versions make older repeats harmless too, so the inbox need not grow for ever.
const INBOX_MEMORY: Duration = Duration::from_hours(30 * 24);

pub(crate) fn schema() -> Schema {
    Schema::new("directory", sqlx::migrate!("src/apps/hr/migrations/directory"))
}

/// The directory in the relay's own process.
pub(crate) fn destination() -> Destination {
    Destination::handler(NAME, ["employee.*"], Once::new(NAME, Users))
}

/// Keeps its inbox from growing, for ever, where no retention is set.
pub(crate) async fn purge_inbox(pool: PgPool) {
    purge::repeat("the inbox", INBOX_MEMORY, || inbox::purge(&pool, NAME, INBOX_MEMORY)).await;
}

/// Erases a leaver's record. Their removal has done that already, unless it was discarded.
pub(crate) async fn erase(database: &mut PgConnection, employee_no: &str) -> sqlx::Result<()> {
    let erase = sqlx::query(
        "UPDATE directory.user SET name = '', email = '', department = '' WHERE employee_no = $1",
    );
    erase.bind(employee_no).execute(database).await.map(drop)
}
