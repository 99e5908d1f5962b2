use leptos::prelude::*;
use leptos_router::hooks::use_url;

use super::{Glyph, Icon};
use crate::ui::base::{place, use_path};
use crate::ui::live::Live;

/// The pages that every database has.
const SECTIONS: [&str; 12] = [
    "/access",
    "/add-destination",
    "/audit",
    "/blocked",
    "/deliveries",
    "/destinations",
    "/erase",
    "/failures",
    "/inbox",
    "/incidents",
    "/reconciliation",
    "/unrouted",
];

/// Leads to the same page in another database. It opens without a script.
#[component]
pub fn Switcher() -> impl IntoView {
    let (site, path, url) = (Live::get().site, use_path(), use_url());
    let current = Memo::new(move |_| site.read().database.clone());
    let names = Memo::new(move |_| site.read().databases.clone());
    let page = Memo::new(move |_| counterpart(&path.read(), url.read().search()));
    let link = move |name: String| {
        let (base, is_current) = (place().base_of(&name), current.read().as_ref() == Some(&name));
        view! { <a href=move || format!("{base}{}", page.read()) rel="external" aria-current=is_current.then_some("true")>{name}</a> }
    };
    let shown = move || current.get().unwrap_or("All databases".to_owned());
    view! {
        <button class="button switcher" popovertarget="databases-menu" aria-label=move || format!("Database: {}", shown())>
            <Icon glyph=Glyph::Database />
            <span>{shown}</span>
        </button>
        <div id="databases-menu" class="account-menu databases-menu" popover="auto">
            <a href=place().root + "/" rel="external">"All databases"</a>
            {move || names.get().into_iter().map(link).collect_view()}
        </div>
    }
    .into_any()
}

/// An id or a cursor would mean something else there, so one thing's page gives way to its list.
fn counterpart(path: &str, query: &str) -> String {
    let section = path.match_indices('/').nth(1).map_or(path, |(end, _)| &path[..end]);
    let kept =
        Vec::from_iter(query.split('&').filter(|pair| !pair.is_empty() && !pair.starts_with("cursor=")))
            .join("&");
    match section {
        "/events" => "/deliveries".to_owned(),
        "/replays" => section.to_owned(),
        _ if !SECTIONS.contains(&section) => "/".to_owned(),
        _ if section == path && !kept.is_empty() => format!("{section}?{kept}"),
        _ => section.to_owned(),
    }
}
