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
    let now = Live::get().now;
    let exact = move |zone| at.get().map(|at| format::exact(at) + zone);
    view! {
        <time datetime=move || exact("Z") title=move || exact(" UTC")>
            {move || at.get().map_or("—".into(), |at| format::relative(at, now.get()))}
        </time>
    }
    .into_any()
}
