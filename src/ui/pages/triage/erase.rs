use leptos::prelude::*;
use leptos::server_fn::ServerFn;

use crate::model::ErasureScope;
use crate::ui::base::local;
use crate::ui::components::{Field, Form, Hidden, PageHeader, Panel};
use crate::ui::live::Snapshot;
use crate::ui::page::live_page;
use crate::ui::paths;
use crate::ui::problem::Problem;
use crate::ui::reply::Reply;

#[server(prefix = "/console", endpoint = "erasure", input = leptos::server_fn::codec::GetUrl)]
async fn load_erasure(#[server(default)] key: String) -> Result<Snapshot<ErasureScope>, Problem> {
    crate::ui::server::snapshot(|service| async move { Ok(service.erasure_scope(&key).await?) }).await
}

#[server(prefix = "/console", endpoint = "erase")]
async fn erase_key(key: String, reason: String) -> Result<Reply, Problem> {
    use crate::service::Error;
    use crate::ui::reply::Tone;
    use crate::ui::{format, server};

    server::act(|service| async move {
        let erased = match service.erase(&key, &reason).await {
            Ok(erased) => erased,
            Err(Error::Invalid(why)) => return Ok(server::field_errors([("reason", reason, Some(why))])),
            Err(error) => return Err(error.into()),
        };
        let events = format::count(erased.events as i64, "event was", "events were");
        let text = match (erased.events, erased.is_person) {
            (0, false) => {
                return Ok(Reply::new(
                    Tone::Neutral,
                    "Nothing is stored under this key, or it is erased already.",
                ));
            }
            (_, false) => format!("{events} erased."),
            (_, true) => format!("{events} erased, and the records that were listed."),
        };
        Ok(Reply { next: Some(paths::Listing::of_key(key).href()), ..Reply::new(Tone::Done, text) })
    })
    .await
}

#[component]
pub fn ErasePage() -> impl IntoView {
    let key = paths::use_parameter("key");
    live_page(
        "Erase",
        move || load_erasure(key.get()),
        |scope| {
            let key = paths::use_parameter("key");
            view! { <Show when=move || !key.read().is_empty() fallback=WhichKey><Erasure key scope /></Show> }
                .into_any()
        },
    )
}

#[component]
fn WhichKey() -> impl IntoView {
    view! {
        <PageHeader title="Erase a person's data" parent=("Deliveries", "/deliveries") />
        <div class="abreast">
            <Panel title="Whose?">
                <form class="stack padded" action=local("/erase")>
                    <Field name="key" label="The key of their events" placeholder="customer-42" />
                    <button class="button primary">"See what would be erased"</button>
                </form>
            </Panel>
        </div>
    }
    .into_any()
}

#[component]
fn Erasure(key: Memo<String>, scope: Memo<ErasureScope>) -> impl IntoView {
    let list = |lines: Vec<String>| lines.into_iter().map(|line| view! { <li>{line}</li> }).collect_view();
    view! {
        <PageHeader title=move || format!("Erase the data of {}", key.get()) parent=("Deliveries", "/deliveries") />
        <div class="with-side">
            <div class="column">
                <Panel title="What is erased">
                    <ul class="statements">{move || list(scope.get().erased)}</ul>
                </Panel>
                <Panel title="What stays">
                    <ul class="statements">{move || list(scope.get().stays)}</ul>
                </Panel>
            </div>
            <Panel title="Privacy request">
                <Form action=EraseKey::PATH class="stack padded">
                    <p class="callout retried">"This cannot be undone."</p>
                    <Hidden name="key" value=move || key.get() />
                    <Field name="reason" label="Reason" placeholder="A ticket number, not a name" />
                    <button class="button primary large">"Erase"</button>
                </Form>
            </Panel>
        </div>
    }
    .into_any()
}
