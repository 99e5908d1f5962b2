use leptos::prelude::*;
use leptos::server_fn::ServerFn;

use crate::model::{Backfill, BackfillSubject, PastEvents, Role, TimeZone};
use crate::ui::components::{Field, Form, Hidden, Panel, has_role};
use crate::ui::format;
use crate::ui::live::zone;
use crate::ui::problem::Problem;
use crate::ui::reply::{Replies, Reply};
use crate::ui::steady::{Row, each_row};

/// Counts the past events, and starts the backfill once they have been `counted` from the same time. `anyway` is the
/// same, for one that leaves nothing out.
#[server(prefix = "/console", endpoint = "backfill")]
async fn start_backfill(
    destination: String,
    from: String,
    #[server(default)] zone: String,
    #[server(default)] counted: String,
    #[server(default)] anyway: String,
) -> Result<Reply, Problem> {
    use crate::model::BackfillRequest;
    use crate::service::Error;
    use crate::ui::reply::Tone;
    use crate::ui::server;
    use crate::ui::zone::Zone;

    server::act(|service| async move {
        let typed = from;
        let from = match Zone::named(&zone).and_then(|zone| zone.qualify("That time", &typed)) {
            Ok(from) => from,
            Err(why) => return Ok(server::field_errors([("from", typed, Some(why))])),
        };
        if [&counted, &anyway].contains(&&from) && !from.is_empty() {
            let request = BackfillRequest { out_of_order: anyway == from, ..BackfillRequest::default() };
            service.start_backfill(&destination, &from, request).await?;
            return Ok(Reply::new(Tone::Done, format!("Past events are on their way to {destination}.")));
        }
        match service.past_events(&destination, &from, BackfillRequest::default()).await {
            Ok(past) => {
                let count = serde_json::json!((&from, past)).to_string();
                Ok(server::field_errors([("from", typed, None), ("past", count, None)]))
            }
            Err(Error::Invalid(why)) => Ok(server::field_errors([("from", typed, Some(why))])),
            Err(error) => Err(error.into()),
        }
    })
    .await
}

impl Row for Backfill {
    fn id(&self) -> i64 {
        self.id
    }
}

pub(super) fn backfill_panel(name: String, backfills: Memo<Vec<Backfill>>) -> AnyView {
    let replies = Replies::get();
    let past = Memo::new(move |_| replies.data::<(String, PastEvents)>("past"));
    let counted = move || past.get().filter(|(_, past)| past.count != Some(0)).map(|(from, _)| from);
    let anyway = move || past.get().filter(|(_, past)| past.left_out > Some(0)).map(|(from, _)| from);
    let may_start = has_role(Role::Operator);
    view! {
        <Show when=move || may_start || !backfills.read().is_empty()>
            {
                let name = name.clone();
                view! {
                    <Panel title="Past events">
                        <Form action=StartBackfill::PATH class="stack padded">
                            <Hidden name="destination" value=name />
                            <Hidden name="zone" value=|| zone().name().to_owned() />
                            {|| view! { <Field name="from" label=format!("From: a time in {}, or earliest", zone().name()) first="earliest".to_owned() /> }}
                            <p class="hint" aria-live="polite">{move || past.get().map(|(_, past)| zone().localize(&format::past_events(&past)))}</p>
                            <button class="button">"Count what it has not had"</button>
                            <button class="button primary" name="counted" value=counted hidden=move || counted().is_none()>"Send them"</button>
                            <button class="button" name="anyway" value=anyway hidden=move || anyway().is_none()>"Send all, also out of order"</button>
                        </Form>
                        <ul class="entries">{each_row(backfills, progress)}</ul>
                    </Panel>
                }
            }
        </Show>
    }
    .into_any()
}

fn progress(backfill: Memo<Backfill>) -> AnyView {
    let Backfill { subject, from, out_of_order, .. } = backfill.get_untracked();
    let title = match subject {
        BackfillSubject::Past => {
            format!("From {}", from.map_or("the earliest".into(), |at| zone().minute(at)))
        }
        BackfillSubject::Unrouted => "Unrouted events".to_owned(),
        BackfillSubject::Lost => "Lost events".to_owned(),
        BackfillSubject::LeftOut => "Events that were left out".to_owned(),
    };
    let title = if out_of_order { title + ", also out of order" } else { title };
    let text = move || match *backfill.read() {
        Backfill { total: None, .. } => "Waiting for attempts in flight, then looking for them".to_owned(),
        Backfill { total: Some(total), done, is_done, .. } => {
            format!(
                "{}{} of {}",
                if is_done { "Done: " } else { "" },
                format::number(done),
                format::number(total)
            )
        }
    };
    let remarks = move || {
        let Backfill { filtered_out, left_out, gone, .. } = *backfill.read();
        let counts = [
            (filtered_out, "of those turned down by the filter."),
            (left_out.unwrap_or(0), "more left out, to keep the order."),
            (gone, "not sent: erased, purged or no longer taken."),
        ];
        let remarks = counts
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("{} {what}", format::number(count)));
        Vec::from_iter(remarks).join(" ")
    };
    let share = move || {
        backfill.with(
            |own| if own.is_done { 1.0 } else { own.done as f64 / own.total.unwrap_or(1).max(1) as f64 },
        )
    };
    view! {
        <li>
            <span class="second">{title}</span>
            <div class="progress"><progress value=share aria-label="Backfill"></progress><span class="hint">{text}</span></div>
            <p class="hint" hidden=move || remarks().is_empty()>{remarks}</p>
        </li>
    }
    .into_any()
}
