use leptos::prelude::*;
use leptos_meta::Title;

use super::{Glyph, Icon};
use crate::ui::base::local;
use crate::ui::live::{Data, use_address};
use crate::ui::problem::Problem;

/// A whole page for somebody who is not logged in: a card, made by `view` of what `load` gives.
pub fn entrance_page<T, F>(
    title: &'static str,
    load: impl Fn() -> F + Send + Sync + 'static,
    view: fn(T) -> AnyView,
) -> AnyView
where
    T: Data,
    F: Future<Output = Result<T, Problem>> + Send + 'static,
{
    let data = Resource::new(|| (), move |()| untrack(&load));
    let card = Suspend::new(async move {
        data.await.map_or_else(|problem| view! { <Closed problem /> }.into_any(), view)
    });
    view! {
        <Title text=format!("{title} · Sendoff") />
        <main class="entrance">
            <p class="brand">
                <Icon glyph=Glyph::Plane />
                "Sendoff"
            </p>
            <div class="panel stack">
                <Suspense>{card}</Suspense>
            </div>
        </main>
    }
    .into_any()
}

#[component]
fn Closed(problem: Problem) -> impl IntoView {
    let (title, label, href) = match problem {
        Problem::NotFound(_) => ("This link no longer works", "Go to the login", "/login".to_owned()),
        Problem::DatabaseDown => ("No database", "Try again", use_address().get_untracked()),
        _ => ("This page cannot be shown", "Try again", use_address().get_untracked()),
    };
    view! {
        <h1>{title}</h1>
        <p class="lead">{problem.to_string()}</p>
        <a class="button" href=local(href) rel="external">{label}</a>
    }
}
