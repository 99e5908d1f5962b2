use leptos::prelude::*;
use leptos::server_fn::ServerFn;

use super::{Allowed, Confirmation, Form, Hidden, fixed_while};
use crate::model::{DestinationState, ReplayAction, Role, Timestamp};
use crate::ui::base::local;
use crate::ui::format;
use crate::ui::live::Live;
use crate::ui::paths::Listing;
use crate::ui::problem::Problem;
use crate::ui::reply::Reply;

#[server(prefix = "/console", endpoint = "give-up-receipts")]
async fn give_up_receipts(
    destination: String,
    as_of: Option<Timestamp>,
    reason: String,
) -> Result<Reply, Problem> {
    crate::ui::server::act(|service| async move {
        let count = service.give_up_overdue_receipts(&destination, as_of, &reason).await?;
        let receipts = format::count(count.cast_signed(), "receipt", "receipts");
        Ok(Reply::new(crate::ui::reply::Tone::Neutral, format!("Gave up {receipts} from {destination}.")))
    })
    .await
}

/// How a destination's receipts stand, if it expects any, and what to do about the overdue ones.
#[component]
pub fn Receipts(state: Memo<DestinationState>) -> impl IntoView {
    let count = Memo::new(move |_| state.read().unapplied);
    let grace = move || {
        let secs = state.read().receipt_grace_secs?;
        Some(format::span(chrono::TimeDelta::seconds(secs as i64)))
    };
    let listing = move || Listing::unapplied(state.get_untracked().name);
    let dialog = move || format!("give-up-{}", state.get_untracked().name);
    let (now, is_open) = (Live::get().now, RwSignal::new(false));
    let asked = fixed_while(is_open, move || (count.get(), now.get()));
    let deed = move || format!("Give up {}", format::count(asked.get().0, "receipt", "receipts"));
    let all_is_well = move || {
        grace().map(|grace| view! { <p class="receipts hint">{format!("Receipts are due within {grace}. None is overdue.")}</p> })
    };
    view! {
        <Show when=move || { count.get() > 0 } fallback=move || all_is_well>
            <div class="receipts actions failed">
                <a href=local(listing().href())>{move || format!("{} published but not applied", format::number(count.get()))}</a>
                <Allowed role=Role::Operator>
                    <a class="button" href=local(listing().replay_href(ReplayAction::Resend))>"Resend…"</a>
                    <button class="button" popovertarget=dialog()>"Give up…"</button>
                    <Confirmation id=dialog() question="Stop waiting?" is_open>
                        <Form action=GiveUpReceipts::PATH class="stack">
                            <p class="hint">"These events may never have taken effect. A receipt that still comes is recorded."</p>
                            <Hidden name="destination" value=move || state.get().name />
                            <Hidden name="as_of" value=move || format!("{:?}", asked.get().1) />
                            <div class="field">
                                <label for=dialog() + "-reason">"Reason"</label>
                                <input id=dialog() + "-reason" name="reason" autocomplete="off" />
                            </div>
                            <button class="button primary">{deed}</button>
                        </Form>
                    </Confirmation>
                </Allowed>
            </div>
        </Show>
    }
    .into_any()
}
