//! One policy: its versions, and the form that saves the next.

use leptos::prelude::*;
use leptos::server_fn::ServerFn;

use super::paths;
use super::policies::PolicyTable;
use super::policy_form::PolicyForm;
use crate::apps::mileage::model::Policy;
use crate::model::{Page, Role};
use crate::ui::components::{Allowed, Form, Hidden, PageHeader, Pager, Panel};
use crate::ui::live::{Live, Snapshot};
use crate::ui::page::live_page;
use crate::ui::problem::Problem;
use crate::ui::reply::Reply;
use crate::ui::steady::steady;

const PARENT: (&str, &str) = ("Policies", "/mileage/policies");

/// The latest version, and a page of them all.
type Versions = (Policy, Page<Policy>);

#[server(prefix = "/console", endpoint = "policy", input = leptos::server_fn::codec::GetUrl)]
async fn load_policy(id: String, cursor: String) -> Result<Snapshot<Versions>, Problem> {
    use crate::ui::server;

    server::snapshot(|service| async move {
        server::require_app(&service, crate::apps::mileage::NAME)?;
        let id = server::id_in_path(&id)?;
        let latest = service.policy_versions(id, &crate::model::PageRequest::first(1)).await?.items.pop();
        Ok((
            latest.ok_or_else(Problem::no_such_page)?,
            service.policy_versions(id, &server::page_request(cursor)).await?,
        ))
    })
    .await
}

#[server(prefix = "/console", endpoint = "new-policy", input = leptos::server_fn::codec::GetUrl)]
async fn load_new_policy() -> Result<Snapshot<()>, Problem> {
    crate::ui::server::snapshot(|service| async move { Ok(service.may_govern_mileage()?) }).await
}

#[server(prefix = "/console", endpoint = "end-policy")]
async fn end_policy(id: i64) -> Result<Reply, Problem> {
    crate::ui::server::act(|service| async move {
        let name = service.end_policy(id).await?.name;
        Ok(Reply::new(
            crate::ui::reply::Tone::Neutral,
            format!("“{name}” has ended. Past entries stay as they are."),
        ))
    })
    .await
}

#[component]
pub fn NewPolicyPage() -> impl IntoView {
    live_page("New policy", load_new_policy, |_| {
        view! {
            <PageHeader title="New policy" parent=PARENT />
            <PolicyForm before=None />
        }
        .into_any()
    })
}

#[component]
pub fn PolicyPage() -> impl IntoView {
    let (id, cursor) = (paths::use_id(), paths::use_parameter("cursor"));
    live_page("Policy", move || load_policy(id.get(), cursor.get()), policy)
}

fn policy(versions: Memo<Versions>) -> AnyView {
    let latest = Memo::new(move |_| versions.read().0.clone());
    view! {
        <PageHeader title=move || latest.get().name parent=PARENT>
            <End latest />
        </PageHeader>
        <div class="column">
            <Panel title="Versions">
                <PolicyTable rows=steady(move || versions.get().1.items) />
                <Pager
                    next_cursor=Signal::derive(move || versions.read().1.next_cursor.clone())
                    href=move |cursor: String| paths::with_query(&paths::policy(latest.read().id), &[("cursor", &cursor)])
                />
            </Panel>
            // The form stays on the version that it was opened with, so a save cannot undo one that nobody saw.
            <Allowed role=Role::Admin>
                <For each=move || [latest.get()] key=|policy| policy.id children=|policy| view! { <PolicyForm before=Some(policy) /> } />
            </Allowed>
        </div>
    }
    .into_any()
}

#[component]
fn End(latest: Memo<Policy>) -> impl IntoView {
    let now = Live::get().now;
    let has_ended = move || {
        latest.with(|policy| {
            policy.in_force_until.is_some_and(|end| end <= now.get().max(policy.in_force_from))
        })
    };
    view! {
        <Show when=move || !has_ended()>
            <Allowed role=Role::Admin>
                <button class="button" popovertarget="end-policy">"End it…"</button>
                <div id="end-policy" class="confirmation" popover="auto">
                    <h3>"End this policy now?"</h3>
                    <Form action=EndPolicy::PATH class="stack" role=Role::Admin>
                        <p class="hint">"Events from now on earn nothing by it. Earlier ones still do."</p>
                        <Hidden name="id" value=move || latest.read().id.to_string() />
                        <button class="button primary">"End the policy"</button>
                    </Form>
                </div>
            </Allowed>
        </Show>
    }
    .into_any()
}
