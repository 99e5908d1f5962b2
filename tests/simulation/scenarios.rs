//! Runs that once failed, as the shrinker left them.

use crate::step::Type::Order;
use crate::step::{Batch, Definition, Name, Step};

pub const ORDERS: Definition =
    Definition { types: &[Order], tenant: None, filter: None, from_earliest: false };

pub fn define(name: Name, definition: Definition) -> Step {
    Step::Define(vec![(name, definition)])
}

pub fn orders(count: usize, keys: usize) -> Step {
    Step::Enqueue(Batch { count, types: &[Order], keys, tenant: None })
}
