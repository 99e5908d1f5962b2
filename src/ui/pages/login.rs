use leptos::prelude::*;
use leptos::server_fn::ServerFn;
use leptos_router::hooks::use_url;

use crate::ui::components::{Field, Form, Hidden, entrance_page};
use crate::ui::problem::Problem;
use crate::ui::reply::Reply;

/// Tells whether there is an admin yet.
#[server(prefix = "/console", endpoint = "login", input = leptos::server_fn::codec::GetUrl)]
async fn load_login() -> Result<bool, Problem> {
    let entrance: crate::service::Entrance = crate::ui::server::from_gate()?;
    crate::ui::server::read_openly(entrance.has_admin()).await
}

/// `query` is the login page's query string, which says where to go next.
#[server(prefix = "/console", endpoint = "log-in")]
async fn log_in(name: String, password: String, #[server(default)] query: String) -> Result<Reply, Problem> {
    use crate::ui::server;

    let entrance: crate::service::Entrance = server::from_gate()?;
    let (mark, set_login) = (server::browser_mark(), server::login_setter()?);
    server::answer(async move {
        let why = match entrance.log_in(&name, &password.into(), mark.as_ref()).await {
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
    entrance_page("Log in", load_login, |has_admin| {
        let query = use_url().read_untracked().search().to_owned();
        view! {
            <h1>"Log in"</h1>
            <p class="callout pending" hidden=has_admin>
                "There is no admin yet. To create one, open the link that Sendoff printed when it started."
            </p>
            <Form action=LogIn::PATH class="stack">
                <Hidden name="query" value=query />
                <Field name="name" label="Name" autocomplete="username" />
                <Field name="password" label="Password" kind="password" autocomplete="current-password" />
                <button class="button primary">"Log in"</button>
            </Form>
            <p class="hint">"Lost your password? An admin can set a new one."</p>
        }
        .into_any()
    })
}
