use super::Service;
use crate::access::{Credential, NewToken};
use crate::model::{AuditEntry, Grant, Page, PageRequest, Role, Scope, Timestamp, Token, User};
use crate::outbox::{self, Actor, Error};
use crate::secret::Secret;

impl Service {
    pub(crate) async fn users(&self, page: &PageRequest) -> Result<Page<User>, Error> {
        self.require(Role::Admin)?;
        self.access.users(page).await
    }

    pub(crate) async fn all_users(&self) -> Result<Vec<User>, Error> {
        every_page(|page| async move { self.users(&page).await }).await
    }

    pub(crate) async fn add_user(
        &self,
        name: &str,
        grant: Grant,
        scope: &Scope,
        password: &Secret,
    ) -> Result<User, Error> {
        self.access.add_user(name, grant, scope, password, &self.admin()?).await
    }

    pub(crate) async fn set_role(
        &self,
        name: &str,
        grant: Grant,
        limit: impl FnOnce(Scope) -> Scope,
    ) -> Result<User, Error> {
        self.access.set_role(name, grant, limit, &self.admin()?).await
    }

    pub(crate) async fn reset_password(&self, name: &str, password: &Secret) -> Result<(), Error> {
        self.access.reset_password(name, password, &self.admin()?).await
    }

    pub(crate) async fn end_sessions(&self, name: &str) -> Result<i64, Error> {
        self.access.end_sessions(name, &self.admin()?).await
    }

    pub(crate) async fn remove_user(&self, name: &str) -> Result<(), Error> {
        self.access.remove_user(name, &self.admin()?).await
    }

    pub(crate) async fn tokens(&self, page: &PageRequest) -> Result<Page<Token>, Error> {
        self.require(Role::Admin)?;
        self.access.tokens(page).await
    }

    pub(crate) async fn all_tokens(&self) -> Result<Vec<Token>, Error> {
        every_page(|page| async move { self.tokens(&page).await }).await
    }

    pub(crate) async fn create_token(
        &self,
        name: &str,
        grant: Grant,
        scope: &Scope,
        expires_at: Option<Timestamp>,
    ) -> Result<NewToken, Error> {
        self.require(Role::Admin)?;
        self.access.create_token(name, grant, scope, expires_at, &self.caller.name).await
    }

    pub(crate) async fn revoke_token(&self, name: &str) -> Result<(), Error> {
        self.access.revoke_token(name, &self.admin()?).await
    }

    /// A reason is free text, in which somebody may have named a customer.
    pub(crate) async fn audit_log(&self, page: &PageRequest) -> Result<Page<AuditEntry>, Error> {
        let mut page = outbox::audit_log(&self.pool, page).await?;
        self.hide(page.items.iter_mut().flat_map(|entry| &mut entry.reason));
        page.items.iter_mut().for_each(|entry| entry.database = self.name_among_many().map(str::to_owned));
        Ok(page)
    }

    pub(crate) async fn log_out(&self, credential: Credential) -> Result<(), Error> {
        self.access.log_out(credential, &self.actor()).await
    }

    /// Changes the caller's own password. Gives their new session, unless `current` is wrong.
    pub(crate) async fn change_password(
        &self,
        current: &Secret,
        new: &Secret,
    ) -> Result<Option<Secret>, Error> {
        if self.caller.name.starts_with("token:") {
            return Err(Error::Conflict(
                "A token has no password. Send this under the user's session.".to_owned(),
            ));
        }
        self.access.change_password(&self.caller.name, current, new).await
    }

    pub(super) fn admin(&self) -> Result<Actor, Error> {
        self.require(Role::Admin).map(|()| self.actor())
    }
}

async fn every_page<T, F>(read: impl Fn(PageRequest) -> F) -> Result<Vec<T>, Error>
where
    F: Future<Output = Result<Page<T>, Error>>,
{
    let (mut all, mut cursor) = (Vec::new(), None);
    loop {
        let page = read(PageRequest { limit: Some(PageRequest::MAX_LIMIT), cursor }).await?;
        all.extend(page.items);
        cursor = page.next_cursor;
        if cursor.is_none() {
            return Ok(all);
        }
    }
}
