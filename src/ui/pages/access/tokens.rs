use leptos::prelude::*;
use leptos::server_fn::ServerFn;

use super::grant::{RoleBadge, RoleField};
use crate::model::Token;
use crate::ui::components::{Confirmation, Export, Field, Form, Hidden, Panel, Time};
use crate::ui::problem::Problem;
use crate::ui::reply::{Replies, Reply};
use crate::ui::steady::{Row, each_row, steady};
#[cfg(feature = "ssr")]
use crate::ui::{reply::Tone, server};

/// Where in the reply a new token's name and secret are.
const CREATED: [&str; 2] = ["token-created", "token-secret"];

#[server(prefix = "/console", endpoint = "create-token")]
async fn create_token(token: String, role: String) -> Result<Reply, Problem> {
    use crate::service::Error;

    server::act(|service| async move {
        match service.create_token(&token, super::grant::chosen(&role)?).await {
            Ok(new) => {
                let created = [(CREATED[0], token.trim().to_owned(), None), (CREATED[1], new.secret, None)];
                Ok(Reply { tone: Tone::Done, ..server::field_errors(created) })
            }
            Err(Error::Invalid(why) | Error::Conflict(why)) => {
                Ok(server::field_errors([("token", token, Some(why)), ("token-role", role, None)]))
            }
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
    let Token { id, name, grant, created_by, created_at, .. } = token.get_untracked();
    let name = move || name.clone();
    view! {
        <tr>
            <td>
                <span class="subject">{name()}</span>
                <span class="second">{format!("By {created_by}, ")} <Time at=move || Some(created_at) /></span>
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
    let latest = Replies::get().latest;
    let created = move || {
        let mut reply = latest.get()?;
        let [name, secret] = CREATED.map(|field| reply.fields.remove(field).map(|entry| entry.value));
        name.zip(secret)
    };
    // The secret outlasts its reply, until it is hidden or the page is left.
    let shown = RwSignal::new(untrack(created));
    Effect::new(move || _ = created().map(|created| shown.set(Some(created))));
    on_cleanup(move || {
        _ = latest.try_update(|reply| reply.take_if(|reply| reply.fields.contains_key(CREATED[1])))
    });
    let hide = move |click: leptos::ev::MouseEvent| {
        click.prevent_default();
        shown.set(None);
    };
    view! {
        <Panel title="Create a token">
            <Form action=CreateToken::PATH class="stack padded">
                <div class="callout success secret" role="status" hidden=move || shown.read().is_none()>
                    <strong>{move || shown.get().map(|(name, _)| format!("The secret of {name}"))}</strong>
                    <p>"Copy it now. It is shown only once."</p>
                    <code>{move || shown.get().map(|(_, secret)| secret)}</code>
                    <a href="/access" on:click=hide>"Hide it"</a>
                </div>
                <Field name="token" label="Token name" placeholder="prometheus" />
                <RoleField id="token-role" for_token=true />
                <button class="button primary">"Create the token"</button>
            </Form>
        </Panel>
    }
    .into_any()
}
