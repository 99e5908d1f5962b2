//! One replay's progress.

use leptos::prelude::*;
use leptos::server_fn::ServerFn;

use super::story::{standing, story};
use crate::model::{Replay, ReplayAction, ReplayId, ReplayState, TimeZone};
use crate::ui::base::local;
use crate::ui::components::{Fact, Form, Hidden, PageHeader, Panel, Time};
use crate::ui::live::{Live, Snapshot, zone};
use crate::ui::page::live_page;
use crate::ui::problem::Problem;
use crate::ui::reply::Reply;
use crate::ui::{format, paths};

#[server(prefix = "/console", endpoint = "replay", input = leptos::server_fn::codec::GetUrl)]
async fn load_replay(id: String) -> Result<Snapshot<Replay>, Problem> {
    use crate::ui::server;

    server::snapshot(|service| async move { Ok(service.replay(server::id_in_path(&id)?).await?) }).await
}

#[server(prefix = "/console", endpoint = "steer-replay")]
async fn steer_replay(id: ReplayId, resume: bool) -> Result<Reply, Problem> {
    crate::ui::server::act(|service| async move {
        if resume {
            service.resume_replay(id).await?
        } else {
            service.cancel_replay(id).await?
        };
        Ok(Reply::default())
    })
    .await
}

#[component]
pub fn ReplayPage() -> impl IntoView {
    let id = paths::use_id();
    live_page("Replay", move || load_replay(id.get()), progress)
}

fn to_go(replay: &Replay) -> i64 {
    let unreleased = if replay.state == ReplayState::Cancelled { 0 } else { replay.total - replay.released };
    unreleased + replay.under_way()
}

fn progress(replay: Memo<Replay>) -> AnyView {
    let state = Memo::new(move |_| replay.read().state);
    let is_open = move || !matches!(state.get(), ReplayState::Done | ReplayState::Cancelled);
    let figure = move |label: &'static str, class: &'static str, count: fn(&Replay) -> i64| {
        let count = Memo::new(move |_| count(&replay.read()));
        view! {
            <div class=move || format!("count {class}{}", if count.get() > 0 { " some" } else { "" })>
                <span class="label">{label}</span>
                <b>{move || format::number(count.get())}</b>
            </div>
        }
    };
    let steer = move |resume: bool, class: &'static str, label: &'static str| {
        view! {
            <Form action=SteerReplay::PATH>
                <Hidden name="id" value=move || replay.read().id.to_string() />
                <Hidden name="resume" value=resume.to_string() />
                <button class=class>{label}</button>
            </Form>
        }
    };
    let site = Live::get().site;
    let done =
        if replay.read_untracked().action == ReplayAction::Discard { "Discarded" } else { "Delivered" };
    let failure = move || replay.read().failed_id.map(paths::delivery);
    view! {
        <PageHeader title=move || format!("Replay {}", replay.read().id) parent=("Replays", "/replays") />
        <div class="with-side">
            <div class="column">
                <div class=move || format!("callout {}", standing(&replay.read()).0)>
                    <strong>{move || standing(&replay.read()).1}</strong>
                    <p>{move || story(&replay.read(), site.read().overview.as_ref())}</p>
                    <a href=local(failure) hidden=move || failure().is_none()>"See the latest delivery that failed"</a>
                    <a href=local("/blocked") hidden=move || replay.read().blocked == 0>"See the blocked keys"</a>
                </div>
                <section class="panel run" aria-label="Progress">
                    <div class="counts">
                        {figure("To go", "pending", to_go)}
                        {figure(done, "success", |replay| replay.succeeded)}
                        {figure("Failed", "failed", |replay| replay.failed)}
                        <Show when=move || { replay.read().blocked > 0 }>{figure("Left queued", "retried", |replay| replay.blocked)}</Show>
                        {figure("Left out", "discarded", |replay| replay.total - replay.succeeded - replay.failed - replay.blocked - to_go(replay))}
                    </div>
                    <div class="actions">
                        <Meter replay />
                        <Show when=move || state.get() == ReplayState::Stopped>{steer(true, "button primary", "Resume")}</Show>
                        <Show when=is_open>{steer(false, "button", "Cancel")}</Show>
                    </div>
                </section>
            </div>
            <Panel title="Details">
                <dl class="facts">
                    <Fact label="Action">{move || replay.read().action.as_str()}</Fact>
                    <Fact label="Covers">{move || zone().localize(&replay.read().subject)}</Fact>
                    <Fact label="By">{move || replay.get().actor}</Fact>
                    <Fact label="Reason">{move || replay.get().reason.unwrap_or_else(|| "None given".into())}</Fact>
                    <Fact label="Started"><Time at=move || Some(replay.read().created_at) /></Fact>
                    <Fact label="Ended"><Time at=move || replay.read().finished_at /></Fact>
                </dl>
            </Panel>
        </div>
    }
    .into_any()
}

#[component]
pub(super) fn Meter(replay: Memo<Replay>) -> impl IntoView {
    let ended = move || replay.with(|replay| replay.released - replay.under_way());
    view! { <progress aria-label="Deliveries dealt with" max=move || replay.read().total value=ended></progress> }.into_any()
}
