//! The reconciliation checks. Unlike the ledger, each sees the members too.

mod balances;
mod credits;
mod lots;
mod owners;
mod signups;
mod totals;

use crate::reconcile::Reconciler;

/// Repairs go in this order. An entry starts from the total, a debit draws on the lots, and points must be given
/// before any can be taken back.
pub(super) fn add(reconciler: Reconciler) -> Reconciler {
    let reconciler = reconciler.check(balances::Balances).check(lots::Lots).check(credits::Credits);
    reconciler.check(signups::Signups).check(owners::Owners).check(totals::Totals)
}
