//! Users and tokens for admins, and one's own password for everyone.

mod grant;
mod password;
mod tokens;
mod user;
mod users;

use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use self::password::OwnAccount;
use self::tokens::{CreateTokenPanel, Tokens};
pub use self::user::UserPage;
#[cfg(feature = "ssr")]
pub(super) use self::users::check_new_user;
use self::users::{AddUserPanel, Users};
use crate::model::{Role, Token, User};
use crate::ui::components::{Allowed, PageHeader};
use crate::ui::live::{Live, Snapshot};
use crate::ui::page::live_page;
use crate::ui::problem::Problem;

/// Both lists are empty for those who are not admins.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Holders {
    users: Vec<User>,
    tokens: Vec<Token>,
}

#[server(prefix = "/console", endpoint = "access", input = leptos::server_fn::codec::GetUrl)]
async fn load_access() -> Result<Snapshot<Holders>, Problem> {
    crate::ui::server::snapshot(|service| async move {
        if service.caller.role < Role::Admin {
            return Ok(Holders::default());
        }
        Ok(Holders { users: service.all_users().await?, tokens: service.all_tokens().await? })
    })
    .await
}

#[component]
pub fn AccessPage() -> impl IntoView {
    live_page("Access", load_access, |holders| {
        let is_demo = Live::get().site.read_untracked().demo.is_some();
        view! {
            <PageHeader title="Access" />
            <div class="column">
                <p class="callout pending" hidden=!is_demo>
                    "The demo asks for no login. These users and tokens count once Sendoff runs without --demo."
                </p>
                <Allowed role=Role::Admin>
                    <div class="with-side">
                        <Users users=Memo::new(move |_| holders.read().users.clone()) />
                        <AddUserPanel />
                    </div>
                    <div class="with-side">
                        <Tokens tokens=Memo::new(move |_| holders.read().tokens.clone()) />
                        <CreateTokenPanel />
                    </div>
                </Allowed>
                <OwnAccount />
            </div>
        }
        .into_any()
    })
}
