//! Retrying or discarding all that a filter matches, as a replay that the relays carry out.

use std::time::Duration;

use anyhow::{Result, bail, ensure};
use clap::Args;
use serde_json::json;

use super::look::Filter;
use super::output::{Output, or_dash, word};
use crate::model::{DeliveryFilter, DeliveryId, Replay, ReplayAction, ReplayRequest, ReplayState};
use crate::service::Service;

const POLL_INTERVAL: Duration = Duration::from_millis(500);

#[derive(Args)]
pub(super) struct Selection {
    /// The deliveries' ids. Without any, the filter chooses
    #[arg(conflicts_with_all = ["Filter", "yes", "rate"])]
    pub ids: Vec<DeliveryId>,
    #[command(flatten)]
    filter: Filter,
    /// Act on all that the filter matches. Without this they are only counted
    #[arg(long)]
    yes: bool,
    /// How many of the filter's deliveries to release in a second [default: 200]
    #[arg(long)]
    rate: Option<u32>,
}

pub(super) async fn run(
    service: &Service,
    output: Output,
    action: ReplayAction,
    selection: Selection,
    reason: Option<String>,
) -> Result<()> {
    let filter = selection.filter.parse()?;
    ensure!(filter != DeliveryFilter::default(), "Give ids, or a filter such as --status failed.");
    let request = ReplayRequest { rate: selection.rate, reason, ..ReplayRequest::new(action, filter) };
    let preview = service.preview_replay(&request).await?;
    if !selection.yes || preview.count == 0 {
        output.print(
            &preview,
            [format!("Matching: {}.", preview.count)].into_iter().chain(preview.warning.clone()),
        );
        ensure!(preview.count == 0, "Nothing was changed. Add --yes to {} them.", action.as_str());
        return Ok(());
    }
    let request = ReplayRequest { as_of: Some(preview.as_of), at_most: Some(preview.count), ..request };
    let replay = service.start_replay(&request).await?;
    follow(service, output, replay, &preview.destinations).await
}

/// Prints the progress whenever it changes. Interrupting the command leaves the replay running.
async fn follow(
    service: &Service,
    output: Output,
    mut replay: Replay,
    destinations: &[String],
) -> Result<()> {
    let mut shown = None;
    loop {
        let Replay { id, state, total, succeeded, failed, skipped, blocked, failed_id, .. } = replay;
        if shown.as_ref() != Some(&replay) {
            let skipped = skipped - blocked;
            let mut progress =
                format!("{succeeded} of {total} done, {failed} failed again, {skipped} skipped");
            if blocked > 0 {
                progress += &format!(", {blocked} queued behind a FAILED one");
            }
            output.print(&replay, [format!("Replay {id} ({}): {progress}", word(&json!(state)))]);
        }
        match state {
            ReplayState::Done if failed + blocked == 0 => return Ok(()),
            ReplayState::Done | ReplayState::Stopped => {
                bail!("Failures returned. Run `sendoff show {}`, or open /replays/{id}.", or_dash(failed_id))
            }
            ReplayState::Cancelled => bail!("Replay {id} was cancelled."),
            ReplayState::Trial | ReplayState::Running => {}
        }
        for state in
            service.overview().await?.destinations.iter().filter(|state| destinations.contains(&state.name))
        {
            let is_held = state.relays == 0 || state.paused && replay.action != ReplayAction::Discard;
            ensure!(
                !is_held,
                "{} is paused or has no relay. Replay {id} goes on once that changes.",
                state.name
            );
        }
        tokio::time::sleep(POLL_INTERVAL).await;
        shown = Some(std::mem::replace(&mut replay, service.replay(id).await?));
    }
}
