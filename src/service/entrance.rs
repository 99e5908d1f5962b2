use super::Service;
use crate::access::{Access, Login};
use crate::outbox::Error;
use crate::secret::Secret;

/// The operations of those who are not logged in. It can read nothing of the outbox.
#[derive(Clone)]
pub(crate) struct Entrance(Access);

impl Service {
    pub(crate) fn entrance(&self) -> Entrance {
        Entrance(self.access.clone())
    }
}

impl Entrance {
    pub(crate) async fn has_admin(&self) -> Result<bool, Error> {
        self.0.has_admin().await
    }

    /// Gives a session, unless the name or the password is wrong.
    pub(crate) async fn log_in(
        &self,
        name: &str,
        password: &Secret,
        mark: Option<&Secret>,
    ) -> Result<Option<Login>, Error> {
        self.0.log_in(name, password, mark).await
    }

    pub(crate) async fn check_setup_code(&self, code: &Secret) -> Result<(), Error> {
        self.0.check_setup_code(code).await
    }

    /// Creates the first admin, and logs them in.
    pub(crate) async fn set_up(&self, code: &Secret, name: &str, password: &Secret) -> Result<Login, Error> {
        self.0.set_up(code, name, password).await
    }
}
