use sqlx::PgTransaction;

use super::Error;

/// Who takes an action, and why, for the audit log.
#[derive(Clone, Debug)]
#[must_use]
pub struct Actor {
    pub(super) name: String,
    reason: Option<String>,
}

impl Actor {
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), reason: None }
    }

    /// Adds a reason, of 500 characters at most. A blank one counts as none.
    pub fn because(mut self, reason: impl AsRef<str>) -> Self {
        self.reason = Some(reason.as_ref().trim().to_owned()).filter(|reason| !reason.is_empty());
        self
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn reason(&self) -> Result<Option<&str>, Error> {
        match self.reason.as_deref() {
            Some(reason) if reason.chars().count() > 500 || reason.contains('\0') => {
                Err(Error::Invalid("A reason may have 500 characters at most, and no NUL.".to_owned()))
            }
            reason => Ok(reason),
        }
    }

    /// The reason for an action that cannot be undone.
    pub(super) fn required_reason(&self) -> Result<&str, Error> {
        self.reason()?.ok_or_else(|| Error::Invalid("Give a reason, since this cannot be undone.".to_owned()))
    }
}

/// Adds a row to the audit log, which commits with the action in `tx`.
///
/// The log is never purged or erased, so keep personal data out of `target`.
pub async fn audit(tx: &mut PgTransaction<'_>, by: &Actor, action: &str, target: &str) -> Result<(), Error> {
    sqlx::query("INSERT INTO outbox.audit (actor, action, target, reason) VALUES ($1, $2, $3, $4)")
        .bind(&by.name)
        .bind(action)
        .bind(target)
        .bind(by.reason()?)
        .execute(&mut **tx)
        .await?;
    Ok(())
}
