use leptos::prelude::*;
use leptos::server_fn::ServerFn;
use serde::{Deserialize, Serialize};

use crate::model::{Delivery, DeliveryId, Status};
use crate::ui::components::{Field, Form, Hidden, PageHeader, Panel, StatusBadge, TextArea, changes_table};
use crate::ui::live::Snapshot;
use crate::ui::page::live_page;
use crate::ui::paths;
use crate::ui::problem::Problem;
use crate::ui::reply::{Replies, Reply};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Amendable {
    delivery: Delivery,
    /// It may be a megabyte, and so is left out for a page that `has_payload` already.
    payload: String,
}

#[server(prefix = "/console", endpoint = "amendable", input = leptos::server_fn::codec::GetUrl)]
async fn load_amendable(
    id: String,
    #[server(default)] has_payload: bool,
) -> Result<Snapshot<Amendable>, Problem> {
    use crate::ui::server;

    server::snapshot(|service| async move {
        service.require(crate::model::Role::Operator)?;
        let detail = service.delivery(server::id_in_path(&id)?).await?;
        let payload = if has_payload { String::new() } else { detail.current_payload().to_owned() };
        Ok(Amendable { delivery: detail.delivery, payload })
    })
    .await
}

/// Shows the difference, and if it is to `send`, amends.
#[server(prefix = "/console", endpoint = "amend")]
async fn amend(
    id: DeliveryId,
    payload: String,
    reason: String,
    #[server(default)] send: bool,
) -> Result<Reply, Problem> {
    use crate::service::{Error, changes};
    use crate::ui::reply::{Follow, Tone};
    use crate::ui::server;

    server::act(|service| async move {
        let payload = payload.replace("\r\n", "\n");
        let reply = |of_payload, of_reason| {
            server::field_errors([
                ("payload", server::echo(&payload).into(), of_payload),
                ("reason", reason.clone(), of_reason),
            ])
        };
        if let Err(error) = serde_json::from_str::<serde::de::IgnoredAny>(&payload) {
            return Ok(reply(Some(format!("This is not JSON: {error}.")), None));
        }
        let changes = changes(service.delivery(id).await?.current_payload(), &payload);
        if changes.is_empty() {
            return Ok(reply(Some("Nothing is changed. To send it as it is, use Retry.".into()), None));
        }
        let shown = |reply: Reply| reply.with("changes", serde_json::json!(changes).to_string(), None);
        if !send {
            return Ok(shown(reply(None, None)));
        }
        match service.amend(id, &payload, &reason).await {
            Ok(()) => Ok(Reply {
                next: Some(paths::delivery(id)),
                follow: Some(Follow::Retry(id)),
                ..Reply::new(Tone::Waiting, format!("Delivery {id} is amended, and back in the queue."))
            }),
            Err(Error::Invalid(why)) if why.starts_with("`payload`") => Ok(reply(Some(why), None)),
            Err(Error::Invalid(why)) => Ok(shown(reply(None, Some(why)))),
            Err(error) => Err(error.into()),
        }
    })
    .await
}

/// Whether the form is on the page, with its payload.
#[derive(Clone, Copy)]
struct HasPayload(StoredValue<bool>);

#[component]
pub fn AmendPage() -> impl IntoView {
    let (id, has_payload) = (paths::use_id(), StoredValue::new(false));
    provide_context(HasPayload(has_payload));
    live_page("Amend", move || load_amendable(id.get(), has_payload.get_value()), form)
}

fn form(page: Memo<Amendable>) -> AnyView {
    let Amendable { delivery: Delivery { id, destination, .. }, payload } = page.get_untracked();
    let HasPayload(has_payload) = expect_context();
    Effect::new(move || has_payload.set_value(true));
    on_cleanup(move || _ = has_payload.try_set_value(false));
    let status = Memo::new(move |_| page.read().delivery.status);
    let error = move || page.get().delivery.last_error;
    let replies = Replies::get();
    let hint = format!(
        "Only {destination} gets it, with the header sendoff-amended. Later events with its key wait for it, and the \
         original is kept."
    );
    view! {
        <PageHeader title=format!("Amend delivery {id}") parent=("Deliveries", "/deliveries")>
            <StatusBadge status />
        </PageHeader>
        <Form action=Amend::PATH class="with-side" keeps_text=true>
            <div class="column">
                <p class="callout failed code" hidden=move || error().is_none()>{error}</p>
                <p class="callout retried" hidden=move || status.get() == Status::Failed>"Only a FAILED delivery can be amended."</p>
                <div class="panel stack inset">
                    <Hidden name="id" value=id.to_string() />
                    <TextArea name="payload" label="Payload" rows=14 first=payload />
                </div>
            </div>
            <Panel title="The difference">
                <div class="stack padded">
                    <div aria-live="polite">{move || replies.data("changes").map(changes_table)}</div>
                    <button class="button">"See the difference"</button>
                    <p class="hint">{hint}</p>
                    <Field name="reason" label="Reason" />
                    <button class="button primary" name="send" value="true">"Amend and send"</button>
                </div>
            </Panel>
        </Form>
    }
    .into_any()
}
