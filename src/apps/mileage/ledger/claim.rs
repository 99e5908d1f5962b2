//! What an event is due, by the policy that was in force when it was created.

use std::collections::HashMap;

use chrono::TimeDelta;
use serde::Deserialize;
use serde_json::value::RawValue;
use sqlx::PgTransaction;

use super::book::NewEntry;
use super::{MAX_ID_CHARS, SIGNED_UP, amount, check_name};
use crate::apps::mileage::model::OncePer;
use crate::format;
use crate::model::{EventId, Timestamp};

const DATE_IT_BACK: &str = " If the policy is wrong, save a corrected version that is dated back to before this \
    event was created, and then retry. A version that starts now does not apply to it.";

/// A credit that an event asks for. It is paid unless the ledger has its key or its event already.
pub(super) struct Claim {
    pub member: String,
    pub points: i64,
    pub business_key: String,
    pub policy_id: i64,
    pub event_id: EventId,
    pub expires_at: Option<Timestamp>,
    pub once_per: OncePer,
}

impl Claim {
    pub(super) fn entry(&self) -> NewEntry {
        NewEntry {
            points: self.points,
            policy_id: Some(self.policy_id),
            event_id: Some(self.event_id.0),
            expires_at: self.expires_at,
            ..NewEntry::new(&self.member, &self.business_key)
        }
    }
}

pub(super) enum Due {
    Credit(Claim),
    /// With the reason, which holds nothing from the payload.
    Nothing(String),
}

#[derive(Deserialize)]
#[serde(expecting = "an object with a member_id")]
struct SignedUp {
    member_id: i64,
}

/// Every version that is due at some time.
pub(super) struct Rules(Vec<Rule>);

#[derive(sqlx::FromRow)]
struct Rule {
    id: i64,
    name: String,
    event_type: String,
    due_from: Timestamp,
    due_until: Option<Timestamp>,
    member_field: String,
    member_prefix: String,
    points: i64,
    amount_field: Option<String>,
    per_amount: Option<i64>,
    once_per: OncePer,
    reference_field: Option<String>,
    expires_after_days: Option<i32>,
}

impl Rules {
    pub(super) async fn load(tx: &mut PgTransaction<'_>) -> sqlx::Result<Self> {
        let rules = sqlx::query_as(
            "SELECT id, name, event_type, greatest(due_from, 'epoch') AS due_from,
                    nullif(due_until, 'infinity') AS due_until, member_field, member_prefix, points,
                    amount_field, per_amount, once_per, reference_field, expires_after_days
             FROM mileage.policy_due",
        );
        Ok(Self(rules.fetch_all(&mut **tx).await?))
    }

    /// An error says why the payload does not fit its policy.
    pub(super) fn due(
        &self,
        id: EventId,
        event_type: &str,
        at: Timestamp,
        payload: &str,
    ) -> Result<Due, String> {
        let applies = |rule: &&Rule| {
            rule.event_type == event_type && rule.due_from <= at && rule.due_until.is_none_or(|end| at < end)
        };
        let Some(rule) = self.0.iter().find(applies) else {
            return Ok(Due::Nothing(format!(
                "No policy for {event_type} was in force at {}.",
                format::minute(at)
            )));
        };
        // A signup's fields are fixed, so no version could read it otherwise.
        let advice = if event_type == SIGNED_UP { "" } else { DATE_IT_BACK };
        let explain = |fault| format!("For the policy \"{}\": {fault}{advice}", rule.name);
        rule.apply(id, at, payload).map_err(explain)
    }
}

impl Rule {
    fn apply(&self, event_id: EventId, at: Timestamp, payload: &str) -> Result<Due, String> {
        let member = match self.event_type == SIGNED_UP {
            true => serde_json::from_str(payload)
                .map(|SignedUp { member_id }| member_id.to_string())
                .map_err(|error| format!("the payload is not a valid {SIGNED_UP}: {error}."))?,
            false => self.member_prefix.clone() + &id_at(payload, &self.member_field)?,
        };
        check_name("the member's id, with its prefix,", &member, MAX_ID_CHARS)?;
        let points = match self.amount_field.as_ref().zip(self.per_amount) {
            None => self.points,
            Some((path, per_amount)) => {
                let value = field(payload, path)?;
                let text = serde_json::from_str(value).unwrap_or(value);
                match amount::at_rate(text, self.points, per_amount) {
                    Ok(0) => return Ok(Due::Nothing("Its amount rounds down to 0 points.".to_owned())),
                    Ok(points) => points,
                    Err(fault) => return Err(format!("the payload's `{path}` {fault}.")),
                }
            }
        };
        let event_type = &self.event_type;
        let business_key = match (self.once_per, &self.reference_field) {
            _ if event_type == SIGNED_UP => format!("signup:{member}"),
            (OncePer::Member, _) => format!("{event_type}:member:{member}"),
            (OncePer::Event, Some(path)) => format!("{event_type}:ref:{}", id_at(payload, path)?),
            (OncePer::Event, None) => format!("{event_type}:event:{event_id}"),
        };
        let expires_at = self.expires_after_days.map(|days| at + TimeDelta::days(days.into()));
        let (policy_id, once_per) = (self.id, self.once_per);
        Ok(Due::Credit(Claim { member, points, business_key, policy_id, event_id, expires_at, once_per }))
    }
}

/// The JSON text at a dotted path, as the producer wrote it.
fn field<'a>(payload: &'a str, path: &str) -> Result<&'a str, String> {
    let step = |json: &'a str, name: &str| {
        let object: HashMap<String, &RawValue> = serde_json::from_str(json).ok()?;
        Some(object.get(name).copied()?.get())
    };
    path.split('.').try_fold(payload, step).ok_or_else(|| format!("the payload is missing field `{path}`."))
}

/// An id is a string or a whole number, and `42` is the same one as `"42"`.
fn id_at(payload: &str, path: &str) -> Result<String, String> {
    let value = field(payload, path)?;
    let id = match value.strip_prefix('-').unwrap_or(value).bytes().all(|byte| byte.is_ascii_digit()) {
        true => value.to_owned(),
        false => serde_json::from_str(value)
            .map_err(|_| format!("the payload's `{path}` is neither a string nor a whole number."))?,
    };
    check_name("", &id, MAX_ID_CHARS).map_err(|fault| format!("the payload's `{path}`{fault}"))?;
    Ok(id)
}

/// What the ledger already has of a claim.
#[derive(sqlx::FromRow)]
pub(super) struct Known {
    pub has_key: bool,
    pub has_event: bool,
}

pub(super) async fn look_up(tx: &mut PgTransaction<'_>, claims: &[Claim]) -> sqlx::Result<Vec<Known>> {
    sqlx::query_as(include_str!("sql/known.sql"))
        .bind(claims.iter().map(|claim| claim.business_key.as_str()).collect::<Vec<_>>())
        .bind(claims.iter().map(|claim| claim.event_id.0).collect::<Vec<_>>())
        .fetch_all(&mut **tx)
        .await
}
