use sqlx::PgTransaction;

use super::callers::Access;
use super::cookie::LIFETIME_HOURS;
use super::credential::{Credential, digest, random_secret};
use super::password::{self, Turn};
use super::throttle::{self, Count, Source, Visitor};
use super::{name, users};
use crate::outbox::{Actor, Error, audit};
use crate::secret::Secret;

/// What a browser gets at a login.
pub(crate) struct Login {
    pub session: Secret,
    /// By this it is known at the next one.
    pub mark: Secret,
}

impl Access {
    /// Gives `None` if the name or the password is wrong.
    pub(crate) async fn log_in(
        &self,
        name: &str,
        password: &Secret,
        visitor: &Visitor,
    ) -> Result<Option<Login>, Error> {
        let Ok(name) = name::check(name) else { return Ok(None) };
        // Taken first, the turn also bounds the connections and the rows that strangers can use up.
        let turn = Turn::wait().await?;
        let source = visitor.source(&self.pool, &name).await?;
        let Some(mut tx) = self.authenticate(&name, password, turn, &source).await? else { return Ok(None) };
        let session = start(&mut tx, &name).await?;
        let mark = throttle::mark(&mut tx, &name, visitor.mark.as_ref()).await?;
        audit(&mut tx, &Actor::new(&name), "user.login", &users::target(&name)).await?;
        tx.commit().await?;
        Ok(Some(Login { session, mark }))
    }

    pub(crate) async fn log_out(&self, credential: Credential, by: &Actor) -> Result<(), Error> {
        let mut tx = self.pool.begin().await?;
        let name: Option<String> = sqlx::query_scalar(
            "DELETE FROM outbox.session USING outbox.console_user
             WHERE digest = $1 AND id = user_id RETURNING name",
        )
        .bind(credential.digest)
        .fetch_optional(&mut *tx)
        .await?;
        if let Some(name) = name {
            audit(&mut tx, by, "user.logout", &users::target(&name)).await?;
        }
        self.commit(tx).await
    }

    /// Logs a user out everywhere, and gives how many sessions they had.
    pub(crate) async fn end_sessions(&self, name: &str, by: &Actor) -> Result<i64, Error> {
        let name = name::of_user(name)?;
        let mut tx = users::lock(&self.pool).await?;
        let user = users::find(&mut tx, &name).await?;
        let ended = end_all(&mut tx, user.id).await?;
        audit(&mut tx, by, "user.end_sessions", &users::target(&name)).await?;
        self.commit(tx).await.map(|()| ended)
    }

    /// Ends all of the user's sessions and gives a new one, or `None` if `current` is wrong.
    pub(crate) async fn change_password(
        &self,
        name: &str,
        current: &Secret,
        new: &Secret,
    ) -> Result<Option<Secret>, Error> {
        name::of_local_user(name)?;
        let hash = password::hash(new).await?;
        let turn = Turn::wait().await?;
        let Some(mut tx) =
            self.authenticate(name, current, turn, &Source::Known("session".to_owned())).await?
        else {
            return Ok(None);
        };
        users::store_password(&mut tx, name, &hash).await?;
        let session = start(&mut tx, name).await?;
        audit(&mut tx, &Actor::new(name), "user.change_password", &users::target(name)).await?;
        self.commit(tx).await?;
        Ok(Some(session))
    }

    /// If the password is right, gives a transaction in which it stays so.
    async fn authenticate(
        &self,
        name: &str,
        password: &Secret,
        turn: Turn,
        source: &Source,
    ) -> Result<Option<PgTransaction<'static>>, Error> {
        let hash = sqlx::query_scalar("SELECT password_hash FROM outbox.console_user WHERE name = $1");
        let hash: Option<String> = hash.bind(name).fetch_optional(&self.pool).await?;
        let count = Count::new(name, hash.as_deref(), source);
        throttle::count_try(&self.pool, count).await?;
        if !turn.verify(password, hash.as_deref()).await {
            // An unknown name may be a password in the wrong field.
            tracing::warn!(user = hash.is_some().then_some(name), "wrong name or password");
            return Ok(None);
        }
        // A reset during the hashing has ended the user's sessions, and must not miss this one.
        let mut tx = self.pool.begin().await?;
        let unchanged = sqlx::query(
            "SELECT FROM outbox.console_user WHERE name = $1 AND password_hash = $2 FOR NO KEY UPDATE",
        );
        if unchanged.bind(name).bind(hash).execute(&mut *tx).await?.rows_affected() == 0 {
            return Ok(None);
        }
        count.clear(&mut *tx).await?;
        Ok(Some(tx))
    }
}

/// Gives how many of them had not expired.
pub(super) async fn end_all(tx: &mut PgTransaction<'_>, user_id: i64) -> Result<i64, Error> {
    let end = sqlx::query_scalar(
        "WITH ended AS (DELETE FROM outbox.session WHERE user_id = $1 RETURNING expires_at)
         SELECT count(*) FROM ended WHERE expires_at > now()",
    );
    Ok(end.bind(user_id).fetch_one(&mut **tx).await?)
}

/// Starts a session, notes the login, and sweeps away the user's expired ones.
pub(super) async fn start(tx: &mut PgTransaction<'_>, name: &str) -> Result<Secret, Error> {
    let secret = random_secret(43);
    sqlx::query(
        "WITH owner AS (UPDATE outbox.console_user SET last_login_at = now() WHERE name = $1 RETURNING id),
              swept AS (DELETE FROM outbox.session USING owner WHERE user_id = id AND expires_at < now())
         INSERT INTO outbox.session (digest, user_id, expires_at)
         SELECT $2, id, now() + make_interval(hours => $3) FROM owner",
    )
    .bind(name)
    .bind(digest(&secret))
    .bind(LIFETIME_HOURS)
    .execute(&mut **tx)
    .await?;
    Ok(secret.into())
}
