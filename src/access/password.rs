use std::time::Duration;

use argon2::password_hash::phc::PasswordHash;
use tokio::sync::{Semaphore, SemaphorePermit};
use unicode_normalization::UnicodeNormalization;

use super::hashing::{matches, salted_hash};
use crate::outbox::Error;
use crate::secret::Secret;

/// Each hash takes a core and 19 MiB, and anybody can ask for one.
static TURNS: Semaphore = Semaphore::const_new(2);
const WAIT_LIMIT: Duration = Duration::from_secs(10);

pub(crate) fn check(password: &str) -> Result<(), Error> {
    if (12..=256).contains(&password.chars().count()) {
        return Ok(());
    }
    Err(Error::Invalid("A password has 12 to 256 characters.".to_owned()))
}

/// Checks a new password, and gives its Argon2id hash.
pub(super) async fn hash(password: &Secret) -> Result<String, Error> {
    check(password.expose())?;
    Ok(Turn::wait().await?.run(password, salted_hash).await)
}

/// The right to work out one hash.
pub(super) struct Turn(SemaphorePermit<'static>);

impl Turn {
    pub(super) async fn wait() -> Result<Self, Error> {
        let permit = tokio::time::timeout(WAIT_LIMIT, TURNS.acquire()).await.ok().and_then(Result::ok);
        permit
            .map(Self)
            .ok_or_else(|| Error::TimedOut("Too many logins are under way. Try again.".to_owned()))
    }

    /// Takes as long without a hash as with one, so that the time does not tell which names exist.
    pub(super) async fn verify(self, password: &Secret, hash: Option<&str>) -> bool {
        let hash = hash.and_then(|hash| PasswordHash::new(hash).ok());
        self.run(password, move |password| match hash {
            Some(hash) => matches(password, &hash),
            None => {
                std::hint::black_box(salted_hash(password));
                false
            }
        })
        .await
    }

    async fn run<T: Send + 'static>(
        self,
        password: &Secret,
        work: impl FnOnce(&[u8]) -> T + Send + 'static,
    ) -> T {
        // Keyboards differ in whether they send Hangul and accents composed.
        let password: String = password.expose().nfc().collect();
        // The permit moves to the thread, which goes on even if the client hangs up.
        let work = tokio::task::spawn_blocking(move || {
            let _permit = self.0;
            work(password.as_bytes())
        });
        work.await.expect("hashing does not panic")
    }
}
