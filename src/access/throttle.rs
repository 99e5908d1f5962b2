//! Slows the guessing of a name's password, on all instances together. Unknown names are treated alike.

use sqlx::{PgExecutor, PgPool};

use super::credential::digest;
use crate::outbox::Error;

/// Counts a try before its password is looked at, so that tries sent together cannot all slip through.
///
/// The fifth is followed by a wait of 30 s, which doubles with each further one up to 4 min. An hour's quiet
/// clears the count.
pub(super) async fn count_try(pool: &PgPool, name: &str) -> Result<(), Error> {
    sqlx::query(
        "DELETE FROM outbox.login_throttle WHERE name_digest IN (
             SELECT name_digest FROM outbox.login_throttle WHERE next_try_at < now() - interval '1 hour'
             FOR UPDATE SKIP LOCKED)",
    )
    .execute(pool)
    .await?;
    let counted = sqlx::query(
        "INSERT INTO outbox.login_throttle AS throttle VALUES ($1, 1, now())
         ON CONFLICT (name_digest) DO UPDATE
         SET tries = throttle.tries + 1,
             next_try_at = now() + CASE WHEN throttle.tries < 4 THEN interval '0'
                                        ELSE interval '30 s' * 2 ^ least(throttle.tries - 4, 3) END
         WHERE throttle.next_try_at <= clock_timestamp()",
    );
    if counted.bind(digest(name)).execute(pool).await?.rows_affected() == 1 {
        return Ok(());
    }
    let seconds: Option<i32> = sqlx::query_scalar(
        "SELECT ceil(extract(epoch FROM next_try_at - now()))::int FROM outbox.login_throttle
         WHERE name_digest = $1",
    )
    .bind(digest(name))
    .fetch_optional(pool)
    .await?;
    let seconds = seconds.unwrap_or(1).max(1);
    Err(Error::Conflict(format!("Too many wrong passwords for this name. Try again in {seconds} s.")))
}

pub(super) async fn clear(executor: impl PgExecutor<'_>, name: &str) -> Result<(), Error> {
    let clear = sqlx::query("DELETE FROM outbox.login_throttle WHERE name_digest = $1");
    clear.bind(digest(name)).execute(executor).await?;
    Ok(())
}
