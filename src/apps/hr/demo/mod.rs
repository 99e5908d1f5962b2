//! Rosters to try, and damage for reconciliation to find.

mod damage;
pub(super) mod rosters;

pub(super) use self::damage::damage;
