//! The mileage ledger. Events earn points by policy, and people spend, reverse and adjust them.

mod account;
mod amount;
mod book;
mod claim;
mod credit;
mod draft;
mod expiry;
mod forecast;
mod history;
mod lots;
mod missing;
mod name;
mod owed;
mod past;
mod policy;
mod posting;
mod statement;
mod turn;
mod unearned;

use sqlx::{PgPool, PgTransaction};

pub(crate) use self::account::Refusal;
pub(crate) use self::book::{begin, restore_total};
pub(crate) use self::draft::draft_faults;
pub(crate) use self::expiry::{Expired, expire_due, keep_up};
pub(crate) use self::forecast::{Forecast, Span, forecast};
pub(crate) use self::history::{History, Imported};
pub(crate) use self::lots::{WrongLots, restore_lots, wrong_lots};
pub(crate) use self::missing::{MissingCredit, missing_credits, pay_missing};
pub(crate) use self::name::{MAX_ID_CHARS, check_name};
pub(crate) use self::owed::owed;
pub(crate) use self::policy::{Start, current_versions, end_policy, policies, policy_versions, save_policy};
pub(crate) use self::posting::{LedgerError, Operation, Posted, Posting, post};
pub(crate) use self::statement::{balances, entry, has_account, journal, statement, totals};
pub(crate) use self::turn::turn;
pub(crate) use self::unearned::{effect_of, unearned};
use crate::outbox::{Destination, Schema};

pub(crate) const DESTINATION: &str = "mileage";
const SIGNED_UP: &str = "member.signed_up";

/// A plan that was cached while the ledger was small would scan it for every row of a later burst.
const PIN_PLANS: &str = "SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; SET LOCAL jit = off; \
    SET LOCAL plan_cache_mode = force_generic_plan";

pub(crate) fn schema() -> Schema {
    Schema {
        routines: crate::outbox::routines!("src/apps/mileage/ledger/routines":
            "add_policy_types", "add_to_totals", "keep_waiver", "payload_member", "policy_due", "refuse", "signup_member", "subscribe",
        ),
        first_rows: include_str!("first_rows.sql"),
        ..Schema::new("mileage", sqlx::migrate!("src/apps/mileage/migrations/mileage"))
    }
}

/// The database adds the type of every other policy, whenever this is declared or a policy is saved.
pub(crate) fn destination() -> Destination {
    Destination::handler(DESTINATION, [SIGNED_UP], credit::Credit)
}

/// Readers give up quickly on a locked ledger. If they queued, they would hold the connections that
/// signups need.
async fn snapshot(pool: &PgPool) -> sqlx::Result<PgTransaction<'static>> {
    let begin = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL lock_timeout = '100ms'";
    pool.begin_with(sqlx::AssertSqlSafe(format!("{begin}; {PIN_PLANS}"))).await
}
