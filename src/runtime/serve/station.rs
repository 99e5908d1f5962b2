//! All that a server does for one database.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use sqlx::PgPool;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tracing::{Instrument, Span};

use super::Part;
use crate::access::{Access, Oidc};
use crate::alerts::stall::{Board, Probe, Stall};
use crate::alerts::{Alerts, Console};
use crate::definitions::{Definitions, FilterCache, Keyring};
use crate::demo::Demo;
use crate::model::Place;
use crate::outbox::{self, Relay, RunningRelay};
use crate::plain_sql::SqlCheck;
use crate::runtime::config::Config;
use crate::runtime::database::{Budget, Database, Fault, Purpose};
use crate::runtime::live::{Live, Reloads, Served, Staff, Watched};
use crate::runtime::terminal::say;
use crate::runtime::{migrate, one_line, purge};
use crate::secret::Secret;
use crate::service::{Identity, Service};
use crate::ui;

const RETRY_WAIT: Duration = Duration::from_secs(2);

/// What holds for all of a server's databases.
#[derive(Clone)]
pub(super) struct Manner {
    pub is_demo: bool,
    pub no_migrate: bool,
    pub only: Option<Part>,
    pub has_many: bool,
    pub keyring: Arc<Keyring>,
    /// The console's.
    pub url: String,
    pub stop: CancellationToken,
}

pub(super) struct Station {
    pub database: Database,
    pub service: Service,
    config: Config,
    manner: Manner,
    /// The first keeps the users.
    is_first: bool,
    /// With a pool of its own, the relay can never take the connection that a request is waiting for.
    relay_pool: PgPool,
    annex_pool: Option<PgPool>,
    app_pool: Option<PgPool>,
    /// A check reads whole tables, and must not take such a connection either.
    check_pool: PgPool,
    /// With this, a flood of requests is never taken for a database that is down.
    alert_pool: PgPool,
    new_alerts: watch::Sender<Arc<Alerts>>,
    new_checks: watch::Sender<Vec<SqlCheck>>,
    span: Span,
    last_stall: Option<Stall>,
    started: Option<Started>,
}

struct Started {
    relay: Option<RunningRelay>,
    live: Live,
    /// For the link that creates the first admin, while there is none.
    setup_code: Option<Secret>,
}

impl Station {
    /// Makes the pools and the service, and asks the database nothing.
    pub fn new(mut database: Database, mut config: Config, manner: &Manner, is_first: bool) -> Self {
        let has_channels = !config.alerts.channels.is_empty();
        let budget =
            Budget::share(config.max_connections, config.destinations.len(), config.apps.len(), has_channels);
        let request_pool = database.pool(Purpose::Requests { connections: budget.requests });
        let mut pool = |connections| database.pool(Purpose::Work { connections });
        let [relay_pool, check_pool, alert_pool] =
            [budget.relay, budget.checks, budget.alerts].map(&mut pool);
        let [annex_pool, app_pool] = [budget.annex, budget.apps].map(|size| (size > 0).then(|| pool(size)));

        let name = config.database_name.clone();
        let among_many = Some(name.clone()).filter(|_| manner.has_many);
        let url = Place { root: manner.url.clone(), database: among_many.clone(), has_many: manner.has_many }
            .base();
        let span = if manner.has_many { tracing::info_span!("database", name) } else { Span::none() };
        let console = Console { url, database: among_many, app_pages: ui::apps::incident_pages() };
        let (new_alerts, alerts) =
            watch::channel(Arc::new(Alerts { console, ..std::mem::take(&mut config.alerts) }));
        let (new_checks, sql_checks) = watch::channel(std::mem::take(&mut config.checks));

        let board = if is_first { Board::current() } else { Board::default() };
        board.close_for(Some(Stall::Starting));
        let mut service =
            Service::new(request_pool.clone()).with_apps(config.apps.clone(), check_pool.clone());
        service.database = Arc::new(Identity::new(name, board));
        service.demo = manner.is_demo.then(|| Demo::new(request_pool, &manner.url));
        let redirect_url = format!("{}/oidc/callback", manner.url);
        service.oidc = config.oidc.take().map(|oidc| Arc::new(Oidc { redirect_url, ..oidc }));
        (service.alerts, service.sql_checks, service.keyring) = (alerts, sql_checks, manner.keyring.clone());
        Self {
            database,
            service,
            config,
            manner: manner.clone(),
            is_first,
            relay_pool,
            annex_pool,
            app_pool,
            check_pool,
            alert_pool,
            new_alerts,
            new_checks,
            span,
            last_stall: None,
            started: None,
        }
    }

