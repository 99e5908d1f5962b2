//! The users who come by single sign-on.

use serde_json::Value;
use sqlx::PgTransaction;

use crate::access::callers::Access;
use crate::access::{name, sessions, users};
use crate::model::{Grant, Role, User};
use crate::outbox::{Actor, Error, audit};
use crate::secret::Secret;

/// Gives this person the role that they have earned, and a session. Without one, the sessions that they have end.
pub(super) async fn admit(
    access: &Access,
    issuer: &str,
    claims: &Value,
    grant: Option<Grant>,
) -> Result<Option<Secret>, Error> {
    let subject = claims["sub"].as_str().unwrap_or_default();
    let mut tx = users::lock(&access.pool).await?;
    let known = sqlx::query_as("SELECT * FROM outbox.console_user WHERE issuer = $1 AND subject = $2");
    let known: Option<User> = known.bind(issuer).bind(subject).fetch_optional(&mut *tx).await?;
    let Some(grant) = grant else {
        let end = sqlx::query("DELETE FROM outbox.session WHERE user_id = $1");
        end.bind(known.map(|user| user.id)).execute(&mut *tx).await?;
        return access.commit(tx).await.map(|()| None);
    };
    let name = match &known {
        Some(user) => user.name.clone(),
        None => free_name(&mut tx, claims).await?,
    };
    // An admin cannot be limited.
    sqlx::query(
        "INSERT INTO outbox.console_user AS known (name, role, sees_data, password_hash, issuer, subject)
         VALUES ($1, $2, $3, '', $4, $5)
         ON CONFLICT (issuer, subject) DO UPDATE
         SET role = $2, sees_data = $3,
             tenant = CASE WHEN $2 <> 'admin' THEN known.tenant END,
             destinations = CASE WHEN $2 <> 'admin' THEN known.destinations END,
             databases = CASE WHEN $2 <> 'admin' THEN known.databases END",
    )
    .bind(&name)
    .bind(grant.role)
    .bind(grant.sees_data)
    .bind(issuer)
    .bind(subject)
    .execute(&mut *tx)
    .await?;
    if grant.role == Role::Admin {
        users::void_setup_links(&mut tx).await?;
    }
    let (by, target) = (Actor::new(&name), users::target(&name));
    if known.as_ref().is_none_or(|user| user.grant != grant) {
        let action = if known.is_some() { "user.set_role" } else { "user.add" };
        let by = by.clone().because(format!("By their groups, as {subject} at {issuer}"));
        audit(&mut tx, &by, action, &format!("{target} as {grant}")).await?;
    }
    let session = sessions::start(&mut tx, &name).await?;
    audit(&mut tx, &by, "user.login", &target).await?;
    access.commit(tx).await?;
    Ok(Some(session))
}

/// A name is only for people to read, and stays as it was at the first login.
async fn free_name(tx: &mut PgTransaction<'_>, claims: &Value) -> Result<String, Error> {
    let offered =
        ["preferred_username", "email", "sub"].map(|claim| claims[claim].as_str().unwrap_or_default());
    let wanted = offered.iter().find_map(|text| name::check(text).ok()).unwrap_or("user".to_owned());
    let free = sqlx::query_scalar(
        "SELECT candidate FROM generate_series(1, (SELECT count(*) + 1 FROM outbox.console_user)) n,
                concat($1::text, CASE WHEN n > 1 THEN '-' || n END) candidate
         WHERE NOT EXISTS (SELECT FROM outbox.console_user WHERE name = candidate)
         ORDER BY n LIMIT 1",
    );
    Ok(free.bind(format!("{}{wanted:.54}", User::SINGLE_SIGN_ON)).fetch_one(&mut **tx).await?)
}
