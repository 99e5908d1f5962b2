//! Made-up members, and damage for reconciliation to find.

mod damage;
mod generator;
mod names;

pub(super) use self::damage::damage;
pub(super) use self::generator::Generator;
