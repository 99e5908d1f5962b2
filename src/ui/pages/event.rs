use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use crate::model::{EventDetail, Fate};
use crate::ui::base::local;
use crate::ui::components::{Fact, PageHeader, Panel, StatusBadge, Time};
use crate::ui::format;
use crate::ui::live::Snapshot;
use crate::ui::page::live_page;
use crate::ui::paths;
use crate::ui::problem::Problem;
use crate::ui::steady::{Row, each_row, id_of, steady};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Story {
    event: EventDetail,
    /// How many destinations match the search and are not listed.
    unlisted: usize,
}

#[server(prefix = "/console", endpoint = "event", input = leptos::server_fn::codec::GetUrl)]
async fn load_event(id: String, #[server(default)] q: String) -> Result<Snapshot<Story>, Problem> {
    use crate::ui::server;

    const LISTED: usize = 12;
    server::snapshot(|service| async move {
        let mut event = service.event(server::id_in_path(&id)?).await?;
        event.payload = format::shortened(event.payload);
        event.destinations.retain(|fate| fate.destination.to_lowercase().contains(&q.trim().to_lowercase()));
        let unlisted = event.destinations.drain(event.destinations.len().min(LISTED)..).count();
        Ok(Story { event, unlisted })
    })
    .await
}

impl Row for Fate {
    fn id(&self) -> i64 {
        id_of(&[&self.destination])
    }
}

#[component]
pub fn EventPage() -> impl IntoView {
    let (id, search) = (paths::use_id(), paths::use_parameter("q"));
    live_page("Event", move || load_event(id.get(), search.get()), story)
}

fn story(story: Memo<Story>) -> AnyView {
    let (event, search) = (Memo::new(move |_| story.read().event.clone()), paths::use_parameter("q"));
    let unlisted = move || story.read().unlisted;
    let headers = Memo::new(move |_| event.read().headers.clone());
    let headers = move || {
        headers.get().into_iter().map(|(label, value)| view! { <Fact label>{value}</Fact> }).collect_view()
    };
    view! {
        <PageHeader title=move || event.get().event_type parent=("Deliveries", "/deliveries") />
        <div class="with-side">
            <div class="column">
                <Panel title="Where it went, and why">
                    <form class="search" hidden=move || unlisted() == 0 && search.read().is_empty()>
                        <label><span>"Destination"</span><input name="q" value=search /></label>
                        <button class="button">"Search"</button>
                    </form>
                    <ul class="entries" data-steady>{each_row(steady(move || event.get().destinations), fate)}</ul>
                    <p class="pager hint" hidden=move || unlisted() == 0>
                        {move || format!("{} more. Search for one by its name.", format::number(unlisted() as i64))}
                    </p>
                </Panel>
                <Panel title="Payload">
                    <pre class="payload" tabindex="0"><code>{move || event.get().payload}</code></pre>
                </Panel>
            </div>
            <Panel title="Details">
                <dl class="facts">
                    <Fact label="Key">{move || event.get().key.unwrap_or("None".into())}</Fact>
                    <Fact label="Created"><Time at=move || Some(event.read().created_at) /></Fact>
                    <Fact label="Event id"><code>{move || event.read().id.to_string()}</code></Fact>
                    {headers}
                </dl>
            </Panel>
        </div>
    }
    .into_any()
}

fn fate(fate: Memo<Fate>) -> AnyView {
    let name = fate.get_untracked().destination;
    let delivery =
        Memo::new(move |_| fate.with(|fate| Some((fate.delivery_id?, fate.status.as_ref()?.parse().ok()?))));
    let delivery = move || {
        let (id, status) = delivery.get()?;
        Some(
            view! { <a href=local(paths::delivery(id)) aria-label=format!("Delivery {id}")><StatusBadge status=Memo::new(move |_| status) /></a> },
        )
    };
    view! {
        <li>
            <span class="first"><a class="subject" href=local(paths::destination(&name))>{name.clone()}</a> {delivery}</span>
            <p class="hint">{move || fate.read().explanation()}</p>
        </li>
    }
    .into_any()
}
