//! What each fault does to the run's processes and proxies.

use anyhow::{Context, Result};
use nix::sys::signal::Signal;
use tokio::net::TcpStream;
use tokio::task::block_in_place;
use tokio::time::sleep;

use super::Run;
use super::event::Destination;
use super::schedule::{Fault, Kind};
use super::support::proxy::Condition;
use super::world::World;

/// More than a relay has descriptors.
const SILENT_CLIENTS: usize = 400;

impl Run {
    /// Causes a fault, lets it last, and repairs it. `announce` is told the victim when it begins.
    pub(super) async fn suffer(&self, fault: &Fault, announce: impl Fn(&str)) -> Result<()> {
        let World { relays, network, database, older, address, .. } = &self.world;
        let last = async |victim: &str| {
            announce(victim);
            sleep(fault.lasts).await;
        };
        let disturb = async |condition| {
            let link = network.links[&fault.route].lock().await;
            link.set(condition);
            last(&format!("{:?}", fault.route)).await;
            link.restore();
        };
        match fault.kind {
            Kind::Cut => disturb(Condition::Cut).await,
            Kind::BlackHole => disturb(Condition::BlackHole).await,
            Kind::HalfOpen => disturb(Condition::HalfOpen).await,
            Kind::Kill => {
                let mut relay = relays[fault.relay].lock().await;
                block_in_place(|| relay.kill());
                last(&format!("relay {}", fault.relay)).await;
                relay.start().await;
            }
            Kind::Freeze => {
                let mut relay = relays[fault.relay].lock().await;
                relay.signal(Signal::SIGSTOP);
                last(&format!("relay {}", fault.relay)).await;
                relay.signal(Signal::SIGCONT);
            }
            Kind::PostgresCrash => {
                let mut database = database.lock().await;
                block_in_place(|| database.crash());
                last("the server").await;
                database.start().await;
            }
            Kind::KafkaRestart => {
                let mut kafka = network.kafka.as_ref().unwrap().lock().await;
                block_in_place(|| kafka.kill());
                last("the broker").await;
                kafka.restart().await;
            }
            Kind::RabbitmqRestart => {
                let mut rabbitmq = network.rabbitmq.as_ref().unwrap().lock().await;
                block_in_place(|| rabbitmq.kill());
                last("the broker").await;
                rabbitmq.restart().await;
            }
            // It lasts until new keys have got through, so a relay that starves them fails the run.
            Kind::PartialOutage => {
                network.receivers.add_partial_outage(1);
                last("the webhook").await;
                let flowed = self.probe_webhook().await;
                network.receivers.add_partial_outage(-1);
                flowed.context("healthy keys did not flow in a partial outage")?;
            }
            Kind::OlderInstance => {
                let mut older = older.lock().await;
                older.start().await;
                last("every destination").await;
                older.stop().await;
            }
            Kind::PreparedAcrossCrash => {
                let mut database = database.lock().await;
                self.producers.prepare_probes(&mut address.connect().await?).await?;
                sleep(self.lease / 4).await;
                block_in_place(|| database.crash());
                database.start().await;
                last("the server").await;
                database.execute("COMMIT PREPARED 'chaos'").await?;
            }
            // As after a failover, the connections that were made meanwhile stay read-only for good.
            Kind::ReadOnlyNode => {
                let database = database.lock().await;
                database.execute("ALTER ROLE relay SET default_transaction_read_only = on").await?;
                database
                    .execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'relay'")
                    .await?;
                last("every relay").await;
                database.execute("ALTER ROLE relay RESET default_transaction_read_only").await?;
            }
            Kind::Hangup => {
                let mut relay = relays[fault.relay].lock().await;
                relay.signal(Signal::SIGHUP);
                last(&format!("relay {}", fault.relay)).await;
            }
            Kind::SilentClients => {
                let (relay, mut clients) = (relays[fault.relay].lock().await, Vec::new());
                for _ in 0..SILENT_CLIENTS {
                    clients.push(TcpStream::connect(("127.0.0.1", relay.port)).await?);
                }
                last(&format!("relay {}", fault.relay)).await;
            }
        }
        Ok(())
    }

    /// Waits for the webhook alone, since another fault may keep a broker down for minutes. Commits new events again
    /// whenever one takes the database away.
    async fn probe_webhook(&self) -> Result<()> {
        loop {
            match self.probe(&[Destination::Webhook]).await {
                Err(error) if error.is::<sqlx::Error>() => sleep(self.lease / 10).await,
                outcome => return outcome.map(drop),
            }
        }
    }
}
