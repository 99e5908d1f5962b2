use leptos::prelude::*;

use super::account::AccountMenu;
use super::demo::FaultBanner;
use super::switcher::Switcher;
use super::{Glyph, Icon};
use crate::model::TimeZone;
use crate::ui::apps::{self, AppPages, AppTab};
use crate::ui::base::{self, local, use_path};
use crate::ui::live::{Live, use_address, zone};
use crate::ui::problem::Problem;
use crate::ui::{format, place};

/// The frame round every page. Nothing in it changes height, so nothing below it ever moves.
#[component]
pub fn Layout(children: Children) -> impl IntoView {
    let live = Live::get();
    let stale = Memo::new(move |_| {
        live.problem.get().filter(|problem| problem.may_pass() && live.site.read().overview.is_some())
    });
    let stall = Memo::new(move |_| live.site.read().stall.clone().filter(|_| live.problem.read().is_none()));
    let skip = |click: leptos::ev::MouseEvent| {
        click.prevent_default();
        place::focus_content();
    };
    let here = base::place();
    let (home, leaves) = (format!("{}/", here.root), here.database.is_some());
    let has_tabs = move || live.site.with(|site| !here.has_many || site.database.is_some());
    view! {
        <a class="skip" href="#content" on:click=skip>"Skip to the content"</a>
        <header class="top" on:click=place::remember>
            <div class="bar">
                <a class="brand" href=home rel=leaves.then_some("external") aria-label="Sendoff">
                    <Icon glyph=Glyph::Plane />
                    <span>"Sendoff"</span>
                </a>
                {here.has_many.then(Switcher)}
                <Show when=has_tabs fallback=|| view! { <span class="spacer"></span> }><Navigation /></Show>
                <Connection />
                <AccountMenu />
            </div>
            <Show when=move || live.site.read().demo.is_some()>
                <FaultBanner />
            </Show>
            <p class="held" hidden=move || live.lists_behind.get() == 0>
                <Icon glyph=Glyph::Pause />
                "The list has changed. Move off it to catch up."
            </p>
        </header>
        <main id="content" tabindex="-1" class:stale=move || stale.read().is_some() on:click=place::remember>
            {children()}
        </main>
        <ZoneNote />
        <div class="stale-notice" role="alert">
            {move || stale.get().map(|problem| view! { <StaleNotice problem /> })}
            {move || stall.get().map(|problem| view! { <StallNotice problem /> })}
        </div>
    }
    .into_any()
}

#[component]
fn Navigation() -> impl IntoView {
    let live = Live::get();
    let site = live.site;
    let failed = move || site.read().overview.as_ref().map(|all| all.stats.failed).filter(|count| *count > 0);
    let differences =
        move || site.read().overview.as_ref().map(|all| all.differences).filter(|count| *count > 0);
    let is_whole = move || !site.read().caller.as_ref().is_some_and(|caller| caller.scope.is_limited());
    let tab = move |app: &'static dyn AppPages| {
        let AppTab { label, href, also } = app.tab();
        view! { <Show when=move || is_whole() && apps::is_on(app, live)><Tab href also>{label}</Tab></Show> }
    };
    // Among many, the bare address is the overview of all.
    let here = base::place();
    let overview = match site.get_untracked().database.filter(|_| here.database.is_none()) {
        Some(name) => view! { <a href=here.base_of(&name) + "/" rel="external">"Overview"</a> }.into_any(),
        None => view! { <Tab href="/">"Overview"</Tab> }.into_any(),
    };
    let of_apps = apps::all().map(tab).collect_view();
    view! {
        <nav aria-label="Console">
            {overview}
            <Tab href="/deliveries" also=&["events"]>"Deliveries"</Tab>
            <Show when=is_whole>
                <Tab href="/failures" also=&["blocked", "unrouted", "replays"]>
                    "Failures"
                    <span class="tally" title="FAILED deliveries" hidden=move || failed().is_none()>
                        {move || failed().map(format::number)}
                        <span class="unseen">" FAILED"</span>
                    </span>
                </Tab>
            </Show>
            <Tab href="/destinations" also=&["add-destination"]>"Destinations"</Tab>
            <Show when=is_whole>
                <Tab href="/incidents">"Incidents"</Tab>
                <Tab href="/reconciliation">
                    "Checks"
                    <span class="tally" title="Differences" hidden=move || differences().is_none()>
                        {move || differences().map(format::number)}
                        <span class="unseen">" to repair"</span>
                    </span>
                </Tab>
            </Show>
            {of_apps}
            <Show when=is_whole>
                <Tab href="/inbox">"Inbox"</Tab>
            </Show>
        </nav>
    }
}

#[component]
fn Tab(
    href: &'static str,
    /// Other first segments of a path that belong under this tab.
    #[prop(optional)]
    also: &'static [&'static str],
    children: Children,
) -> impl IntoView {
    let path = use_path();
    let is_current = move || {
        path.read().split('/').nth(1).is_some_and(|first| first == &href[1..] || also.contains(&first))
    };
    view! { <a href=local(href) aria-current=move || is_current().then_some("page")>{children()}</a> }
        .into_any()
}

/// Says whether the page is keeping itself up to date.
#[component]
fn Connection() -> impl IntoView {
    let live = Live::get();
    let state = Memo::new(move |_| {
        if live.problem.read().as_ref().is_some_and(Problem::may_pass) {
            ("failed", "Offline", "The page keeps trying.")
        } else if live.is_delayed() {
            ("retried", "Delayed", "Answers are slow, so this page is a few seconds old.")
        } else if live.held.get() {
            ("pending", "Rows held", "Rows stay in place while you point at, select or tab through them.")
        } else {
            ("success", "Live", "Changes show within a second.")
        }
    });
    let address = use_address();
    let reload = move || {
        view! {
            <a class="connection" href=local(address) rel="external">
                <Icon glyph=Glyph::Retry />
                <span>"Reload"</span>
            </a>
        }
    };
    view! {
        <Show when=move || live.polling.get() fallback=reload>
            <span class=move || format!("connection dotted {}", state.get().0) title=move || state.get().2>
                <span>{move || state.get().1}</span>
            </span>
        </Show>
    }
}

/// Names the zone, for a reader whose own is not UTC. The document's script acts on its button.
#[component]
fn ZoneNote() -> impl IntoView {
    move || {
        let zone = zone();
        let other = zone.own.clone().map(|own| if zone.is_utc() { own } else { "UTC".to_owned() })?;
        Some(view! {
            <footer class="zone hint">
                {format!("Times are in {}.", zone.name())}
                <button class="button" data-utc=(!zone.is_utc()).to_string()>{format!("Show {other}")}</button>
            </footer>
        })
    }
}

#[component]
fn StaleNotice(problem: Problem) -> impl IntoView {
    let since = zone().write(Live::get().now.get_untracked(), format::clock);
    view! {
        <p>
            <Icon glyph=Glyph::Alert />
            <span>
                <strong>{problem.to_string()}</strong>
                {format!(" This page shows how things stood at {since}, and keeps trying.")}
            </span>
        </p>
    }
}

/// For a database that can still be read, so that the page is up to date.
#[component]
fn StallNotice(problem: Problem) -> impl IntoView {
    view! {
        <p>
            <Icon glyph=Glyph::Database />
            <span>
                <strong>{problem.to_string()}</strong>
                " Committed events are kept, and delivery resumes by itself."
            </span>
        </p>
    }
}
