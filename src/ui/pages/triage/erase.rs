use leptos::prelude::*;
use leptos::server_fn::ServerFn;

use crate::model::ErasurePreview;
use crate::ui::base::local;
use crate::ui::components::{Field, Form, Hidden, PageHeader, Panel};
use crate::ui::live::Snapshot;
use crate::ui::page::live_page;
use crate::ui::problem::Problem;
use crate::ui::reply::Reply;
use crate::ui::{format, paths};

#[server(prefix = "/console", endpoint = "erasure", input = leptos::server_fn::codec::GetUrl)]
async fn load_erasure(#[server(default)] key: String) -> Result<Snapshot<ErasurePreview>, Problem> {
    crate::ui::server::snapshot(|service| async move {
        service.require(crate::model::Role::Admin)?;
        Ok(if key.is_empty() { ErasurePreview::default() } else { service.preview_erasure(&key).await? })
    })
    .await
}

#[server(prefix = "/console", endpoint = "erase")]
async fn erase_key(key: String, reason: String) -> Result<Reply, Problem> {
    use crate::service::Error;
    use crate::ui::reply::Tone;
    use crate::ui::server;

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
        |preview| {
            view! {
                <Show when=move || !preview.read().is_empty() fallback=move || view! { <WhichKey preview /> }>
                    <Erasure preview />
                </Show>
            }
            .into_any()
        },
    )
}

/// The count, and the keys that may have been meant. It is empty until a key is given.
#[component]
fn Found(preview: Memo<ErasurePreview>) -> impl IntoView {
    let similar = |key: String| {
        view! { <span>"The similar key " <a href=local(paths::erasure(&key))>{format!("{key:?}")}</a> " has data."</span> }
    };
    let is_doubtful = move || preview.with(|it| it.is_empty() || !it.similar_keys.is_empty());
    view! {
        <Show when=move || !preview.read().key.is_empty()>
            <div class="callout erasable" class:retried=is_doubtful>
                <b>{move || format::erasable(&preview.read())}</b>
                {move || preview.get().similar_keys.into_iter().map(similar).collect_view()}
            </div>
        </Show>
    }
    .into_any()
}

#[component]
fn WhichKey(preview: Memo<ErasurePreview>) -> impl IntoView {
    view! {
        <PageHeader title="Erase a person's data" parent=("Deliveries", "/deliveries") />
        <div class="abreast">
            <Panel title="Whose?">
                <form class="stack padded" action=local("/erase")>
                    <Found preview />
                    <Field name="key" label="The key of their events" placeholder="customer-42" />
                    <button class="button primary">"See what would be erased"</button>
                </form>
            </Panel>
        </div>
    }
    .into_any()
}

#[component]
fn Erasure(preview: Memo<ErasurePreview>) -> impl IntoView {
    let list = |lines: Vec<String>| lines.into_iter().map(|line| view! { <li>{line}</li> }).collect_view();
    let key = move || preview.read().key.clone();
    let unfinished = move || preview.read().unfinished;
    let button = move || match preview.read().events {
        0 => "Erase their records".to_owned(),
        events => format!("Erase {}", format::count(events, "event", "events")),
    };
    view! {
        <PageHeader title=move || format!("Erase the data of {}", key()) parent=("Deliveries", "/deliveries") />
        <div class="with-side">
            <div class="column">
                <Found preview />
                <Panel title="What is erased">
                    <ul class="statements">{move || list(preview.get().scope.erased)}</ul>
                </Panel>
                <Panel title="What stays">
                    <ul class="statements">{move || list(preview.get().scope.stays)}</ul>
                </Panel>
            </div>
            <Panel title="Privacy request">
                <Form action=EraseKey::PATH class="stack padded">
                    <p class="callout retried">"This cannot be undone."</p>
                    <p class="hint" hidden=move || unfinished() == 0>
                        <a href=local(move || paths::Listing::of_key(key()).href())>
                            {move || format::count(unfinished(), "delivery is", "deliveries are")} " PENDING or FAILED."
                        </a>
                        " Each must finish or be discarded first."
                    </p>
                    <Hidden name="key" value=key />
                    <Field name="reason" label="Reason" placeholder="A ticket number, not a name" />
                    <button class="button primary large" disabled=move || unfinished() != 0>{button}</button>
                </Form>
            </Panel>
        </div>
    }
    .into_any()
}
