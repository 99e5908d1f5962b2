use leptos::prelude::*;
use leptos_router::hooks::use_navigate;

use crate::model::{Delivery, Overview, Page, Stats, Status};
use crate::ui::components::{
    DeliveryTable, Empty, Glyph, Hidden, Icon, PageHeader, Pager, count_of, status_class, status_glyph,
};
use crate::ui::format;
use crate::ui::live::{Live, Snapshot, live_page};
use crate::ui::paths::Listing;
use crate::ui::problem::Problem;
use crate::ui::steady::steady;

#[server(prefix = "/console", endpoint = "deliveries", input = leptos::server_fn::codec::GetUrl)]
async fn load_deliveries(listing: Listing) -> Result<Snapshot<Page<Delivery>>, Problem> {
    use crate::ui::server;

    server::snapshot(|service| async move {
        let given = |text: String| Some(text).filter(|text| !text.is_empty());
        let filter = crate::model::DeliveryFilter {
            status: given(listing.status).map(Status::try_from).transpose().map_err(Problem::Invalid)?,
            destination: given(listing.destination),
            event_type: given(listing.event_type),
            key: given(listing.key),
        };
        Ok(service.deliveries(&filter, &server::page_request(listing.cursor)).await?)
    })
    .await
}

#[component]
pub fn DeliveriesPage() -> impl IntoView {
    let listing = Listing::current();
    live_page(
        "Deliveries",
        move || load_deliveries(listing.get()),
        |page| view! { <Deliveries page /> }.into_any(),
    )
}

#[component]
fn Deliveries(page: Memo<Page<Delivery>>) -> impl IntoView {
    let listing = Listing::current();
    let rows = steady(move || page.get().items);
    view! {
        <PageHeader title="Deliveries" />
        <div class="with-rail">
            <div class="rail">
                <Statuses listing />
                <DestinationChoice listing />
            </div>
            <div class="panel">
                <Search listing />
                <Show when=move || !rows.read().is_empty() fallback=move || view! { <NoRows listing /> }>
                    <DeliveryTable rows />
                </Show>
                <Pager
                    next_cursor=Signal::derive(move || page.read().next_cursor.clone())
                    href=move |cursor| Listing { cursor, ..listing.get() }.href()
                />
            </div>
        </div>
    }
}

#[component]
fn Statuses(listing: Memo<Listing>) -> impl IntoView {
    let choice = move |status: Option<Status>| {
        let value = status.map(|status| status.to_string()).unwrap_or_default();
        let target = Memo::new(move |_| Listing { status: value.clone(), ..listing.get().first_page() });
        view! {
            <Choice listing target class=status.map(status_class).unwrap_or_default()>
                <Icon glyph=status.map_or(Glyph::Plane, status_glyph) />
                <span>{status.map_or("All", Status::as_str)}</span>
            </Choice>
        }
    };
    view! {
        <nav aria-label="Status">
            <h2>"Status"</h2>
            {choice(None)}
            {Status::ALL.map(|status| choice(Some(status)))}
        </nav>
    }
}

#[component]
fn DestinationChoice(listing: Memo<Listing>) -> impl IntoView {
    let site = Live::get().site;
    let names = move || {
        let site = site.read();
        let names = site.overview.iter().flat_map(|all| &all.destinations).map(|state| state.name.clone());
        [String::new()].into_iter().chain(names).collect::<Vec<_>>()
    };
    let choice = move |name: String| {
        let label = if name.is_empty() { "All".to_owned() } else { name.clone() };
        let target = Memo::new(move |_| Listing { destination: name.clone(), ..listing.get().first_page() });
        view! {
            <Choice listing target>
                <span>{label}</span>
            </Choice>
        }
    };
    view! {
        <nav aria-label="Destination">
            <h2>"Destination"</h2>
            <For each=names key=String::clone children=choice />
        </nav>
    }
}

