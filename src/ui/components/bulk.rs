use leptos::prelude::*;

use super::{Allowed, Glyph, Icon};
use crate::model::{ReplayAction, Role};
use crate::ui::base::local;
use crate::ui::paths::{self, Listing, OVERDUE};

/// The id of the form that the tick boxes of a [`DeliveryTable`](super::DeliveryTable) belong to.
pub const TICKED_FORM: &str = "ticked";

/// What can be done to a whole list of deliveries, or to its ticked rows. Each leads to a preview.
#[component]
pub fn BulkActions(listing: Memo<Listing>, key: Memo<String>, export: Memo<String>) -> impl IntoView {
    let action = move |action: ReplayAction, statuses: &'static [&str], label: &'static str| {
        let is_apt = move || {
            let Listing { status, receipt, .. } = &*listing.read();
            statuses.contains(&if status.is_empty() && receipt == OVERDUE { "SUCCESS" } else { status })
        };
        view! { <a class="button" href=local(move || listing.read().replay_href(action)) hidden=move || !is_apt()>{label}</a> }
    };
    view! {
        <div class="bulk">
            <Allowed role=Role::Operator>
                <div class="for-all">
                    {action(ReplayAction::Retry, &["FAILED"], "Replay all…")}
                    {action(ReplayAction::Discard, &["FAILED", "PENDING"], "Discard all…")}
                    {action(ReplayAction::Resend, &["SUCCESS"], "Resend all…")}
                    <EraseLink key />
                </div>
                <form id=TICKED_FORM class="for-ticked" action=local("/replays/new")>
                    <button class="button primary" name="action" value="retry">"Retry ticked…"</button>
                    <button class="button" name="action" value="discard">"Discard ticked…"</button>
                    <button class="button" type="reset">"Untick"</button>
                </form>
            </Allowed>
            <Export list=move || export.get() />
        </div>
    }
    .into_any()
}

/// Leads an admin to the erasure of `key`, unless that is empty.
#[component]
pub fn EraseLink(key: Memo<String>) -> impl IntoView {
    view! {
        <Allowed role=Role::Admin>
            <a class="button" href=local(move || paths::erasure(&key.read())) hidden=move || key.read().is_empty()>
                "Erase data…"
            </a>
        </Allowed>
    }
    .into_any()
}

/// Downloads a list of the REST API as CSV. `list` is its address below `/api/v1`.
#[component]
pub fn Export(#[prop(into)] list: TextProp) -> impl IntoView {
    let href = move || {
        let list = list.get();
        format!("/api/v1{list}{}format=csv", if list.contains('?') { '&' } else { '?' })
    };
    view! {
        <a class="more export" href=local(href) rel="external" download>
            <Icon glyph=Glyph::Arrow />
            "Export CSV"
        </a>
    }
    .into_any()
}
