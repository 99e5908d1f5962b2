//! A destination's definition, its versions and its signing secret.

use leptos::prelude::*;
use leptos::server_fn::ServerFn;

use crate::model::{DestinationState, Page, Role, Source, Version};
use crate::ui::components::{Allowed, Confirmation, Form, Hidden, Pager, Panel, Select, Time, changes_table};
use crate::ui::paths;
use crate::ui::problem::Problem;
use crate::ui::reply::Reply;
#[cfg(feature = "ssr")]
use crate::ui::{reply::Tone, server};

/// Where in a reply a destination's name and its new secret are.
pub(super) const NEW_SECRET: [&str; 2] = ["secret-of", "secret"];
const OVERLAPS: &[(&str, &str)] =
    &[("24", "A day"), ("168", "A week"), ("1", "An hour"), ("0", "Not at all")];

#[cfg(feature = "ssr")]
pub(super) fn saved_reply(saved: crate::service::Saved, text: String) -> Reply {
    let reply = Reply::new(Tone::Done, text);
    match saved.secret {
        Some(secret) => reply.with(NEW_SECRET[0], saved.name, None).with(NEW_SECRET[1], secret, None),
        None => reply,
    }
}

#[server(prefix = "/console", endpoint = "restore-version")]
async fn restore_version(destination: String, version: i32) -> Result<Reply, Problem> {
    server::act(|service| async move {
        let saved = service.restore(&destination, version).await?;
        let done = format!("{destination} is back at version {version}, as version {}.", saved.version);
        Ok(Reply::new(Tone::Done, saved.note.map_or(done.clone(), |note| format!("{done} {note}"))))
    })
    .await
}

#[server(prefix = "/console", endpoint = "rotate-secret")]
async fn rotate_secret(destination: String, hours: u16) -> Result<Reply, Problem> {
    server::act(|service| async move {
        let saved =
            service.rotate_secret(&destination, Some(std::time::Duration::from_hours(hours.into()))).await?;
        Ok(saved_reply(saved, format!("{destination} has a new signing secret.")))
    })
    .await
}

pub(super) fn definition_panel(state: Memo<DestinationState>, text: Memo<Option<String>>) -> AnyView {
    let owner = move || match state.with(|state| (state.source, state.version.unwrap_or_default())) {
        (Some(Source::File), version) => {
            format!("Version {version}. The config file owns it: change it there, and send SIGHUP.")
        }
        (Some(_), version) => format!("Version {version}."),
        (None, _) => "A program declares it, in its own code.".into(),
    };
    let can_rotate = move || {
        state.with(|state| state.source == Some(Source::Api) && state.kind == "webhook" && !state.retired)
    };
    view! {
        <Panel title="Definition">
            <p class="hint padded">{owner}</p>
            <pre class="payload" tabindex="0" hidden=move || text.read().is_none()><code>{text}</code></pre>
            <Allowed role=Role::Admin>
                <div class="stack padded" hidden=move || !can_rotate()>
                    <button class="button" popovertarget="rotate">"New signing secret…"</button>
                </div>
                <Confirmation id="rotate" question="Rotate the signing secret?">
                    <Form action=RotateSecret::PATH class="stack">
                        <p class="hint">"Requests carry both signatures for a while, so that the receiver can move to the new one."</p>
                        <Hidden name="destination" value=move || state.get().name />
                        <Select name="hours" label="The old secret goes on signing for" options=OVERLAPS />
                        <button class="button primary" on:click=close_popover>"Rotate 1 secret"</button>
                    </Form>
                </Confirmation>
            </Allowed>
        </Panel>
    }
    .into_any()
}

/// The page stays as it is, so nothing else would take the question away.
fn close_popover(click: leptos::ev::MouseEvent) {
    use leptos::wasm_bindgen::JsCast;
    use leptos::web_sys::{Element, HtmlElement};

    if let Ok(Some(popover)) = event_target::<Element>(&click).closest("[popover]") {
        _ = popover.unchecked_into::<HtmlElement>().hide_popover();
    }
}

pub(super) fn versions_panel(state: Memo<DestinationState>, versions: Memo<Page<Version>>) -> AnyView {
    let row = move |Version { version, created_at, actor, changes, .. }| {
        let can_restore =
            move || state.with(|state| state.source == Some(Source::Api) && state.version != Some(version));
        let difference = match changes.is_empty() {
            _ if version == 1 => view! { <details class="fold"><summary>"The first definition"</summary>{changes_table(changes)}</details> }.into_any(),
            true => view! { <p class="hint">"No setting is known to have changed."</p> }.into_any(),
            false => changes_table(changes),
        };
        view! {
            <li>
                <div class="actions">
                    <span class="subject">{format!("Version {version}")}</span>
                    <span class="hint">{format!("by {actor}, ")} <Time at=move || Some(created_at) /></span>
                    <Form action=RestoreVersion::PATH role=Role::Admin>
                        <Hidden name="destination" value=move || state.get().name />
                        <Hidden name="version" value=version.to_string() />
                        <button class="button" hidden=move || !can_restore()>{format!("Go back to {version}")}</button>
                    </Form>
                </div>
                {difference}
            </li>
        }
    };
    view! {
        <Panel title="Versions">
            <Allowed role=Role::Admin>
                <p class="hint padded" hidden=move || state.with(|state| state.source != Some(Source::Api))>
                    "Going back keeps the signing secret, and the headers and credentials that were last given for that version’s address."
                </p>
            </Allowed>
            <ul class="entries"><For each=move || versions.get().items key=|version| version.version children=row /></ul>
            <Pager
                next_cursor=Signal::derive(move || versions.get().next_cursor)
                href=move |cursor: String| paths::with_query(&paths::destination(&state.read().name), &[("cursor", &cursor)])
            />
        </Panel>
    }
    .into_any()
}
