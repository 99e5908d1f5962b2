use leptos::prelude::*;
use leptos::server_fn::ServerFn;

use super::grant::{RoleBadge, RoleField, ScopeFields};
use crate::model::Token;
use crate::ui::components::{Confirmation, Export, Field, Form, Hidden, Panel, Select, ShownOnce, Time};
use crate::ui::live::{Live, zone};
use crate::ui::problem::Problem;
use crate::ui::reply::Reply;
use crate::ui::steady::{Row, each_row, steady};
#[cfg(feature = "ssr")]
use crate::ui::{reply::Tone, server};

/// Where in the reply a new token's name and secret are.
const CREATED: [&str; 2] = ["token-created", "token-secret"];

const LIVES: &[(&str, &str)] =
    &[("", "Never"), ("30", "In 30 days"), ("90", "In 90 days"), ("365", "In a year")];

#[server(prefix = "/console", endpoint = "create-token")]
async fn create_token(
    token: String,
    role: String,
    #[server(default)] token_tenant: String,
    #[server(default)] token_destinations: String,
    #[server(default)] token_databases: String,
    #[server(default)] token_days: String,
) -> Result<Reply, Problem> {
    use crate::service::Error;

    server::act(|service| async move {
        let scope = super::grant::scope(&token_tenant, &token_destinations, &token_databases);
        let days = (!token_days.is_empty()).then(|| token_days.parse::<u16>()).transpose();
        let days = days.map_err(|_| Problem::Invalid("Choose when it expires.".into()))?;
        let expires_at = days.map(|days| chrono::Utc::now() + chrono::TimeDelta::days(days.into()));
        match service.create_token(&token, super::grant::chosen(&role)?, &scope, expires_at).await {
            Ok(new) => {
                let created = [(CREATED[0], token.trim().to_owned(), None), (CREATED[1], new.secret, None)];
                Ok(Reply { tone: Tone::Done, ..server::field_errors(created) })
            }
            Err(Error::Invalid(why) | Error::Conflict(why)) => Ok(server::field_errors([
                ("token", token, Some(why)),
                ("token-role", role, None),
                ("token_days", token_days, None),
                ("token_tenant", token_tenant, None),
                ("token_destinations", token_destinations, None),
                ("token_databases", token_databases, None),
            ])),
            Err(error) => Err(error.into()),
        }
    })
    .await
}

#[server(prefix = "/console", endpoint = "revoke-token")]
async fn revoke_token(name: String) -> Result<Reply, Problem> {
    server::act(|service| async move {
        service.revoke_token(&name).await?;
        Ok(Reply::new(Tone::Done, format!("Revoked the token {name}.")))
    })
    .await
}

impl Row for Token {
    fn id(&self) -> i64 {
        self.id
    }
}

#[component]
pub fn Tokens(tokens: Memo<Vec<Token>>) -> impl IntoView {
    let rows = steady(move || tokens.get());
    view! {
        <Panel title="API tokens">
            <table class="rows holders" hidden=move || rows.read().is_empty()>
                <thead>
                    <tr>
                        <th>"Name"</th>
                        <th class="role">"Role"</th>
                        <th class="when optional">"Last used"</th>
                        <th class="action">
                            <span class="unseen">"Action"</span>
                        </th>
                    </tr>
                </thead>
                <tbody>{each_row(rows, token_row)}</tbody>
            </table>
            <div class="pager" hidden=move || rows.read().is_empty()>
                <Export list="/tokens" />
            </div>
            <p class="hint padded" hidden=move || !rows.read().is_empty()>
                "There are none yet. A program sends one as " <code>"Authorization: Bearer …"</code> "."
            </p>
        </Panel>
    }
    .into_any()
}

fn token_row(token: Memo<Token>) -> AnyView {
    let Token { id, name, grant, scope, created_by, created_at, expires_at, .. } = token.get_untracked();
    let now = Live::get().now;
    let lapse = move || token.read().lapse(now.get());
    let name = move || name.clone();
    view! {
        <tr>
            <td>
                <span class="subject">{name()}</span>
                <span class="hint">{scope.to_string()}</span>
                " "
                {move || lapse().map(|lapse| view! { <span class="badge pending">{lapse}</span> })}
                <span class="second">
                    {format!("By {created_by}, ")} <Time at=move || Some(created_at) />
                    {move || expires_at.map(|at| format!(" · until {}", zone().minute(at)))}
                </span>
            </td>
            <td class="role">
                <RoleBadge grant />
            </td>
            <td class="when optional">
                <Time at=move || token.read().last_used_at />
            </td>
            <td class="action">
                <button class="button" popovertarget=format!("revoke-{id}") aria-label=format!("Revoke {}", name())>
                    "Revoke"
                </button>
                <Confirmation id=format!("revoke-{id}") question=format!("Revoke {}?", name())>
                    <Form action=RevokeToken::PATH class="stack">
                        <p class="hint">"Programs that use it are refused from then on. This cannot be undone."</p>
                        <Hidden name="name" value=move || token.get().name />
                        <button class="button primary">"Revoke 1 token"</button>
                    </Form>
                </Confirmation>
            </td>
        </tr>
    }
    .into_any()
}

#[component]
pub fn CreateTokenPanel() -> impl IntoView {
    view! {
        <Panel title="Create a token">
            <Form action=CreateToken::PATH class="stack padded">
                <ShownOnce fields=CREATED />
                <Field name="token" label="Token name" placeholder="prometheus" />
                <RoleField id="token-role" for_token=true />
                <Select name="token_days" label="Expires" options=LIVES />
                <ScopeFields names=["token_tenant", "token_destinations", "token_databases"] />
                <button class="button primary">"Create the token"</button>
            </Form>
        </Panel>
    }
    .into_any()
}
