//! The role and the limit that a person's groups earn.

use std::collections::{BTreeMap, BTreeSet};

use super::Refusal;
use crate::model::{Grant, Role, Scope};

pub(crate) struct Groups {
    /// The groups that earn each grant, the widest first.
    pub grants: [(Grant, Vec<String>); 4],
    /// Each of these groups earns a grant, and none that of an admin.
    pub limits: BTreeMap<String, Scope>,
}

pub(super) struct Earned {
    pub grant: Grant,
    pub limit: Option<Scope>,
}

impl Groups {
    /// A group with no limit never lifts another's, since it may be one that everybody is in. Of the limited groups only
    /// those with the widest role count, or that role would reach the deliveries of the others.
    pub(super) fn earned_by(&self, own: &[&str]) -> Result<Earned, Refusal> {
        let is_own = |group: &&String| own.contains(&group.as_str());
        let widest = self.grants.iter().find(|(_, groups)| groups.iter().any(|group| is_own(&group)));
        let grant = widest.ok_or(Refusal::NoGroup)?.0;
        if grant.role == Role::Admin {
            return Ok(Earned { grant, limit: None });
        }
        for (_, groups) in &self.grants {
            let limits =
                Vec::from_iter(groups.iter().filter(is_own).filter_map(|group| self.limits.get(group)));
            if !limits.is_empty() {
                return Ok(Earned { grant, limit: Some(sum(&limits).ok_or(Refusal::LimitsConflict)?) });
            }
        }
        Ok(Earned { grant, limit: None })
    }
}

/// The one limit that covers just what these do, if they differ in nothing but one of the two lists.
fn sum(limits: &[&Scope]) -> Option<Scope> {
    let first = *limits.first()?;
    if limits.iter().any(|limit| limit.tenant != first.tenant) {
        None
    } else if limits.iter().all(|limit| limit.databases == first.databases) {
        Some(Scope { destinations: union(limits.iter().map(|limit| &limit.destinations)), ..first.clone() })
    } else if limits.iter().all(|limit| limit.destinations == first.destinations) {
        Some(Scope { databases: union(limits.iter().map(|limit| &limit.databases)), ..first.clone() })
    } else {
        None
    }
}

/// `None` stands for every name.
fn union<'a>(lists: impl Iterator<Item = &'a Option<Vec<String>>>) -> Option<Vec<String>> {
    let lists: Vec<_> = lists.map(Option::as_ref).collect::<Option<_>>()?;
    Some(Vec::from_iter(BTreeSet::from_iter(lists.into_iter().flatten().cloned())))
}
