use std::sync::Arc;

use super::Service;
use crate::access::{Access, Attempt, Login, Oidc, Refusal, Visitor};
use crate::outbox::Error;
use crate::secret::Secret;

/// The operations of those who are not logged in. It can read nothing of the outbox.
#[derive(Clone)]
pub(crate) struct Entrance {
    access: Access,
    oidc: Option<Arc<Oidc>>,
}

impl Service {
    pub(crate) fn entrance(&self) -> Entrance {
        Entrance { access: self.access.clone(), oidc: self.oidc.clone() }
    }
}

impl Entrance {
    pub(crate) async fn has_admin(&self) -> Result<bool, Error> {
        self.access.has_admin().await
    }

    pub(crate) fn has_provider(&self) -> bool {
        self.oidc.is_some()
    }

    pub(crate) fn takes_passwords(&self) -> bool {
        self.oidc.as_ref().is_none_or(|oidc| oidc.passwords)
    }

    fn by_password(&self) -> Result<&Access, Error> {
        let refusal = || Error::Forbidden("Passwords are turned off. Use single sign-on.".to_owned());
        self.takes_passwords().then_some(&self.access).ok_or_else(refusal)
    }

    /// Gives a session, unless the name or the password is wrong.
    pub(crate) async fn log_in(
        &self,
        name: &str,
        password: &Secret,
        visitor: &Visitor,
    ) -> Result<Option<Login>, Error> {
        self.by_password()?.log_in(name, password, visitor).await
    }

    pub(crate) async fn check_setup_code(&self, code: &Secret) -> Result<(), Error> {
        self.by_password()?.check_setup_code(code).await
    }

    /// Creates the first admin, and logs them in.
    pub(crate) async fn set_up(&self, code: &Secret, name: &str, password: &Secret) -> Result<Login, Error> {
        self.by_password()?.set_up(code, name, password).await
    }

    /// Gives the provider's address for a login that is to end at `next`.
    pub(crate) async fn begin_sign_on(&self, next: String) -> Result<(String, Attempt), Refusal> {
        self.oidc.as_ref().ok_or(Refusal::Stale)?.begin(next).await
    }

    /// Gives a session for what the provider has sent back: a code, or else an error.
    pub(crate) async fn finish_sign_on(
        &self,
        attempt: &Attempt,
        state: &str,
        code: Result<&str, &str>,
    ) -> Result<Secret, Refusal> {
        self.oidc.as_ref().ok_or(Refusal::Stale)?.finish(&self.access, attempt, state, code).await
    }
}
