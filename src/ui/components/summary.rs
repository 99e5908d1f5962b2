use leptos::prelude::*;

use super::chart::Chart;
use super::verdict::verdict;
use super::{Headline, Icon, status_class, status_glyph};
use crate::model::{Concerns, Overview, Stats, Status};
use crate::ui::base::{local, place};
use crate::ui::format;
use crate::ui::live::Live;
use crate::ui::paths::Listing;

pub const SUMMARY_FRAME: &str = "/console/summary";

/// The summary, covered by a frame that reloads itself wherever no script will keep it fresh. Reloading
/// the whole page would wipe a half-typed form.
#[component]
pub fn LiveSummary(overview: Memo<Overview>, concerns: Memo<Concerns>) -> impl IntoView {
    let frame = format!(r#"<iframe src="{}{SUMMARY_FRAME}" title="Summary"></iframe>"#, place().base());
    let frame = if Live::get().site.read_untracked().has_wasm {
        view! { <noscript inner_html=frame></noscript> }.into_any()
    } else {
        view! { <div inner_html=frame></div> }.into_any()
    };
    view! {
        <div class="live-summary">
            <Summary overview concerns />
            {frame}
        </div>
    }
    .into_any()
}

/// The verdict, the counts, the oldest wait and the chart. Its height depends on its width alone, unless the
/// verdict needs more lines than are kept for it.
#[component]
pub fn Summary(overview: Memo<Overview>, concerns: Memo<Concerns>) -> impl IntoView {
    let verdict = Memo::new(move |_| verdict(&overview.read(), &concerns.read()));
    let oldest_wait = move || {
        overview.with(|all| all.oldest_pending_at.map_or("None".into(), |at| format::span(all.now - at)))
    };
    view! {
        <div class="summary">
            <Headline verdict />
            <div class="panel">
                <div class="counts">
                    <Count overview status=Status::Pending />
                    <Count overview status=Status::Success />
                    <Count overview status=Status::Failed />
                    <div class="count">
                        <span class="label">"Oldest wait"</span>
                        <b class:none=move || overview.read().oldest_pending_at.is_none()>{oldest_wait}</b>
                    </div>
                </div>
                <Chart steps=Memo::new(move |_| overview.read().throughput.clone()) />
            </div>
        </div>
    }
    .into_any()
}

#[component]
fn Count(overview: Memo<Overview>, status: Status) -> impl IntoView {
    let count = Memo::new(move |_| count_of(overview.read().stats, status));
    let period =
        move || format!("last {}", format::span(chrono::TimeDelta::seconds(overview.read().retention_secs)));
    view! {
        <a
            class=move || format!("count {}{}", status_class(status), if count.get() > 0 { " some" } else { "" })
            href=local(Listing::of_status(status).href())
        >
            <span class="label">
                <Icon glyph=status_glyph(status) />
                {status.as_str()}
                {(status == Status::Success).then(|| view! { <small>{period}</small> })}
            </span>
            <b>{move || format::number(count.get())}</b>
        </a>
    }
    .into_any()
}

pub fn count_of(stats: Stats, status: Status) -> i64 {
    match status {
        Status::Pending => stats.pending,
        Status::Success => stats.success,
        Status::Failed => stats.failed,
        Status::Discarded => stats.discarded,
    }
}
