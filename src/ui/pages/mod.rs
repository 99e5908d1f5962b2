//! One file for each page: the server function that reads it, and its view.

mod access;
mod amend;
mod audit;
mod databases;
mod deliveries;
mod delivery;
mod destinations;
mod event;
mod inbox;
mod incidents;
mod login;
mod not_found;
mod overview;
mod reconciliation;
mod search;
mod setup;
mod triage;

use leptos::prelude::*;
use leptos_router::any_nested_route::AnyNestedRoute;
use leptos_router::path;

use self::access::{AccessPage, UserPage};
use self::audit::AuditPage;
use self::deliveries::DeliveriesPage;
use self::delivery::DeliveryPage;
use self::inbox::InboxPage;
use self::incidents::IncidentsPage;
use self::login::LoginPage;
pub use self::not_found::NotFoundPage;
use self::overview::OverviewPage;
use self::reconciliation::ReconciliationPage;
use self::setup::SetupPage;
use super::apps::route;
use crate::model::Place;

pub fn routes() -> Vec<AnyNestedRoute> {
    vec![
        route(path!("/"), || match super::base::place() {
            Place { has_many: true, database: None, .. } => databases::DatabasesPage().into_any(),
            _ => OverviewPage().into_any(),
        }),
        route(path!("/search"), || search::SearchPage().into_any()),
        route(path!("/deliveries"), || DeliveriesPage().into_any()),
        route(path!("/deliveries/:id"), || DeliveryPage().into_any()),
        route(path!("/deliveries/:id/amend"), || amend::AmendPage().into_any()),
        route(path!("/events/:id"), || event::EventPage().into_any()),
        route(path!("/incidents"), || IncidentsPage().into_any()),
        route(path!("/reconciliation"), || ReconciliationPage().into_any()),
        route(path!("/failures"), || triage::CausesPage().into_any()),
        route(path!("/blocked"), || triage::BlockedPage().into_any()),
        route(path!("/unrouted"), || triage::UnroutedPage().into_any()),
        route(path!("/replays"), || triage::ReplaysPage().into_any()),
        route(path!("/replays/new"), || triage::PreviewPage().into_any()),
        route(path!("/replays/:id"), || triage::ReplayPage().into_any()),
        route(path!("/erase"), || triage::ErasePage().into_any()),
        route(path!("/destinations"), || destinations::ListPage().into_any()),
        route(path!("/destinations/:name"), || destinations::DestinationPage().into_any()),
        route(path!("/destinations/:name/edit"), || destinations::EditPage().into_any()),
        route(path!("/add-destination"), || destinations::EditPage().into_any()),
        route(path!("/inbox"), || InboxPage().into_any()),
        route(path!("/audit"), || AuditPage().into_any()),
        route(path!("/access"), || AccessPage().into_any()),
        route(path!("/access/users/:id"), || UserPage().into_any()),
        route(path!("/login"), || LoginPage().into_any()),
        route(path!("/setup"), || SetupPage().into_any()),
    ]
}
