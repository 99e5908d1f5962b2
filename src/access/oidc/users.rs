//! The users who come by single sign-on.

use sqlx::PgTransaction;
use sqlx::types::Json;

use super::Refusal;
use super::claims::Claims;
use super::groups::Earned;
use crate::access::callers::Access;
use crate::access::{name, sessions, users};
use crate::model::{Role, Scope, User};
use crate::outbox::{Actor, Error, audit};
use crate::secret::Secret;

/// Gives this person what they have earned, and a session. If they are refused, the sessions that they have end.
pub(super) async fn admit(
    access: &Access,
    issuer: &str,
    claims: &Claims,
    earned: Result<Earned, Refusal>,
) -> Result<Result<Secret, Refusal>, Error> {
    let subject = claims.subject();
    let mut tx = users::lock(&access.pool).await?;
    let known = sqlx::query_as("SELECT * FROM outbox.console_user WHERE issuer = $1 AND subject = $2");
    let known: Option<User> = known.bind(issuer).bind(subject).fetch_optional(&mut *tx).await?;
    let own_limit = match &known {
        Some(user) => user.scope.clone(),
        None => kept_limit(&mut tx, issuer, subject).await?,
    };
    let earned = earned.and_then(|earned| {
        let whole = own_limit.in_force(earned.grant.role, earned.limit.as_ref());
        if whole.is_empty() { Err(Refusal::LimitsConflict) } else { Ok(earned) }
    });
    let Earned { grant, limit } = match earned {
        Ok(earned) => earned,
        Err(refusal) => {
            if let Some(user) = known {
                sessions::end_all(&mut tx, user.id).await?;
            }
            return access.commit(tx).await.map(|()| Err(refusal));
        }
    };
    let name = match &known {
        Some(user) => user.name.clone(),
        None => free_name(&mut tx, claims).await?,
    };
    let user: User = sqlx::query_as(
        "WITH restored AS (DELETE FROM outbox.kept_limit WHERE issuer = $4 AND subject = $5)
         INSERT INTO outbox.console_user
             (name, role, sees_data, password_hash, issuer, subject, group_limit, tenant, destinations, databases)
         VALUES ($1, $2, $3, '', $4, $5, $6, $7, $8, $9)
         ON CONFLICT (issuer, subject) DO UPDATE SET role = $2, sees_data = $3, group_limit = $6
         RETURNING *",
    )
    .bind(&name)
    .bind(grant.role)
    .bind(grant.sees_data)
    .bind(issuer)
    .bind(subject)
    .bind(limit.map(Json))
    .bind(own_limit.tenant)
    .bind(own_limit.destinations)
    .bind(own_limit.databases)
    .fetch_one(&mut *tx)
    .await?;
    if grant.role == Role::Admin {
        users::void_setup_links(&mut tx).await?;
    }
    let (by, target) = (Actor::new(&name), users::target(&name));
    if known.as_ref().is_none_or(|before| before.grant != grant || before.limit() != user.limit()) {
        let action = if known.is_some() { "user.set_role" } else { "user.add" };
        let by = by.clone().because(format!("By their groups, as {subject} at {issuer}"));
        audit(&mut tx, &by, action, &format!("{target} as {grant}{}", user.limit())).await?;
    }
    let session = sessions::start(&mut tx, &name).await?;
    audit(&mut tx, &by, "user.login", &target).await?;
    access.commit(tx).await?;
    Ok(Ok(session))
}

/// The limit that an admin had set on this person, if their user was removed.
async fn kept_limit(tx: &mut PgTransaction<'_>, issuer: &str, subject: &str) -> Result<Scope, Error> {
    let kept = sqlx::query_as("SELECT * FROM outbox.kept_limit WHERE issuer = $1 AND subject = $2");
    Ok(kept.bind(issuer).bind(subject).fetch_optional(&mut **tx).await?.unwrap_or_default())
}

/// A name is only for people to read, and stays as it was at the first login.
async fn free_name(tx: &mut PgTransaction<'_>, claims: &Claims) -> Result<String, Error> {
    let offered = ["preferred_username", "email", "sub"].map(|claim| claims.text(claim).unwrap_or_default());
    let wanted = offered.iter().find_map(|text| name::check(text).ok()).unwrap_or("user".to_owned());
    let free = sqlx::query_scalar(
        "SELECT candidate FROM generate_series(1, (SELECT count(*) + 1 FROM outbox.console_user)) n,
                concat($1::text, CASE WHEN n > 1 THEN '-' || n END) candidate
         WHERE NOT EXISTS (SELECT FROM outbox.console_user WHERE name = candidate)
         ORDER BY n LIMIT 1",
    );
    Ok(free.bind(format!("{}{wanted:.54}", User::SINGLE_SIGN_ON)).fetch_one(&mut **tx).await?)
}
