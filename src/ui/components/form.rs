use std::time::Duration;

use gloo_net::http::Request;
use leptos::ev::{MouseEvent, SubmitEvent};
use leptos::form::form_data_from_event;
use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos::wasm_bindgen::{JsCast, JsValue};
use leptos::web_sys::{Element, FormData, HtmlElement, HtmlFormElement, UrlSearchParams};
use leptos_router::hooks::use_navigate;

use super::Hidden;
use crate::model::Role;
use crate::ui::base::{local, place};
use crate::ui::problem::Problem;
use crate::ui::reply::{Replies, Reply, Tone};

/// For this long, a second press is a slip. It would undo a Pause, or send the form that the first has emptied.
const DOUBLE_PRESS: Duration = Duration::from_millis(400);

/// Posts to the server function at `action`, which answers with a [`Reply`].
///
/// It is a plain form until the page is hydrated. Unlike `ActionForm`, it has one copy in the browser's
/// download for all actions, and its reply still arrives when its row has left the page.
#[component]
pub fn Form(
    #[prop(into)] action: Signal<&'static str>,
    #[prop(optional)] class: &'static str,
    /// Set for a form with a file in it.
    #[prop(optional)]
    multipart: bool,
    /// The form is shown only to those who have this role.
    #[prop(default = Role::Operator)]
    role: Role,
    /// Gives the form an idempotency key, in the field `key`. It must be this form's alone, on this page alone.
    #[prop(optional)]
    key_prefix: Option<String>,
    /// Leaves what was typed in place, even after a success.
    #[prop(optional)]
    keeps_text: bool,
    children: Children,
) -> impl IntoView {
    if !super::account::has_role(role) {
        return ().into_any();
    }
    let replies = Replies::get();
    let navigate = use_navigate();
    let (busy, is_just_pressed) = (RwSignal::new(false), RwSignal::new(false));
    // Only this form's own success ends a key. After any failure, the request may have gone through.
    let round = RwSignal::new(0_u32);
    let key = key_prefix
        .map(|prefix| view! { <Hidden name="key" value=move || format!("{prefix}-{}", round.get()) /> });

    let submit = move |event: SubmitEvent| {
        let Ok(data) = form_data_from_event(&event) else { return };
        event.prevent_default();
        let inert = event.submitter().is_some_and(|button| button.has_attribute("aria-disabled"));
        if inert || busy.get_untracked() || is_just_pressed.get_untracked() {
            return;
        }
        busy.set(true);
        is_just_pressed.set(true);
        set_timeout(move || _ = is_just_pressed.try_set(false), DOUBLE_PRESS);
        let (form, action) = (event_target::<HtmlFormElement>(&event), action.get_untracked());
        let (sent, navigate) = (typed_text(&form), navigate.clone());
        spawn_local(async move {
            let reply = post(action, &data, multipart).await.unwrap_or_else(Reply::from);
            busy.try_set(false);
            if let Some((name, _)) = reply.fields.iter().find(|(_, entry)| entry.error.is_some()) {
                focus(&form, name);
            } else if reply.tone != Tone::Failed && !keeps_text && typed_text(&form) == sent {
                form.reset();
            }
            if reply.tone != Tone::Failed {
                round.try_update(|round| *round += 1);
            }
            if let Some(next) = &reply.next {
                navigate(next, Default::default());
            }
            replies.latest.set(Some(reply));
            replies.acted.notify();
        });
    };

    // The server checks every field, and its messages are better than the browser's.
    view! {
        <form
            method="post"
            action=local(move || action.get())
            enctype=multipart.then_some("multipart/form-data")
            novalidate
            class=class
            aria-busy=move || busy.get().then_some("true")
            aria-disabled=move || is_just_pressed.get().then_some("true")
            on:submit=submit
            on:click=drop_second_click
        >
            {key}
            {children()}
        </form>
    }
    .into_any()
}

/// The system may count clicks as double that are further apart than [`DOUBLE_PRESS`].
fn drop_second_click(click: MouseEvent) {
    if click.detail() > 1 && matches!(event_target::<Element>(&click).closest("button"), Ok(Some(_))) {
        click.prevent_default();
    }
}

async fn post(action: &str, data: &FormData, multipart: bool) -> Result<Reply, Problem> {
    let body: JsValue = if multipart { data.into() } else { url_encoded(data).into() };
    let request = Request::post(&(place().base() + action)).header("Accept", "application/json").body(body);
    let response = request.map_err(|_| Problem::Internal)?.send().await.map_err(|_| Problem::ServerDown)?;
    match response.status() {
        200 => response.json().await.map_err(|_| Problem::Internal),
        413 => Err(Problem::Invalid("That is over the limit of 64 KiB for one form.".into())),
        _ => Err(response.json().await.unwrap_or(Problem::Internal)),
    }
}

fn url_encoded(data: &FormData) -> Option<UrlSearchParams> {
    UrlSearchParams::new_with_str_sequence_sequence(data).ok()
}

fn typed_text(form: &HtmlFormElement) -> Option<String> {
    Some(url_encoded(&FormData::new_with_form(form).ok()?)?.to_string().into())
}

fn focus(form: &HtmlFormElement, name: &str) {
    if let Ok(Some(field)) = form.query_selector(&format!("[name='{name}']")) {
        _ = field.unchecked_into::<HtmlElement>().focus();
    }
}
