use leptos::prelude::*;

use super::bulk::TICKED_FORM;
use super::{RetryButton, StatusBadge, Time, status_class};
use crate::format::wait_reason;
use crate::model::{Delivery, ReceiptStatus, Status};
use crate::ui::base::local;
use crate::ui::live::Live;
use crate::ui::paths::{self, Listing};
use crate::ui::problem::Problem;
use crate::ui::steady::{Row, each_row};

#[server(prefix = "/console", endpoint = "delivery-rows", input = leptos::server_fn::codec::GetUrl)]
async fn load_delivery_rows(ids: Vec<i64>) -> Result<Vec<Delivery>, Problem> {
    let service: crate::service::Service = expect_context();
    let ids: Vec<_> = ids.into_iter().map(crate::model::DeliveryId).collect();
    Ok(service.deliveries_by_id(&ids).await?)
}

impl Row for Delivery {
    fn id(&self) -> i64 {
        self.id.0
    }

    async fn reload(ids: Vec<i64>) -> Result<Vec<Self>, Problem> {
        load_delivery_rows(ids).await
    }
}

#[component]
pub fn DeliveryTable(
    rows: Memo<Vec<Delivery>>,
    /// Gives unfinished rows a tick box, for [`BulkActions`](super::BulkActions).
    #[prop(optional)]
    tickable: bool,
) -> impl IntoView {
    let tickable = tickable && super::account::has_role(crate::model::Role::Operator);
    view! {
        <table class="rows deliveries" class:read-only=!super::account::may_retry()>
            <thead>
                <tr>
                    {tickable.then(|| view! { <th class="tick"><span class="unseen">"Tick"</span></th> })}
                    <th class="status">"Status"</th>
                    <th class="event">"Event"</th>
                    <th class="destination">"Destination"</th>
                    <th class="retries">"Retries"</th>
                    <th class="when">"Last attempt"</th>
                    <th class="action">
                        <span class="unseen">"Action"</span>
                    </th>
                </tr>
            </thead>
            <tbody data-steady>{each_row(rows, move |row| delivery_row(row, tickable))}</tbody>
        </table>
    }
    .into_any()
}

fn delivery_row(row: Memo<Delivery>, tickable: bool) -> AnyView {
    let now = Live::get().now;
    let Delivery { id, destination, event_type, key, .. } = row.get_untracked();
    let status = Memo::new(move |_| row.read().status);
    let is_unapplied =
        move || status.get() == Status::Success && row.read().receipt == Some(ReceiptStatus::Overdue);
    let note = move || match row.read().wait {
        Some(wait) => wait_reason(wait, now.get()),
        None if is_unapplied() => "not applied".to_owned(),
        None => format!("#{id}"),
    };
    let error = Memo::new(move |_| row.get().last_error.filter(|_| status.get() != Status::Success));
    // A key that is hidden from the caller leads nowhere.
    let sees_data = super::account::sees_data();
    let key_href = |key: &str| sees_data.then(|| Listing::of_key(key.to_owned()).href());
    let is_finished = move || matches!(status.get(), Status::Success | Status::Discarded);
    let tick = tickable.then(|| {
        view! {
            <td class="tick">
                <input type="checkbox" form=TICKED_FORM name="id" value=id.0 disabled=is_finished aria-label=format!("Tick delivery {id}") />
            </td>
        }
    });
    view! {
        <tr class=move || status_class(status.get()) data-id=id.to_string()>
            {tick}
            <td class="status">
                <StatusBadge status />
                <span class="second" class:unapplied=is_unapplied>{note}</span>
            </td>
            <td class="event">
                <span class="first">
                    <a class="subject" href=local(paths::delivery(id))>{event_type}</a>
                    {key.map(|key| view! { <a class="key" href=local(key_href(&key))>{key.clone()}</a> })}
                </span>
                <span class="second code" class:error=move || error.read().is_some() title=move || error.get()>
                    {move || error.get().unwrap_or_else(|| row.read().payload_preview.clone())}
                </span>
            </td>
            <td class="destination" title=destination.clone()>{destination.clone()}</td>
            <td class="retries" class:none=move || row.read().retry_count == 0>{move || row.read().retry_count}</td>
            <td class="when">
                <Time at=move || row.read().last_attempt_at />
            </td>
            <td class="action">
                <RetryButton id status />
            </td>
        </tr>
    }
    .into_any()
}
