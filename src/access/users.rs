use sqlx::{PgExecutor, PgPool, PgTransaction};

use super::callers::Access;
use super::{name, password, scope, sessions};
use crate::model::{Grant, Page, PageRequest, Role, Scope, User};
use crate::outbox::{Actor, Error, Keyset, audit};
use crate::secret::Secret;

impl Access {
    pub(crate) async fn users(&self, page: &PageRequest) -> Result<Page<User>, Error> {
        let keyset = Keyset::new(page)?;
        let users =
            sqlx::query_as("SELECT * FROM outbox.console_user WHERE id < $1 ORDER BY id DESC LIMIT $2");
        let users = users.bind(keyset.before).bind(keyset.limit + 1).fetch_all(&self.pool).await?;
        Ok(keyset.page(users, |user: &User| user.id))
    }

    pub(crate) async fn add_user(
        &self,
        name: &str,
        grant: Grant,
        scope: &Scope,
        password: &Secret,
        by: &Actor,
    ) -> Result<User, Error> {
        let name = name::check(name)?;
        check_role(grant)?;
        scope::check(grant, scope)?;
        let hash = password::hash(password).await?;
        let mut tx = lock(&self.pool).await?;
        let user = insert(&mut tx, &name, grant, scope, &hash, by).await?;
        tx.commit().await?;
        Ok(user)
    }

    /// `limit` is given the scope that the user has, and gives their new one.
    pub(crate) async fn set_role(
        &self,
        name: &str,
        grant: Grant,
        limit: impl FnOnce(Scope) -> Scope,
        by: &Actor,
    ) -> Result<User, Error> {
        let name = name::of_user(name)?;
        check_role(grant)?;
        let mut tx = lock(&self.pool).await?;
        if grant.role == Role::Admin {
            void_setup_links(&mut tx).await?;
        } else {
            spare_last_admin(&mut tx, &name).await?;
        }
        let before = find(&mut tx, &name).await?;
        let scope = limit(before.scope);
        scope::check(grant, &scope)?;
        if let Some(of_groups) = &before.group_limit
            && (grant.role == Role::Admin || scope.in_force(grant.role, Some(of_groups)).is_empty())
        {
            return Err(Error::Conflict(format!(
                "The groups of {name} limit them to the deliveries{of_groups}. You can only narrow that limit here."
            )));
        }
        let user = sqlx::query_as(
            "UPDATE outbox.console_user SET role = $2, sees_data = $3, tenant = $4, destinations = $5, databases = $6
             WHERE name = $1 RETURNING *",
        );
        let user = user
            .bind(&name)
            .bind(grant.role)
            .bind(grant.shows_data())
            .bind(&scope.tenant)
            .bind(&scope.destinations)
            .bind(&scope.databases);
        let user: User = user.fetch_one(&mut *tx).await?;
        audit(&mut tx, by, "user.set_role", &format!("{} as {grant}{}", target(&name), user.limit())).await?;
        self.commit(tx).await?;
        Ok(user)
    }

    /// Also ends the user's sessions, and any wait that wrong passwords have earned.
    pub(crate) async fn reset_password(
        &self,
        name: &str,
        password: &Secret,
        by: &Actor,
    ) -> Result<(), Error> {
        let name = name::of_local_user(name)?;
        let hash = password::hash(password).await?;
        let mut tx = lock(&self.pool).await?;
        store_password(&mut tx, &name, &hash).await?;
        audit(&mut tx, by, "user.reset_password", &target(&name)).await?;
        self.commit(tx).await
    }

    pub(crate) async fn remove_user(&self, name: &str, by: &Actor) -> Result<(), Error> {
        let name = name::of_user(name)?;
        let mut tx = lock(&self.pool).await?;
        spare_last_admin(&mut tx, &name).await?;
        let user = find(&mut tx, &name).await?;
        // Whoever comes by single sign-on can come again, and must not be rid of their limit then.
        let remove = sqlx::query(
            "WITH removed AS (DELETE FROM outbox.console_user WHERE id = $1 RETURNING *)
             INSERT INTO outbox.kept_limit (issuer, subject, tenant, destinations, databases)
             SELECT issuer, subject, tenant, destinations, databases FROM removed
             WHERE issuer IS NOT NULL AND num_nonnulls(tenant, destinations, databases) > 0
             ON CONFLICT (issuer, subject) DO UPDATE
             SET tenant = excluded.tenant, destinations = excluded.destinations, databases = excluded.databases",
        );
        remove.bind(user.id).execute(&mut *tx).await?;
        audit(&mut tx, by, "user.remove", &target(&name)).await?;
        self.commit(tx).await
    }
}

