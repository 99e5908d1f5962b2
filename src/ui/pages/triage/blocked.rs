use leptos::prelude::*;

use super::Triage;
use crate::model::{BlockedKey, Page, Status};
use crate::ui::base::local;
use crate::ui::components::{Empty, Glyph, RetryButton, Time, sees_data};
use crate::ui::format;
use crate::ui::live::Snapshot;
use crate::ui::page::live_page;
use crate::ui::paths::{self, Listing};
use crate::ui::problem::Problem;
use crate::ui::steady::{Row, each_row, steady};

#[server(prefix = "/console", endpoint = "blocked", input = leptos::server_fn::codec::GetUrl)]
async fn load_blocked(cursor: String) -> Result<Snapshot<Page<BlockedKey>>, Problem> {
    use crate::ui::server;

    server::snapshot(|service| async move { Ok(service.blocked_keys(&server::page_request(cursor)).await?) })
        .await
}

impl Row for BlockedKey {
    fn id(&self) -> i64 {
        self.blocker.0
    }
}

#[component]
pub fn BlockedPage() -> impl IntoView {
    let cursor = paths::use_parameter("cursor");
    live_page("Blocked keys", move || load_blocked(cursor.get()), blocked_keys)
}

fn blocked_keys(page: Memo<Page<BlockedKey>>) -> AnyView {
    let rows = steady(move || page.get().items);
    let nothing = || {
        view! {
            <Empty glyph=Glyph::Check title="No key is blocked">
                <p>"A key is listed here while its deliveries wait behind one that failed."</p>
            </Empty>
        }
    };
    view! {
        <Triage
            title="Blocked keys"
            about="To keep their order, these wait until the delivery before them succeeds or is discarded."
            list="/blocked-keys"
            next_cursor=Signal::derive(move || page.read().next_cursor.clone())
        >
            <Show when=move || !rows.read().is_empty() fallback=nothing>
                <ul class="cases" data-steady>{each_row(rows, blocked_key)}</ul>
            </Show>
        </Triage>
    }
    .into_any()
}

fn blocked_key(row: Memo<BlockedKey>) -> AnyView {
    let BlockedKey { destination, key, blocker, since, .. } = row.get_untracked();
    let subject = format!("{key} to {destination}");
    let href = sees_data().then(|| Listing { destination, ..Listing::of_key(key) }.href());
    let status = Memo::new(move |_| if row.read().blocker_failed { Status::Failed } else { Status::Pending });
    let has_failed = move || status.get() == Status::Failed;
    view! {
        <li class=move || if has_failed() { "failed" } else { "retried" }>
            <b class="figure">{move || format::number(row.read().waiting)} <small>"waiting"</small></b>
            <div>
                <span class="first">
                    <a class="subject" href=local(href)>{subject}</a>
                </span>
                <span class="second code error" title=move || row.get().error>{move || row.get().error}</span>
                <span class="second">
                    "Behind " <a href=local(paths::delivery(blocker))>{format!("delivery {blocker}")}</a>
                    {move || if has_failed() { ", FAILED, created " } else { ", backing off, created " }}
                    <Time at=move || Some(since) />
                </span>
            </div>
            <div class="actions">
                <RetryButton id=blocker status />
            </div>
        </li>
    }
    .into_any()
}
