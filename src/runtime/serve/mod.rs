//! `sendoff serve`.

mod station;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use axum::Router;
use clap::{Args, ValueEnum};
use futures_util::future::join_all;
use ipnet::IpNet;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc;

use self::station::{Manner, Station};
use super::application::Applications;
use super::database::{Database, DatabaseChoice, Source};
use super::gate::{self, Gate};
use super::http::{answer_requests, bind, parse_address};
use super::live::Origin;
use super::signals;
use crate::access::SessionCookie;
use crate::api::{self, Reach};
use crate::model::Place;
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

pub(super) fn routes(applications: Applications) -> Router {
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
    let reach = Reach::new(listener.local_addr()?, config.public_url.clone(), config.allowed_hosts.clone());
    let stop = signals::stop_request()?;
    let proxies = config.trusted_proxies.as_slice().into();
    egress::allow(config.egress.clone());

    let Some(database) = stop.run_until_cancelled(Database::unvisited(source, false)).await else {
        return Ok(());
    };
    let (database, others) = (database?, std::mem::take(&mut config.others));
    let (keyring, has_many) = (database.keyring()?, !others.is_empty());
    let manner = Manner {
        is_demo: demo,
        no_migrate,
        only,
        has_many,
        keyring,
        url: reach.base_url(),
        stop: stop.clone(),
    };
    let mut stations = vec![Station::new(database, config, &manner, true)];
    for (url, config) in others {
        let database = Database::unvisited(Source::Url(url.expose().to_owned()), false).await?;
        stations.push(Station::new(database, config, &manner, false));
    }
    let services = stations.iter().map(|station| station.service.clone()).collect();
    let routes = guarded(services, reach.clone(), proxies, only, applications);

    let (senders, mut stations): (Vec<_>, Vec<_>) = (stations.into_iter())
        .map(|station| {
            let (sender, reloads) = mpsc::unbounded_channel();
            ((station.service.database.name.clone(), sender), (station, reloads))
        })
        .unzip();
    let (mut first, mut reloads) = stations.remove(0);
    let serve_first = async {
        match stop.run_until_cancelled(first.start()).await {
            // With many databases, the others must not wait for this one.
            Some(Err(fault)) if !has_many => {
                first.close().await;
                stop.cancel();
                return Err(anyhow!(fault.text));
            }
            Some(_) => first.database.announce("Sendoff", reach.listen),
            None => {}
        }
        tokio::join!(answer_requests(listener, routes, &stop), first.run(&mut reloads));
        first.close().await;
        Ok(())
    };
    let serve_others = join_all(stations.iter_mut().map(|(station, reloads)| station.run(reloads)));
    let (outcome, ..) =
        tokio::join!(serve_first, serve_others, stop.run_until_cancelled(origin.follow(hangups, senders)));
    join_all(stations.into_iter().map(|(station, _)| station.close())).await;
    outcome
}

/// The routes with all that stands in front of them.
fn guarded(
    services: Arc<[Service]>,
    reach: Reach,
    proxies: Arc<[IpNet]>,
    only: Option<Part>,
    applications: Applications,
) -> Router {
    let place = Place { root: reach.root.clone(), database: None, has_many: services.len() > 1 };
    let cookie = SessionCookie { is_https: reach.is_https(), root: reach.root.clone().leak() };
    let gate =
        axum::middleware::from_fn_with_state(Gate { services, cookie, proxies, applications }, gate::pass);
    let routes = match only {
        Some(Part::Relay) => api::for_monitoring().route_layer(gate).fallback(api::only_a_relay),
        _ => routes(applications).layer(gate),
    };
    let uploads = applications.iter().flat_map(|application| application.uploads).copied().collect();
    api::under_prefixes(api::protect(routes, reach, uploads), place)
}
