use leptos::prelude::*;

use super::parts::MileageHeader;
use super::paths::{self, Listing};
use crate::apps::mileage::model::Unearned;
use crate::model::Page;
use crate::ui::base::local;
use crate::ui::components::{Empty, Glyph, PagedList, Time};
use crate::ui::live::Snapshot;
use crate::ui::page::live_page;
use crate::ui::problem::Problem;
use crate::ui::steady::{Row, each_row};

#[server(prefix = "/console", endpoint = "unearned", input = leptos::server_fn::codec::GetUrl)]
async fn load_unearned(cursor: String) -> Result<Snapshot<Page<Unearned>>, Problem> {
    use crate::ui::server;

    server::snapshot(|service| async move {
        server::require_app(&service, crate::apps::mileage::NAME)?;
        Ok(service.unearned(&server::page_request(cursor)).await?)
    })
    .await
}

impl Row for Unearned {
    fn id(&self) -> i64 {
        self.id
    }
}

#[component]
pub fn UnearnedPage() -> impl IntoView {
    let cursor = paths::use_parameter("cursor");
    live_page("Earned nothing", move || load_unearned(cursor.get()), list)
}

fn list(page: Memo<Page<Unearned>>) -> AnyView {
    let nothing = || {
        view! {
            <Empty glyph=Glyph::Check title="No event has gone without points">
                <p>"One that had no policy in force, or that repeats a credit, is listed here with the reason."</p>
            </Empty>
        }
    };
    view! {
        <MileageHeader title="Earned nothing" />
        <div class="panel">
            <PagedList page=move || page.get() address="/mileage/unearned" empty=nothing let:rows>
                <table class="rows wrapped">
                    <thead>
                        <tr>
                            <th>"Event, and why"</th>
                            <th class="when optional">"Delivered"</th>
                        </tr>
                    </thead>
                    <tbody data-steady>{each_row(rows, row)}</tbody>
                </table>
            </PagedList>
        </div>
    }
    .into_any()
}

fn row(event: Memo<Unearned>) -> AnyView {
    let Unearned { event_id, event_type, reason, noted_at, .. } = event.get_untracked();
    let deliveries = Listing { event_id: event_id.to_string(), ..Listing::default() };
    view! {
        <tr>
            <td>
                <span class="first">
                    <a class="subject" href=local(deliveries.href())>{event_type}</a>
                </span>
                <span class="second">{reason}</span>
            </td>
            <td class="when optional">
                <Time at=move || Some(noted_at) />
            </td>
        </tr>
    }
    .into_any()
}
