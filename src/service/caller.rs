use super::Service;
use crate::model::{Caller, Role, Scope};
use crate::outbox::{Actor, Error};

/// Stands in for what a caller may not see.
pub(crate) const HIDDEN: &str = "[hidden]";

impl Caller {
    pub(crate) fn admin(name: impl Into<String>) -> Self {
        Self { name: name.into(), role: Role::Admin, sees_data: true, scope: Scope::default() }
    }
}

impl Service {
    pub(crate) fn for_caller(&self, caller: Caller) -> Self {
        Self { caller, ..self.clone() }
    }

    pub(crate) fn require(&self, role: Role) -> Result<(), Error> {
        if self.caller.role >= role {
            return Ok(());
        }
        Err(Error::Forbidden(format!("This needs the {} role.", role.as_str())))
    }

    pub(crate) fn require_data(&self) -> Result<(), Error> {
        if self.caller.sees_data {
            return Ok(());
        }
        Err(Error::Forbidden("This needs the permission to see payloads and personal data.".to_owned()))
    }

    pub(crate) fn actor(&self) -> Actor {
        Actor::new(&self.caller.name)
    }

    /// Replaces texts that may hold personal data, unless the caller may see them.
    pub(crate) fn hide<'a>(&self, texts: impl IntoIterator<Item = &'a mut String>) {
        if !self.caller.sees_data {
            texts.into_iter().for_each(|text| HIDDEN.clone_into(text));
        }
    }
}
