use leptos::prelude::*;
use leptos::server_fn::ServerFn;
use serde::{Deserialize, Serialize};

use crate::model::{InboxSite, InboxStatus, Page, ParkedId, ParkedRecord};
use crate::ui::base::local;
use crate::ui::components::{Empty, Export, Fact, Form, Glyph, Hidden, Icon, PageHeader, PagedList, Time};
use crate::ui::live::Snapshot;
use crate::ui::page::live_page;
use crate::ui::problem::Problem;
use crate::ui::reply::Reply;
use crate::ui::steady::{Row, each_row};
use crate::ui::{format, paths};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inbox {
    sites: Vec<InboxStatus>,
    shown: InboxStatus,
    records: Page<ParkedRecord>,
}

#[server(prefix = "/console", endpoint = "inbox", input = leptos::server_fn::codec::GetUrl)]
async fn load_inbox(site: String, cursor: String) -> Result<Snapshot<Inbox>, Problem> {
    use crate::ui::server;

    server::snapshot(|service| async move {
        let sites = service.inboxes().await?;
        // Without a choice it is the last: a consumer that runs apart is the likeliest to park anything.
        let shown = sites.iter().rfind(|status| site.is_empty() || site == status.site.as_str());
        let shown = shown.cloned().ok_or_else(Problem::no_such_page)?;
        let records = match shown.parked {
            Some(_) => service.parked_records(shown.site, &server::page_request(cursor)).await?,
            None => Page { items: Vec::new(), next_cursor: None },
        };
        Ok(Inbox { sites, shown, records })
    })
    .await
}

#[server(prefix = "/console", endpoint = "retry-record")]
async fn retry_record(site: InboxSite, id: ParkedId) -> Result<Reply, Problem> {
    use crate::model::Retried;
    use crate::ui::reply::Tone;

    crate::ui::server::act(|service| async move {
        let (tone, text) = match service.retry_parked(site, id).await? {
            Retried::Applied => (Tone::Done, "was applied.".to_owned()),
            Retried::Parked { error } => (Tone::Failed, format!("failed again: {error}")),
            Retried::Waiting => (Tone::Neutral, "will be retried as soon as its consumer can.".to_owned()),
        };
        Ok(Reply::new(tone, format!("Record {id} {text}")))
    })
    .await
}

#[server(prefix = "/console", endpoint = "discard-record")]
async fn discard_record(site: InboxSite, id: ParkedId, reason: String) -> Result<Reply, Problem> {
    crate::ui::server::act(|service| async move {
        service.discard_parked(site, id, &reason).await?;
        Ok(Reply::new(crate::ui::reply::Tone::Neutral, format!("Record {id} was discarded.")))
    })
    .await
}

impl Row for ParkedRecord {
    fn id(&self) -> i64 {
        self.id.0
    }
}

fn address(site: InboxSite) -> String {
    paths::with_query("/inbox", &[("site", site.as_str())])
}

#[component]
pub fn InboxPage() -> impl IntoView {
    let [site, cursor] = ["site", "cursor"].map(paths::use_parameter);
    live_page(
        "Inbox",
        move || load_inbox(site.get(), cursor.get()),
        |inbox| {
            // Each site numbers its records by itself, so their rows must not be taken for each other.
            let site = move || [inbox.read().shown.site];
            view! {
                <PageHeader title="Inbox">
                    <Sites inbox />
                    <Export list=move || format!("/inbox/{}/records", inbox.read().shown.site.as_str()) />
                    <p class="subtitle">"A consumer parks a record that it cannot apply, and goes on with the rest."</p>
                </PageHeader>
                <Stalls inbox />
                <For each=site key=|site| site.as_str() children=move |site| view! { <Records site inbox /> } />
            }
            .into_any()
        },
    )
}

#[component]
fn Sites(inbox: Memo<Inbox>) -> impl IntoView {
    let link = move |InboxStatus { site, .. }| {
        let label = site.label();
        let parked = move || inbox.read().sites.iter().find(|status| status.site == site)?.parked;
        view! {
            <a href=local(address(site)) aria-current=move || (inbox.read().shown.site == site).then_some("page")>
                {move || format!("{label} ({})", parked().map_or("unknown".into(), format::number))}
            </a>
        }
    };
    let sites = inbox.get_untracked().sites;
    (sites.len() > 1).then(
        || view! { <nav class="views" aria-label="Site">{sites.into_iter().map(link).collect_view()}</nav> },
    )
}

