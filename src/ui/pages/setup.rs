use leptos::prelude::*;
use leptos::server_fn::ServerFn;

use crate::ui::components::{Field, Form, Hidden, entrance_page};
use crate::ui::paths;
use crate::ui::problem::Problem;
use crate::ui::reply::Reply;

#[server(prefix = "/console", endpoint = "setup", input = leptos::server_fn::codec::GetUrl)]
async fn load_setup(code: String) -> Result<(), Problem> {
    let entrance: crate::service::Entrance = crate::ui::server::from_gate()?;
    crate::ui::server::read_openly(entrance.check_setup_code(&code.into())).await
}

#[server(prefix = "/console", endpoint = "set-up")]
async fn set_up(code: String, name: String, password: String) -> Result<Reply, Problem> {
    use crate::ui::reply::Tone;
    use crate::ui::server;

    let (entrance, set_login) = (server::from_gate::<crate::service::Entrance>()?, server::login_setter()?);
    server::answer(async move {
        if let Some(refusal) = super::access::check_new_user(&name, &password) {
            return Ok(refusal);
        }
        set_login(&entrance.set_up(&code.into(), &name, &password.into()).await?);
        let welcome = Reply::new(Tone::Done, "You are the admin. Add other people under Access.");
        Ok(Reply { next: Some("/".into()), ..welcome })
    })
    .await
}

#[component]
pub fn SetupPage() -> impl IntoView {
    let code = paths::use_parameter("code");
    entrance_page("Create the first admin", move || load_setup(code.get()), |()| SetupForm().into_any())
}

#[component]
fn SetupForm() -> impl IntoView {
    let code = paths::use_parameter("code").get_untracked();
    view! {
        <h1>"Create the first admin"</h1>
        <p class="lead">"This link works once. The admin then adds other people, and tokens for programs."</p>
        <Form action=SetUp::PATH class="stack">
            <Hidden name="code" value=code />
            <Field name="name" label="Name" autocomplete="username" />
            <Field name="password" label="Password" kind="password" autocomplete="new-password" />
            <p class="hint">"At least 12 characters. A few unrelated words do well."</p>
            <button class="button primary">"Create the admin"</button>
        </Form>
    }
}
