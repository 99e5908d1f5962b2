use std::io::ErrorKind;
use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use axum::Router;
use axum::serve::ListenerExt;
use sqlx::PgPool;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use super::cli::Serve;
use super::config::{Config, Wired};
use super::database::{Database, Purpose, Source};
use super::gate::{self, Gate};
use super::{migrate, say, signals};
use crate::access::{Access, SessionCookie};
use crate::api::{self, Reach};
use crate::apps::hr::Schedule;
use crate::apps::{Apps, checks, directory, mileage};
use crate::outbox::{Relay, RunningRelay};
use crate::service::{Demo, Service};
use crate::sinks::Secret;

/// How long open requests may take to finish at shutdown.
const DRAIN_LIMIT: Duration = Duration::from_secs(5);

pub(super) async fn run(arguments: Serve) -> Result<()> {
    let Serve { demo, database, listen, config, no_migrate } = arguments;
    let mut config = Config::load(config.as_deref(), demo)?;
    let source = Source::choose(database, demo)?;
    ensure!(
        !demo || listen.ip().is_loopback(),
        "The demo has no logins, so --listen takes only a loopback address such as 127.0.0.1:3000, not {listen}."
    );
    let listener = bind(listen).await?;
    let reach = Reach { listen: listener.local_addr()?, public_url: config.public_url.clone() };
    let stop = signals::stop_request()?;
    config.alerts.console_url = reach.base_url();

    let Some(database) = stop.run_until_cancelled(Database::open(source)).await else { return Ok(()) };
    let mut database = database?;
    let outcome = async {
        let started = stop.run_until_cancelled(start(&mut database, config, demo, no_migrate, &stop)).await;
        let Some(Started { service, relay, setup_code }) = started.transpose()? else { return Ok(()) };
        announce("Sendoff", &listener, &database)?;
        let alerting =
            watch_for_incidents(service.clone(), database.pool(Purpose::Work { connections: 2 }), &stop);
        if let Some(code) = setup_code {
            let link = format!("{}/setup?code={}", reach.base_url(), code.expose());
            say(format_args!("\nThere is no admin yet. This link creates one, within a day:\n  {link}"));
        }
        let gate = Gate { service, cookie: SessionCookie { is_https: reach.is_https() } };
        let routes = super::routes().layer(axum::middleware::from_fn_with_state(gate, gate::pass));
        let relay_stopped = async {
            stop.cancelled().await;
            relay.shutdown().await;
        };
        tokio::join!(answer_requests(listener, api::protect(routes, reach), &stop), relay_stopped, alerting);
        Ok(())
    }
    .await;
    database.close().await;
    outcome
}

/// Comes before the database, so that a port in use is reported at once.
pub(super) async fn bind(address: SocketAddr) -> Result<TcpListener> {
    match TcpListener::bind(address).await {
        Err(error) if error.kind() == ErrorKind::AddrInUse => {
            bail!(
                "The address {address} is already in use. Stop what listens there, or choose another --listen."
            )
        }
        bound => bound.with_context(|| format!("Cannot listen on {address}")),
    }
}

struct Started {
    service: Service,
    relay: RunningRelay,
    /// For the link that creates the first admin, while there is none.
    setup_code: Option<Secret>,
}

async fn start(
    database: &mut Database,
    config: Config,
    is_demo: bool,
    no_migrate: bool,
    stop: &CancellationToken,
) -> Result<Started> {
    // With a pool of its own, the relay can never take the connection that a signup is waiting for.
    let relay_pool = database.pool(Purpose::Work { connections: 2 * config.destinations.len() as u32 + 2 });
    let request_pool = database.pool(Purpose::Requests);

    // Whatever can fail the start runs on the relay's pool, before its workers start. They all log in at
    // once, and on a busy machine a login among them takes longer than a request would wait.
    match no_migrate {
        true => migrate::require_current(&relay_pool, migrate::schemas(config.apps)).await?,
        false => migrate::apply(&relay_pool, migrate::schemas(config.apps)).await?,
    }
    migrate::record_settings(&relay_pool, &config).await?;
    if config.apps.hr {
        Schedule::record(&relay_pool, config.schedule.as_ref()).await.context("Cannot use [hr.schedule]")?;
    }
    let access = Access::new(relay_pool.clone());
    let setup_code = match is_demo {
        true => None,
        false => access.issue_setup_code().await.context("Cannot issue the setup link")?,
    };

    let mut demo = is_demo.then(|| Demo::new(request_pool.clone()));
    let name = format!("{}:{}", nix::unistd::gethostname()?.display(), std::process::id());
    let mut relay = Relay::new(relay_pool).name(name).lease(config.lease);
    for Wired { destination, timeout } in config.destinations {
        relay = relay.destination(match &mut demo {
            Some(demo) => demo.attach(destination, timeout),
            None => destination,
        });
    }
    let relay = relay.start().await.context("Cannot start the relay")?;
    if config.apps.mileage {
        let pool = database.pool(Purpose::Work { connections: 1 });
        tokio::spawn(stop.clone().run_until_cancelled_owned(mileage::keep_up(pool)));
    }
    if config.apps.hr {
        start_hr(database, config.schedule, config.apps, stop);
    }
    let mut service = Service::new(request_pool, config.apps, demo);
    // A check reads whole tables, and must not take a connection that a signup is waiting for either.
    let check_pool = database.pool(Purpose::Work { connections: 4 });
    service.reconciler = checks::reconciler(check_pool, config.apps, config.remote_directory.clone());
    tokio::spawn(
        stop.clone().run_until_cancelled_owned(service.reconciler.clone().serve(config.reconcile_every)),
    );
    service.remote_directory = config.remote_directory;
    service.alerts = config.alerts.into();
    Ok(Started { service, relay, setup_code })
}

/// With a pool of its own, a flood of requests is never taken for a database that is down.
async fn watch_for_incidents(service: Service, pool: PgPool, stop: &CancellationToken) {
    service.alerts.run(&pool, async || service.apps_reading().await, stop).await;
}

/// Starts the background work of HR and the directory. Stopping it midway rolls back, and loses nothing.
fn start_hr(database: &mut Database, schedule: Option<Schedule>, apps: Apps, stop: &CancellationToken) {
    let pool = database.pool(Purpose::Work { connections: 2 });
    if let Some(schedule) = schedule {
        tokio::spawn(stop.clone().run_until_cancelled_owned(schedule.run(pool.clone())));
    }
    if apps.directory {
        tokio::spawn(stop.clone().run_until_cancelled_owned(directory::purge_inbox(pool)));
    }
}

pub(super) fn announce(what: &str, listener: &TcpListener, database: &Database) -> Result<()> {
    say(format_args!("{what} is ready at http://{}", listener.local_addr()?));
    if let Some(local) = &database.local {
        say(format_args!("  Data: {}\n  SQL:  {}", local.dir().display(), local.psql_command()));
    }
    Ok(())
}

pub(super) async fn answer_requests(listener: TcpListener, routes: Router, stop: &CancellationToken) {
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    let server = axum::serve(listener, routes.into_make_service())
        .with_graceful_shutdown(stop.clone().cancelled_owned());
    let patience_ends = async {
        stop.cancelled().await;
        tracing::info!("stopping");
        tokio::time::sleep(DRAIN_LIMIT).await;
    };
    tokio::select! {
        _ = server => {}
        () = patience_ends => tracing::warn!("closing requests that did not finish in time"),
    }
}
