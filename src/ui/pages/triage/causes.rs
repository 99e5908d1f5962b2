use leptos::prelude::*;

use super::Triage;
use crate::model::{FailureGroup, Page, ReplayAction, Role, Status};
use crate::ui::base::local;
use crate::ui::components::{Allowed, Empty, Glyph, Icon, Time};
use crate::ui::format;
use crate::ui::live::Snapshot;
use crate::ui::page::live_page;
use crate::ui::paths::{self, Listing};
use crate::ui::problem::Problem;
use crate::ui::steady::{Row, each_row, id_of, steady};

#[server(prefix = "/console", endpoint = "failures", input = leptos::server_fn::codec::GetUrl)]
async fn load_failures(destination: String, cursor: String) -> Result<Snapshot<Page<FailureGroup>>, Problem> {
    use crate::ui::server;

    server::snapshot(|service| async move {
        let destination = Some(destination.as_str()).filter(|name| !name.is_empty());
        Ok(service.failure_groups(destination, &server::page_request(cursor)).await?)
    })
    .await
}

impl Row for FailureGroup {
    fn id(&self) -> i64 {
        id_of(&[&self.destination, &self.event_type, &self.cause])
    }
}

#[component]
pub fn CausesPage() -> impl IntoView {
    let [destination, cursor] = ["destination", "cursor"].map(paths::use_parameter);
    live_page("Failures", move || load_failures(destination.get(), cursor.get()), causes)
}

fn causes(page: Memo<Page<FailureGroup>>) -> AnyView {
    let rows = steady(move || page.get().items);
    let [destination, cursor] = ["destination", "cursor"].map(paths::use_parameter);
    let nothing = move || {
        let (glyph, title, text) = match (destination.get(), cursor.read().is_empty()) {
            (_, false) => (Glyph::Search, "No more groups", "The first page has what is left.".to_owned()),
            (name, true) if !name.is_empty() => {
                (Glyph::Search, "No failures match", format!("No delivery to “{name}” is FAILED."))
            }
            _ => {
                let text = "Deliveries that need a person are grouped here by what went wrong.";
                (Glyph::Check, "Nothing has failed", text.to_owned())
            }
        };
        view! { <Empty glyph title><p>{text}</p></Empty> }
    };
    view! {
        <Triage
            title="Failures"
            about="FAILED deliveries, grouped by their error without its ids and numbers."
            list="/failures"
            destination
            next_cursor=Signal::derive(move || page.read().next_cursor.clone())
        >
            <Show when=move || !rows.read().is_empty() fallback=move || nothing>
                <ul class="cases" data-steady>{each_row(rows, cause)}</ul>
            </Show>
        </Triage>
    }
    .into_any()
}

fn cause(group: Memo<FailureGroup>) -> AnyView {
    let FailureGroup { destination, event_type, cause, pattern, .. } = group.get_untracked();
    let subject = format!("{event_type} to {destination}");
    let listing = Listing { destination, event_type, cause, ..Listing::of_status(Status::Failed) };
    let [discard, retry] =
        [ReplayAction::Discard, ReplayAction::Retry].map(|action| listing.replay_href(action));
    view! {
        <li class="failed">
            <b class="figure">{move || format::number(group.read().count)}</b>
            <div>
                <span class="first">
                    <a class="subject" href=local(listing.href())>{subject}</a>
                </span>
                <span class="second code error" title=move || group.get().example>{pattern}</span>
                <span class="second">
                    "First seen " <Time at=move || Some(group.read().first_seen) />
                    ", last seen " <Time at=move || Some(group.read().last_seen) />
                </span>
            </div>
            <Allowed role=Role::Operator>
                <div class="actions">
                    <a class="button" href=local(discard)>"Discard…"</a>
                    <a class="button primary" href=local(retry)>
                        <Icon glyph=Glyph::Retry />
                        "Replay…"
                    </a>
                </div>
            </Allowed>
        </li>
    }
    .into_any()
}
