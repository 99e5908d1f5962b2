use leptos::prelude::*;
use leptos::server_fn::ServerFn;

use super::grant::{CHOICES, RoleBadge};
use crate::model::{Grant, Role, User};
use crate::ui::components::{Field, Form, Panel};
use crate::ui::live::Live;
use crate::ui::problem::Problem;
use crate::ui::reply::Reply;

#[server(prefix = "/console", endpoint = "change-password")]
async fn change_password(current: String, new: String) -> Result<Reply, Problem> {
    use crate::service::Error;
    use crate::ui::reply::Tone;
    use crate::ui::server;

    let set_session = server::session_setter()?;
    server::act(|service| async move {
        let (field, why) = match service.change_password(&current.into(), &new.into()).await {
            Ok(Some(session)) => {
                set_session(Some(&session));
                return Ok(Reply::new(
                    Tone::Done,
                    "Your password is changed, and your other sessions have ended.",
                ));
            }
            Ok(None) => ("current", "This is not your current password.".to_owned()),
            Err(Error::Conflict(why)) => ("current", why),
            Err(Error::Invalid(why)) => ("new", why),
            Err(error) => return Err(error.into()),
        };
        Ok(server::field_errors([(field, String::new(), Some(why))]))
    })
    .await
}

/// What each role allows, and the form for one's own password.
#[component]
pub fn OwnAccount() -> impl IntoView {
    let site = Live::get().site.get_untracked();
    let is_local = site.caller.as_ref().is_some_and(|caller| !caller.name.starts_with(User::SINGLE_SIGN_ON));
    let own = site.caller.map(|caller| Grant { role: caller.role, sees_data: caller.sees_data });
    let roles = CHOICES.map(|(grant, meaning)| {
        view! {
            <div>
                <dt><RoleBadge grant /></dt>
                <dd>{meaning} {(own == Some(grant)).then(|| view! { <strong>" · your role"</strong> })}</dd>
            </div>
        }
    });
    view! {
        <div class="with-side">
            <Panel title="Roles">
                <dl class="facts roles">{roles}</dl>
            </Panel>
            {(site.has_session && is_local).then(OwnPassword)}
        </div>
    }
    .into_any()
}

#[component]
fn OwnPassword() -> impl IntoView {
    view! {
        <Panel title="Change your password">
            <Form action=ChangePassword::PATH role=Role::Viewer class="stack padded">
                <Field name="current" label="Current password" kind="password" autocomplete="current-password" />
                <Field name="new" label="New password" kind="password" autocomplete="new-password" />
                <button class="button">"Change the password"</button>
            </Form>
        </Panel>
    }
}
