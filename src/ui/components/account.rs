use leptos::prelude::*;
use leptos::server_fn::ServerFn;

use super::{Glyph, Icon};
use crate::model::{Caller, Grant, Role};
use crate::ui::live::Live;
use crate::ui::problem::Problem;
use crate::ui::reply::Reply;

#[server(prefix = "/console", endpoint = "log-out")]
async fn log_out() -> Result<Reply, Problem> {
    use crate::ui::reply::Tone;
    use crate::ui::server;

    let (credential, set_session) = (server::from_gate(), server::session_setter()?);
    server::act(|service| async move {
        service.log_out(credential?).await?;
        set_session(None);
        Ok(Reply { next: Some("/login".into()), ..Reply::new(Tone::Done, "You are logged out.") })
    })
    .await
}

/// Who is logged in, with their links. It opens without a script.
#[component]
pub fn AccountMenu() -> impl IntoView {
    let site = Live::get().site;
    let caller = Memo::new(move |_| site.read().caller.clone());
    move || {
        let Caller { name, role, sees_data } = caller.get()?;
        // The form is a plain one, so that the page and all that it has read are gone afterwards.
        let log_out = site.read_untracked().has_session.then(|| {
            view! {
                <form method="post" action=LogOut::PATH>
                    <button>"Log out"</button>
                </form>
            }
        });
        Some(view! {
            <button class="account" popovertarget="account-menu" aria-label=format!("Account: {name}")>
                <Icon glyph=Glyph::Person />
                <span>{name.clone()}</span>
            </button>
            <div id="account-menu" class="account-menu" popover="auto">
                <p>
                    <strong>{name}</strong>
                    <span class="hint">{Grant { role, sees_data }.to_string()}</span>
                </p>
                <a href="/access">"Access"</a>
                <a href="/audit">"Audit log"</a>
                {log_out}
            </div>
        })
    }
}

/// Shows its children only to those who have `role`.
#[component]
pub fn Allowed(role: Role, children: Children) -> impl IntoView {
    has_role(role).then(children).into_any()
}

/// Outside the frame nobody is logged in, and everything shown there is for anyone.
pub fn has_role(role: Role) -> bool {
    use_context::<Live>().is_none_or(|live| {
        live.site.read_untracked().caller.as_ref().is_some_and(|caller| caller.role >= role)
    })
}

/// Whether the caller may see payloads and personal data.
pub fn sees_data() -> bool {
    Live::get().site.read_untracked().caller.as_ref().is_some_and(|caller| caller.sees_data)
}
