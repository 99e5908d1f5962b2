use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos_router::hooks::use_location;

use super::{Glyph, Icon};
use crate::ui::base::local;
use crate::ui::live::{on_each_interval, use_address, when_known};
use crate::ui::problem::Problem;
use crate::ui::reply::{Follow, Replies, Reply, Tone};

const GOOD_NEWS_LASTS: Duration = Duration::from_secs(10);

#[server(prefix = "/console", endpoint = "follow-up", input = leptos::server_fn::codec::GetUrl)]
async fn follow_up(follow: Follow) -> Result<Result<Reply, Problem>, Problem> {
    Ok(crate::ui::server::report(&expect_context(), follow).await)
}

/// Shows the latest reply in a corner of the window, where it moves nothing, and follows it to its end.
#[component]
pub fn Notice() -> impl IntoView {
    let latest = Replies::get().latest;
    follow(latest);
    expire(latest);
    let reply = move || latest.get().filter(|reply| !reply.text.is_empty());
    view! {
        <div class="notices" role="status">
            {when_known(reply, |reply| view! { <Toast reply /> }.into_any(), || ().into_any())}
        </div>
    }
    .into_any()
}

#[component]
fn Toast(reply: Memo<Reply>) -> impl IntoView {
    let latest = Replies::get().latest;
    let look = move || match reply.read().tone {
        Tone::Done => ("toast success", Glyph::Check),
        Tone::Waiting => ("toast pending", Glyph::Clock),
        Tone::Neutral => ("toast discarded", Glyph::Arrow),
        Tone::Failed => ("toast failed", Glyph::Alert),
    };
    let dismiss = move |event: leptos::ev::MouseEvent| {
        event.prevent_default();
        latest.set(None);
    };
    view! {
        <div class=move || look().0>
            <Icon glyph=Signal::derive(move || look().1) />
            <p>{move || reply.get().text}</p>
            <a href=local(move || reply.get().link) hidden=move || reply.read().link.is_none()>"Details"</a>
            <a class="dismiss" href=local(use_address()) aria-label="Dismiss" on:click=dismiss>
                <Icon glyph=Glyph::Close />
            </a>
        </div>
    }
}

fn follow(latest: RwSignal<Option<Reply>>) {
    let following = move || latest.read_untracked().as_ref()?.follow.clone();
    let asking = StoredValue::new(false);
    on_each_interval(move || {
        let Some(follow) = following().filter(|_| !asking.get_value()) else { return };
        asking.set_value(true);
        spawn_local(async move {
            // A failure here is the page's own trouble too, and the page reports it.
            if let Ok(Ok(reply)) = follow_up(follow.clone()).await
                && following() == Some(follow)
            {
                latest.set(Some(reply));
            }
            asking.set_value(false);
        });
    });
}

/// Good news leaves after a while, and a refusal leaves with its page.
fn expire(latest: RwSignal<Option<Reply>>) {
    let tone = move || latest.read().as_ref().map(|reply| reply.tone);
    Effect::new(move || {
        if matches!(tone(), Some(Tone::Done | Tone::Neutral))
            && let Ok(timer) = set_timeout_with_handle(move || latest.set(None), GOOD_NEWS_LASTS)
        {
            on_cleanup(move || timer.clear());
        }
    });
    let path = use_location().pathname;
    let forget_refusal = move |_: &String, _: Option<&String>, _| {
        if untrack(tone) == Some(Tone::Failed) {
            latest.set(None);
        }
    };
    Effect::watch(move || path.get(), forget_refusal, false);
}
