use leptos::prelude::*;

use super::{Glyph, Icon};
use crate::ui::base::local;
use crate::ui::live::Live;
use crate::ui::problem::Problem;

/// Stands in for a list that has no rows, and says what to do about that.
#[component]
pub fn Empty(glyph: Glyph, title: &'static str, children: Children) -> impl IntoView {
    view! {
        <div class="empty">
            <span class="emblem">
                <Icon glyph />
            </span>
            <h2>{title}</h2>
            {children()}
        </div>
    }
    .into_any()
}

/// Stands in for deliveries that are in a limited caller's counts, but not in their lists.
#[component]
pub fn Withheld() -> impl IntoView {
    view! {
        <Empty glyph=Glyph::Search title="Not shown to you">
            <p>
                "These deliveries have not passed their destination’s filter, or were an earlier tenant’s. "
                "If one is FAILED, ask an admin to mend it."
            </p>
        </Empty>
    }
    .into_any()
}

/// Stands in for a page that has no data.
#[component]
pub fn ProblemPanel() -> impl IntoView {
    let live = Live::get();
    let problem = Memo::new(move |_| live.problem.get());
    move || {
        let problem = problem.get()?;
        let (glyph, title) = match problem {
            Problem::NotFound(_) => (Glyph::Search, "Not found"),
            Problem::Invalid(_) => (Glyph::Search, "This address is not valid"),
            Problem::LoggedOut => (Glyph::Person, "Logged out"),
            Problem::Forbidden(_) => (Glyph::Slash, "Not for your role"),
            Problem::TooBroad(_) => (Glyph::Clock, "This takes too long"),
            Problem::DatabaseDown => (Glyph::Database, "No database"),
            Problem::DatabaseStalled(_) => (Glyph::Database, "The database is stalled"),
            Problem::ServerDown | Problem::Internal => (Glyph::Alert, "This page cannot be shown"),
        };
        let advice = if problem.may_pass() {
            view! { <p>"Committed events are kept, and delivery resumes by itself."</p> }.into_any()
        } else {
            view! { <a class="button" href=local("/")>"Go to the overview"</a> }.into_any()
        };
        Some(view! {
            <div class="empty whole-page" class:failed=problem.may_pass()>
                <span class="emblem">
                    <Icon glyph />
                </span>
                <h1>{title}</h1>
                <p>{problem.to_string()}</p>
                {advice}
            </div>
        })
    }
}
