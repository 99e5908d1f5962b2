use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use super::captures::captures_panel;
use super::plant::{Relay, plant};
use crate::model::{CapturedTable, DatabaseHealth, DestinationState, Page, Role, Status};
use crate::ui::base::local;
use crate::ui::components::{Allowed, Condition, Empty, Export, Glyph, PageHeader, PagedList, has_role};
use crate::ui::format;
use crate::ui::live::{Live, Snapshot, when_known};
use crate::ui::page::live_page;
use crate::ui::paths::{self, Listing};
use crate::ui::problem::Problem;
use crate::ui::steady::each_row;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct List {
    page: Page<DestinationState>,
    matches: usize,
    /// A limited caller gets none.
    plant: Option<(Vec<Relay>, DatabaseHealth)>,
    captures: Vec<CapturedTable>,
}

/// The cursor is the number of rows to skip.
#[server(prefix = "/console", endpoint = "destinations", input = leptos::server_fn::codec::GetUrl)]
async fn load_destinations(
    #[server(default)] q: String,
    #[server(default)] cursor: String,
) -> Result<Snapshot<List>, Problem> {
    const ROWS: usize = 25;
    crate::ui::server::snapshot(|service| async move {
        let skip: usize = if cursor.is_empty() { 0 } else { crate::ui::server::id_in_path(&cursor)? };
        let (mut all, q) = (service.overview().await?.destinations, q.trim().to_lowercase());
        all.retain(|state| {
            let mut texts = [&state.name, &state.kind].into_iter().chain(&state.tenant).chain(&state.types);
            texts.any(|text| text.to_lowercase().contains(&q))
        });
        all.sort_by_key(DestinationState::rank);
        let matches = all.len();
        let next_cursor = (matches.saturating_sub(skip) > ROWS).then(|| (skip + ROWS).to_string());
        let plant = match service.is_limited() {
            true => None,
            false => {
                Some((super::plant::by_relay(service.relays().await?), service.database_health().await?))
            }
        };
        Ok(List {
            page: Page { items: all.into_iter().skip(skip).take(ROWS).collect(), next_cursor },
            matches,
            plant,
            captures: if service.is_limited() { Vec::new() } else { service.captures().await? },
        })
    })
    .await
}

#[component]
pub fn ListPage() -> impl IntoView {
    let (search, cursor) = (paths::use_parameter("q"), paths::use_parameter("cursor"));
    live_page("Destinations", move || load_destinations(search.get(), cursor.get()), list)
}

fn list(list: Memo<List>) -> AnyView {
    let (site, search) = (Live::get().site, paths::use_parameter("q"));
    let complaints = Memo::new(move |_| {
        site.read().overview.as_ref().map(|all| all.complaints.clone()).unwrap_or_default()
    });
    let complaints = move || {
        complaints.get().into_iter().map(|text| view! { <p class="callout failed">{text}</p> }).collect_view()
    };
    let tally = move || format::count(list.read().matches as i64, "destination", "destinations");
    let empty = move || {
        match search.read().is_empty() {
        true => view! {
            <Empty glyph=Glyph::Plane title="No destinations yet">
                <p>{if has_role(Role::Admin) { "Add one here, or in the config file." } else { "An admin can add one." }}</p>
            </Empty>
        }
        .into_any(),
        false => view! { <Empty glyph=Glyph::Search title="No destinations match"><p>"A search looks at names, kinds, tenants and types."</p></Empty> }.into_any(),
    }
    };
    view! {
        <PageHeader title="Destinations">
            <Allowed role=Role::Admin>
                <a class="button primary" href=local("/add-destination")>"Add a destination"</a>
            </Allowed>
        </PageHeader>
        <div class="with-side">
            <div class="column">
                {complaints}
                <div class="panel">
                    <form class="search" role="search" action=local("/destinations")>
                        <label><span>"Find"</span><input name="q" value=search placeholder="Name, tenant or type" autocomplete="off" /></label>
                        <button class="button">"Search"</button>
                        <span class="hint">{tally}</span>
                        <Export list="/destinations" />
                    </form>
                    <PagedList page=move || list.get().page address=move || paths::with_query("/destinations", &[("q", &search.get())]) empty let:rows>
                        <table class="rows roster">
                            <thead>
                                <tr>
                                    <th>"Destination"</th>
                                    <th class="state">"State"</th>
                                    <th class="tally-of">"Pending"</th>
                                    <th class="tally-of">"Failed"</th>
                                    <th class="tally-of optional">"Success"</th>
                                </tr>
                            </thead>
                            <tbody data-steady>{each_row(rows, row)}</tbody>
                        </table>
                    </PagedList>
                </div>
                {captures_panel(Memo::new(move |_| list.read().captures.clone()))}
            </div>
            {when_known(move || list.get().plant, plant, || ().into_any())}
        </div>
    }
    .into_any()
}

fn row(state: Memo<DestinationState>) -> AnyView {
    let name = state.get_untracked().name;
    let about = move || {
        state.with(|state| {
            let tenant = state.tenant.as_ref().map(|tenant| format!(" of {tenant}")).unwrap_or_default();
            state.outage.as_ref().map_or_else(
                || format!("{} for {}{tenant}", state.kind, state.types.join(", ")),
                |outage| outage.error.clone(),
            )
        })
    };
    let count = |status: Status, count: fn(&DestinationState) -> i64| {
        let href = Listing { destination: name.clone(), ..Listing::of_status(status) }.href();
        let count = move || count(&state.read());
        view! { <a href=local(href) class:none=move || count() == 0>{move || format::number(count())}</a> }
    };
    view! {
        <tr class:failed=move || { state.read().failed > 0 }>
            <td>
                <span class="first"><a class="subject" href=local(paths::destination(&name))>{name.clone()}</a></span>
                <span class="second" title=about>{about}</span>
            </td>
            <td class="state"><Condition state /></td>
            <td class="tally-of">{count(Status::Pending, |state| state.pending)}</td>
            <td class="tally-of error">{count(Status::Failed, |state| state.failed)}</td>
            <td class="tally-of optional">{count(Status::Success, |state| state.success)}</td>
        </tr>
    }
    .into_any()
}
