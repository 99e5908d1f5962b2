//! Stands in front of every route, and gives each request a [`Service`] that acts for its caller.
//!
//! A route needs a login or a token unless it is listed here, and one that changes something needs an
//! operator. The operations check their own roles again, and some ask for more. A caller who is limited to a tenant
//! or to destinations gets only the routes that are listed as keeping to such a limit.
//!
//! The service is that of the database which the address names, or else of the first.

use std::sync::Arc;

use axum::extract::{MatchedPath, Request, State};
use axum::http::request::Parts;
use axum::middleware::Next;
use axum::response::Response;
use ipnet::IpNet;

use super::application::Applications;
use super::http::{Client, Peer};
use crate::access::{Credential, SessionCookie, Visitor};
use crate::model::{Caller, Place, Role, Scope};
use crate::outbox::Error;
use crate::service::Service;
use crate::{api, ui};

const PROBES: [&str; 2] = ["/healthz", "/readyz"];
/// These get no [`Service`], so they can read nothing of the outbox.
const ENTRANCE: [&str; 9] = [
    "/login",
    "/setup",
    "/oidc/login",
    "/oidc/callback",
    "/console/login",
    "/console/setup",
    "/console/log-in",
    "/console/set-up",
    "/assets/{name}",
];
const VIEWERS_ACTIONS: [&str; 3] = ["/console/log-out", "/console/change-password", "/api/v1/me/password"];
/// These are about no one database, so they work also where the caller may not use the first, or it has not started.
const ABOVE_DATABASES: [&str; 14] = [
    "/access",
    "/search",
    "/metrics",
    "/console/access",
    "/console/change-password",
    "/console/databases",
    "/console/log-out",
    "/console/nothing",
    "/console/search",
    "/api/v1/databases",
    "/api/v1/me",
    "/api/v1/me/password",
    "/api/v1/openapi.json",
    "/api/v1/search",
];
/// The one route that a consumer's token opens.
const RECEIPTS: &str = "/api/v1/receipts";
/// The empty route is the page for an unknown address.
const LIMITED_READS: [&str; 28] = [
    "",
    "/",
    "/access",
    "/deliveries",
    "/deliveries/{id}",
    "/destinations",
    "/destinations/{name}",
    "/metrics",
    "/console/access",
    "/console/databases",
    "/console/deliveries",
    "/console/delivery",
    "/console/delivery-rows",
    "/console/destination",
    "/console/destinations",
    "/console/follow-up",
    "/console/nothing",
    "/console/overview",
    "/console/summary",
    "/api/v1/databases",
    "/api/v1/deliveries",
    "/api/v1/deliveries/{id}",
    "/api/v1/destinations",
    "/api/v1/destinations/{name}",
    "/api/v1/destinations/{name}/history",
    "/api/v1/me",
    "/api/v1/openapi.json",
    "/api/v1/stats",
];
const LIMITED_ACTIONS: [&str; 3] = ["/api/v1/deliveries/{id}/retry", "/console/retry", RECEIPTS];

#[derive(Clone)]
pub(super) struct Gate {
    /// One for each database, in their order.
    pub services: Arc<[Service]>,
    pub cookie: SessionCookie,
    pub proxies: Arc<[IpNet]>,
    pub applications: Applications,
}

pub(super) async fn pass(State(gate): State<Gate>, request: Request, next: Next) -> Response {
    let (mut request, body) = request.into_parts();
    let admitted = gate.admit(&mut request).await;
    let first = &gate.services[0].database;
    let board = request.extensions.get::<Service>().map_or(first, |service| &service.database).board.clone();
    let answer = async {
        if let Ok(true) = admitted {
            return next.run(Request::from_parts(request, body)).await;
        }
        api::body::discard(body.into_data_stream());
        match api::owns(request.uri.path()) {
            true => api::refuse(
                request.uri.path(),
                admitted.err(),
                (gate.services.len() > 1).then_some(&first.name),
            ),
            false => ui::refuse(request, admitted.err()).await,
        }
    };
    board.round(answer).await
}