/// A link to `target`, with the number of rows that it lists.
#[component]
fn Choice(
    listing: Memo<Listing>,
    target: Memo<Listing>,
    #[prop(optional)] class: String,
    children: Children,
) -> impl IntoView {
    let site = Live::get().site;
    let count = Memo::new(move |_| rows_listed(site.read().overview.as_ref()?, &target.read()));
    view! {
        <a
            class=move || format!("{class}{}", if count.get() > Some(0) { " some" } else { "" })
            href=move || target.read().href()
            aria-current=move || (listing.get().first_page() == target.get()).then_some("true")
        >
            {children()}
            <b>{move || count.get().map(format::number)}</b>
        </a>
    }
    .into_any()
}

/// Counts are kept by status and destination only. Under any other filter none is shown, not a wrong one.
fn rows_listed(overview: &Overview, listing: &Listing) -> Option<i64> {
    if !listing.event_type.is_empty() || !listing.key.is_empty() {
        return None;
    }
    let stats = if listing.destination.is_empty() {
        overview.stats
    } else {
        let of = overview.destinations.iter().find(|state| state.name == listing.destination)?;
        Stats {
            pending: of.pending,
            success: of.success,
            failed: of.failed,
            discarded: of.discarded,
            unrouted: 0,
        }
    };
    let listed = Status::ALL.into_iter().filter(|status| ["", status.as_str()].contains(&&*listing.status));
    Some(listed.map(|status| count_of(stats, status)).sum())
}

#[component]
fn Search(listing: Memo<Listing>) -> impl IntoView {
    let [event_type, key] = [NodeRef::new(), NodeRef::new()];
    let navigate = use_navigate();
    let submit = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        let [event_type, key] = [event_type, key].map(|input: NodeRef<leptos::html::Input>| {
            input.get_untracked().map(|input| input.value()).unwrap_or_default()
        });
        navigate(
            &Listing { event_type, key, ..listing.get_untracked().first_page() }.href(),
            Default::default(),
        );
    };
    let is_filtered = move || listing.get().first_page() != Listing::default();
    view! {
        <form class="search" role="search" action="/deliveries" on:submit=submit>
            <Hidden name="status" value=move || listing.get().status />
            <Hidden name="destination" value=move || listing.get().destination />
            <Filter label="Type" name="type" input=event_type value=Memo::new(move |_| listing.get().event_type) />
            <Filter label="Key" name="key" input=key value=Memo::new(move |_| listing.get().key) />
            <button class="button">
                <Icon glyph=Glyph::Search />
                "Filter"
            </button>
            <a class="more" href="/deliveries" hidden=move || !is_filtered()>"Clear"</a>
        </form>
    }
}

#[component]
fn Filter(
    label: &'static str,
    name: &'static str,
    input: NodeRef<leptos::html::Input>,
    value: Memo<String>,
) -> impl IntoView {
    // Only a change of address overwrites the box. Text typed before hydration stays.
    let overwrite = move |value: &String, _: Option<&String>, _| {
        if let Some(input) = input.get_untracked() {
            input.set_value(value);
        }
    };
    Effect::watch(move || value.get(), overwrite, false);
    view! {
        <label>
            <span>{label}</span>
            <input node_ref=input name=name value=value.get_untracked() placeholder="any" autocomplete="off" />
        </label>
    }
}

#[component]
fn NoRows(listing: Memo<Listing>) -> impl IntoView {
    move || {
        let listing = listing.get();
        let (glyph, title, text) = if listing == Listing::default() {
            (Glyph::Plane, "No deliveries yet", "They appear here as soon as an event is committed.")
        } else if listing == Listing::of_status(Status::Failed) {
            (Glyph::Check, "Nothing has failed", "A delivery that needs a person would be listed here.")
        } else {
            (Glyph::Search, "No deliveries match", "A type or a key has to match exactly.")
        };
        view! {
            <Empty glyph title>
                <p>{text}</p>
            </Empty>
        }
    }
}