#[component]
fn Stalls(inbox: Memo<Inbox>) -> impl IntoView {
    let stalls = Memo::new(move |_| inbox.read().shown.stalls.clone());
    let lines = move || stalls.get().into_iter().map(|stall| view! { <p>{stall}</p> }).collect_view();
    view! {
        <Show when=move || !stalls.read().is_empty()>
            <div class="panel failed">
                <Empty glyph=Glyph::Alert title="Records are not being read">{lines}</Empty>
            </div>
        </Show>
    }
    .into_any()
}

#[component]
fn Records(site: InboxSite, inbox: Memo<Inbox>) -> impl IntoView {
    let row = move |record: Memo<ParkedRecord>| {
        let id = record.get_untracked().id;
        let is_gone = Memo::new(move |_| inbox.read().records.items.iter().all(|record| record.id != id));
        view! { <Parked site record is_gone /> }.into_any()
    };
    let nothing = move || {
        let (glyph, title, text) = match inbox.get().shown.error {
            Some(error) => (Glyph::Pause, "This inbox cannot be reached", error),
            None if !inbox.read().shown.stalls.is_empty() => {
                (Glyph::Pause, "Nothing is parked", "What has not been read is still with the broker.".into())
            }
            None => (Glyph::Check, "Nothing is parked", "No record waits for a person.".into()),
        };
        view! { <Empty glyph title><p>{text}</p></Empty> }
    };
    view! {
        <div class="panel">
            <PagedList page=move || inbox.get().records address=address(site) empty=move || nothing let:rows>
                <ul class="parked" data-steady>{each_row(rows, row)}</ul>
            </PagedList>
        </div>
    }
}

#[component]
fn Parked(site: InboxSite, record: Memo<ParkedRecord>, is_gone: Memo<bool>) -> impl IntoView {
    let ParkedRecord { id, consumer, event_type, .. } = record.get_untracked();
    let look = move || match (is_gone.get(), record.read().is_retrying) {
        (true, _) => ("discarded", Glyph::Check, "GONE"),
        (false, true) => ("pending", Glyph::Clock, "RETRYING"),
        (false, false) => ("failed", Glyph::Alert, "PARKED"),
    };
    view! {
        <li class=move || look().0>
            <span class="first">
                <span class=move || format!("badge {}", look().0)>
                    <Icon glyph=Signal::derive(move || look().1) />
                    {move || look().2}
                </span>
                <span class="subject">{event_type.unwrap_or_else(|| format!("Record {id}"))}</span>
                <span class="key">{consumer}</span>
            </span>
            <Form action=RetryRecord::PATH>
                <Target site id />
                <button class="button retry" aria-disabled=move || is_gone.get().then_some("true")>
                    <Icon glyph=Glyph::Retry />
                    "Retry"
                </button>
            </Form>
            <span class="second error">{move || record.get().error}</span>
            <details>
                <summary>"Show the record"</summary>
                <Contents site record />
            </details>
        </li>
    }
}

#[component]
fn Contents(site: InboxSite, record: Memo<ParkedRecord>) -> impl IntoView {
    let ParkedRecord { id, origin, event_id, key, value_preview, value_bytes, parked_at, .. } =
        record.get_untracked();
    let size = format::count(value_bytes.into(), "byte", "bytes");
    view! {
        <dl class="facts">
            <Fact label="Error">{move || record.get().error}</Fact>
            <Fact label="Read from"><code>{origin}</code></Fact>
            <Fact label="Event id"><code>{event_id.map_or("None".into(), |id| id.to_string())}</code></Fact>
            <Fact label="Key">{key.unwrap_or_else(|| "None".into())}</Fact>
            <Fact label="Parked"><Time at=move || Some(parked_at) /></Fact>
            <Fact label="Retries">{move || record.read().retry_count}</Fact>
            <Fact label=format!("Value ({size})")><pre><code>{value_preview}</code></pre></Fact>
        </dl>
        <Form action=DiscardRecord::PATH class="search">
            <Target site id />
            <label>
                <span>"Reason"</span>
                <input name="reason" autocomplete="off" />
            </label>
            <button class="button">"Discard 1 record"</button>
        </Form>
    }
}

#[component]
fn Target(site: InboxSite, id: ParkedId) -> impl IntoView {
    view! {
        <Hidden name="site" value=site.as_str() />
        <Hidden name="id" value=id.to_string() />
    }
}
