//! Deciding a replay's next step.

use crate::model::{Replay, ReplayState};

/// Failures, less a tenth for each success, at which a running replay stops. A few hopeless deliveries
/// among many good ones do not reach it, and the return of the fault does at once.
const STRIKES_TO_STOP: f64 = 5.0;
const MAX_RELEASE: i64 = 1000;

/// A replay with the state that only its steps need.
#[derive(sqlx::FromRow)]
pub(super) struct Run {
    #[sqlx(flatten)]
    pub replay: Replay,
    pub only_failed: bool,
    pub trial_left: i32,
    pub strikes: f64,
    pub secs_since_release: f64,
}

#[derive(Default)]
pub(super) struct Outcomes {
    pub succeeded: i64,
    pub failed: i64,
    pub skipped: i64,
    /// Queued behind a FAILED delivery.
    pub blocked: i64,
}

impl Run {
    /// Takes in the outcomes that have become known.
    pub fn note(&mut self, Outcomes { succeeded, failed, skipped, blocked }: Outcomes) {
        let replay = &mut self.replay;
        replay.succeeded += succeeded;
        replay.failed += failed;
        replay.skipped += skipped + blocked;
        replay.blocked += blocked;
        // A key fails only once, so over a few keys the lines behind those failures are the only other sign.
        let setbacks = failed + blocked;
        self.strikes = (self.strikes + setbacks as f64 - succeeded as f64 / 10.0).max(0.0);
        self.trial_left = (i64::from(self.trial_left) - succeeded).max(0) as i32;
        replay.state = match replay.state {
            ReplayState::Cancelled => ReplayState::Cancelled,
            _ if replay.released == replay.total && replay.under_way() == 0 => ReplayState::Done,
            ReplayState::Trial if setbacks > 0 => ReplayState::Stopped,
            ReplayState::Trial if self.trial_left == 0 => ReplayState::Running,
            ReplayState::Running if self.strikes >= STRIKES_TO_STOP => ReplayState::Stopped,
            state => state,
        };
    }

    /// How many to release now.
    ///
    /// A failure shows only after its retries, which may take minutes. So that the whole backlog is not
    /// released meanwhile, at most two seconds' worth may be under way.
    pub fn allowance(&self) -> i64 {
        let rate = i64::from(self.replay.rate);
        let most_under_way = match self.replay.state {
            ReplayState::Trial => self.trial_left.into(),
            ReplayState::Running => (rate * 2).max(10),
            _ => 0,
        };
        let earned = (self.secs_since_release.min(1.0) * rate as f64) as i64;
        let left = self.replay.total - self.replay.released;
        earned.min(most_under_way - self.replay.under_way()).min(left).clamp(0, MAX_RELEASE)
    }

    pub fn is_over(&self) -> bool {
        matches!(self.replay.state, ReplayState::Done | ReplayState::Cancelled)
            && self.replay.under_way() == 0
    }
}
