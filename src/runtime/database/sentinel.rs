//! Looks at the database every second, on a connection that no pool can take. It moves the pools to the
//! node that takes writes, and posts the cause while there is none that can be used.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use sqlx::{Connection, PgConnection, PgPool};
use tokio::net::lookup_host;
use tokio::time::{sleep, timeout};

use super::locate::{self, Fault, Found, is_read_only};
use super::pools::Pools;
use super::sockets::{self, Socket};
use super::url::Target;
use crate::alerts::stall::{self, Board, Probe, Stall};

const LOOK_EVERY: Duration = Duration::from_secs(1);
const MOMENT: Duration = Duration::from_millis(250);
const PROBE_EVERY: Duration = Duration::from_secs(5);
const REREAD_CERTIFICATES_EVERY: Duration = Duration::from_secs(60);
const ANSWER_LIMIT: Duration = Duration::from_secs(5);
const LAST_CHANCE: Duration = Duration::from_secs(1);
/// Longer than the probe's own wait for a lock.
const PROBE_LIMIT: Duration = Duration::from_secs(7);

pub(super) struct Sentinel {
    target: Target,
    pools: Pools,
    probe: Probe,
    crowded: Vec<PgPool>,
    /// The node that took writes at the last look.
    found: Option<Found>,
    /// What that node's name stood for when it was found.
    addresses: Vec<SocketAddr>,
    /// Whether it has had to give up a node, on which the pools may still be.
    has_lost_node: bool,
    probe_at: Instant,
    reread_at: Instant,
}

impl Sentinel {
    pub fn new(target: Target, pools: Pools, probe: Probe, crowded: Vec<PgPool>) -> Self {
        let now = Instant::now();
        let reread_at = now + REREAD_CERTIFICATES_EVERY;
        Self {
            target,
            pools,
            probe,
            crowded,
            found: None,
            addresses: Vec::new(),
            has_lost_node: false,
            probe_at: now,
            reread_at,
        }
    }

    pub async fn run(mut self) {
        loop {
            let began_at = Instant::now();
            report(self.look(began_at).await.err(), began_at);
            sleep(LOOK_EVERY).await;
        }
    }

    async fn look(&mut self, now: Instant) -> Result<(), Fault> {
        let mut found = match self.found.take() {
            Some(mut found) => match timeout(ANSWER_LIMIT, self.ask(&mut found.connection)).await {
                Ok(Ok(false)) => {
                    sockets::note_answer(&self.addresses);
                    found
                }
                Ok(_) => {
                    self.has_lost_node = true;
                    found.connection.close().await.ok();
                    self.relocate().await?
                }
                Err(_) => {
                    report(Some(Fault::silence(ANSWER_LIMIT)), now);
                    self.leave_silent(found.connection).await?
                }
            },
            None => self.relocate().await?,
        };
        if now >= self.reread_at {
            self.reread_at = now + REREAD_CERTIFICATES_EVERY;
            self.reread_certificates(&found).await;
        }
        if now < self.probe_at && stall::lasting().is_none() {
            self.found = Some(found);
            return Ok(());
        }
        self.probe_at = now + PROBE_EVERY;
        let Ok(probed) = timeout(PROBE_LIMIT, self.probe.run(&mut found.connection)).await else {
            // Either a commit hangs or the node has just vanished, which a new login tells apart.
            drop(found);
            self.has_lost_node = true;
            self.found = Some(self.relocate().await?);
            return Err(Fault { stall: Stall::WritesBlocked, ..Fault::silence(PROBE_LIMIT) });
        };
        self.found = Some(found);
        probed.map_err(|(stall, text)| Fault { stall, text })
    }

    /// Gives whether the node is read-only.
    async fn ask(&self, connection: &mut PgConnection) -> sqlx::Result<bool> {
        match self.explain_crowding(connection).await {
            // Its answer only chooses words, so a refusal of it is no reason to leave.
            Ok(()) | Err(sqlx::Error::Database(_)) => is_read_only(connection).await,
            Err(error) => Err(error),
        }
    }

    /// Also ends the statements that wait on the silent node, unless it turns out to be only slow, or to serve others.
    async fn leave_silent(&mut self, mut connection: PgConnection) -> Result<Found, Fault> {
        let sockets = sockets::to(&self.addresses);
        let is_shared = sockets::have_answered_since(&self.addresses, Instant::now() - ANSWER_LIMIT / 2);
        self.has_lost_node = true;
        let relocated = self.relocate().await;
        if is_shared {
            tracing::warn!("the database is silent, though others at its address answer");
        } else if !matches!(timeout(LAST_CHANCE, connection.ping()).await, Ok(Ok(()))) {
            tracing::warn!(connections = sockets.len(), "closing the connections to a silent database");
            sockets.into_iter().for_each(Socket::sever);
        }
        connection.close().await.ok();
        relocated
    }

    async fn relocate(&mut self) -> Result<Found, Fault> {
        let had_lost_node = std::mem::replace(&mut self.has_lost_node, true);
        let found = locate::find(&self.target).await?;
        self.pools.aim(&found.options);
        if found.is_read_only {
            found.connection.close().await.ok();
            return Err(Fault {
                stall: Stall::ReadOnly,
                text: format!("{} takes no writes", found.node.address()),
            });
        }
        if had_lost_node {
            tracing::info!(node = found.node.address(), "connected to the database anew");
            self.pools.renew();
        }
        self.has_lost_node = false;
        self.addresses.clear();
        if !found.node.is_socket()
            && let Ok(Ok(addresses)) = timeout(ANSWER_LIMIT, lookup_host(found.node.endpoint())).await
        {
            self.addresses.extend(addresses);
        }
        Ok(found)
    }

    /// A certificate may be replaced on either side while this connection lives on.
    async fn reread_certificates(&self, found: &Found) {
        if self.target.tls.has_files() {
            let limit = self.target.login_limit;
            if let Ok(Ok((options, _))) = timeout(limit, self.target.tls.prepare(&found.node, limit)).await {
                self.pools.aim(&options.ssl_mode(found.options.get_ssl_mode()));
            }
        }
    }

    /// Notes why a pool has no connection to spare, if that lasts for more than a moment.
    async fn explain_crowding(&self, connection: &mut PgConnection) -> sqlx::Result<()> {
        // A pool's size counts the connections that it is still trying to open.
        let has_none_idle = |pool: &&PgPool| pool.size() > 0 && pool.num_idle() == 0;
        let mut pools: Vec<&PgPool> = self.crowded.iter().filter(has_none_idle).collect();
        if !pools.is_empty() {
            sleep(MOMENT).await;
            pools.retain(has_none_idle);
        }
        let is_full = pools.iter().any(|pool| pool.size() == pool.options().get_max_connections());
        if !pools.is_empty() && stall::is_out_of_connections(connection).await? {
            stall::note_crowding(Stall::OutOfConnections);
        } else if is_full {
            stall::note_crowding(Stall::PoolBusy);
        }
        Ok(())
    }
}

fn report(fault: Option<Fault>, began_at: Instant) {
    if Board::current().post(fault.as_ref().map(|fault| fault.stall), began_at) {
        match fault {
            Some(Fault { stall, text }) => {
                tracing::warn!(cause = stall.title(), error = text, "the database cannot be used");
            }
            None => tracing::info!("the database can be used again"),
        }
    }
}
