use leptos::prelude::*;
use leptos::tachys::view::iterators::StaticVec;
use leptos_router::components::{FlatRoutes, RouteChildren, Router};

use super::apps::{self, AppPages};
use super::components::Notice;
use super::pages::{self, NotFoundPage};
use super::reply::Replies;

#[component]
pub fn App() -> impl IntoView {
    leptos_meta::provide_meta_context();
    Replies::provide();
    super::place::watch_history();
    super::steady::watch_pointer();
    // Given this signal, the router keeps the old page on screen until the new one has its data.
    let routing = RwSignal::new(false);
    let routes = pages::routes().into_iter().chain(apps::all().flat_map(AppPages::routes));
    let routes = StaticVec::from(routes.collect::<Vec<_>>());
    view! {
        <Router base=super::base::place().base() set_is_routing=routing>
            <div class="routing" class:active=move || routing.get()></div>
            <FlatRoutes fallback=NotFoundPage children=RouteChildren::to_children(move || routes) />
            <Notice />
        </Router>
    }
}
