use axum::Json;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::problem::{Body, Problem};
use super::query::Parameters;
use crate::model::{
    BlockedKey, DatabaseHealth, ErasurePreview, ErasureScope, FailureGroup, Page, PageRequest, RelayState,
    RoutedPage, UnroutedGroup,
};
use crate::service::{self, Order, Service};

pub(super) fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(list_failure_groups))
        .routes(routes!(list_blocked_keys))
        .routes(routes!(list_unrouted))
        .routes(routes!(route_unrouted))
        .routes(routes!(discard_unrouted))
        .routes(routes!(list_relays))
        .routes(routes!(show_database_health))
        .routes(routes!(preview_erasure))
        .routes(routes!(erase_key))
}

/// Group FAILED deliveries by cause, largest group first
#[utoipa::path(
    get, path = "/api/v1/failures", tag = "triage",
    params(("destination" = Option<String>, Query), PageRequest), responses((status = OK, body = Page<FailureGroup>)),
)]
async fn list_failure_groups(
    service: Service,
    mut query: Parameters,
) -> Result<Json<Page<FailureGroup>>, Problem> {
    let destination: Option<String> = query.take("destination")?;
    Ok(Json(service.walk_failure_groups(destination.as_deref(), &query.into_page()?).await?))
}

/// List the keys whose deliveries wait behind a failure
#[utoipa::path(
    get, path = "/api/v1/blocked-keys", tag = "triage",
    params(PageRequest), responses((status = OK, body = RoutedPage<BlockedKey>)),
)]
async fn list_blocked_keys(
    service: Service,
    query: Parameters,
) -> Result<Json<RoutedPage<BlockedKey>>, Problem> {
    Ok(Json(service.routed(service.blocked_keys(&query.into_page()?)).await?))
}

/// Group the events that matched no destination by type
#[utoipa::path(
    get, path = "/api/v1/unrouted", tag = "triage",
    params(PageRequest), responses((status = OK, body = RoutedPage<UnroutedGroup>)),
)]
async fn list_unrouted(
    service: Service,
    query: Parameters,
) -> Result<Json<RoutedPage<UnroutedGroup>>, Problem> {
    Ok(Json(service.routed(service.walk_unrouted(&query.into_page()?)).await?))
}

/// How many events an action covered.
// Three routes share it, and clients that are generated from the document know it by this name.
#[derive(Default, Serialize, ToSchema)]
struct EventCount {
    events: u64,
    /// After routing: the types whose earlier events under the same keys are still unrouted.
    #[serde(skip_serializing_if = "Option::is_none")]
    overtaken: Option<Vec<String>>,
    /// After routing: how many were not sent to a destination, since a newer event of their key had already gone there.
    #[serde(skip_serializing_if = "Option::is_none")]
    left_out: Option<i64>,
    /// After an erasure: what went, in a sentence each.
    #[serde(skip_serializing_if = "Option::is_none")]
    erased: Option<Vec<String>>,
    /// After an erasure: what is left of the key, in a sentence each.
    #[serde(skip_serializing_if = "Option::is_none")]
    stays: Option<Vec<String>>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Routing {
    /// All types, unless set.
    #[serde(rename = "type")]
    event_type: Option<String>,
    /// The destinations that match now, unless set.
    destination: Option<String>,
    /// Also routes the types that hold earlier events under the same keys.
    #[serde(default)]
    keep_order: bool,
    /// Also sends events after a newer one of their key, and those that an earlier route left out for that reason.
    #[serde(default)]
    out_of_order: bool,
}

/// Route unrouted events, in the order of their commits
#[utoipa::path(
    post, path = "/api/v1/unrouted/route", tag = "triage",
    request_body = Routing, responses((status = OK, body = EventCount)),
)]
async fn route_unrouted(service: Service, Body(routing): Body<Routing>) -> Result<Json<EventCount>, Problem> {
    let order = if routing.keep_order { Order::Together } else { Order::Alone };
    let (event_type, destination) = (routing.event_type.as_deref(), routing.destination.as_deref());
    let routed = service
        .route(service::Routing { event_type, destination, order, out_of_order: routing.out_of_order })
        .await?;
    let overtaken = if routing.keep_order { Vec::new() } else { routed.earlier_types };
    Ok(Json(EventCount {
        events: routed.events as u64,
        overtaken: Some(overtaken),
        left_out: Some(routed.left_out),
        ..EventCount::default()
    }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct UnwantedType {
    #[serde(rename = "type")]
    event_type: String,
    reason: String,
}

/// Delete the unrouted events of a type
#[utoipa::path(
    post, path = "/api/v1/unrouted/discard", tag = "triage",
    request_body = UnwantedType, responses((status = OK, body = EventCount)),
)]
async fn discard_unrouted(
    service: Service,
    Body(unwanted): Body<UnwantedType>,
) -> Result<Json<EventCount>, Problem> {
    let events = service.discard_unrouted(&unwanted.event_type, None, &unwanted.reason).await?;
    Ok(Json(EventCount { events, ..EventCount::default() }))
}

/// List each relay's share of each destination
#[utoipa::path(get, path = "/api/v1/relays", tag = "triage", responses((status = OK, body = Page<RelayState>)))]
async fn list_relays(service: Service) -> Result<Json<Page<RelayState>>, Problem> {
    Ok(Json(Page { items: service.relays().await?, next_cursor: None }))
}

/// Read the oldest open transaction and the dead rows
#[utoipa::path(get, path = "/api/v1/database", tag = "triage", responses((status = OK, body = DatabaseHealth)))]
async fn show_database_health(service: Service) -> Result<Json<DatabaseHealth>, Problem> {
    Ok(Json(service.database_health().await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ErasureKey {
    key: String,
}

/// Count what is stored under a key, and erase nothing (admin)
#[utoipa::path(
    post, path = "/api/v1/erasures/preview", tag = "triage",
    request_body = ErasureKey, responses((status = OK, body = ErasurePreview)),
)]
async fn preview_erasure(
    service: Service,
    Body(ErasureKey { key }): Body<ErasureKey>,
) -> Result<Json<ErasurePreview>, Problem> {
    Ok(Json(service.preview_erasure(&key).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Erasure {
    key: String,
    reason: String,
}

/// Erase what is stored under a key, and list what stays (admin)
#[utoipa::path(
    post, path = "/api/v1/erasures", tag = "triage",
    request_body = Erasure, responses((status = OK, body = EventCount)),
)]
async fn erase_key(service: Service, Body(erasure): Body<Erasure>) -> Result<Json<EventCount>, Problem> {
    let done = service.erase(&erasure.key, &erasure.reason).await?;
    let ErasureScope { erased, stays } = done.scope;
    Ok(Json(EventCount {
        events: done.events,
        erased: Some(erased),
        stays: Some(stays),
        ..EventCount::default()
    }))
}
