use leptos::prelude::*;
use leptos::server_fn::ServerFn;

use super::{Form, Glyph, Hidden, Icon, status_glyph};
use crate::model::{DeliveryId, Role, Status};
use crate::ui::problem::Problem;
use crate::ui::reply::Reply;

#[server(prefix = "/console", endpoint = "retry")]
async fn retry_delivery(id: DeliveryId) -> Result<Reply, Problem> {
    use crate::service::Error;
    use crate::ui::reply::{Follow, Tone};
    use crate::ui::{paths, server};

    server::act(|service| async move {
        let link = Some(paths::delivery(id));
        let text = match service.retry(id).await {
            Ok(()) => {
                let reply = Reply::new(Tone::Waiting, format!("Delivery {id} is back in the queue."));
                return Ok(Reply { link, follow: Some(Follow::Retry(id)), ..reply });
            }
            Err(Error::WrongStatus { status: Status::Discarded, .. }) => "was discarded".to_owned(),
            Err(Error::WrongStatus { status, .. }) => format!("was already retried, and is {status}"),
            Err(error) => return Err(error.into()),
        };
        Ok(Reply { link, ..Reply::new(Tone::Neutral, format!("Delivery {id} {text}. Nothing was changed.")) })
    })
    .await
}

/// Appears when the delivery is FAILED. It then stays, to tell what happened next and to keep the focus.
#[component]
pub fn RetryButton(id: DeliveryId, status: Memo<Status>) -> impl IntoView {
    let has_failed = Memo::new(move |before| status.get() == Status::Failed || before == Some(&true));
    let may_retry = super::account::may_retry();
    let look = move || match status.get() {
        Status::Failed => ("Retry", Glyph::Retry),
        Status::Pending => ("Requeued", Glyph::Clock),
        Status::Success => ("Delivered", Glyph::Check),
        Status::Discarded => ("Discarded", status_glyph(Status::Discarded)),
    };
    view! {
        <Show when=move || may_retry && has_failed.get()>
            <Form action=RetryDelivery::PATH role=Role::Viewer>
                <Hidden name="id" value=id.to_string() />
                <button class="button retry" aria-disabled=move || (status.get() != Status::Failed).then_some("true")>
                    <Icon glyph=Signal::derive(move || look().1) />
                    {move || look().0}
                </button>
            </Form>
        </Show>
    }
    .into_any()
}
