//! The pools of one database, which move to another node together.

use std::time::{Duration, Instant};

use sqlx::pool::PoolConnectionMetadata;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{ConnectOptions, Connection, PgPool};
use tokio::sync::watch;
use tokio::time::timeout;

use super::locate::is_read_only;
use super::sockets::Owner;

const CLOSE_LIMIT: Duration = Duration::from_secs(2);
/// How long a connection to a read-only node is kept. It serves reads, which would otherwise each log in.
const READ_ONLY_LIFE: Duration = Duration::from_secs(2);

/// What a pool's connections are for, which sets how long they may wait.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    /// Someone is waiting for the answer.
    Requests { connections: u32 },
    /// Relays, imports and migrations.
    Work { connections: u32 },
}

#[derive(Clone)]
pub(super) struct Pools {
    owner: Owner,
    first_options: PgConnectOptions,
    /// Whether a connection may open with settings of its own. PgBouncer refuses that.
    takes_settings: bool,
    /// Each with its `statement_timeout`.
    pools: Vec<(PgPool, &'static str)>,
    /// Connections made before this are closed instead of used.
    renewed_at: watch::Sender<Instant>,
}

impl Pools {
    /// Until they are [settled](Self::settle), they fail at once.
    pub fn new(owner: Owner) -> Self {
        let first_options = PgConnectOptions::new_without_pgpass().socket("/nonexistent");
        Self {
            owner,
            first_options,
            takes_settings: false,
            pools: Vec::new(),
            renewed_at: watch::Sender::new(Instant::now()),
        }
    }

    /// Takes the options with which the database first answered.
    pub async fn settle(&mut self, options: PgConnectOptions, login_limit: Duration) {
        self.takes_settings = takes_settings(&options, login_limit).await;
        self.aim(&options);
        self.first_options = options;
    }

    pub fn add(&mut self, purpose: Purpose) -> PgPool {
        let (connections, wait_secs, statement_timeout) = match purpose {
            Purpose::Requests { connections } => (connections, 2, "10s"),
            Purpose::Work { connections } => (connections, 5, "2min"),
        };
        let renewed_at = self.renewed_at.clone();
        let is_current = move |about: &PoolConnectionMetadata| about.age <= renewed_at.borrow().elapsed();
        let is_still_current = is_current.clone();
        let owner = self.owner.clone();
        let pool = PgPoolOptions::new()
            .max_connections(connections)
            .acquire_timeout(Duration::from_secs(wait_secs))
            .after_connect(move |connection, _| {
                let owner = owner.clone();
                Box::pin(async move { owner.claim(connection).await })
            })
            // The question below takes the place of the ping, which a read-only node would pass.
            .test_before_acquire(false)
            .before_acquire(move |connection, about| {
                let (is_current, is_young) = (is_current(&about), about.age < READ_ONLY_LIFE);
                Box::pin(async move { Ok(is_current && (!is_read_only(connection).await? || is_young)) })
            })
            // The pool would ping it next, and wait for ever on a node that has vanished.
            .after_release(move |_, about| Box::pin(std::future::ready(Ok(is_still_current(&about)))))
            .connect_lazy_with(self.with_settings(&self.first_options, statement_timeout));
        self.pools.push((pool.clone(), statement_timeout));
        pool
    }

    /// Sets where and how new connections are made.
    pub fn aim(&self, options: &PgConnectOptions) {
        for (pool, statement_timeout) in &self.pools {
            pool.set_connect_options(self.with_settings(options, statement_timeout));
        }
    }

    /// Gives up every present connection as it comes free, without waiting for a word from it.
    pub fn renew(&self) {
        self.renewed_at.send_replace(Instant::now());
    }

    pub async fn close(&self) {
        let closed = futures_util::future::join_all(self.pools.iter().map(|(pool, _)| pool.close()));
        timeout(CLOSE_LIMIT, closed).await.ok();
    }

    /// There is no falling back on SET. Through a transaction pooler it would stay on the server's
    /// connection, and cut short the statements of whichever client came next.
    fn with_settings(&self, options: &PgConnectOptions, statement_timeout: &str) -> PgConnectOptions {
        if self.takes_settings { with_timeout(options, statement_timeout) } else { options.clone() }
    }
}

fn with_timeout(options: &PgConnectOptions, statement_timeout: &str) -> PgConnectOptions {
    options.clone().options([("statement_timeout", statement_timeout)])
}

/// A pooler refuses a setting as a violation of the protocol, or as a feature that it lacks.
async fn takes_settings(options: &PgConnectOptions, login_limit: Duration) -> bool {
    let options = with_timeout(options, "10s");
    let visit = async { options.connect().await?.close().await };
    let Ok(Err(sqlx::Error::Database(refusal))) = timeout(login_limit, visit).await else { return true };
    !matches!(refusal.code().as_deref(), Some("08P01" | "0A000"))
}
