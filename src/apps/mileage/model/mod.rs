mod ledger;
mod member;
#[cfg(any(feature = "ssr", feature = "hydrate"))]
mod owed;
mod policy;

pub use self::ledger::{
    Earning, EntryKind, Expiring, HistoryImport, LedgerEntry, Mileage, MileageTotals, Owed, Unearned,
};
pub use self::member::{FieldErrors, Member, MemberId, Signup};
pub use self::policy::{OncePer, Policy, PolicyDraft};
