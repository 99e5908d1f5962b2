//! What an application adds to the console.

use std::fmt::Debug;
use std::sync::OnceLock;

use leptos::prelude::*;
use leptos_router::any_nested_route::{AnyNestedRoute, IntoAnyNestedRoute};
use leptos_router::{NestedRoute, PossibleRouteMatch, SsrMode};

use super::line::Line;
use super::live::Live;
use crate::model::{IncidentPage, Step};

pub type AllPages = &'static [&'static dyn AppPages];

/// The server and the browser must have the same, in the same order.
static INSTALLED: OnceLock<AllPages> = OnceLock::new();

pub trait AppPages: Sync {
    fn name(&self) -> &'static str;

    /// Each is made by [`route`]. They exist while it is off too, and then say that there is no such page.
    fn routes(&self) -> Vec<AnyNestedRoute>;

    fn tab(&self) -> AppTab;

    /// The words for a step of a timeline, if it is one of its own.
    fn line(&self, _step: &Step) -> Option<Line> {
        None
    }

    /// What a subject of one of its checks is called, and the page that shows it.
    fn subject(&self, _check: &str, _subject: &str) -> Option<(&'static str, Option<String>)> {
        None
    }

    fn incident_pages(&self) -> Vec<IncidentPage> {
        Vec::new()
    }

    /// In the demo, its panel beside the overview.
    fn demo_panel(&self) -> Option<AnyView> {
        None
    }

    /// In the demo, what the overview shows until there is a delivery.
    fn demo_guide(&self) -> Option<AnyView> {
        None
    }

    /// The routes of its forms that take a file, which a server function cannot.
    #[cfg(feature = "ssr")]
    fn upload_routes(&self) -> axum::Router {
        axum::Router::new()
    }

    /// Tells what has become of an action that replied with a [`Follow::App`](super::reply::Follow::App).
    #[cfg(feature = "ssr")]
    fn follow_up<'a>(&self, _service: &'a crate::service::Service, _id: i64) -> Option<FollowUp<'a>> {
        None
    }
}

#[cfg(feature = "ssr")]
pub type FollowUp<'a> =
    futures_util::future::BoxFuture<'a, Result<super::reply::Reply, super::problem::Problem>>;

/// An application's entry in the navigation.
pub struct AppTab {
    pub label: &'static str,
    pub href: &'static str,
    /// Other first segments of a path that belong under it.
    pub also: &'static [&'static str],
}

pub fn install(pages: AllPages) {
    INSTALLED.get_or_init(|| pages);
}

pub(super) fn all() -> impl Iterator<Item = &'static dyn AppPages> {
    INSTALLED.get().expect("the entry point installs them").iter().copied()
}

pub(super) fn is_on(app: &dyn AppPages, live: Live) -> bool {
    live.site.read().apps.iter().any(|name| name == app.name())
}

pub fn incident_pages() -> Vec<IncidentPage> {
    all().flat_map(AppPages::incident_pages).collect()
}

/// Puts a page at a `path!`.
pub fn route(
    path: impl PossibleRouteMatch + Debug + Clone + Send + 'static,
    page: fn() -> AnyView,
) -> AnyNestedRoute {
    // This mode sends a page whole and with its true status. The others need a script.
    NestedRoute::new(path, page).ssr_mode(SsrMode::Async).into_any_nested_route()
}
