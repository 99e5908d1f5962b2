const SENTINEL: u32 = 1;
/// A running check, a repair, and the look for more of either.
const CHECKS: u32 = 3;
const MOST_FOR_REQUESTS: u32 = 12;
const LEAST_FOR_A_RELAY: u32 = 4;

/// The size of each of a server's pools. With the sentinel's connection they add up to `max_connections`
/// at most.
pub(in crate::runtime) struct Budget {
    pub requests: u32,
    pub relay: u32,
    /// For destinations that come later and for backfills, or 0 if they share the relay's. It opens only when used.
    pub annex: u32,
    pub checks: u32,
    pub alerts: u32,
    /// For the applications' background work.
    pub apps: u32,
}

impl Budget {
    /// With everything on, this leaves two each for requests and the relay.
    pub(in crate::runtime) const LEAST: u32 = 12;

    pub(in crate::runtime) fn share(
        max_connections: u32,
        destinations: usize,
        apps: usize,
        has_channels: bool,
    ) -> Self {
        let alerts = 1 + u32::from(has_channels);
        let apps = apps as u32;
        let rest = max_connections - SENTINEL - CHECKS - alerts - apps;
        // A destination polls while it settles, and the router, the leases and the chores share two more.
        let wanted = (2 * destinations as u32 + 2).max(LEAST_FOR_A_RELAY);
        let requests = MOST_FOR_REQUESTS.min(rest / 2);
        let annex = Some((rest - requests).saturating_sub(wanted))
            .filter(|&left| left >= LEAST_FOR_A_RELAY)
            .unwrap_or(0);
        Self { requests, relay: rest - requests - annex, annex, checks: CHECKS, alerts, apps }
    }
}