impl Gate {
    /// Gives false if the route needs a caller and the request has none.
    async fn admit(&self, request: &mut Parts) -> Result<bool, Error> {
        let route = request.extensions.get::<MatchedPath>().cloned();
        let route = route.as_ref().map_or("", MatchedPath::as_str);
        let first = &self.services[0];
        request.extensions.insert(first.entrance());
        request.extensions.insert(self.cookie);
        if ENTRANCE.contains(&route) {
            if let Some(peer) = request.extensions.get::<Peer>() {
                let address = peer.behind(&self.proxies, &request.headers);
                request.extensions.insert(Visitor { mark: self.cookie.read_mark(&request.headers), address });
            }
            return Ok(true);
        } else if PROBES.contains(&route) {
            let probe = Caller {
                name: "probe".to_owned(),
                role: Role::Viewer,
                sees_data: false,
                scope: Scope::default(),
            };
            request.extensions.insert(first.for_caller(probe));
            return Ok(true);
        }
        let caller = if first.demo.is_some() {
            Caller::admin("demo")
        } else {
            let Some(caller) = self.identify(request).await? else { return Ok(false) };
            caller
        };
        if let Some(client) = request.extensions.get::<Client>() {
            client.recognise();
        }
        let service = self.choose_database(request, route, caller)?;
        let keeps_to_limits = match request.method.is_safe() {
            true => LIMITED_READS.contains(&route),
            false => LIMITED_ACTIONS.contains(&route) || VIEWERS_ACTIONS.contains(&route),
        };
        if !keeps_to_limits {
            service.require_unlimited()?;
        }
        if route == RECEIPTS {
            service.require_reporter()?;
        } else if request.method.is_safe() || self.is_viewers_action(route) {
            service.require(Role::Viewer)?;
        } else {
            service.require(Role::Operator)?;
        }
        request.extensions.insert(service);
        Ok(true)
    }

    fn choose_database(&self, request: &mut Parts, route: &str, caller: Caller) -> Result<Service, Error> {
        let place = request.extensions.get::<Place>().cloned().unwrap_or_default();
        let wanted = place.database.as_ref().unwrap_or(&self.services[0].database.name);
        let allowed =
            || self.services.iter().filter(|service| caller.scope.has_database(&service.database.name));
        let chosen = allowed().find(|service| service.database.name == *wanted);
        let refusal = || match place.database {
            // One that is closed to them is told as if it did not exist.
            Some(_) => Error::NotFound(format!("There is no database named {wanted}.")),
            None => Error::Forbidden(format!("You have access only to the deliveries{}.", caller.scope)),
        };
        let Some(service) = chosen.or(allowed().next()) else { return Err(refusal()) };
        let service = service.among(&self.services, caller.clone());
        // Even a refusal has the frame of a page.
        if service.caller.role >= Role::Viewer {
            request.extensions.insert(service.clone());
        }
        let is_above =
            ABOVE_DATABASES.contains(&route) || route == "/" && place.has_many && place.database.is_none();
        match chosen {
            None if is_above && (place.database.is_none() || route == "/console/nothing") => Ok(service),
            None => Err(refusal()),
            Some(_) if is_above => Ok(service),
            Some(_) => service.require_open().map(|()| service),
        }
    }

    fn is_viewers_action(&self, route: &str) -> bool {
        let of_apps = self.applications.iter().flat_map(|application| application.viewers_actions);
        of_apps.chain(&VIEWERS_ACTIONS).any(|action| *action == route)
    }

    async fn identify(&self, request: &mut Parts) -> Result<Option<Caller>, Error> {
        let Some(credential) = Credential::of(&request.headers, self.cookie) else { return Ok(None) };
        // The guard has refused other origins. A request that names none cannot be told from a forged one.
        let names_origin =
            ["origin", "sec-fetch-site"].iter().any(|name| request.headers.contains_key(*name));
        if credential.is_cookie && !request.method.is_safe() && !names_origin {
            let advice = "An action under a session needs an Origin header. Programs send a token instead.";
            return Err(Error::Forbidden(advice.to_owned()));
        }
        request.extensions.insert(credential);
        self.services[0].require_open()?;
        self.services[0].access.caller(credential).await
    }
}
