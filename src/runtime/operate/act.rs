use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use serde_json::json;

use super::output::{Output, or_dash};
use super::replay::{self, Selection};
use crate::definitions::changes;
use crate::model::{DeliveryId, ReplayAction};
use crate::outbox::{Error, MAX_PAYLOAD_LIMIT};
use crate::service::Service;

#[derive(Args)]
pub(in crate::runtime) struct Retry {
    #[command(flatten)]
    selection: Selection,
}

pub(super) async fn retry(service: &Service, output: Output, Retry { selection }: Retry) -> Result<()> {
    if selection.ids.is_empty() {
        return replay::run(service, output, ReplayAction::Retry, selection, None).await;
    }
    each(output, &selection.ids, "is back in the queue", async |id| service.retry(id).await).await
}

#[derive(Args)]
pub(in crate::runtime) struct Discard {
    #[command(flatten)]
    selection: Selection,
    /// Why, for the audit log
    #[arg(long)]
    reason: String,
}

pub(super) async fn discard(
    service: &Service,
    output: Output,
    Discard { selection, reason }: Discard,
) -> Result<()> {
    if selection.ids.is_empty() {
        return replay::run(service, output, ReplayAction::Discard, selection, Some(reason)).await;
    }
    each(output, &selection.ids, "was discarded", async |id| service.discard(id, &reason).await).await
}

#[derive(Args)]
pub(in crate::runtime) struct Amend {
    /// The delivery's id
    id: DeliveryId,
    /// The file with the corrected JSON, or - for standard input
    payload: PathBuf,
    /// Why, for the timeline and the audit log
    #[arg(long)]
    reason: String,
    /// Send it. Without this the difference is only shown
    #[arg(long)]
    yes: bool,
}

pub(super) async fn amend(
    service: &Service,
    output: Output,
    Amend { id, payload, reason, yes }: Amend,
) -> Result<()> {
    let text = super::read_text(&payload, MAX_PAYLOAD_LIMIT.into())?;
    let changes = changes(service.delivery(id).await?.current_payload(), &text);
    if yes {
        service.amend(id, text.trim(), &reason).await?;
    }
    let lines = changes.iter().map(|change| {
        format!("{}: {} -> {}", change.path, or_dash(change.before.as_ref()), or_dash(change.after.as_ref()))
    });
    let done = yes.then(|| format!("Delivery {id} is amended, and back in the queue."));
    output.print(&json!({ "id": id, "changes": changes }), lines.chain(done));
    ensure!(yes, "Nothing was changed. Add --yes to send it.");
    Ok(())
}

/// Tells of each delivery as it goes. One that is refused does not stop the others, but fails the command.
async fn each(
    output: Output,
    ids: &[DeliveryId],
    done: &str,
    act: impl AsyncFn(DeliveryId) -> Result<(), Error>,
) -> Result<()> {
    let mut refused = 0;
    for &id in ids {
        let error = match act(id).await {
            Ok(()) => None,
            Err(error @ (Error::NotFound(_) | Error::WrongStatus { .. })) => Some(error.to_string()),
            Err(error) => return Err(error.into()),
        };
        refused += usize::from(error.is_some());
        output
            .print(&json!({ "id": id, "error": error }), [error.unwrap_or(format!("Delivery {id} {done}."))]);
    }
    ensure!(refused == 0, "Refused: {refused} of {}.", ids.len());
    Ok(())
}

#[derive(Args)]
pub(in crate::runtime) struct Switch {
    /// The destination's name
    destination: String,
}

pub(super) async fn pause(service: &Service, output: Output, Switch { destination }: Switch) -> Result<()> {
    service.pause(&destination).await?;
    let line = format!("Paused {destination}. Its deliveries stay PENDING until you resume it.");
    output.print(&json!({ "name": destination, "paused": true }), [line]);
    Ok(())
}

pub(super) async fn resume(service: &Service, output: Output, Switch { destination }: Switch) -> Result<()> {
    service.resume(&destination).await?;
    output.print(&json!({ "name": destination, "paused": false }), [format!("Resumed {destination}.")]);
    Ok(())
}
