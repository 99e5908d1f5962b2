use leptos::prelude::*;

use crate::model::{Delivery, Overview, Page, Stats, Status};
use crate::ui::base::local;
use crate::ui::components::{
    BulkActions, DeliveryTable, Empty, EraseLink, Glyph, Icon, PageHeader, Pager, RoutingBacklog, Search,
    Withheld, count_of, is_limited, status_class, status_glyph,
};
use crate::ui::format;
use crate::ui::live::{Live, Snapshot};
use crate::ui::page::live_page;
use crate::ui::paths::{Listing, OVERDUE};
use crate::ui::problem::Problem;
use crate::ui::steady::steady;

/// A search that is refused or runs out of time leaves the form on the page, so that it can be mended.
/// With the page comes the list's address in the REST API.
type Found = Result<(Page<Delivery>, String), String>;

#[server(prefix = "/console", endpoint = "deliveries", input = leptos::server_fn::codec::GetUrl)]
async fn load_deliveries(listing: Listing) -> Result<Snapshot<Found>, Problem> {
    use crate::ui::server;

    server::snapshot(|service| async move {
        // These two come from links, not from the form, so a bad one is a bad address.
        Listing { status: listing.status.clone(), ..Listing::default() }.filter()?;
        let page = server::page_request(listing.cursor.clone());
        service.check_page(&page)?;
        match async { Ok(service.deliveries(&listing.filter()?, &page).await?) }.await {
            Err(Problem::Invalid(why) | Problem::TooBroad(why)) => Ok(Err(why)),
            found => Ok(Ok((found?, listing.qualified()?.first_page().href()))),
        }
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
fn Deliveries(page: Memo<Found>) -> impl IntoView {
    let listing = Listing::current();
    let rows = steady(move || page.get().map(|(page, _)| page.items).unwrap_or_default());
    let export = Memo::new(move |_| page.get().map(|(_, address)| address).unwrap_or_default());
    let refusal = Memo::new(move |_| page.get().err());
    // A search forgives stray spaces round a key, and an erasure does not.
    let key = Memo::new(move |_| {
        let (typed, found) = (listing.get().key, rows.read().first().and_then(|row| row.key.clone()));
        found.filter(|_| !typed.is_empty()).unwrap_or(typed)
    });
    let (site, is_limited) = (Live::get().site, is_limited());
    let are_withheld = Memo::new(move |_| {
        is_limited
            && site.read().overview.as_ref().and_then(|all| rows_listed(all, &listing.read())) > Some(0)
    });
    let no_rows = move || match refusal.get() {
        Some(why) => {
            view! { <Empty glyph=Glyph::Search title="This search gave no answer"><p>{why}</p></Empty> }
                .into_any()
        }
        None if are_withheld.get() => view! { <Withheld /> }.into_any(),
        None => view! { <NoRows listing key /> }.into_any(),
    };
    let retention = move || {
        let secs = site.read().overview.as_ref()?.retention_secs;
        Some(format!(
            "SUCCESS and DISCARDED cover the last {}.",
            format::span(chrono::TimeDelta::seconds(secs))
        ))
    };
    view! {
        <PageHeader title="Deliveries">
            <p class="subtitle">
                {retention}
                {is_limited.then_some(" You see a delivery once it has passed its destination’s filter.")}
            </p>
        </PageHeader>
        <RoutingBacklog />
        <div class="with-rail">
            <div class="rail">
                <Statuses listing />
                <ReceiptChoice listing />
                <DestinationChoice listing />
            </div>
            <div class="panel">
                <Search listing />
                <Show when=move || !rows.read().is_empty() fallback=move || no_rows>
                    <BulkActions listing key export />
                    <DeliveryTable rows tickable=true />
                </Show>
                <Pager
                    next_cursor=Signal::derive(move || page.get().ok()?.0.next_cursor)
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
fn ReceiptChoice(listing: Memo<Listing>) -> impl IntoView {
    let site = Live::get().site;
    let is_apt = move || {
        let site = site.read();
        let mut destinations = site.overview.iter().flat_map(|all| &all.destinations);
        destinations.any(|state| state.receipt_grace_secs.is_some()) || !listing.read().receipt.is_empty()
    };
    let target = move |receipt: &'static str| {
        Memo::new(move |_| Listing { receipt: receipt.into(), ..listing.get().first_page() })
    };
    view! {
        <Show when=is_apt>
            <nav aria-label="Receipt">
                <h2>"Receipt"</h2>
                <Choice listing target=target("")>
                    <span>"Any"</span>
                </Choice>
                <Choice listing target=target(OVERDUE) class="failed".to_owned()>
                    <span>"Not applied"</span>
                </Choice>
            </nav>
        </Show>
    }
    .into_any()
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
            href=local(move || target.read().href())
            aria-current=move || (listing.get().first_page() == target.get()).then_some("true")
        >
            {children()}
            <b>{move || count.get().map(format::number)}</b>
        </a>
    }
    .into_any()
}

/// Counts are kept by status, destination and overdue receipt only. Under any other filter none is shown, not a
/// wrong one.
fn rows_listed(overview: &Overview, listing: &Listing) -> Option<i64> {
    let (status, destination) = (listing.status.clone(), listing.destination.clone());
    if *listing == (Listing { status: status.clone(), ..Listing::unapplied(destination.clone()) }) {
        let is_listed =
            |name: &str| ["", "SUCCESS"].contains(&&*status) && ["", name].contains(&&*destination);
        let listed = overview.destinations.iter().filter(|state| is_listed(&state.name));
        return Some(listed.map(|state| state.unapplied).sum());
    }
    if *listing != (Listing { status, destination, ..Listing::default() }) {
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
fn NoRows(listing: Memo<Listing>, key: Memo<String>) -> impl IntoView {
    move || {
        let listing = listing.get();
        let unmatched = unmatched(&listing);
        let (glyph, title, text) = if listing == Listing::default() && is_limited() {
            (
                Glyph::Plane,
                "No deliveries for you yet",
                "They appear here once an event is sent to one of your destinations.",
            )
        } else if listing == Listing::default() {
            (Glyph::Plane, "No deliveries yet", "They appear here as soon as an event is committed.")
        } else if listing == Listing::of_status(Status::Failed) {
            (Glyph::Check, "Nothing has failed", "A delivery that needs a person would be listed here.")
        } else if listing == Listing::unapplied(String::new()) {
            (
                Glyph::Check,
                "No receipt is overdue",
                "A delivery that is published but not applied would be listed here.",
            )
        } else {
            (Glyph::Search, "No deliveries match", &*unmatched)
        };
        let text = text.to_owned();
        view! {
            <Empty glyph title>
                <p>{text}</p>
                <EraseLink key />
            </Empty>
        }
    }
}

/// Names the filters that emptied the list.
fn unmatched(listing: &Listing) -> String {
    let describe = |(name, value): (&str, &str)| match name {
        _ if value.is_empty() => None,
        "cause" => Some("one cause".to_owned()),
        "from" => Some(format!("a time from {value}")),
        "to" => Some(format!(
            "a time {} {value}",
            if value.contains(':') { "before" } else { "up to the end of" }
        )),
        _ => Some(format!("{} “{value}”", name.replace('_', " "))),
    };
    let filters: Vec<_> = listing.parameters().into_iter().filter_map(describe).collect();
    let place = if listing.cursor.is_empty() { "None" } else { "None past the page before" };
    let exactly = match (listing.event_type.is_empty(), listing.key.is_empty()) {
        (true, true) => "",
        _ => " A type or a key has to match exactly, and an unrouted event has no delivery yet.",
    };
    match filters.is_empty() {
        true => format!("{place} is left."),
        false => format!("{place} has {}.{exactly}", filters.join(" and ")),
    }
}
