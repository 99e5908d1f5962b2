//! The fields of a [`Form`](super::Form).

use leptos::prelude::*;

use crate::ui::reply::Replies;

/// A labelled input that shows what the latest reply says about it. A page uses each `name` once.
#[component]
pub fn Field(
    name: &'static str,
    #[prop(into)] label: String,
    #[prop(default = "text")] kind: &'static str,
    #[prop(optional)] placeholder: Option<&'static str>,
    #[prop(default = "off")] autocomplete: &'static str,
    /// What it holds until somebody types.
    #[prop(optional)]
    first: Option<String>,
) -> impl IntoView {
    let replies = Replies::get();
    let entry = Memo::new(move |_| replies.latest.read().as_ref()?.fields.get(name).cloned());
    let error = move || entry.get()?.error;
    // The `value` attribute is only the default, so neither hydration nor a reply overwrites typed text.
    view! {
        <div class="field">
            <label for=name>{label}</label>
            <input
                id=name
                name=name
                type=kind
                placeholder=placeholder
                autocomplete=autocomplete
                value=move || entry.get().map(|entry| entry.value).or(first.clone())
                autofocus=untrack(error).is_some()
                aria-invalid=move || error().map(|_| "true")
                aria-describedby=format!("{name}-error")
            />
            <p id=format!("{name}-error") class="field-error" aria-live="polite">{error}</p>
        </div>
    }
    .into_any()
}

/// A [`Field`] of many lines.
#[component]
pub fn TextArea(
    name: &'static str,
    label: &'static str,
    rows: u32,
    #[prop(optional)] placeholder: Option<&'static str>,
    first: String,
) -> impl IntoView {
    let replies = Replies::get();
    let entry = Memo::new(move |_| replies.latest.read().as_ref()?.fields.get(name).cloned());
    let error = move || entry.get()?.error;
    let text =
        entry.get_untracked().map(|entry| entry.value).filter(|text| !text.is_empty()).unwrap_or(first);
    // Leptos writes a text area's children unescaped.
    let escaped = text.replace('&', "&amp;").replace('<', "&lt;");
    view! {
        <div class="field">
            <label for=name>{label}</label>
            <textarea
                id=name
                name=name
                rows=rows
                placeholder=placeholder
                spellcheck="false"
                aria-invalid=move || error().map(|_| "true")
                aria-describedby=format!("{name}-error")
                inner_html=escaped
            ></textarea>
            <p id=format!("{name}-error") class="field-error" aria-live="polite">{error}</p>
        </div>
    }
    .into_any()
}

/// A labelled choice among `options`, each a value and its label. A refused form keeps what was chosen.
#[component]
pub fn Select(
    name: &'static str,
    label: &'static str,
    options: &'static [(&'static str, &'static str)],
    #[prop(optional)] first: String,
) -> impl IntoView {
    let chosen = Replies::get().latest.get_untracked().and_then(|mut reply| reply.fields.remove(name));
    let options = options.iter().map(|&(value, label)| {
        let selected = chosen.as_ref().map_or(&first, |entry| &entry.value) == value;
        view! { <option value=value selected=selected>{label}</option> }
    });
    view! {
        <div class="field">
            <label for=name>{label}</label>
            <select id=name name=name>{options.collect_view()}</select>
        </div>
    }
    .into_any()
}

#[component]
pub fn Hidden(name: &'static str, #[prop(into)] value: TextProp) -> impl IntoView {
    view! { <input type="hidden" name=name value=move || value.get() /> }.into_any()
}
