//! The one-time link that creates the first admin.

use sqlx::PgExecutor;

use super::callers::Access;
use super::credential::{digest, random_secret};
use super::sessions::{self, Login};
use super::{name, password, throttle, users};
use crate::model::{Grant, Scope};
use crate::outbox::{Actor, Error};
use crate::secret::Secret;

impl Access {
    pub(crate) async fn has_admin(&self) -> Result<bool, Error> {
        Ok(!users::admins(&self.pool).await?.is_empty())
    }

    /// Gives the code of a new link, which lasts a day, unless there is an admin.
    pub(crate) async fn issue_setup_code(&self) -> Result<Option<Secret>, Error> {
        if self.has_admin().await? {
            return Ok(None);
        }
        let code = random_secret(32);
        let insert = sqlx::query(
            "WITH swept AS (DELETE FROM outbox.setup_link WHERE expires_at < now())
             INSERT INTO outbox.setup_link VALUES ($1, now() + interval '24 hours')",
        );
        insert.bind(digest(&code)).execute(&self.pool).await?;
        Ok(Some(code.into()))
    }

    pub(crate) async fn check_setup_code(&self, code: &Secret) -> Result<(), Error> {
        check(&self.pool, code).await
    }

    /// Creates the first admin, and logs them in.
    pub(crate) async fn set_up(&self, code: &Secret, name: &str, password: &Secret) -> Result<Login, Error> {
        check(&self.pool, code).await?;
        let name = name::check(name)?;
        let hash = password::hash(password).await?;
        let mut tx = users::lock(&self.pool).await?;
        // Of two people who passed the check above together, the second finds an admin here.
        check(&mut *tx, code).await?;
        let by = Actor::new(&name).because("The first admin, by the setup link");
        users::insert(&mut tx, &name, Grant::ADMIN, &Scope::default(), &hash, &by).await?;
        let session = sessions::start(&mut tx, &name).await?;
        let mark = throttle::mark(&mut tx, &name, None).await?;
        tx.commit().await?;
        Ok(Login { session, mark })
    }
}

async fn check(executor: impl PgExecutor<'_>, code: &Secret) -> Result<(), Error> {
    let is_valid = sqlx::query_scalar(
        "SELECT EXISTS (SELECT FROM outbox.setup_link WHERE digest = $1 AND expires_at > now())
            AND NOT EXISTS (SELECT FROM outbox.console_user WHERE role = 'admin')",
    );
    if is_valid.bind(digest(code.expose())).fetch_one(executor).await? {
        return Ok(());
    }
    Err(Error::NotFound(
        "This link has been used, or has expired. While there is no admin, each start prints a new one."
            .to_owned(),
    ))
}
