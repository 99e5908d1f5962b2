use leptos::prelude::*;

use super::Triage;
use super::replay::Meter;
use super::story::standing;
use crate::model::{Page, Replay};
use crate::ui::base::local;
use crate::ui::components::{Empty, Glyph, Time};
use crate::ui::live::Snapshot;
use crate::ui::page::live_page;
use crate::ui::problem::Problem;
use crate::ui::steady::{Row, each_row, steady};
use crate::ui::{format, paths};

#[server(prefix = "/console", endpoint = "replays", input = leptos::server_fn::codec::GetUrl)]
async fn load_replays(cursor: String) -> Result<Snapshot<Page<Replay>>, Problem> {
    use crate::ui::server;

    server::snapshot(|service| async move { Ok(service.replays(&server::page_request(cursor)).await?) }).await
}

impl Row for Replay {
    fn id(&self) -> i64 {
        self.id.0
    }
}

#[component]
pub fn ReplaysPage() -> impl IntoView {
    let cursor = paths::use_parameter("cursor");
    live_page("Replays", move || load_replays(cursor.get()), replays)
}

fn replays(page: Memo<Page<Replay>>) -> AnyView {
    let rows = steady(move || page.get().items);
    let nothing = || {
        view! {
            <Empty glyph=Glyph::Retry title="No replays yet">
                <p>"Start one from a group of failures, from ticked rows, or from any search."</p>
            </Empty>
        }
    };
    view! {
        <Triage
            title="Replays"
            about="Bulk retries, discards and resends."
            list="/replays"
            next_cursor=Signal::derive(move || page.read().next_cursor.clone())
        >
            <Show when=move || !rows.read().is_empty() fallback=nothing>
                <ul class="cases" data-steady>{each_row(rows, row)}</ul>
            </Show>
        </Triage>
    }
    .into_any()
}

fn row(replay: Memo<Replay>) -> AnyView {
    let Replay { id, action, subject, actor, total, created_at, .. } = replay.get_untracked();
    view! {
        <li>
            <b class="figure">{format::number(total)}</b>
            <div>
                <span class="first">
                    <a class="subject" href=local(format!("/replays/{id}"))>{format!("Replay {id}: {}", action.as_str())}</a>
                </span>
                <span class="second">{subject}</span>
                <span class="second">{format!("By {actor}, ")} <Time at=move || Some(created_at) /></span>
            </div>
            <div class="actions">
                <span class=move || format!("dotted {}", standing(&replay.read()).0)>{move || standing(&replay.read()).1}</span>
                <Meter replay />
            </div>
        </li>
    }
    .into_any()
}
