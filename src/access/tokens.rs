use chrono::{TimeDelta, Utc};
use serde::Serialize;

use super::callers::Access;
use super::credential::{digest, random_secret};
use super::{name, scope};
use crate::model::{Grant, Page, PageRequest, Scope, Timestamp, Token};
use crate::outbox::{Actor, Error, Keyset, audit};

const LONGEST_LIFE: TimeDelta = TimeDelta::days(36_525);

/// A token with its secret, which is shown this once.
#[derive(Serialize, utoipa::ToSchema)]
pub(crate) struct NewToken {
    #[serde(flatten)]
    pub token: Token,
    /// Send it as `Authorization: Bearer SECRET`.
    pub secret: String,
}

impl Access {
    pub(crate) async fn tokens(&self, page: &PageRequest) -> Result<Page<Token>, Error> {
        let keyset = Keyset::new(page)?;
        let tokens = sqlx::query_as("SELECT * FROM outbox.token WHERE id < $1 ORDER BY id DESC LIMIT $2");
        let tokens = tokens.bind(keyset.before).bind(keyset.limit + 1).fetch_all(&self.pool).await?;
        Ok(keyset.page(tokens, |token: &Token| token.id))
    }

    pub(crate) async fn create_token(
        &self,
        name: &str,
        grant: Grant,
        scope: &Scope,
        expires_at: Option<Timestamp>,
        creator: &str,
    ) -> Result<NewToken, Error> {
        let name = name::check(name)?;
        scope::check(grant, scope)?;
        if expires_at.is_some_and(|at| !(Utc::now()..Utc::now() + LONGEST_LIFE).contains(&at)) {
            return Err(Error::Invalid("A token's expiry must be in the next 100 years.".to_owned()));
        }
        // The prefix lets a scanner find a token that was committed or pasted by mistake.
        let secret = format!("sendoff_{}", random_secret(43));
        let mut tx = self.pool.begin().await?;
        let token = sqlx::query_as(
            "INSERT INTO outbox.token (name, role, sees_data, digest, created_by, tenant, destinations, expires_at, databases)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
             ON CONFLICT (name) DO NOTHING RETURNING *",
        )
        .bind(&name)
        .bind(grant.role)
        .bind(grant.shows_data())
        .bind(digest(&secret))
        .bind(creator)
        .bind(&scope.tenant)
        .bind(&scope.destinations)
        .bind(expires_at)
        .bind(&scope.databases)
        .fetch_optional(&mut *tx)
        .await?
        .ok_or_else(|| Error::Conflict(format!("There is already a token named {name}.")))?;
        let until = expires_at.map(|at| format!(", until {}", at.format("%F %T UTC"))).unwrap_or_default();
        let target = format!("token {name} as {grant}{scope}{until}");
        audit(&mut tx, &Actor::new(creator), "token.create", &target).await?;
        tx.commit().await?;
        Ok(NewToken { token, secret })
    }

    pub(crate) async fn revoke_token(&self, name: &str, by: &Actor) -> Result<(), Error> {
        let name = name::check(name)?;
        let mut tx = self.pool.begin().await?;
        let revoked = sqlx::query("DELETE FROM outbox.token WHERE name = $1").bind(&name);
        if revoked.execute(&mut *tx).await?.rows_affected() == 0 {
            return Err(Error::NotFound(format!("There is no token named {name}.")));
        }
        audit(&mut tx, by, "token.revoke", &format!("token {name}")).await?;
        self.commit(tx).await
    }
}
