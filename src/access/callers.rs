//! Tells whose a credential is. However many people poll, one query a second checks them all again.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use sqlx::{PgPool, PgTransaction};

use super::credential::{Credential, Digest};
use crate::model::{Caller, Scope};
use crate::outbox::Error;

/// The longest that another instance's revocation takes to hold here.
const MAX_AGE: Duration = Duration::from_secs(1);
/// Bounds a read from a database that falls silent, which would hold up every request.
const READ_LIMIT: Duration = Duration::from_secs(5);
const NOTE_INTERVAL: Duration = Duration::from_secs(60);
const FORGET_AFTER: Duration = Duration::from_secs(600);

/// Who may come in. Sessions, tokens, users and the setup link each add their own methods.
#[derive(Clone)]
pub(crate) struct Access {
    pub(super) pool: PgPool,
    known: Arc<tokio::sync::Mutex<Known>>,
}

/// The valid credentials that were used lately. Made-up ones never get in, so they cannot fill it.
#[derive(Default)]
struct Known {
    entries: HashMap<Digest, Entry>,
    fresh_until: Option<Instant>,
    is_database_down: bool,
}

struct Entry {
    caller: Caller,
    /// When its use was last noted.
    noted_at: Instant,
}

#[derive(sqlx::FromRow)]
struct Row {
    digest: Digest,
    #[sqlx(flatten)]
    caller: Caller,
    #[sqlx(json(nullable))]
    group_limit: Option<Scope>,
}

impl Row {
    fn into_caller(self) -> Caller {
        let scope = self.caller.scope.in_force(self.caller.role, self.group_limit.as_ref());
        Caller { scope, ..self.caller }
    }
}

impl Access {
    pub(crate) fn new(pool: PgPool) -> Self {
        Self { pool, known: Arc::default() }
    }

    /// Gives `None` for a credential that is made up, expired or revoked.
    pub(crate) async fn caller(&self, credential: Credential) -> Result<Option<Caller>, Error> {
        let asked_at = Instant::now();
        let mut known = self.known.lock().await;
        let Some(entry) = known.entries.get_mut(&credential.digest) else {
            // Strangers must not make those who are logged in wait.
            drop(known);
            return self.meet(credential).await;
        };
        if entry.noted_at.elapsed() > NOTE_INTERVAL {
            entry.noted_at = self.note_use(credential);
        }
        if known.fresh_until.is_none_or(|until| until <= asked_at) {
            self.refresh(&mut known).await?;
        }
        if known.is_database_down {
            return Err(unreachable_database());
        }
        Ok(known.entries.get(&credential.digest).map(|entry| entry.caller.clone()))
    }

    /// Commits a change to who may do what, which holds at once on this instance.
    pub(super) async fn commit(&self, tx: PgTransaction<'_>) -> Result<(), Error> {
        tx.commit().await?;
        self.known.lock().await.fresh_until = None;
        Ok(())
    }

    async fn meet(&self, credential: Credential) -> Result<Option<Caller>, Error> {
        let began_at = Instant::now();
        let Some(caller) = self.read(vec![credential.digest]).await?.remove(&credential.digest) else {
            return Ok(None);
        };
        let mut known = self.known.lock().await;
        let entry = Entry { caller: caller.clone(), noted_at: self.note_use(credential) };
        known.entries.insert(credential.digest, entry);
        // This reading may be older than the others.
        known.fresh_until = known.fresh_until.min(Some(began_at + MAX_AGE));
        Ok(Some(caller))
    }

    async fn refresh(&self, known: &mut Known) -> Result<(), Error> {
        let began_at = Instant::now();
        match self.read(known.entries.keys().copied().collect()).await {
            Ok(mut callers) => {
                known.entries.retain(|digest, entry| {
                    let is_valid = callers.remove(digest).map(|caller| entry.caller = caller).is_some();
                    is_valid && entry.noted_at.elapsed() < FORGET_AFTER
                });
                (known.fresh_until, known.is_database_down) = (Some(began_at + MAX_AGE), false);
            }
            // Those who queued meanwhile share this answer, and the next to come asks again.
            Err(error) if error.is_unavailable() => {
                (known.fresh_until, known.is_database_down) = (Some(Instant::now()), true);
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    async fn read(&self, digests: Vec<Digest>) -> Result<HashMap<Digest, Caller>, Error> {
        let rows = sqlx::query_as(include_str!("callers.sql")).bind(digests).fetch_all(&self.pool);
        let rows: Vec<Row> =
            tokio::time::timeout(READ_LIMIT, rows).await.map_err(|_| unreachable_database())??;
        Ok(rows.into_iter().map(|row| (row.digest, row.into_caller())).collect())
    }

    /// Records a token's use in the background, so that a database which takes no writes still lets it in.
    fn note_use(&self, credential: Credential) -> Instant {
        if !credential.is_cookie {
            let (pool, digest) = (self.pool.clone(), credential.digest);
            tokio::spawn(async move {
                let note = sqlx::query("UPDATE outbox.token SET last_used_at = now() WHERE digest = $1");
                note.bind(digest).execute(&pool).await.ok();
            });
        }
        Instant::now()
    }
}

fn unreachable_database() -> Error {
    Error::Database(sqlx::Error::PoolTimedOut)
}
