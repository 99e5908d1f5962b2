//! The pages for finding out what is wrong and repairing it in bulk.

mod blocked;
mod causes;
mod erase;
mod preview;
mod replay;
mod replays;
mod story;
mod unrouted;

use leptos::prelude::*;

pub use self::blocked::BlockedPage;
pub use self::causes::CausesPage;
pub use self::erase::ErasePage;
pub use self::preview::PreviewPage;
pub use self::replay::ReplayPage;
pub use self::replays::ReplaysPage;
pub use self::unrouted::UnroutedPage;
use crate::ui::base::{local, use_path};
use crate::ui::components::{Export, Glyph, Icon, PageHeader, Pager};
use crate::ui::live::Live;
use crate::ui::{format, paths};

/// The frame round the four lists. `list` names the one in `children` in the REST API.
#[component]
fn Triage(
    title: &'static str,
    about: &'static str,
    list: &'static str,
    #[prop(into)] next_cursor: Signal<Option<String>>,
    /// The destination that the list is narrowed to, unless it is empty.
    #[prop(optional, into)]
    destination: Signal<String>,
    children: Children,
) -> impl IntoView {
    let (site, path) = (Live::get().site, use_path());
    let stats = Memo::new(move |_| site.read().overview.as_ref().map(|all| all.stats));
    let link = move |href: &'static str,
                     glyph: Glyph,
                     label: &'static str,
                     count: fn(crate::model::Stats) -> Option<i64>| {
        let count = move || stats.get().and_then(count);
        view! {
            <a
                href=local(href)
                class=move || { if count() > Some(0) { "failed some" } else { "" } }
                aria-current=move || (*path.read() == href).then_some("page")
            >
                <Icon glyph />
                <span>{label}</span>
                <b>{move || count().map(format::number)}</b>
            </a>
        }
    };
    let page = move |cursor: String| {
        paths::with_query(&path.read(), &[("destination", &destination.get()), ("cursor", &cursor)])
    };
    view! {
        <PageHeader title />
        <div class="with-rail">
            <div class="rail">
                <nav aria-label="Triage">
                    {link("/failures", Glyph::Alert, "By cause", |stats| Some(stats.failed))}
                    {link("/blocked", Glyph::Pause, "Blocked keys", |_| None)}
                    {link("/unrouted", Glyph::Slash, "Unrouted events", |stats| Some(stats.unrouted))}
                    {link("/replays", Glyph::Retry, "Replays", |_| None)}
                </nav>
            </div>
            <div class="panel">
                <div class="bulk">
                    <p class="hint">{about}</p>
                    <Show when=move || !destination.read().is_empty()>
                        <span class="badge">{move || format!("Only to {}", destination.read())}</span>
                        <a class="more" href=local(path)>"Show all"</a>
                    </Show>
                    <Export list=move || paths::with_query(list, &[("destination", &destination.get())]) />
                </div>
                {children()}
                <Pager next_cursor href=page />
            </div>
        </div>
    }
    .into_any()
}
