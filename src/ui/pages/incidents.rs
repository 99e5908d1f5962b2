use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use crate::model::{AlertChannel, Incident};
use crate::ui::components::{Channels, Empty, Export, Glyph, Headline, IncidentList, PagedList, Verdict};
use crate::ui::live::Snapshot;
use crate::ui::page::live_page;
use crate::ui::problem::Problem;
use crate::ui::{format, paths};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Incidents {
    open: Vec<Incident>,
    past: Vec<Incident>,
    next_cursor: Option<String>,
    channels: Vec<AlertChannel>,
}

#[server(prefix = "/console", endpoint = "incidents", input = leptos::server_fn::codec::GetUrl)]
async fn load_incidents(cursor: String) -> Result<Snapshot<Incidents>, Problem> {
    use crate::model::PageRequest;
    use crate::ui::server;

    server::snapshot(|service| async move {
        let mut open =
            service.incidents(Some(true), &PageRequest::first(PageRequest::MAX_LIMIT)).await?.items;
        let few = PageRequest { limit: Some(20), ..server::page_request(cursor) };
        let past = service.incidents(Some(false), &few).await?;
        // One may have been resolved between the two reads.
        open.retain(|incident| past.items.iter().all(|other| other.id != incident.id));
        let channels = service.alert_channels().await?;
        Ok(Incidents { open, past: past.items, next_cursor: past.next_cursor, channels })
    })
    .await
}

#[component]
pub fn IncidentsPage() -> impl IntoView {
    let cursor = paths::use_parameter("cursor");
    live_page("Incidents", move || load_incidents(cursor.get()), |page| view! { <Board page /> }.into_any())
}

#[component]
fn Board(page: Memo<Incidents>) -> impl IntoView {
    // In one list, an incident that is resolved under the pointer changes where it stands.
    let listed = move || {
        let Incidents { open, past, next_cursor, .. } = page.get();
        crate::model::Page { items: [open, past].concat(), next_cursor }
    };
    view! {
        <div class="summary">
            <Headline verdict=Memo::new(move |_| verdict(&page.read())) />
        </div>
        <div class="with-side">
            <div class="panel">
                <PagedList page=listed address="/incidents" empty=NoIncidents let:rows>
                    <header>
                        <h2>"Open and past"</h2>
                        <Export list="/incidents" />
                    </header>
                    <IncidentList rows />
                </PagedList>
            </div>
            <Channels channels=Memo::new(move |_| page.read().channels.clone()) />
        </div>
    }
}

fn verdict(Incidents { open, channels, .. }: &Incidents) -> Verdict {
    let (class, glyph, text) = match open.len() as i64 {
        0 => ("success", Glyph::Check, "No incident is open".to_owned()),
        open => ("failed", Glyph::Bell, format::count(open, "incident is open", "incidents are open")),
    };
    let detail = match channels.iter().filter(|channel| channel.last_error.is_some()).count() as i64 {
        _ if channels.is_empty() => "No channel is set up, so incidents show only here.".to_owned(),
        0 => format!("Alerts go to {}.", format::count(channels.len() as i64, "channel", "channels")),
        failing => format!("{} not taking alerts.", format::count(failing, "channel is", "channels are")),
    };
    Verdict { class, glyph, text, detail }
}

#[component]
fn NoIncidents() -> impl IntoView {
    view! {
        <Empty glyph=Glyph::Bell title="Nothing has gone wrong">
            <p>
                "An incident opens when deliveries fail, a destination is down, a backlog grows old, or anything \
                 else needs a person. It closes once that is put right, and stays here for 90 days."
            </p>
        </Empty>
    }
}
