use leptos::prelude::*;
use leptos::server_fn::ServerFn;
use leptos_router::hooks::use_url;
use serde::{Deserialize, Serialize};

use crate::ui::base::local;
use crate::ui::components::{Field, Form, Hidden, entrance_page};
use crate::ui::paths;
use crate::ui::problem::Problem;
use crate::ui::reply::Reply;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct WaysIn {
    has_admin: bool,
    has_provider: bool,
    takes_passwords: bool,
}

#[server(prefix = "/console", endpoint = "login", input = leptos::server_fn::codec::GetUrl)]
async fn load_login() -> Result<WaysIn, Problem> {
    let entrance: crate::service::Entrance = crate::ui::server::from_gate()?;
    let has_admin = crate::ui::server::read_openly(entrance.has_admin()).await?;
    Ok(WaysIn {
        has_admin,
        has_provider: entrance.has_provider(),
        takes_passwords: entrance.takes_passwords(),
    })
}

/// `query` is the login page's query string, which says where to go next.
#[server(prefix = "/console", endpoint = "log-in")]
async fn log_in(name: String, password: String, #[server(default)] query: String) -> Result<Reply, Problem> {
    use crate::ui::server;

    let entrance: crate::service::Entrance = server::from_gate()?;
    let (visitor, set_login) = (server::from_gate::<crate::service::Visitor>()?, server::login_setter()?);
    server::answer(async move {
        let why = match entrance.log_in(&name, &password.into(), &visitor).await {
            Ok(Some(login)) => {
                set_login(&login);
                return Ok(Reply { next: Some(server::next_page(&query)), ..Reply::default() });
            }
            Ok(None) => "The name or the password is wrong.".to_owned(),
            Err(error) => Problem::from(error).to_string(),
        };
        Ok(server::field_errors([("name", name, None), ("password", String::new(), Some(why))]))
    })
    .await
}

#[component]
pub fn LoginPage() -> impl IntoView {
    entrance_page("Log in", load_login, |WaysIn { has_admin, has_provider, takes_passwords }| {
        view! {
            <h1>"Log in"</h1>
            <p class="callout pending" hidden=has_admin || has_provider>
                "There is no admin yet. To create one, open the link that Sendoff printed when it started."
            </p>
            {has_provider.then(single_sign_on)}
            {takes_passwords.then(|| by_password(!has_provider))}
        }
        .into_any()
    })
}

fn single_sign_on() -> AnyView {
    let [next, refused] = ["next", "refused"].map(|name| paths::use_parameter(name).get_untracked());
    let refusal = match refused.as_str() {
        "no-group" => Some(
            "Your account is in none of the groups that may use Sendoff. Ask to be added to one, and then log in again.",
        ),
        "no-groups-claim" => Some(
            "The provider sent no groups for your account. Either you are in none, or it does not send them: Google never does. Ask an admin, who will find more in Sendoff’s log.",
        ),
        "too-many-groups" => Some(
            "Your account is in too many groups for the provider to send them. Entra calls this group overage. Ask an admin, who will find what to do in Sendoff’s log.",
        ),
        "unverified-address" => Some(
            "The provider does not say that your email address is verified. Verify it there, and then log in again.",
        ),
        "limits-conflict" => Some(
            "Your account has limits that do not fit together, such as to two tenants. Ask an admin to correct your groups or your limit.",
        ),
        "unreachable" => {
            Some("The login provider cannot be reached. Try again in a moment. Sendoff’s log has the cause.")
        }
        "rejected" => {
            Some("The provider’s answer did not prove who you are. Try again. Sendoff’s log has the cause.")
        }
        "stale" => Some("That login is too old, or began in another browser or tab. Start it again."),
        "database" => Some("Your login could not be stored. Try again. Sendoff’s log has the cause."),
        _ => None,
    };
    view! {
        {refusal.map(|text| view! { <p class="callout failed" role="alert">{text}</p> })}
        <a class="button primary" href=local(paths::with_query("/oidc/login", &[("next", &next)])) rel="external">
            "Log in with single sign-on"
        </a>
    }
    .into_any()
}

fn by_password(is_the_only_way: bool) -> AnyView {
    let query = use_url().read_untracked().search().to_owned();
    view! {
        <p class="hint" hidden=is_the_only_way>"Or with a password:"</p>
        <Form action=LogIn::PATH class="stack">
            <Hidden name="query" value=query />
            <Field name="name" label="Name" autocomplete="username" />
            <Field name="password" label="Password" kind="password" autocomplete="current-password" />
            <button class="button" class:primary=is_the_only_way>"Log in"</button>
        </Form>
        <p class="hint">"Lost your password? An admin can set a new one."</p>
    }
    .into_any()
}
