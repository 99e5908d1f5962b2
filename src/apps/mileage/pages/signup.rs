use leptos::prelude::*;
use leptos::server_fn::ServerFn;

use crate::ui::components::{Field, Form, Glyph, Icon};
use crate::ui::format;
use crate::ui::problem::Problem;
use crate::ui::reply::Reply;

#[server(prefix = "/console", endpoint = "sign-up")]
async fn sign_up(name: String, email: String) -> Result<Reply, Problem> {
    use super::paths;
    use crate::apps::mileage::model::{FieldErrors, Signup};
    use crate::apps::mileage::service::SignupError;
    use crate::ui::reply::{Follow, Tone};
    use crate::ui::server;

    server::act(|service| async move {
        let form = Signup { email, name };
        let (notice, errors) = match service.sign_up(&form).await {
            Ok(id) => {
                let text = format!("{} signed up. The mileage delivery is PENDING.", form.name.trim());
                let reply = Reply::new(Tone::Waiting, text);
                return Ok(Reply {
                    link: Some(paths::member(id)),
                    follow: Some(Follow::App { name: crate::apps::mileage::NAME.into(), id: id.0 }),
                    ..reply
                });
            }
            Err(SignupError::Invalid(errors) | SignupError::Taken(errors)) => (String::new(), errors),
            Err(SignupError::Outbox(error)) => {
                (Reply::from(Problem::from(error)).text, FieldErrors::default())
            }
        };
        let refusal =
            server::field_errors([("name", form.name, errors.name), ("email", form.email, errors.email)]);
        Ok(Reply { text: notice, ..refusal })
    })
    .await
}

/// Tells whether the member's points have arrived.
#[cfg(feature = "ssr")]
pub async fn report(
    service: &crate::service::Service,
    id: crate::apps::mileage::model::MemberId,
) -> Result<Reply, Problem> {
    use super::paths;
    use crate::model::Status;
    use crate::ui::reply::Tone;
    use crate::ui::server::{require_app, why_waiting};

    require_app(service, crate::apps::mileage::NAME)?;
    // The credit commits with SUCCESS, so a member who is read afterwards has it.
    let delivery =
        service.member_deliveries(id).await?.into_iter().find(|delivery| delivery.destination == "mileage");
    let member = service.member(id).await?;
    let (tone, text, link) = match (member.balance, delivery) {
        (Some(points), _) => {
            let text = format!(" and was credited {}.", format::count(points, "point", "points"));
            (Tone::Done, text, paths::member(id))
        }
        (None, Some(delivery)) => {
            let tone = match delivery.status {
                Status::Pending => Tone::Waiting,
                Status::Failed => Tone::Failed,
                Status::Success | Status::Discarded => Tone::Neutral,
            };
            let text = format!(". The mileage delivery is {}{}.", delivery.status, why_waiting(&delivery));
            (tone, text, paths::delivery(delivery.id))
        }
        (None, None) => (Tone::Neutral, ".".into(), paths::member(id)),
    };
    Ok(Reply { link: Some(link), ..Reply::new(tone, format!("{} signed up{text}", member.name)) })
}

#[component]
pub fn SignupForm() -> impl IntoView {
    view! {
        <Form action=SignUp::PATH class="stack">
            <Field name="name" label="Name" placeholder="Mina Kim" />
            <Field name="email" label="Email" kind="email" placeholder="mina@example.com" />
            <button class="button primary">"Sign up"</button>
        </Form>
    }
    .into_any()
}

/// A member's points, or word that none have arrived.
#[component]
pub fn Balance(points: Memo<Option<i64>>) -> impl IntoView {
    move || match points.get() {
        Some(points) => {
            view! { <span class="balance">{format::count(points, "point", "points")}</span> }.into_any()
        }
        None => view! {
            <span class="balance awaited">
                <Icon glyph=Glyph::Clock />
                "No points yet"
            </span>
        }
        .into_any(),
    }
}