fn check_role(grant: Grant) -> Result<(), Error> {
    match grant.role {
        Role::Consumer => Err(Error::Invalid("The consumer role is for tokens, not for users.".to_owned())),
        _ => Ok(()),
    }
}

/// Begins a change to the users. They run one at a time, or two admins could each remove the other.
pub(super) async fn lock(pool: &PgPool) -> Result<PgTransaction<'static>, Error> {
    let begin = "BEGIN ISOLATION LEVEL READ COMMITTED;
                 SET LOCAL idle_in_transaction_session_timeout = '10s';
                 LOCK outbox.console_user IN EXCLUSIVE MODE";
    Ok(pool.begin_with(begin).await?)
}

pub(super) async fn find(tx: &mut PgTransaction<'_>, name: &str) -> Result<User, Error> {
    let user = sqlx::query_as::<_, User>(
        "SELECT * FROM outbox.console_user WHERE name IN ($1, $2) ORDER BY name <> $1",
    );
    let by_sign_on = format!("{}{name}", User::SINGLE_SIGN_ON);
    match user.bind(name).bind(&by_sign_on).fetch_optional(&mut **tx).await? {
        Some(user) if user.name == name => Ok(user),
        Some(_) => Err(Error::NotFound(format!("There is no user named {name}. Did you mean {by_sign_on}?"))),
        None => Err(unknown(name)),
    }
}

pub(super) async fn insert(
    tx: &mut PgTransaction<'_>,
    name: &str,
    grant: Grant,
    scope: &Scope,
    hash: &str,
    by: &Actor,
) -> Result<User, Error> {
    let user = sqlx::query_as(
        "INSERT INTO outbox.console_user (name, role, sees_data, password_hash, tenant, destinations, databases)
         VALUES ($1, $2, $3, $4, $5, $6, $7)
         ON CONFLICT (name) DO NOTHING RETURNING *",
    );
    let user = user.bind(name).bind(grant.role).bind(grant.shows_data()).bind(hash);
    let user =
        user.bind(&scope.tenant).bind(&scope.destinations).bind(&scope.databases).fetch_optional(&mut **tx);
    let user =
        user.await?.ok_or_else(|| Error::Conflict(format!("There is already a user named {name}.")))?;
    if grant.role == Role::Admin {
        void_setup_links(tx).await?;
    }
    audit(tx, by, "user.add", &format!("{} as {grant}{scope}", target(name))).await?;
    Ok(user)
}

/// Replaces a password, and ends the sessions that the old one began.
pub(super) async fn store_password(tx: &mut PgTransaction<'_>, name: &str, hash: &str) -> Result<(), Error> {
    let id =
        sqlx::query_scalar("UPDATE outbox.console_user SET password_hash = $2 WHERE name = $1 RETURNING id");
    let id: i64 = id.bind(name).bind(hash).fetch_optional(&mut **tx).await?.ok_or_else(|| unknown(name))?;
    sessions::end_all(tx, id).await.map(drop)
}

pub(super) async fn void_setup_links(tx: &mut PgTransaction<'_>) -> Result<(), Error> {
    sqlx::query("DELETE FROM outbox.setup_link").execute(&mut **tx).await?;
    Ok(())
}

pub(super) async fn admins(executor: impl PgExecutor<'_>) -> Result<Vec<String>, Error> {
    let admins = sqlx::query_scalar("SELECT name FROM outbox.console_user WHERE role = 'admin'");
    Ok(admins.fetch_all(executor).await?)
}

async fn spare_last_admin(tx: &mut PgTransaction<'_>, name: &str) -> Result<(), Error> {
    if admins(&mut **tx).await? == [name] {
        return Err(Error::Conflict(format!("{name} is the last admin. Make another user an admin first.")));
    }
    Ok(())
}

pub(super) fn target(name: &str) -> String {
    format!("user {name}")
}

fn unknown(name: &str) -> Error {
    Error::NotFound(format!("There is no user named {name}."))
}
