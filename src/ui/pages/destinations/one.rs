use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use super::backfill::backfill_panel;
use super::card::card;
use super::definition::{NEW_SECRET, definition_panel, versions_panel};
use super::skipped::{left_out_panel, turned_down_panel};
use crate::model::{
    Arrival, Backfill, DestinationState, LeftOut, Page, Role, SkippedEvent, Source, Throughput, Version,
};
use crate::ui::base::local;
use crate::ui::components::{Allowed, PageHeader, Panel, ShownOnce, Time, is_limited};
use crate::ui::format;
use crate::ui::live::{Snapshot, when_known};
use crate::ui::page::live_page;
use crate::ui::paths;
use crate::ui::problem::Problem;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Particulars {
    state: DestinationState,
    history: Vec<Throughput>,
    /// In TOML.
    definition: Option<String>,
    mistake: Option<String>,
    /// For those who may see them.
    versions: Option<Page<Version>>,
    backfills: Vec<Backfill>,
    left_out: LeftOut,
    turned_down: Vec<SkippedEvent>,
    /// Set if it sends to the demo's receiver.
    arrivals: Option<Vec<Arrival>>,
}

#[server(prefix = "/console", endpoint = "destination", input = leptos::server_fn::codec::GetUrl)]
async fn load_destination(
    name: String,
    #[server(default)] cursor: String,
) -> Result<Snapshot<Particulars>, Problem> {
    use crate::model::PageRequest;
    use crate::ui::server;

    server::snapshot(|service| async move {
        let (state, definition) = (service.destination(&name).await?, service.definition(&name).await?);
        let receiver = service
            .demo_receiver()
            .ok()
            .filter(|receiver| definition.as_ref().is_some_and(|own| own["url"] == receiver.url));
        let mut page = Particulars {
            state,
            history: service.history(&name).await?,
            definition: definition.as_ref().map(crate::service::to_toml),
            mistake: service.definition_mistake(&name).await?,
            versions: None,
            backfills: Vec::new(),
            left_out: LeftOut::default(),
            turned_down: Vec::new(),
            arrivals: receiver.map(|receiver| receiver.latest()),
        };
        if !service.is_limited() {
            (page.backfills, page.turned_down) =
                (service.backfills(&name).await?, service.turned_down(&name).await?);
            page.left_out = service.left_out_events(&name, &PageRequest::first(5)).await?;
            if definition.is_some() && service.caller.sees_data {
                let request = PageRequest { limit: Some(5), ..server::page_request(cursor) };
                page.versions = Some(service.versions(&name, &request).await?);
            }
        }
        Ok(page)
    })
    .await
}

#[component]
pub fn DestinationPage() -> impl IntoView {
    let (name, cursor) = (paths::use_segment("name"), paths::use_parameter("cursor"));
    live_page(
        "Destination",
        move || load_destination(name.get(), cursor.get()),
        |page| {
            // Going back and forth between two destinations keeps the route.
            let name = move || [page.read().state.name.clone()];
            view! { <For each=name key=String::clone children=move |name| particulars(name, page) /> }
                .into_any()
        },
    )
}

fn particulars(name: String, page: Memo<Particulars>) -> AnyView {
    let state = Memo::new(move |_| page.read().state.clone());
    let edit = format!("{}/edit", paths::destination(&name));
    // What a file or a program has let go of can be taken over.
    let is_editable = move || {
        state.with(|state| {
            state.source == Some(Source::Api)
                || state.relays == 0 && !["handler", "sql"].contains(&state.kind.as_str())
        })
    };
    let turned_down = Memo::new(move |_| page.read().turned_down.clone());
    let left_out = left_out_panel(name.clone(), Memo::new(move |_| page.read().left_out.clone()));
    let backfills = (!is_limited())
        .then(|| backfill_panel(name.clone(), Memo::new(move |_| page.read().backfills.clone())));
    view! {
        <PageHeader title=name parent=("Destinations", "/destinations")>
            <Allowed role=Role::Admin>
                <a class="button" href=local(edit) hidden=move || !is_editable()>"Edit"</a>
            </Allowed>
        </PageHeader>
        <div class="with-side">
            <div class="column">
                <ShownOnce fields=NEW_SECRET />
                {move || page.read().mistake.clone().map(|why| view! { <p class="callout failed" role="alert">"Its deliveries wait until the definition is corrected. " {why}</p> })}
                {card(state, Memo::new(move |_| page.read().history.clone()))}
                {when_known(move || page.read().arrivals.clone(), arrivals, || ().into_any())}
                {when_known(move || page.read().versions.clone(), move |versions| versions_panel(state, versions), || ().into_any())}
            </div>
            <div class="column">
                {left_out}
                {backfills}
                {definition_panel(state, Memo::new(move |_| page.read().definition.clone()))}
                {turned_down_panel(turned_down)}
            </div>
        </div>
    }
    .into_any()
}

fn arrivals(arrivals: Memo<Vec<Arrival>>) -> AnyView {
    let total = move || {
        format::count(arrivals.read().first().map_or(0, |last| last.number), "webhook has", "webhooks have")
    };
    let row = |Arrival { at, event_type, is_signed, body, .. }| {
        view! {
            <li>
                <span class="first">
                    <span class="subject">{event_type}</span>
                    <span class="badge success" hidden=!is_signed>"signed"</span>
                    <Time at=move || Some(at) />
                </span>
                <span class="second code">{body}</span>
            </li>
        }
    };
    view! {
        <Panel title="The demo's receiver">
            <p class="hint padded">{move || format!("{} arrived.", total())}</p>
            <ul class="entries"><For each=move || arrivals.get() key=|arrival| arrival.number children=row /></ul>
        </Panel>
    }
    .into_any()
}
