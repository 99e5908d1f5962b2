//! Tells what has become of an action whose result is up to a relay.

use crate::format::wait_reason;
use crate::model::{Delivery, DeliveryId, Status, Wait};
use crate::service::Service;
use crate::ui::problem::Problem;
use crate::ui::reply::{Follow, Reply, Tone};
use crate::ui::{apps, paths};

pub(crate) async fn report(service: &Service, follow: Follow) -> Result<Reply, Problem> {
    let reply = match &follow {
        Follow::Retry(id) => retry(service, *id).await?,
        Follow::App { name, id } => {
            service.require_unlimited()?;
            let told = apps::all().find(|app| app.name() == name).and_then(|app| app.follow_up(service, *id));
            told.ok_or_else(Problem::no_such_page)?.await?
        }
    };
    Ok(Reply { follow: (reply.tone == Tone::Waiting).then_some(follow), ..reply })
}

async fn retry(service: &Service, id: DeliveryId) -> Result<Reply, Problem> {
    let delivery = service.deliveries_by_id(&[id]).await?.pop();
    let delivery = delivery.ok_or_else(|| Problem::NotFound(format!("There is no delivery {id}.")))?;
    let (tone, text) = match delivery.status {
        Status::Pending => (Tone::Waiting, format!("is back in the queue{}.", why_waiting(&delivery))),
        Status::Success => (Tone::Done, "was delivered.".into()),
        Status::Failed => {
            (Tone::Failed, format!("failed again: {}", delivery.last_error.unwrap_or_default()))
        }
        Status::Discarded => (Tone::Neutral, "was discarded.".into()),
    };
    Ok(Reply { link: Some(paths::delivery(id)), ..Reply::new(tone, format!("Delivery {id} {text}")) })
}

/// In brackets after a space, or nothing if it is only queued.
pub(crate) fn why_waiting(delivery: &Delivery) -> String {
    match delivery.wait {
        None | Some(Wait::Queued) => String::new(),
        Some(Wait::Backoff { .. }) => " (an attempt failed, and it will be retried)".into(),
        Some(wait) => format!(" ({})", wait_reason(wait, chrono::Utc::now())),
    }
}
