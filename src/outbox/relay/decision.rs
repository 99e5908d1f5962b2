//! What follows a failed attempt.

use std::time::Duration;

use crate::outbox::{Failure, RetryPolicy};

/// The longest pause that a destination may ask for.
pub(super) const MAX_THROTTLE: Duration = Duration::from_secs(3600);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Decision {
    /// Spend a retry.
    RetryIn(Duration),
    /// Try again without spending one.
    WaitFor(Duration),
    Fail,
}

/// What is known of a delivery when its attempt fails.
#[derive(Clone, Copy, Default)]
pub(super) struct History {
    pub retry_count: u32,
    pub outage_count: u32,
    /// Whether the destination has taken another event since this one's previous attempt.
    pub others_passed: bool,
}

impl History {
    /// Whether it found the destination unavailable last time too, although others have passed since.
    pub fn is_singled_out(self) -> bool {
        self.outage_count > 0 && self.others_passed
    }

    /// Whether this failure is the destination's fault and not the event's.
    pub fn excuses(self, failure: &Failure) -> bool {
        match failure {
            Failure::Retry(_) | Failure::Reject(_) => false,
            Failure::Unavailable(_) | Failure::Throttled { .. } => true,
            Failure::Unanswered(_) => !self.is_singled_out(),
        }
    }
}

pub(super) fn decide(policy: &RetryPolicy, failure: &Failure, history: History, jitter: f64) -> Decision {
    let probe_delay = policy.probe_delay(history.outage_count);
    match failure {
        Failure::Throttled { retry_after, .. } => {
            Decision::WaitFor(probe_delay.max(MAX_THROTTLE.min(*retry_after)))
        }
        _ if history.excuses(failure) => Decision::WaitFor(probe_delay),
        Failure::Reject(_) => Decision::Fail,
        _ if history.retry_count < policy.max => Decision::RetryIn(policy.delay(history.retry_count, jitter)),
        _ => Decision::Fail,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decision(
        failure: fn(String) -> Failure,
        retry_count: u32,
        outage_count: u32,
        others_passed: bool,
    ) -> Decision {
        let history = History { retry_count, outage_count, others_passed };
        decide(&RetryPolicy::default(), &failure(String::new()), history, 0.0)
    }

    #[test]
    fn the_fourth_error_fails_and_a_rejection_fails_at_once() {
        assert_eq!(decision(Failure::Retry, 2, 0, false), Decision::RetryIn(Duration::from_secs(32)));
        assert_eq!(decision(Failure::Retry, 3, 0, false), Decision::Fail);
        assert_eq!(decision(Failure::Reject, 0, 0, false), Decision::Fail);
    }

    #[test]
    fn an_outage_never_fails_a_delivery() {
        assert_eq!(decision(Failure::Unavailable, 3, 99, true), Decision::WaitFor(Duration::from_secs(10)));
        assert_eq!(decision(Failure::Unanswered, 3, 99, false), Decision::WaitFor(Duration::from_secs(10)));
    }

    #[test]
    fn only_a_repeated_timeout_while_others_pass_spends_a_retry() {
        assert_eq!(decision(Failure::Unanswered, 0, 0, true), Decision::WaitFor(Duration::from_millis(250)));
        assert_eq!(decision(Failure::Unanswered, 0, 1, true), Decision::RetryIn(Duration::from_secs(2)));
    }
}
