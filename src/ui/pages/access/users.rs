use leptos::prelude::*;
use leptos::server_fn::ServerFn;

use super::grant::{RoleBadge, RoleField, ScopeFields};
use crate::model::User;
use crate::ui::base::local;
use crate::ui::components::{Export, Field, Form, Panel, Time};
use crate::ui::problem::Problem;
use crate::ui::reply::Reply;
use crate::ui::steady::{Row, each_row, steady};

#[server(prefix = "/console", endpoint = "add-user")]
async fn add_user(
    name: String,
    password: String,
    role: String,
    #[server(default)] tenant: String,
    #[server(default)] destinations: String,
    #[server(default)] databases: String,
) -> Result<Reply, Problem> {
    use crate::service::Error;
    use crate::ui::reply::Tone;
    use crate::ui::server;

    server::act(|service| async move {
        let (grant, scope) =
            (super::grant::chosen(&role)?, super::grant::scope(&tenant, &destinations, &databases));
        let refusal = match check_new_user(&name, &password) {
            Some(refusal) => refusal,
            None => match service.add_user(&name, grant, &scope, &password.into()).await {
                Ok(user) => {
                    return Ok(Reply::new(Tone::Done, format!("Added {} as {grant}{scope}.", user.name)));
                }
                Err(Error::Conflict(why)) => server::field_errors([("name", name, Some(why))]),
                Err(error) => return Err(error.into()),
            },
        };
        let typed = [
            ("user-role", role),
            ("tenant", tenant),
            ("destinations", destinations),
            ("databases", databases),
        ];
        Ok(typed.into_iter().fold(refusal, |refusal, (name, value)| refusal.with(name, value, None)))
    })
    .await
}

/// Refuses a form whose `name` or `password` breaks a rule. The password is never sent back.
#[cfg(feature = "ssr")]
pub fn check_new_user(name: &str, password: &str) -> Option<Reply> {
    use crate::service::{check_name, check_password};

    let [bad_name, bad_password] =
        [check_name(name).err(), check_password(password).err()].map(|error| Some(error?.to_string()));
    (bad_name.is_some() || bad_password.is_some()).then(|| {
        crate::ui::server::field_errors([
            ("name", name.into(), bad_name),
            ("password", String::new(), bad_password),
        ])
    })
}

impl Row for User {
    fn id(&self) -> i64 {
        self.id
    }
}

#[component]
pub fn Users(users: Memo<Vec<User>>) -> impl IntoView {
    let rows = steady(move || users.get());
    view! {
        <Panel title="Users">
            <table class="rows holders" hidden=move || rows.read().is_empty()>
                <thead>
                    <tr>
                        <th>"Name"</th>
                        <th class="role">"Role"</th>
                        <th class="when optional">"Last login"</th>
                        <th class="action">
                            <span class="unseen">"Action"</span>
                        </th>
                    </tr>
                </thead>
                <tbody>{each_row(rows, user_row)}</tbody>
            </table>
            <div class="pager" hidden=move || rows.read().is_empty()>
                <Export list="/users" />
            </div>
            <p class="hint padded" hidden=move || !rows.read().is_empty()>"There are none yet."</p>
        </Panel>
    }
    .into_any()
}

fn user_row(user: Memo<User>) -> AnyView {
    let User { id, name, created_at, .. } = user.get_untracked();
    view! {
        <tr>
            <td>
                <span class="subject">{name.clone()}</span>
                <span class="hint">{move || user.read().limit().to_string()}</span>
                <span class="second">"Added " <Time at=move || Some(created_at) /></span>
            </td>
            <td class="role">
                <RoleBadge grant=Signal::derive(move || user.read().grant) />
            </td>
            <td class="when optional">
                <Time at=move || user.read().last_login_at />
            </td>
            <td class="action">
                <a class="button" href=local(format!("/access/users/{id}")) aria-label=format!("Manage {name}")>"Manage"</a>
            </td>
        </tr>
    }
    .into_any()
}

#[component]
pub fn AddUserPanel() -> impl IntoView {
    view! {
        <Panel title="Add a user">
            <Form action=AddUser::PATH class="stack padded">
                <Field name="name" label="Name" placeholder="mina" />
                <Field name="password" label="First password" kind="password" autocomplete="new-password" />
                <RoleField id="user-role" />
                <ScopeFields names=["tenant", "destinations", "databases"] />
                <button class="button primary">"Add the user"</button>
            </Form>
        </Panel>
    }
    .into_any()
}
