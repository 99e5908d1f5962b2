//! Slows the guessing of a name's password, on all instances together. Unknown names are treated alike.
//!
//! Each address has a count of its own, and so has each browser in which the user has logged in. A stranger's guesses
//! therefore do not keep the user out. All addresses together also have a ceiling, which one alone cannot reach.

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

/// Those whose tries at a name are counted together.
pub(super) enum Source {
    /// A session, or a browser in which the user has logged in.
    Known(String),
    Address(String),
}

impl Visitor {
    pub(super) async fn source(&self, pool: &PgPool, name: &str) -> Result<Source, Error> {
        let known = sqlx::query_scalar(
            "SELECT encode(digest, 'hex') FROM outbox.known_browser JOIN outbox.console_user ON id = user_id
             WHERE name = $1 AND digest = $2",
        );
        let mark = self.mark.as_ref().map(|mark| digest(mark.expose()));
        let known = known.bind(name).bind(mark).fetch_optional(pool).await?;
        Ok(match (known, self.address) {
            (Some(browser), _) => Source::Known(browser),
            // One subscriber has all the addresses of such a network.
            (None, IpAddr::V6(address)) => Source::Address(format!("{:x?}", &address.segments()[..4])),
            (None, address) => Source::Address(address.to_string()),
        })
    }
}

/// The tries at one password. A new password so begins with none.
#[derive(Clone, Copy)]
pub(super) struct Count {
    of_source: Digest,
    of_all_addresses: Option<Digest>,
}

impl Count {
    pub(super) fn new(name: &str, password_hash: Option<&str>, source: &Source) -> Self {
        let key = |source: &str| digest(&format!("{name} {} {source}", password_hash.unwrap_or_default()));
        match source {
            Source::Known(own) => Self { of_source: key(own), of_all_addresses: None },
            Source::Address(own) => Self { of_source: key(own), of_all_addresses: Some(key("all")) },
        }
    }

    pub(super) async fn clear(self, executor: impl PgExecutor<'_>) -> Result<(), Error> {
        let clear = sqlx::query("DELETE FROM outbox.login_throttle WHERE name_digest IN ($1, $2)");
        clear.bind(self.of_source).bind(self.of_all_addresses).execute(executor).await?;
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
/// clears the count. All addresses together have 100 tries, and regain one every 36 s.
pub(super) async fn count_try(pool: &PgPool, count: Count) -> Result<(), Error> {
    sqlx::query(
        "DELETE FROM outbox.login_throttle WHERE name_digest IN (
             SELECT name_digest FROM outbox.login_throttle WHERE next_try_at < now() - interval '1 hour'
             FOR UPDATE SKIP LOCKED)",
    )
    .execute(pool)
    .await?;
    let of_source = sqlx::query(
        "INSERT INTO outbox.login_throttle AS throttle VALUES ($1, 1, now())
         ON CONFLICT (name_digest) DO UPDATE
         SET tries = throttle.tries + 1,
             next_try_at = now() + CASE WHEN throttle.tries < 4 THEN interval '0'
                                        ELSE interval '30 s' * 2 ^ least(throttle.tries - 4, 3) END
         WHERE throttle.next_try_at <= clock_timestamp()",
    );
    if of_source.bind(count.of_source).execute(pool).await?.rows_affected() == 0 {
        return refuse(pool, count.of_source).await;
    }
    let Some(key) = count.of_all_addresses else { return Ok(()) };
    let of_all_addresses = sqlx::query(
        "INSERT INTO outbox.login_throttle AS throttle VALUES ($1, 0, now() - 98 * interval '36 s')
         ON CONFLICT (name_digest) DO UPDATE
         SET next_try_at = greatest(throttle.next_try_at + interval '36 s', excluded.next_try_at)
         WHERE throttle.next_try_at <= clock_timestamp()",
    );
    if of_all_addresses.bind(key).execute(pool).await?.rows_affected() == 0 {
        return refuse(pool, key).await;
    }
    Ok(())
}

async fn refuse(pool: &PgPool, key: Digest) -> Result<(), Error> {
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