    /// Tries once to begin its work.
    pub async fn start(&mut self) -> Result<(), Fault> {
        let (board, span) = (self.service.database.board.clone(), self.span.clone());
        let outcome = board.round(self.try_to_start()).instrument(span.clone()).await;
        board.close_for(outcome.as_ref().err().map(|fault| fault.stall));
        let fault = outcome.as_ref().err().filter(|_| self.manner.has_many);
        match (std::mem::replace(&mut self.last_stall, fault.map(|fault| fault.stall)), fault) {
            (before, Some(Fault { stall, text })) if before != Some(*stall) => {
                tracing::warn!(parent: &span, error = text, "cannot begin work on the database; trying again");
            }
            (Some(_), None) => tracing::info!(parent: &span, "work on the database has begun"),
            _ => {}
        }
        outcome
    }

    async fn try_to_start(&mut self) -> Result<(), Fault> {
        let fault = |stall| move |error| Fault { stall, text: one_line(&error) };
        self.database.visit().await?;
        // Whatever can fail the start runs on the relay's pool, before its workers start. They all log in at
        // once, and on a busy machine a login among them takes longer than a request would wait.
        let schemas = migrate::schemas(&self.config.apps);
        let migrated = match self.manner.no_migrate {
            true => migrate::require_current(&self.relay_pool, schemas).await,
            false => migrate::apply(&self.relay_pool, schemas).await,
        };
        migrated.map_err(fault(Stall::Behind))?;
        self.started = Some(self.put_to_work().await.map_err(fault(Stall::Refusing))?);
        let crowded =
            [&self.service.pool, &self.relay_pool].into_iter().chain(&self.annex_pool).cloned().collect();
        self.database.keep_watch(Probe::SpaceAndWrites, crowded);
        Ok(())
    }

    async fn put_to_work(&self) -> Result<Started> {
        let Self { config, manner, service, relay_pool: pool, .. } = self;
        migrate::record_settings(pool, config.payload_limit, config.retention).await?;
        for app in &config.apps {
            app.prepare(pool).await?;
        }
        let definitions = Definitions { pool: pool.clone(), keyring: manner.keyring.clone() };
        definitions.encrypt_addresses().await.context("Cannot encrypt the destinations' addresses")?;
        let has_logins = self.is_first && !manner.is_demo && manner.only != Some(Part::Relay);
        let setup_code = match has_logins && service.entrance().takes_passwords() {
            true => {
                Access::new(pool.clone()).issue_setup_code().await.context("Cannot issue the setup link")?
            }
            false => None,
        };

        let name = format!("{}:{}", nix::unistd::gethostname()?.display(), std::process::id());
        let relay = self.start_relay(&name).await?;
        let crew = relay.as_ref().map(|relay| relay.crew.clone());
        let staff = Staff { name, pool: pool.clone(), crew, demo: service.demo.clone() };
        let (alerts, checks) = (self.new_alerts.clone(), self.new_checks.clone());
        let file = Watched::new(config.document.clone(), &config.destinations, alerts, checks);
        let live = Live::start(staff, file, Served::new(manner.keyring.clone(), config.retry)).await;

        if let Some(pool) = self.app_pool.as_ref().filter(|_| relay.is_some()) {
            for app in config.apps.clone() {
                let pool = pool.clone();
                self.spawn(async move { app.work(pool).await });
            }
        }
        if let Some(age) = config.inbox_retention {
            self.spawn(purge::inbox(self.check_pool.clone(), age));
        }
        let of_file = config.document["destinations"].as_array().cloned().unwrap_or_default();
        self.spawn(redact_old_errors(Definitions { pool: self.check_pool.clone(), ..definitions }, of_file));
        self.spawn(run_checks(service.clone(), config.reconcile_every));
        Ok(Started { relay, live, setup_code })
    }

