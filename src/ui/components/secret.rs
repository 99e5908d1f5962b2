use leptos::prelude::*;

use crate::ui::base::local;
use crate::ui::live::use_address;
use crate::ui::reply::Replies;

/// A new secret. It outlasts its reply, until it is hidden or the page is left.
#[component]
pub fn ShownOnce(
    /// The reply's fields that say whose it is, and hold it.
    fields: [&'static str; 2],
) -> impl IntoView {
    let latest = Replies::get().latest;
    let created = move || {
        let mut reply = latest.get()?;
        let [name, secret] = fields.map(|field| reply.fields.remove(field).map(|entry| entry.value));
        name.zip(secret)
    };
    let shown = RwSignal::new(untrack(created));
    Effect::new(move || _ = created().map(|created| shown.set(Some(created))));
    on_cleanup(move || {
        _ = latest.try_update(|reply| reply.take_if(|reply| reply.fields.contains_key(fields[1])))
    });
    let hide = move |click: leptos::ev::MouseEvent| {
        click.prevent_default();
        shown.set(None);
    };
    view! {
        <div class="callout success secret" role="status" hidden=move || shown.read().is_none()>
            <strong>{move || shown.get().map(|(name, _)| format!("The secret of {name}"))}</strong>
            <p>"Copy it now. It is shown only once."</p>
            <code>{move || shown.get().map(|(_, secret)| secret)}</code>
            <a href=local(use_address()) on:click=hide>"Hide it"</a>
        </div>
    }
    .into_any()
}
