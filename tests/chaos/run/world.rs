//! The processes and proxies of a run. All of it ends with the run's own process, however that ends.

use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use nix::sys::signal::Signal;
use sqlx::Executor;
use tokio::sync::Mutex;

use super::books;
use super::database::{Address, Database};
use super::event::Destination;
use super::network::Network;
use super::operator::Operator;
use super::relay::Relay;
use super::schedule::{RELAYS, Route};
use super::settings::Settings;
use super::support::ports::steady_port;

/// Few enough that silent clients could use them all up.
const DESCRIPTORS: usize = 384;
/// In leases. The purge is then at work for most of a run.
const RETENTION: u128 = 3;

/// A fault holds its victim's lock while it lasts.
pub struct World {
    pub address: Address,
    pub producers_url: String,
    pub operator: Arc<Operator>,
    pub relays: Vec<Mutex<Relay>>,
    pub network: Network,
    pub database: Mutex<Database>,
    /// Its file gives the destinations none of their types. It runs only during a fault.
    pub older: Mutex<Relay>,
    /// The address of `changing`, which is defined by API.
    pub changing_url: Option<String>,
    config_file: PathBuf,
}

impl World {
    pub async fn start(settings: &Settings) -> Result<Self> {
        let has_resends = settings.has(Destination::Changing);
        ensure!(
            !(settings.no_purge && has_resends),
            "With --no-purge, leave `changing` out of --destinations."
        );
        let (binary, logs) = (settings.binary.display().to_string(), &settings.logs);
        ensure!(settings.binary.is_file(), "There is no binary at {binary}. Build one, or pass --binary.");
        std::fs::create_dir_all(logs).with_context(|| format!("Cannot create {}", logs.display()))?;
        let database = Database::create(&logs.join("postgres.log")).await?;
        let (address, mut network) = (database.address.clone(), Network::default());

        let (lease_ms, config_file) = (settings.lease().as_millis(), logs.join("sendoff.toml"));
        let mut config = format!("apps = ['mileage']\nlease = '{lease_ms}ms'\n");
        if !settings.no_purge {
            config = format!("retention = '{}ms'\n{config}", lease_ms * RETENTION);
        }
        config += "\n[egress]\nallow = ['127.0.0.1']\n";
        if settings.has(Destination::Captured) {
            config += "\n[[destinations]]\nname = 'captured'\nkind = 'sql'\ntypes = ['captured.*']\n";
            config += &format!("statement = \"{}\"\n", books::EFFECT);
        }
        let changing_url = match settings.has(Destination::Changing) {
            true => Some(network.start_changing().await?),
            false => None,
        };
        for destination in [Destination::Kafka, Destination::Rabbitmq, Destination::Webhook] {
            if settings.has(destination) {
                let (name, rest) = (destination.name(), network.start_sink(destination).await?);
                config +=
                    &format!("\n[[destinations]]\nname = '{name}'\nkind = '{name}'\ntypes = ['{name}']\n");
                config += &format!("timeout = '{}ms'\n{rest}\n", lease_ms * 3 / 2);
            }
        }
        let older_file = logs.join("older.toml").display().to_string();
        std::fs::write(&older_file, config.replace("types = ['", "types = ['older-"))?;
        std::fs::write(&config_file, config)?;
        let limit = format!(r#"ulimit -n {DESCRIPTORS}; exec "$0" "$@""#);
        let config_file = config_file.display().to_string();
        let command = |words: &[&str], url: &str| -> Vec<String> {
            let start = ["env", "NO_PROXY=127.0.0.1", "sh", "-c", &limit, &binary];
            [&start, words, &["--database-url", url]].concat().into_iter().map(String::from).collect()
        };

        output(&command(&["migrate", "--config", &config_file], &address.url()))?;
        let token = output(&command(&["tokens", "create", "chaos", "--role", "admin"], &address.url()))?;
        let mut db = address.connect().await?;
        db.execute(books::SCHEMA).await?;
        if let Some(sabotage) = settings.sabotage {
            db.execute(sabotage.sql()).await.context("The sabotage no longer fits the schema")?;
        }

        let (mut relays, ports) = (Vec::new(), Vec::from_iter((0..RELAYS).map(|_| steady_port())));
        for (index, &port) in ports.iter().enumerate() {
            let url =
                address.relay_url_through(network.link(Route::RelayToDatabase(index), address.port).await);
            let mut relay = Relay::new(
                command(&["serve", "--config", &config_file], &url),
                port,
                logs.join(format!("relay-{index}.log")),
            )?;
            relay.start().await;
            relays.push(Mutex::new(relay));
        }
        let producers_url = address.url_through(network.link(Route::ProducersToDatabase, address.port).await);
        let operator = Arc::new(Operator::new(ports, token)?);
        let older = command(&["serve", "--config", &older_file], &address.url());
        let older = Mutex::new(Relay::new(older, steady_port(), logs.join("older.log"))?);
        let (database, config_file) = (Mutex::new(database), config_file.into());
        Ok(Self {
            address,
            producers_url,
            operator,
            relays,
            network,
            database,
            older,
            changing_url,
            config_file,
        })
    }

    /// Sets the retention, which is the file's first line, to the least that there is.
    pub async fn shorten_retention(&self) -> Result<()> {
        let config = std::fs::read_to_string(&self.config_file)?;
        let (_, rest) = config.split_once('\n').unwrap();
        std::fs::write(&self.config_file, format!("retention = '1s'\n{rest}"))?;
        for relay in &self.relays {
            relay.lock().await.signal(Signal::SIGHUP);
        }
        Ok(())
    }
}

/// Runs a command that must succeed.
fn output(command: &[String]) -> Result<String> {
    let output = Command::new(&command[0]).args(&command[1..]).output()?;
    ensure!(output.status.success(), "sendoff failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}
