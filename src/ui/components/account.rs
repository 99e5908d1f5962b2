use leptos::prelude::*;
use leptos::server_fn::ServerFn;

use super::{Glyph, Icon};
use crate::model::{Caller, Grant, Role};
use crate::ui::base::local;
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
        let Caller { name, role, sees_data, scope } = caller.get()?;
        // The form is a plain one, so that the page and all that it has read are gone afterwards.
        let log_out = site.read_untracked().has_session.then(|| {
            view! {
                <form method="post" action=local(LogOut::PATH)>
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
                    <span class="hint">{format!("{}{scope}", Grant { role, sees_data })}</span>
                </p>
                <a href=local("/access")>"Access"</a>
                <a href=local("/audit") hidden=scope.is_limited()>"Audit log"</a>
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

/// A limited caller counts as a viewer: the one action that they may have is Retry, which asks [`may_retry`].
pub fn has_role(role: Role) -> bool {
    caller_is(|caller| caller.role >= role && (role <= Role::Viewer || !caller.scope.is_limited()))
}

pub fn may_retry() -> bool {
    caller_is(|caller| caller.role >= Role::Operator)
}

/// Whether the caller sees only a tenant's deliveries, or those of some destinations.
pub fn is_limited() -> bool {
    !caller_is(|caller| !caller.scope.is_limited())
}

/// Outside the frame nobody is logged in, and everything shown there is for anyone.
fn caller_is(test: impl Fn(&Caller) -> bool) -> bool {
    use_context::<Live>().is_none_or(|live| live.site.read_untracked().caller.as_ref().is_some_and(test))
}

/// Whether the caller may see payloads and personal data.
pub fn sees_data() -> bool {
    Live::get().site.read_untracked().caller.as_ref().is_some_and(|caller| caller.sees_data)
}
