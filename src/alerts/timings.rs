use std::time::Duration;

/// When incidents open, remind and close.
#[derive(Clone, Copy)]
pub(crate) struct Timings {
    pub check_every: Duration,
    /// How long a destination or the database may be down before anyone is told.
    pub down_after: Duration,
    pub backlog_after: Duration,
    /// How long nothing must be wrong before an incident is resolved.
    pub recover_after: Duration,
    pub remind_after: Duration,
    pub reminders: u32,
}

impl Default for Timings {
    fn default() -> Self {
        Self {
            check_every: Duration::from_secs(5),
            down_after: Duration::from_secs(15),
            backlog_after: Duration::from_secs(300),
            recover_after: Duration::from_secs(20),
            remind_after: Duration::from_secs(3600),
            reminders: 3,
        }
    }
}

impl Timings {
    pub(crate) fn demo() -> Self {
        Self {
            check_every: Duration::from_secs(1),
            down_after: Duration::from_secs(3),
            backlog_after: Duration::from_secs(60),
            recover_after: Duration::from_secs(3),
            ..Self::default()
        }
    }

    /// Whether another reminder is due, after `sent` of them and this long a silence. Each silence is four
    /// times the one before.
    pub(super) fn is_reminder_due(&self, sent: u32, silence: Duration) -> bool {
        sent < self.reminders && silence >= self.remind_after.saturating_mul(4_u32.saturating_pow(sent))
    }
}
