//! One search in every database.

use leptos::prelude::*;

use crate::model::{Findings, Leg, Sighting};
use crate::ui::base::{local, place};
use crate::ui::components::{Empty, Glyph, PageHeader, StatusBadge, Time};
use crate::ui::live::Snapshot;
use crate::ui::page::live_page;
use crate::ui::paths;
use crate::ui::problem::Problem;

#[server(prefix = "/console", endpoint = "search", input = leptos::server_fn::codec::GetUrl)]
async fn load_findings(#[server(default)] q: String) -> Result<Snapshot<Findings>, Problem> {
    crate::ui::server::snapshot_of_all(|service| async move { Ok(service.search_everywhere(&q).await?) })
        .await
}

pub(super) fn search_form() -> AnyView {
    let text = paths::use_parameter("q").get_untracked();
    view! {
        <form class="search everywhere" role="search" action=local("/search")>
            <label>
                <span>"Find"</span>
                <input name="q" value=text placeholder="A key or an event id, in every database" autocomplete="off" />
            </label>
            <button class="button">"Search"</button>
        </form>
    }
    .into_any()
}

#[component]
pub fn SearchPage() -> impl IntoView {
    let text = paths::use_parameter("q");
    live_page(
        "Search",
        move || load_findings(text.get()),
        |findings| {
            let ways = Memo::new(move |_| findings.get().ways);
            let unsearched = move || findings.read().unsearched.join(", ");
            let nothing = || {
                view! {
                    <Empty glyph=Glyph::Search title="No event was found">
                        <p>"A key has to match exactly. Finished events are kept only for the retention."</p>
                    </Empty>
                }
            };
            view! {
            <PageHeader title="Search" parent=("Overview", "/") />
            <div class="column">
                <div class="panel">{search_form()} <Show when=move || ways.read().is_empty()>{nothing}</Show></div>
                <p class="callout failed" hidden=move || unsearched().is_empty()>
                    "These databases did not answer in time, so there may be more: " {unsearched}
                </p>
                {move || ways.get().into_iter().map(way).collect_view()}
            </div>
        }
        .into_any()
        },
    )
}

/// The events of one trace, in the order in which they were enqueued.
fn way(events: Vec<Sighting>) -> AnyView {
    view! { <ol class="panel way">{events.into_iter().map(stop).collect_view()}</ol> }.into_any()
}

fn stop(Sighting { database, event_id, event_type, key, created_at, deliveries }: Sighting) -> AnyView {
    let base = place().base_of(&database);
    let went_nowhere =
        deliveries.is_empty().then(|| view! { <span class="hint">"It went to no destination."</span> });
    let leg = |Leg { id, destination, status, .. }| {
        view! {
            <a href=base.clone() + &paths::delivery(id) rel="external">
                <StatusBadge status=Memo::new(move |_| status) />
                {destination}
            </a>
        }
    };
    let legs = deliveries.into_iter().map(leg).collect_view();
    view! {
        <li>
            <strong>{database}</strong>
            <div>
                <a class="subject" href=base + &paths::event(event_id) rel="external">{event_type}</a>
                <span class="second">{key.map(|key| key + " · ")} <Time at=move || Some(created_at) /></span>
            </div>
            <div class="legs">{legs} {went_nowhere}</div>
        </li>
    }
    .into_any()
}
