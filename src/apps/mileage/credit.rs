use serde::Deserialize;
use sqlx::PgTransaction;

use crate::outbox::{Event, Failure, Handler};

pub(super) const SIGNED_UP: &str = "member.signed_up";

#[derive(Deserialize)]
#[serde(expecting = "an object with a member_id")]
struct SignedUp {
    member_id: i64,
}

/// Credits each new member once, by the policy that was in force when they signed up.
pub(super) struct SignupCredit;

impl Handler for SignupCredit {
    async fn handle(&self, tx: &mut PgTransaction<'_>, events: &[Event]) -> Result<(), Failure> {
        let members = events.iter().map(member_of).collect::<Result<Vec<_>, _>>()?;
        // A plan that was cached while the ledger was small would scan it for every row of a later burst.
        sqlx::query("SELECT set_config('enable_seqscan', 'off', true)").execute(&mut **tx).await?;
        let policies = policies_in_force(tx, events).await?;
        lock_accounts(tx, &members).await?;
        sqlx::query(include_str!("credit.sql"))
            .bind(&members)
            .bind(&policies)
            .bind(events.iter().map(|event| event.id.0).collect::<Vec<_>>())
            .execute(&mut **tx)
            .await?;
        Ok(())
    }
}

fn member_of(event: &Event) -> Result<String, Failure> {
    if event.event_type != SIGNED_UP {
        return Err(Failure::Reject(format!("Mileage has no rule for {} events.", event.event_type)));
    }
    Ok(event.parse::<SignedUp>()?.member_id.to_string())
}

/// Finds the id of the policy for each event.
async fn policies_in_force(tx: &mut PgTransaction<'_>, events: &[Event]) -> Result<Vec<i64>, Failure> {
    let policies: Vec<Option<i64>> = sqlx::query_scalar(
        "SELECT (SELECT id FROM mileage.policy
                 WHERE event_type = $1
                   AND in_force_from <= event.at
                   AND (in_force_until IS NULL OR event.at < in_force_until)
                 ORDER BY in_force_from DESC, id DESC
                 LIMIT 1)
         FROM unnest($2::timestamptz[]) WITH ORDINALITY AS event (at, position)
         ORDER BY event.position",
    )
    .bind(SIGNED_UP)
    .bind(events.iter().map(|event| event.created_at).collect::<Vec<_>>())
    .fetch_all(&mut **tx)
    .await?;

    let missing = |event: &Event| {
        let at = event.created_at.format("%F %T UTC");
        Failure::Reject(format!("No mileage policy for {SIGNED_UP} was in force at {at}."))
    };
    policies.into_iter().zip(events).map(|(policy, event)| policy.ok_or_else(|| missing(event))).collect()
}

/// Opens the accounts that are new and locks them all, in sorted order so that relays cannot deadlock.
///
/// It is a statement of its own, so that the next one sees the balances that the locks' last holders left.
async fn lock_accounts(tx: &mut PgTransaction<'_>, members: &[String]) -> sqlx::Result<()> {
    sqlx::query(
        "INSERT INTO mileage.account (member_id)
         SELECT DISTINCT member_id FROM unnest($1::text[]) AS member_id ORDER BY member_id
         ON CONFLICT (member_id) DO UPDATE SET balance = account.balance WHERE false",
    )
    .bind(members)
    .execute(&mut **tx)
    .await?;
    Ok(())
}
