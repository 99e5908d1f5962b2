use leptos::prelude::*;

use crate::model::Timestamp;
use crate::ui::format;
use crate::ui::live::Live;

/// A moment told from now, with the exact time on hover. A dash stands for "never".
#[component]
pub fn Time(at: impl Fn() -> Option<Timestamp> + Send + Sync + 'static) -> impl IntoView {
    moment(Signal::derive(at))
}

fn moment(at: Signal<Option<Timestamp>>) -> AnyView {
    let Live { now, zone, .. } = Live::get();
    let in_utc = move || at.get().map(|at| format::exact(at) + "Z");
    let exact = move || at.get().map(|at| zone.read().write(at, format::exact));
    view! {
        <time datetime=in_utc title=exact>
            {move || at.get().map_or("—".into(), |at| format::relative(at, now.get()))}
        </time>
    }
    .into_any()
}
