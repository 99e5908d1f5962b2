use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};
use std::time::Duration;

use super::check::{Findings, Traffic};
use super::producers::Transactions;
use super::schedule::Kind;

/// How much longer than the lease a dead relay's work may wait.
const TAKEOVER_ALLOWANCE: Duration = Duration::from_secs(5);
const EXAMPLES: usize = 5;

pub struct Report {
    pub seed: u64,
    pub lease: Duration,
    pub took: Duration,
    pub transactions: Transactions,
    /// The events that were committed before the faults were over.
    pub amid_faults: u64,
    pub faults: BTreeMap<Kind, usize>,
    pub retries: usize,
    pub unprovoked_retries: usize,
    pub operations: BTreeMap<&'static str, usize>,
    /// How long new events took to arrive after each storm, and after each timed death.
    pub recoveries: Vec<Duration>,
    pub resumptions: Vec<Duration>,
    /// What went wrong apart from the five counts.
    pub troubles: Vec<String>,
    pub findings: Findings,
}

impl Report {
    /// Every reason to fail that does not depend on the machine's speed.
    pub fn failures(&self) -> Vec<String> {
        let risen = self.findings.counts().into_iter().filter(|(_, found)| !found.is_empty());
        risen.map(|(name, found)| format!("{} {name}", found.len())).chain(self.troubles.clone()).collect()
    }

    #[cfg_attr(test, allow(dead_code))]
    pub fn slowness(&self) -> Option<String> {
        let longest = self.resumptions.iter().max().filter(|&&longest| longest > self.goal())?;
        Some(format!("delivery took {longest:.1?} to resume after a relay's death"))
    }

    fn goal(&self) -> Duration {
        self.lease + TAKEOVER_ALLOWANCE
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "\nSeed {}, {} s", self.seed, self.took.as_secs())?;

        writeln!(f, "\n{:<26}{:>10}{:>10}{:>10}", "Events", "committed", "arrived", "repeats")?;
        let traffic = &self.findings.traffic;
        for (destination, Traffic { committed, arrived, repeats }) in traffic {
            writeln!(f, "  {:<24}{committed:>10}{arrived:>10}{repeats:>10}", destination.name())?;
        }
        row(f, "all", traffic.values().map(|traffic| traffic.committed).sum())?;
        row(f, "  of those, amid faults", self.amid_faults as usize)?;

        writeln!(f, "\nTransactions")?;
        row(f, "committed", self.transactions.confirmed)?;
        row(f, "rolled back or broken", self.transactions.rolled_back)?;
        row(f, "COMMIT not answered", self.transactions.unanswered)?;
        row(f, "  of those, committed", self.transactions.unanswered_and_committed)?;
        row(f, "held open", self.transactions.long as usize)?;

        writeln!(f, "\nFaults")?;
        self.faults.iter().try_for_each(|(kind, &count)| row(f, kind.name(), count))?;
        row(f, "all", self.faults.values().sum())?;

        writeln!(f, "\nOperations")?;
        self.operations.iter().try_for_each(|(name, &count)| row(f, name, count))?;

        writeln!(f, "\nFAILED, and retried by the operator")?;
        row(f, "refused by the webhook", self.retries - self.unprovoked_retries)?;
        row(f, "for another reason", self.unprovoked_retries)?;

        if let (Some(resumed), Some(recovered)) =
            (self.resumptions.iter().max(), self.recoveries.iter().max())
        {
            let (goal, rounds) = (self.goal(), self.resumptions.len());
            writeln!(f, "\nLongest wait for delivery to resume, of {rounds}")?;
            writeln!(f, "  {:<24}{resumed:>10.1?}  (goal {goal:?})", "after a relay's death")?;
            writeln!(f, "  {:<24}{recovered:>10.1?}", "after a storm")?;
        }

        writeln!(f, "\nFindings")?;
        for (name, found) in self.findings.counts() {
            row(f, name, found.len())?;
            found.iter().take(EXAMPLES).try_for_each(|example| writeln!(f, "      {example}"))?;
        }
        Ok(())
    }
}

fn row(f: &mut Formatter<'_>, label: &str, count: usize) -> fmt::Result {
    writeln!(f, "  {label:<24}{count:>10}")
}
