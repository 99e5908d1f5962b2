//! The events that a destination takes and was not sent.

use leptos::prelude::*;
use leptos::server_fn::ServerFn;

use crate::model::{LeftOut, Role, SkippedEvent};
use crate::ui::base::local;
use crate::ui::components::{Allowed, Confirmation, Form, Hidden, Panel, Time, fixed_while};
use crate::ui::problem::Problem;
use crate::ui::reply::Reply;
use crate::ui::{format, paths};

/// `shown` is the count that the person has confirmed.
#[server(prefix = "/console", endpoint = "send-left-out")]
async fn send_left_out(destination: String, shown: i64) -> Result<Reply, Problem> {
    use crate::model::BackfillRequest;
    use crate::ui::reply::Tone;

    crate::ui::server::act(|service| async move {
        let at_most = Some(shown).filter(|&shown| shown <= LeftOut::MAX_COUNT);
        let request = BackfillRequest {
            out_of_order: true,
            only_left_out: true,
            at_most,
            ..BackfillRequest::default()
        };
        service.start_backfill(&destination, "earliest", request).await?;
        Ok(Reply::new(
            Tone::Done,
            format!("The events that were left out are on their way to {destination}."),
        ))
    })
    .await
}

fn events(count: i64) -> String {
    match count > LeftOut::MAX_COUNT {
        true => format!("over {} events", format::number(LeftOut::MAX_COUNT)),
        false => format::count(count, "event", "events"),
    }
}

pub(super) fn left_out_panel(name: String, left_out: Memo<LeftOut>) -> AnyView {
    let name = Signal::stored(name);
    let is_open = RwSignal::new(false);
    let shown = fixed_while(is_open, move || left_out.read().count);
    view! {
        <Show when=move || { left_out.read().count > 0 }>
            <Panel title="Left out to keep the order">
                <div class="stack padded">
                    <p class="hint">
                        "Not sent: " <b>{move || events(left_out.read().count)}</b>
                        ". Each could arrive after a newer event of its key, and undo it. They are listed here for the retention. An unrouted one that went nowhere also stays unrouted."
                    </p>
                    <Allowed role=Role::Operator>
                        <button class="button" popovertarget="send-left-out">"Send them anyway…"</button>
                        <Confirmation id="send-left-out" question="Send old events after newer ones?" is_open>
                            <Form action=SendLeftOut::PATH class="stack">
                                <p class="hint">
                                    "A receiver that keeps the latest state may go back to an earlier one, or bring back what was deleted. Each has the header "
                                    <code>"sendoff-out-of-order"</code> "."
                                </p>
                                <Hidden name="destination" value=move || name.get() />
                                <Hidden name="shown" value=move || shown.get().to_string() />
                                <button class="button primary">"Send " {move || events(shown.get())}</button>
                            </Form>
                        </Confirmation>
                    </Allowed>
                </div>
                <ul class="entries">{move || left_out.get().items.into_iter().map(row).collect_view()}</ul>
                <p class="hint padded" hidden=move || left_out.read().next_cursor.is_none()>
                    "These are the newest five. "
                    <a href=local(format!("/api/v1{}/left-out?format=csv", paths::destination(&name.get_untracked()))) rel="external" download>"Export all as CSV"</a>
                </p>
            </Panel>
        </Show>
    }
    .into_any()
}

pub(super) fn turned_down_panel(turned_down: Memo<Vec<SkippedEvent>>) -> AnyView {
    view! {
        <Show when=move || !turned_down.read().is_empty()>
            <Panel title="Turned down lately">
                <ul class="entries">{move || turned_down.get().into_iter().map(row).collect_view()}</ul>
            </Panel>
        </Show>
    }
    .into_any()
}

fn row(SkippedEvent { event_id, event_type, key, at }: SkippedEvent) -> AnyView {
    view! {
        <li>
            <span class="first"><a class="subject" href=local(paths::event(event_id))>{event_type}</a> <Time at=move || Some(at) /></span>
            <span class="second">{key}</span>
        </li>
    }
    .into_any()
}
