use leptos::form::form_data_from_event;
use leptos::prelude::*;
use leptos_router::hooks::use_navigate;

use super::{Glyph, Hidden, Icon};
use crate::model::TimeZone;
use crate::ui::base::local;
use crate::ui::live::Live;
use crate::ui::paths::Listing;

/// The search form over a list of deliveries.
#[component]
pub fn Search(listing: Memo<Listing>) -> impl IntoView {
    let navigate = use_navigate();
    let zone = Live::get().zone;
    let shown = Memo::new(move |_| listing.get().for_form(&zone.read()));
    let in_zone = move |label| move || format!("{label} ({})", shown.read().zone);
    let submit = move |event: leptos::ev::SubmitEvent| {
        let Ok(typed) = form_data_from_event(&event) else { return };
        event.prevent_default();
        let listing = Listing::from_parameters(|name| typed.get(name).as_string().unwrap_or_default());
        // The server reads any other zone, and says what is wrong with a time.
        let zone = zone.read_untracked();
        let qualified = listing.qualified_in(&zone).ok().filter(|_| listing.zone == zone.name());
        navigate(&qualified.unwrap_or(listing).href(), Default::default());
    };
    let is_filtered = move || listing.get().first_page() != Listing::default();
    let is_detailed = Memo::new(move |before| {
        let Listing { event_id, from, to, error, payload, .. } = &*listing.read();
        before == Some(&true) || [event_id, from, to, error, payload].iter().any(|text| !text.is_empty())
    });
    // Whether these match would give away what is hidden.
    let sees_data = super::sees_data();
    let personal = move |label: &'static str, name, placeholder| {
        sees_data.then(|| view! { <Filter listing label name placeholder /> })
    };
    let more =
        if sees_data { "Search by payload, error, event id or time" } else { "Search by event id or time" };
    view! {
        <form class="search" role="search" action=local("/deliveries") on:submit=submit>
            <Hidden name="status" value=move || listing.get().status />
            <Hidden name="destination" value=move || listing.get().destination />
            <Hidden name="cause" value=move || listing.get().cause />
            <Hidden name="receipt" value=move || listing.get().receipt />
            <Hidden name="zone" value=move || shown.get().zone />
            <Filter listing label="Type" name="type" />
            {personal("Key", "key", "any")}
            <button class="button">
                <Icon glyph=Glyph::Search />
                "Filter"
            </button>
            <span class="badge" hidden=move || listing.read().cause.is_empty()>"One cause"</span>
            <a class="more" href=local("/deliveries") hidden=move || !is_filtered()>"Clear"</a>
            <details open=move || is_detailed.get()>
                <summary class="more">{more}</summary>
                <div>
                    {personal("Payload", "payload", "order_id:42")}
                    {personal("Error", "error", "any text in it")}
                    <Filter listing label="Event id" name="event_id" />
                    <Filter listing=shown label=in_zone("From") name="from" placeholder="YYYY-MM-DD hh:mm" />
                    <Filter listing=shown label=in_zone("To") name="to" placeholder="YYYY-MM-DD hh:mm" />
                </div>
            </details>
        </form>
    }
    .into_any()
}

#[component]
fn Filter(
    listing: Memo<Listing>,
    #[prop(into)] label: TextProp,
    name: &'static str,
    #[prop(default = "any")] placeholder: &'static str,
) -> impl IntoView {
    let input = NodeRef::<leptos::html::Input>::new();
    let value = Memo::new(move |_| listing.read().parameter(name).to_owned());
    // Only a change of address or zone overwrites the box. Text typed before hydration stays.
    let first = value.get_untracked();
    Effect::new(move |before: Option<String>| {
        let value = value.get();
        if let Some(input) = input.get_untracked().filter(|_| *before.as_ref().unwrap_or(&first) != value) {
            input.set_value(&value);
        }
        value
    });
    view! {
        <label class:time=["from", "to"].contains(&name)>
            <span>{move || label.get()}</span>
            <input node_ref=input name=name value=value.get_untracked() placeholder=placeholder autocomplete="off" />
        </label>
    }
    .into_any()
}
