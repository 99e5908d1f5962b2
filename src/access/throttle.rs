//! Slows the guessing of a name's password, on all instances together. Unknown names are treated alike.
//!
//! Strangers share one count for a name. Each browser in which its owner has logged in has a count of its own, so
//! that their guesses do not keep the owner out.

use sqlx::{PgExecutor, PgPool, PgTransaction};

use super::credential::{Digest, digest, random_secret};
use crate::outbox::Error;
use crate::secret::Secret;

/// For each user. The ones with the latest logins are kept.
const KNOWN_BROWSERS: i64 = 20;

/// Whose tries are counted together.
#[derive(Clone, Copy)]
pub(super) struct Count(Digest);

impl Count {
    /// For a login from a browser with this `mark`.
    pub(super) async fn of_login(pool: &PgPool, name: &str, mark: Option<&Secret>) -> Result<Self, Error> {
        let known = sqlx::query_scalar(
            "SELECT digest FROM outbox.known_browser JOIN outbox.console_user ON id = user_id
             WHERE name = $1 AND digest = $2",
        );
        let known =
            known.bind(name).bind(mark.map(|mark| digest(mark.expose()))).fetch_optional(pool).await?;
        Ok(Self(known.unwrap_or_else(|| digest(name))))
    }

    /// For a user who is logged in already. No name has a space.
    pub(super) fn of_session(name: &str) -> Self {
        Self(digest(&format!("session {name}")))
    }

    pub(super) async fn clear(self, executor: impl PgExecutor<'_>) -> Result<(), Error> {
        let clear = sqlx::query("DELETE FROM outbox.login_throttle WHERE name_digest = $1");
        clear.bind(self.0).execute(executor).await?;
        Ok(())
    }
}

/// Gives a new mark to a browser in which `name` has just logged in, in place of the `old` one.
pub(super) async fn mark(
    tx: &mut PgTransaction<'_>,
    name: &str,
    old: Option<&Secret>,
) -> Result<Secret, Error> {
    let mark = random_secret(43);
    sqlx::query(
        "WITH owner AS (SELECT id FROM outbox.console_user WHERE name = $1),
              swept AS (
                  DELETE FROM outbox.known_browser WHERE digest = $3 OR digest IN (
                      SELECT digest FROM outbox.known_browser JOIN owner ON id = user_id
                      WHERE digest IS DISTINCT FROM $3 ORDER BY known_at DESC OFFSET $4 - 1))
         INSERT INTO outbox.known_browser (digest, user_id) SELECT $2, id FROM owner",
    )
    .bind(name)
    .bind(digest(&mark))
    .bind(old.map(|old| digest(old.expose())))
    .bind(KNOWN_BROWSERS)
    .execute(&mut **tx)
    .await?;
    Ok(mark.into())
}

/// Counts a try before its password is looked at, so that tries sent together cannot all slip through.
///
/// The fifth is followed by a wait of 30 s, which doubles with each further one up to 4 min. An hour's quiet
/// clears the count.
pub(super) async fn count_try(pool: &PgPool, Count(key): Count) -> Result<(), Error> {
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
    if counted.bind(key).execute(pool).await?.rows_affected() == 1 {
        return Ok(());
    }
    let seconds: Option<i32> = sqlx::query_scalar(
        "SELECT ceil(extract(epoch FROM next_try_at - now()))::int FROM outbox.login_throttle
         WHERE name_digest = $1",
    )
    .bind(key)
    .fetch_optional(pool)
    .await?;
    let seconds = seconds.unwrap_or(1).max(1);
    Err(Error::Conflict(format!("Too many wrong passwords for this name. Try again in {seconds} s.")))
}

/// Clears every count of a user.
pub(super) async fn clear(executor: impl PgExecutor<'_>, name: &str) -> Result<(), Error> {
    let clear = sqlx::query(
        "DELETE FROM outbox.login_throttle WHERE name_digest = ANY ($2) OR name_digest IN (
             SELECT digest FROM outbox.known_browser JOIN outbox.console_user ON id = user_id WHERE name = $1)",
    );
    clear.bind(name).bind(vec![digest(name), Count::of_session(name).0]).execute(executor).await?;
    Ok(())
}