    async fn start_relay(&self, name: &str) -> Result<Option<RunningRelay>> {
        let Self { config, relay_pool, .. } = self;
        if self.manner.only == Some(Part::Console) {
            outbox::declare(relay_pool, &config.destinations)
                .await
                .context("Cannot record the destinations")?;
            return Ok(None);
        }
        let relay = Relay::new(relay_pool.clone()).name(name).lease(config.lease);
        let relay = config.destinations.iter().cloned().fold(relay, |relay, destination| {
            relay.destination(match &self.service.demo {
                Some(demo) => demo.attach(destination),
                None => destination,
            })
        });
        let relay = relay.live(Arc::new(FilterCache::default()), self.annex_pool.clone());
        Ok(Some(relay.start().await.context("Cannot start the relay")?))
    }

    fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        let work = outbox::guard::exit_on_panic(work).in_current_span();
        tokio::spawn(self.manner.stop.clone().run_until_cancelled_owned(work));
    }

    /// Works until the server stops. Alerts go on from the outset, so that they tell of a start that never succeeds.
    pub async fn run(&mut self, reloads: &mut Reloads) {
        let (board, span, stop) =
            (self.service.database.board.clone(), self.span.clone(), self.manner.stop.clone());
        let alerting = watch_for_incidents(
            self.service.clone(),
            self.alert_pool.clone(),
            self.relay_pool.clone(),
            &stop,
        );
        let delivering = async {
            let Some(Started { relay, live, setup_code }) =
                stop.run_until_cancelled(self.await_start()).await
            else {
                return;
            };
            if let Some(code) = setup_code {
                let link = format!("{}/setup?code={}", self.manner.url, code.expose());
                say(format_args!("\nThere is no admin yet. This link creates one, within a day:\n  {link}"));
            }
            stop.run_until_cancelled(live.run(reloads)).await;
            if let Some(relay) = relay {
                relay.shutdown().await;
            }
        };
        board.round(async { tokio::join!(alerting, delivering) }).instrument(span).await;
    }

    async fn await_start(&mut self) -> Started {
        loop {
            if let Some(started) = self.started.take() {
                // The relay has its own, and a replaced one must not be kept alive.
                self.config.destinations.clear();
                return started;
            }
            if self.start().await.is_err() {
                tokio::time::sleep(RETRY_WAIT).await;
            }
        }
    }

    pub async fn close(self) {
        self.database.close().await;
    }
}

async fn redact_old_errors(definitions: Definitions, of_file: Vec<serde_json::Value>) {
    while let Err(error) = definitions.redact_old_errors(&of_file).await {
        tracing::warn!(%error, "cannot take addresses out of stored errors; trying again");
        tokio::time::sleep(Duration::from_secs(60)).await;
    }
}

async fn run_checks(mut service: Service, every: Duration) {
    loop {
        let before = service.reconciler();
        tokio::select! {
            () = before.clone().serve(every) => {}
            Ok(()) = service.sql_checks.changed() => service.reconciler().take_over_from(&before).await,
        }
    }
}

async fn watch_for_incidents(service: Service, pool: PgPool, relay_pool: PgPool, stop: &CancellationToken) {
    let mut settings = service.alerts.clone();
    while !stop.is_cancelled() {
        let (alerts, outdated) = (settings.borrow_and_update().clone(), stop.child_token());
        let notice_reload = async {
            stop.run_until_cancelled(settings.changed()).await;
            outdated.cancel();
        };
        tokio::join!(
            alerts.run(&pool, &relay_pool, async || service.apps_reading().await, &outdated),
            notice_reload
        );
    }
}
