use leptos::prelude::*;
use leptos::server_fn::ServerFn;

use super::grant::{RoleBadge, RoleField, ScopeFields};
use crate::model::User;
use crate::ui::components::{Confirmation, Field, Form, Hidden, PageHeader, Panel};
use crate::ui::live::Snapshot;
use crate::ui::page::live_page;
use crate::ui::paths;
use crate::ui::problem::Problem;
use crate::ui::reply::Reply;
#[cfg(feature = "ssr")]
use crate::ui::{reply::Tone, server};

#[server(prefix = "/console", endpoint = "user", input = leptos::server_fn::codec::GetUrl)]
async fn load_user(id: String) -> Result<Snapshot<User>, Problem> {
    server::snapshot(|service| async move {
        let id: i64 = server::id_in_path(&id)?;
        let user = service.all_users().await?.into_iter().find(|user| user.id == id);
        user.ok_or_else(|| Problem::NotFound("There is no such user.".into()))
    })
    .await
}

#[server(prefix = "/console", endpoint = "set-role")]
async fn set_role(
    name: String,
    role: String,
    #[server(default)] tenant: String,
    #[server(default)] destinations: String,
    #[server(default)] databases: String,
) -> Result<Reply, Problem> {
    server::act(|service| async move {
        let scope = super::grant::scope(&tenant, &destinations, &databases);
        let user = service.set_role(&name, super::grant::chosen(&role)?, |_| scope).await?;
        Ok(back_to_the_list(format!("The role of {} is now {}{}.", user.name, user.grant, user.limit())))
    })
    .await
}

#[server(prefix = "/console", endpoint = "reset-password")]
async fn reset_password(name: String, password: String) -> Result<Reply, Problem> {
    server::act(|service| async move {
        if let Some(refusal) = super::check_new_user(&name, &password) {
            return Ok(refusal);
        }
        service.reset_password(&name, &password.into()).await?;
        Ok(back_to_the_list(format!("{name} has a new password, and is logged out everywhere.")))
    })
    .await
}

#[server(prefix = "/console", endpoint = "end-sessions")]
async fn end_sessions(name: String) -> Result<Reply, Problem> {
    server::act(|service| async move {
        service.end_sessions(&name).await?;
        let reply = back_to_the_list(format!("{name} is logged out everywhere."));
        Ok(if name == service.caller.name { Reply { next: Some("/login".into()), ..reply } } else { reply })
    })
    .await
}

#[server(prefix = "/console", endpoint = "remove-user")]
async fn remove_user(name: String) -> Result<Reply, Problem> {
    server::act(|service| async move {
        service.remove_user(&name).await?;
        Ok(back_to_the_list(format!("Removed {name}.")))
    })
    .await
}

#[cfg(feature = "ssr")]
fn back_to_the_list(text: String) -> Reply {
    Reply { next: Some("/access".into()), ..Reply::new(Tone::Done, text) }
}

#[component]
pub fn UserPage() -> impl IntoView {
    let id = paths::use_id();
    live_page("User", move || load_user(id.get()), |user| view! { <Manage user /> }.into_any())
}

#[component]
fn Manage(user: Memo<User>) -> impl IntoView {
    let name = move || user.get().name;
    let is_local = !user.read_untracked().name.starts_with(User::SINGLE_SIGN_ON);
    let [on_role, on_removal] = match is_local {
        true => [
            "It holds at once, also on the pages that they have open.",
            "They are logged out, and cannot log in again. This cannot be undone.",
        ],
        false => [
            "It holds at once. At their next login, their groups set the role again, and a limit stays.",
            "They are logged out. They can log in again for as long as their groups allow it, and then have the same limit.",
        ],
    };
    let group_limit = move || {
        let limit = user.get().group_limit?;
        let text = format!(
            "Their groups limit them to the deliveries{limit}. A limit that you set here narrows that."
        );
        Some(view! { <p class="hint">{text}</p> })
    };
    let reset = move || {
        view! {
            <Panel title="Reset the password">
                <Form action=ResetPassword::PATH class="stack padded">
                    <p class="hint">"This logs them out everywhere."</p>
                    <Hidden name="name" value=name />
                    <Field name="password" label="New password" kind="password" autocomplete="new-password" />
                    <button class="button">"Set the password"</button>
                </Form>
            </Panel>
        }
    };
    view! {
        <PageHeader title=name parent=("Access", "/access")>
            <RoleBadge grant=Signal::derive(move || user.read().grant) />
        </PageHeader>
        <div class="abreast">
            <Panel title="Change the role">
                <Form action=SetRole::PATH class="stack padded">
                    <p class="hint">{on_role}</p>
                    <Hidden name="name" value=name />
                    <RoleField id="role" first=user.read_untracked().grant />
                    {group_limit}
                    <ScopeFields names=["tenant", "destinations", "databases"] first=user.get_untracked().scope />
                    <button class="button">"Set the role"</button>
                </Form>
            </Panel>
            {is_local.then(reset)}
            <Panel title="End their sessions">
                <Form action=EndSessions::PATH class="stack padded">
                    <p class="hint">"This logs them out in every browser, so a stolen cookie stops working. They can log in again."</p>
                    <Hidden name="name" value=name />
                    <button class="button">"Log out everywhere"</button>
                </Form>
            </Panel>
            <Panel title="Remove the user">
                <div class="stack padded">
                    <p class="hint">"Their actions stay in the audit log, and the tokens that they made go on working."</p>
                    <button class="button" popovertarget="remove-user">"Remove…"</button>
                </div>
                <Confirmation id="remove-user" question=move || format!("Remove {}?", name())>
                    <Form action=RemoveUser::PATH class="stack">
                        <p class="hint">{on_removal}</p>
                        <Hidden name="name" value=name />
                        <button class="button primary">"Remove 1 user"</button>
                    </Form>
                </Confirmation>
            </Panel>
        </div>
    }
}
