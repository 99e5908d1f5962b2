//! Tells what has become of an action whose result is up to a relay.

use crate::model::{Delivery, DeliveryId, MemberId, Status, Wait};
use crate::service::Service;
use crate::ui::components::wait_reason;
use crate::ui::problem::Problem;
use crate::ui::reply::{Follow, Reply, Tone};
use crate::ui::{format, paths};

pub(in crate::ui) async fn report(service: &Service, follow: Follow) -> Result<Reply, Problem> {
    let reply = match follow {
        Follow::Retry(id) => retry(service, id).await?,
        Follow::Signup(id) => signup(service, id).await?,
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

async fn signup(service: &Service, id: MemberId) -> Result<Reply, Problem> {
    super::require(service.apps.mileage)?;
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

fn why_waiting(delivery: &Delivery) -> String {
    match delivery.wait {
        None | Some(Wait::Queued) => String::new(),
        Some(Wait::Backoff { .. }) => " (an attempt failed, and it will be retried)".into(),
        Some(wait) => format!(" ({})", wait_reason(wait, chrono::Utc::now())),
    }
}
