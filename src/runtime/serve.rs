use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use sqlx::PgPool;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::application::Applications;
use super::config::Config;
use super::database::{Budget, Database, DatabaseChoice, Purpose, Source};
use super::gate::{self, Gate};
use super::http::{answer_requests, bind, parse_address};
use super::live::{Live, Origin, Served, Staff, Watched};
use super::terminal::say;
use super::{migrate, purge, signals};
use crate::access::{Access, SessionCookie};
use crate::alerts::Console;
use crate::alerts::stall::Probe;
use crate::api::{self, Reach};
use crate::definitions::FilterCache;
use crate::demo::Demo;
use crate::outbox::{self, Relay, RunningRelay};
use crate::secret::Secret;
use crate::service::Service;
use crate::sinks::egress;
use crate::ui;

#[derive(Args)]
pub(super) struct Serve {
    /// Turn on the applications, fault switches and demo users. Keeps its data in ./.sendoff by default
    #[arg(long)]
    demo: bool,
    #[command(flatten)]
    database: DatabaseChoice,
    /// The address to serve on. Port 0 picks a free one
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:3000", value_parser = parse_address)]
    listen: SocketAddr,
    /// The TOML file that names applications and destinations
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Do not migrate, and refuse to start if the schemas are behind
    #[arg(long)]
    no_migrate: bool,
    /// Run one part, and leave the other to other instances
    #[arg(long, value_name = "PART", conflicts_with = "demo")]
    only: Option<Part>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// Deliver, and answer only the probes and /metrics
    Relay,
    /// Serve the console and the REST API, and deliver nothing
    Console,
}

pub(super) fn routes(applications: Applications) -> axum::Router {
    api::router(applications.iter().map(|application| (application.routes)())).merge(ui::router())
}

pub(super) async fn run(arguments: Serve, applications: Applications) -> Result<()> {
    let Serve { demo, database, listen, config, no_migrate, only } = arguments;
    if demo {
        signals::stop_with_terminal()?;
    }
    let hangups = signal(SignalKind::hangup())?;
    let origin = Origin { path: config, is_demo: demo, applications };
    let mut config = origin.load()?;
    let source = Source::choose(database, demo)?;
    ensure!(
        !demo || listen.ip().is_loopback(),
        "The demo has no logins, so --listen takes only a loopback address such as 127.0.0.1:3000, not {listen}."
    );
    // Each send to a receiver that hangs holds a descriptor, and the usual soft limit is only 1,024.
    getrlimit(Resource::RLIMIT_NOFILE)
        .and_then(|(_, hard)| setrlimit(Resource::RLIMIT_NOFILE, hard, hard))
        .ok();
    let listener = bind(listen).await?;
    let (public_url, allowed_hosts) = (config.public_url.clone(), config.allowed_hosts.clone());
    let reach = Reach { listen: listener.local_addr()?, public_url, allowed_hosts };
    let stop = signals::stop_request()?;
    config.alerts.console = Console { url: reach.base_url(), app_pages: ui::apps::incident_pages() };
    if let Some(oidc) = &mut config.oidc {
        oidc.redirect_url = format!("{}/oidc/callback", reach.base_url());
    }

    let Some(database) = stop.run_until_cancelled(Database::open(source)).await else { return Ok(()) };
    let mut database = database?;
    let outcome = async {
        let started =
            stop.run_until_cancelled(start(&mut database, origin, config, no_migrate, only, &stop)).await;
        let Some(Started { service, relay, live, relay_pool, alert_pool, setup_code }) =
            started.transpose()?
        else {
            return Ok(());
        };
        database.announce("Sendoff", reach.listen);
        let alerting = watch_for_incidents(service.clone(), alert_pool, relay_pool, &stop);
        if let Some(code) = setup_code {
            let link = format!("{}/setup?code={}", reach.base_url(), code.expose());
            say(format_args!("\nThere is no admin yet. This link creates one, within a day:\n  {link}"));
        }
        let gate = Gate { service, cookie: SessionCookie { is_https: reach.is_https() }, applications };
        let gate = axum::middleware::from_fn_with_state(gate, gate::pass);
        let routes = match only {
            Some(Part::Relay) => api::for_monitoring().route_layer(gate).fallback(api::only_a_relay),
            _ => routes(applications).layer(gate),
        };
        let uploads = applications.iter().flat_map(|application| application.uploads).copied().collect();
        let relay_stopped = async {
            stop.run_until_cancelled(live.run(hangups)).await;
            if let Some(relay) = relay {
                relay.shutdown().await;
            }
        };
        tokio::join!(
            answer_requests(listener, api::protect(routes, reach, uploads), &stop),
            relay_stopped,
            alerting
        );
        Ok(())
    }
    .await;
    database.close().await;
    outcome
}

