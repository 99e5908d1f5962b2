use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use crate::model::{Concerns, Delivery, Overview, Status};
use crate::ui::apps::{self, AppPages};
use crate::ui::components::{
    DeliveryTable, Destinations, Empty, Glyph, LiveSummary, Panel, Withheld, is_limited,
};
use crate::ui::live::{Live, Snapshot, when_known};
use crate::ui::page::live_page;
use crate::ui::paths::Listing;
use crate::ui::problem::Problem;
use crate::ui::steady::steady;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recent {
    failures: Vec<Delivery>,
    deliveries: Vec<Delivery>,
    concerns: Concerns,
}

#[server(prefix = "/console", endpoint = "overview", input = leptos::server_fn::codec::GetUrl)]
async fn load_overview() -> Result<Snapshot<Recent>, Problem> {
    crate::ui::server::snapshot(|service| async move {
        let [failures, deliveries] = service.latest_deliveries().await?;
        Ok(Recent { failures, deliveries, concerns: service.concerns().await })
    })
    .await
}

#[component]
pub fn OverviewPage() -> impl IntoView {
    live_page("Overview", load_overview, |recent| {
        let site = Live::get().site;
        let view = move |overview| view! { <Dashboard overview recent /> }.into_any();
        when_known(move || site.get().overview, view, || ().into_any()).into_any()
    })
}

#[component]
fn Dashboard(overview: Memo<Overview>, recent: Memo<Recent>) -> impl IntoView {
    let is_demo = Live::get().site.read_untracked().demo.is_some();
    let failures = steady(move || recent.get().failures);
    let deliveries = steady(move || recent.get().deliveries);
    let is_whole = !is_limited();
    let guide = move || {
        if !is_whole {
            return view! { <NothingWithinLimit overview /> }.into_any();
        }
        let of_demo = apps::all().filter(|_| is_demo).find_map(AppPages::demo_guide);
        of_demo.unwrap_or_else(|| ProducerGuide().into_any())
    };
    let are_withheld = move || !is_whole && overview.read().stats.failed > 0 && failures.read().is_empty();
    let all_failures =
        || if is_limited() { Listing::of_status(Status::Failed).href() } else { "/failures".to_owned() };
    let panels = || apps::all().filter(|_| is_demo).filter_map(AppPages::demo_panel).collect_view();
    view! {
        <div class="overview">
            <LiveSummary overview concerns=Memo::new(move |_| recent.read().concerns.clone()) />
            <div class="side">{panels()} <Destinations overview /></div>
            <div class="lists">
                <Show when=move || !failures.read().is_empty()>
                    <Panel title="Recent failures" more=("All failures", all_failures())>
                        <DeliveryTable rows=failures />
                    </Panel>
                </Show>
                <Show when=are_withheld>
                    <Panel title="Recent failures"><Withheld /></Panel>
                </Show>
                <Show when=move || !deliveries.read().is_empty() fallback=move || (!are_withheld()).then(guide)>
                    <Panel title="Latest deliveries" more=("All deliveries", Listing::default().href())>
                        <DeliveryTable rows=deliveries />
                    </Panel>
                </Show>
            </div>
        </div>
    }
    .into_any()
}

#[component]
fn ProducerGuide() -> impl IntoView {
    view! {
        <div class="panel">
            <Empty glyph=Glyph::Plane title="Enqueue your first event">
                <p>"Run this inside the transaction that makes your change. Its deliveries show here."</p>
                <pre>"SELECT outbox.enqueue('order.placed', 'order-42', '{\"total\": 1200}');"</pre>
            </Empty>
        </div>
    }
}

/// A limited caller is not the producer, and would not see an event outside their limit.
#[component]
fn NothingWithinLimit(overview: Memo<Overview>) -> impl IntoView {
    let scope = Live::get().site.get_untracked().caller.map(|caller| caller.scope).unwrap_or_default();
    let advice = move || match overview.read().destinations.is_empty() {
        true => "There is no such destination. Ask an admin to add one, or to change your limit.",
        false => "They show here once an event is sent to one of your destinations.",
    };
    view! {
        <div class="panel">
            <Empty glyph=Glyph::Plane title="No deliveries for you yet">
                <p>{format!("You see only the deliveries{scope}. ")} {advice}</p>
            </Empty>
        </div>
    }
}
