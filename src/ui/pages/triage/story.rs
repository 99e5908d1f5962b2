//! The words for how a replay is going, or how it went.

use crate::model::{Overview, Replay, ReplayAction, ReplayState};
use crate::ui::components::obstacle;
use crate::ui::format;

/// The class and the word for where a replay stands.
pub(super) fn standing(replay: &Replay) -> (&'static str, &'static str) {
    match replay.state {
        ReplayState::Trial => ("pending", "Trying a few"),
        ReplayState::Running => ("pending", "Running"),
        ReplayState::Stopped => ("failed", "Stopped"),
        ReplayState::Cancelled => ("discarded", "Cancelled"),
        ReplayState::Done => match (replay.succeeded, replay.failed + replay.blocked) {
            (0, 0) => ("discarded", "Nothing to do"),
            (0, _) => ("failed", "None went through"),
            (_, 0) => ("success", "Done"),
            _ => ("retried", "Done in part"),
        },
    }
}

/// Accounts for every delivery, and then says what happens next.
pub(super) fn story(replay: &Replay, overview: Option<&Overview>) -> String {
    let (outcome, failure, excuse) = match replay.action {
        ReplayAction::Retry => ("delivered", "failed again", "somebody else had retried or discarded"),
        ReplayAction::Discard => ("discarded", "failed", "a relay or somebody else had dealt with"),
        ReplayAction::Resend => ("delivered", "failed", "an erasure, the retention or a discard had removed"),
    };
    let told = |count: i64, one: &str, many: &str| (count > 0).then(|| format::count(count, one, many) + ".");
    let were = |count, what: &str| told(count, &format!("was {what}"), &format!("were {what}"));
    let (skipped, unreleased) = (replay.skipped - replay.blocked, replay.total - replay.released);
    let [succeeded, total] = [replay.succeeded, replay.total].map(format::number);
    let sentences = [
        Some(format!(
            "{succeeded} of {total} {} {outcome}.",
            if replay.succeeded == 1 { "was" } else { "were" }
        )),
        told(replay.failed, failure, failure),
        were(replay.blocked, "left queued behind a FAILED delivery, to go once that is retried or discarded"),
        were(skipped, &format!("left out, since {excuse} {}", if skipped == 1 { "it" } else { "them" })),
        match replay.state {
            ReplayState::Stopped => were(unreleased, "held back when failures returned"),
            ReplayState::Cancelled => were(unreleased, "left untouched"),
            _ => None,
        },
        told(replay.under_way(), "is under way", "are under way"),
        outlook(replay, overview),
    ];
    sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn outlook(replay: &Replay, overview: Option<&Overview>) -> Option<String> {
    let destinations = overview.into_iter().flat_map(|all| &all.destinations);
    let held_up = destinations.filter(|state| replay.waiting_on.contains(&state.name)).find_map(obstacle);
    match replay.state {
        ReplayState::Stopped => Some("Fix the cause, then resume.".into()),
        _ if held_up.is_some() => held_up,
        ReplayState::Trial if replay.released < replay.total => {
            Some("The rest wait until the first few have succeeded.".into())
        }
        ReplayState::Running => Some(format!(
            "It releases up to {} a second, and goes on if you leave this page.",
            format::number(replay.rate.into())
        )),
        _ => None,
    }
}
