use std::time::Duration;

/// How often, and how soon, a failed attempt is repeated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RetryPolicy {
    /// Automatic retries before a delivery is FAILED. The default of 3 makes four attempts.
    pub max: u32,
    /// The wait before the first retry, 2 s by default. Each later one is four times as long, and all are
    /// shortened at random by up to a quarter.
    pub first_delay: Duration,
    /// The longest wait, 5 minutes by default.
    pub max_delay: Duration,
}

impl Default for RetryPolicy {
    fn default() -> Self {
        Self { max: 3, first_delay: Duration::from_secs(2), max_delay: Duration::from_secs(300) }
    }
}

impl RetryPolicy {
    /// The misses after which a stuck delivery has no rest. They take about 16 s.
    pub(crate) const QUICK_MISSES: u32 = 7;
    /// The misses after which its rest is longest.
    pub(crate) const SLOWEST_MISSES: u32 = 12;

    /// The wait after a failure when `retry_count` retries have been spent. `jitter` lies in `0.0..1.0`.
    pub(crate) fn delay(&self, retry_count: u32, jitter: f64) -> Duration {
        let full = self.first_delay.saturating_mul(4_u32.saturating_pow(retry_count));
        full.min(self.max_delay.max(self.first_delay)).mul_f64(1.0 - jitter / 4.0)
    }

    /// The wait before trying an unavailable destination again, after `probes` earlier tries.
    pub(crate) fn probe_delay(&self, probes: u32) -> Duration {
        let first = self.first_delay.clamp(Duration::from_millis(10), Duration::from_millis(250));
        let longest = self.max_delay.clamp(first, Duration::from_secs(10));
        first.saturating_mul(2_u32.saturating_pow(probes)).min(longest)
    }

    /// How long a stuck delivery is left alone once it is due, after `misses` attempts. A miss may still have had an
    /// effect, such as a copy in each queue of an exchange but the full one, so repeats slow down to one in 5 minutes.
    pub(crate) fn stuck_rest(&self, misses: u32) -> Duration {
        let doublings = misses.saturating_sub(Self::QUICK_MISSES);
        self.probe_delay(u32::MAX) * (2_u32.saturating_pow(doublings).min(30) - 1)
    }

    /// How soon after a delivery has missed so often a stuck one is tried without its rest, to see if the outage is
    /// over. That is 10 s, and a minute once the same few deliveries have been tried for 40 minutes.
    pub(crate) fn early_probe_delay(&self, misses: u32) -> Duration {
        self.probe_delay(u32::MAX) * (misses / 15).clamp(1, 6)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn delays_grow_fourfold_up_to_the_cap() {
        let secs = |count, jitter| RetryPolicy::default().delay(count, jitter).as_secs_f64();
        assert_eq!(
            [0, 1, 2, 3, 4, 1000].map(|count| secs(count, 0.0)),
            [2.0, 8.0, 32.0, 128.0, 300.0, 300.0]
        );
        assert_eq!(secs(1, 1.0), 6.0);
    }

    #[test]
    fn repeats_of_a_stuck_delivery_slow_down_to_one_in_five_minutes() {
        let policy = RetryPolicy::default();
        let secs = |misses| (policy.probe_delay(misses - 1) + policy.stuck_rest(misses)).as_secs();
        assert_eq!([6, 7, 8, 9, 10, 11, 12, 1000].map(secs), [8, 10, 20, 40, 80, 160, 300, 300]);
        assert_eq!(policy.stuck_rest(RetryPolicy::SLOWEST_MISSES), policy.stuck_rest(u32::MAX));
        assert_eq!(
            [1, 29, 30, 90, 1000].map(|misses| policy.early_probe_delay(misses).as_secs()),
            [10, 10, 20, 60, 60]
        );
    }

    #[test]
    fn probes_slow_down_to_one_in_ten_seconds() {
        let millis = |probes| RetryPolicy::default().probe_delay(probes).as_millis();
        assert_eq!([0, 1, 5, 6, 1000].map(millis), [250, 500, 8000, 10_000, 10_000]);
    }
}
