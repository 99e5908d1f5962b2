use crate::ui::base::local;
use leptos::prelude::*;

/// A titled card. `more` is the label and address of a link to the whole of what it shows.
#[component]
pub fn Panel(
    title: &'static str,
    #[prop(optional)] class: &'static str,
    #[prop(optional)] more: Option<(&'static str, String)>,
    children: Children,
) -> impl IntoView {
    view! {
        <section class=format!("panel {class}") aria-label=title>
            <header>
                <h2>{title}</h2>
                {more.map(|(label, href)| view! { <a class="more" href=local(href)>{label}</a> })}
            </header>
            {children()}
        </section>
    }
    .into_any()
}

/// The top of a page. `parent` is the label and address of the list that it belongs to.
#[component]
pub fn PageHeader(
    #[prop(into)] title: TextProp,
    #[prop(optional)] parent: Option<(&'static str, &'static str)>,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    view! {
        <div class="page-header">
            {parent.map(|(label, href)| view! { <a class="parent" href=local(href)>{label}</a> })}
            <h1>{move || title.get()}</h1>
            {children.map(|children| children())}
        </div>
    }
    .into_any()
}

/// One line of a `<dl class="facts">`.
#[component]
pub fn Fact(#[prop(into)] label: String, children: Children) -> impl IntoView {
    view! {
        <div>
            <dt>{label}</dt>
            <dd>{children()}</dd>
        </div>
    }
    .into_any()
}