struct Started {
    service: Service,
    relay: Option<RunningRelay>,
    live: Live,
    relay_pool: PgPool,
    alert_pool: PgPool,
    /// For the link that creates the first admin, while there is none.
    setup_code: Option<Secret>,
}

async fn start(
    database: &mut Database,
    origin: Origin,
    config: Config,
    no_migrate: bool,
    only: Option<Part>,
    stop: &CancellationToken,
) -> Result<Started> {
    let (is_demo, keyring) = (origin.is_demo, database.keyring()?);
    egress::allow(config.egress);
    let has_channels = !config.alerts.channels.is_empty();
    let budget =
        Budget::share(config.max_connections, config.destinations.len(), config.apps.len(), has_channels);
    // With a pool of its own, the relay can never take the connection that a request is waiting for.
    let relay_pool = database.pool(Purpose::Work { connections: budget.relay });
    let annex_pool = (budget.annex > 0).then(|| database.pool(Purpose::Work { connections: budget.annex }));
    let request_pool = database.pool(Purpose::Requests { connections: budget.requests });

    // Whatever can fail the start runs on the relay's pool, before its workers start. They all log in at
    // once, and on a busy machine a login among them takes longer than a request would wait.
    match no_migrate {
        true => migrate::require_current(&relay_pool, migrate::schemas(&config.apps)).await?,
        false => migrate::apply(&relay_pool, migrate::schemas(&config.apps)).await?,
    }
    migrate::record_settings(&relay_pool, config.payload_limit, config.retention).await?;
    for app in &config.apps {
        app.prepare(&relay_pool).await?;
    }
    let access = Access::new(relay_pool.clone());
    let takes_passwords = config.oidc.as_ref().is_none_or(|oidc| oidc.passwords);
    let setup_code = match is_demo || only == Some(Part::Relay) || !takes_passwords {
        true => None,
        false => access.issue_setup_code().await.context("Cannot issue the setup link")?,
    };

    let demo = is_demo.then(|| Demo::new(request_pool.clone(), &config.alerts.console.url));
    let (new_alerts, alerts) = watch::channel(Arc::new(config.alerts));
    let (new_checks, sql_checks) = watch::channel(config.checks);
    let file = Watched::new(origin, config.document, &config.destinations, new_alerts, new_checks);
    let name = format!("{}:{}", nix::unistd::gethostname()?.display(), std::process::id());
    let relay = if only == Some(Part::Console) {
        outbox::declare(&relay_pool, &config.destinations).await.context("Cannot record the destinations")?;
        None
    } else {
        let relay = Relay::new(relay_pool.clone()).name(&name).lease(config.lease);
        let relay = config.destinations.into_iter().fold(relay, |relay, destination| {
            relay.destination(match &demo {
                Some(demo) => demo.attach(destination),
                None => destination,
            })
        });
        let relay = relay.live(Arc::new(FilterCache::default()), annex_pool.clone());
        Some(relay.start().await.context("Cannot start the relay")?)
    };
    let crew = relay.as_ref().map(|relay| relay.crew.clone());
    let staff = Staff { name, pool: relay_pool.clone(), crew, demo: demo.clone() };
    let live = Live::start(staff, file, Served::new(keyring.clone(), config.retry)).await;
    if budget.apps > 0 && relay.is_some() {
        let pool = database.pool(Purpose::Work { connections: budget.apps });
        for app in config.apps.clone() {
            let pool = pool.clone();
            tokio::spawn(stop.clone().run_until_cancelled_owned(async move { app.work(pool).await }));
        }
    }
    // A check reads whole tables, and must not take a connection that a request is waiting for either.
    let check_pool = database.pool(Purpose::Work { connections: budget.checks });
    if let Some(age) = config.inbox_retention {
        tokio::spawn(stop.clone().run_until_cancelled_owned(purge::inbox(check_pool.clone(), age)));
    }
    let mut service = Service::new(request_pool).with_apps(config.apps, check_pool);
    service.oidc = config.oidc.map(Arc::new);
    (service.demo, service.alerts, service.sql_checks, service.keyring) = (demo, alerts, sql_checks, keyring);
    tokio::spawn(stop.clone().run_until_cancelled_owned(run_checks(service.clone(), config.reconcile_every)));
    let alert_pool = database.pool(Purpose::Work { connections: budget.alerts });
    database.keep_watch(
        Probe::SpaceAndWrites,
        [service.pool.clone(), relay_pool.clone()].into_iter().chain(annex_pool).collect(),
    );
    Ok(Started { service, relay, live, relay_pool, alert_pool, setup_code })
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

/// With a pool of its own, a flood of requests is never taken for a database that is down.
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
