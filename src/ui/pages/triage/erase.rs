use leptos::prelude::*;
use leptos::server_fn::ServerFn;

use crate::ui::components::{Field, Form, Hidden, PageHeader, Panel};
use crate::ui::live::{Snapshot, live_page};
use crate::ui::paths;
use crate::ui::problem::Problem;
use crate::ui::reply::Reply;

#[server(prefix = "/console", endpoint = "erasure", input = leptos::server_fn::codec::GetUrl)]
async fn load_erasure() -> Result<Snapshot<bool>, Problem> {
    let allowed = |service: crate::service::Service| async move {
        Ok(service.require(crate::model::Role::Admin).map(|()| true)?)
    };
    crate::ui::server::snapshot(allowed).await
}

#[server(prefix = "/console", endpoint = "erase")]
async fn erase_key(key: String, reason: String) -> Result<Reply, Problem> {
    use crate::outbox::Error;
    use crate::ui::{format, server};

    server::act(|service| async move {
        match service.erase(&key, &reason).await {
            Ok(count) => {
                let text = format!("{} erased.", format::count(count as i64, "event was", "events were"));
                Ok(Reply {
                    next: Some(paths::Listing::of_key(key).href()),
                    ..Reply::new(Default::default(), text)
                })
            }
            Err(Error::Invalid(why)) => Ok(server::field_errors([("reason", reason, Some(why))])),
            Err(error) => Err(error.into()),
        }
    })
    .await
}

#[component]
pub fn ErasePage() -> impl IntoView {
    live_page("Erase", load_erasure, |_| {
        let key = paths::use_parameter("key");
        view! {
            <PageHeader title=move || format!("Erase the data of {}", key.get()) parent=("Deliveries", "/deliveries") />
            <div class="with-side">
                <div class="callout retried">
                    <strong>"This cannot be undone."</strong>
                    <p>
                        "It erases the payloads, headers and errors that the outbox stores under this key. The \
                         deliveries stay listed, with the key. Applications' own tables, destinations and backups \
                         are not touched."
                    </p>
                </div>
                <Panel title="Privacy request">
                    <Form action=EraseKey::PATH class="stack padded">
                        <Hidden name="key" value=move || key.get() />
                        <Field name="reason" label="Reason" placeholder="A ticket number, not a name" />
                        <button class="button primary large">"Erase"</button>
                    </Form>
                </Panel>
            </div>
        }
        .into_any()
    })
}
