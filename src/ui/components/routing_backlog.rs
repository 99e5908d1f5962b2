use leptos::prelude::*;

use crate::model::Overview;
use crate::ui::live::Live;

/// Says that a list lacks the events which the router has yet to reach.
#[component]
pub fn RoutingBacklog() -> impl IntoView {
    let site = Live::get().site;
    view! {
        <Show when=move || site.read().overview.as_ref().is_some_and(|all| all.has_routing_backlog)>
            <p class="callout retried" role="status">{Overview::ROUTING_BACKLOG}</p>
        </Show>
    }
    .into_any()
}
