//! Slows the guessing of a name's password, on all instances together. Unknown names are treated alike.
//!
//! Each address has a count of its own, and so has each browser in which the user has logged in. A stranger's guesses
//! therefore do not keep the user out.

use std::net::IpAddr;

use sqlx::{PgExecutor, PgPool, PgTransaction};

use super::credential::{Digest, digest, random_secret};
use crate::outbox::Error;
use crate::secret::Secret;

/// For each user. The ones with the latest logins are kept.
const KNOWN_BROWSERS: i64 = 20;

/// Who is at the login.
#[derive(Clone)]
pub(crate) struct Visitor {
    /// What their browser got at its last login.
    pub mark: Option<Secret>,
    pub address: IpAddr,
}

impl Visitor {
    /// Names those whose tries at `name` are counted with theirs.
    pub(super) async fn source(&self, pool: &PgPool, name: &str) -> Result<String, Error> {
        let known = sqlx::query_scalar(
            "SELECT encode(digest, 'hex') FROM outbox.known_browser JOIN outbox.console_user ON id = user_id
             WHERE name = $1 AND digest = $2",
        );
        let mark = self.mark.as_ref().map(|mark| digest(mark.expose()));
        let known = known.bind(name).bind(mark).fetch_optional(pool).await?;
        Ok(known.unwrap_or_else(|| match self.address {
            // One subscriber has all the addresses of such a network.
            IpAddr::V6(address) => format!("{:x?}", &address.segments()[..4]),
            address => address.to_string(),
        }))
    }
}

/// One source's tries at one password. A new password so begins with none.
#[derive(Clone, Copy)]
pub(super) struct Count(Digest);

impl Count {
    pub(super) fn new(name: &str, password_hash: Option<&str>, source: &str) -> Self {
        Self(digest(&format!("{name} {} {source}", password_hash.unwrap_or_default())))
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
