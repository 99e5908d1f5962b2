//! Signup. A member and the event that announces them commit together.

mod applicant;
pub(crate) mod erasure;
mod search;

use std::collections::HashSet;

use serde_json::json;
use sqlx::{PgPool, PgTransaction};

pub(crate) use applicant::Applicant;
pub(crate) use search::search;

use crate::apps::mileage::model::{FieldErrors, Member, MemberId, Signup};
use crate::model::{Page, PageRequest};
use crate::outbox::{self, Keyset, NewEvent, Schema};

#[derive(Debug, thiserror::Error)]
pub(crate) enum SignupError {
    #[error("The signup is not valid.")]
    Invalid(FieldErrors),
    #[error("The email address is taken.")]
    Taken(FieldErrors),
    #[error(transparent)]
    Outbox(#[from] outbox::Error),
}

impl From<sqlx::Error> for SignupError {
    fn from(error: sqlx::Error) -> Self {
        Self::Outbox(error.into())
    }
}

pub(crate) fn schema() -> Schema {
    Schema {
        routines: crate::outbox::routines!("src/apps/mileage/members/routines": "searched", "trigrams"),
        ..Schema::new("members", sqlx::migrate!("src/apps/mileage/migrations/members"))
    }
}

/// The key of every event about this member.
pub(crate) fn event_key(id: MemberId) -> String {
    format!("member-{id}")
}

pub(crate) async fn sign_up(pool: &PgPool, signup: &Signup) -> Result<MemberId, SignupError> {
    let applicant = Applicant::new(signup).map_err(SignupError::Invalid)?;
    let mut tx = pool.begin().await?;
    let admitted = admit(&mut tx, &[applicant]).await?;
    tx.commit().await?;
    admitted.first().copied().ok_or_else(|| {
        let email = Some("Someone has already signed up with this email address.".to_owned());
        SignupError::Taken(FieldErrors { email, name: None })
    })
}

/// Stores a member and a `member.signed_up` event for each applicant whose address is free.
pub(crate) async fn admit(
    tx: &mut PgTransaction<'_>,
    applicants: &[Applicant],
) -> Result<Vec<MemberId>, outbox::Error> {
    let ids: Vec<MemberId> = sqlx::query_scalar(
        "INSERT INTO members.member (email, folded_email, name)
         SELECT * FROM unnest($1::text[], $2::text[], $3::text[])
         ON CONFLICT (folded_email) DO NOTHING
         RETURNING id",
    )
    .bind(applicants.iter().map(Applicant::email).collect::<Vec<_>>())
    .bind(applicants.iter().map(Applicant::folded_email).collect::<Vec<_>>())
    .bind(applicants.iter().map(Applicant::name).collect::<Vec<_>>())
    .fetch_all(&mut **tx)
    .await?;

    let mut events = Vec::with_capacity(ids.len());
    for &id in &ids {
        events.push(NewEvent::new("member.signed_up", &json!({ "member_id": id }))?.key(event_key(id)));
    }
    outbox::enqueue_all(tx, &events).await?;
    Ok(ids)
}

/// Enqueues a member's `member.signed_up` again. It is dated at the signup, so the policy of that time applies.
pub(crate) async fn announce_again(tx: &mut PgTransaction<'_>, id: MemberId) -> sqlx::Result<()> {
    let insert = sqlx::query(
        "INSERT INTO outbox.event (type, key, payload, created_at, deliver_at)
         SELECT 'member.signed_up', $2, $3::json, signed_up_at, clock_timestamp() FROM members.member WHERE id = $1",
    );
    insert
        .bind(id)
        .bind(event_key(id))
        .bind(json!({ "member_id": id }).to_string())
        .execute(&mut **tx)
        .await
        .map(drop)
}

/// Lists members, newest first, without their balances.
pub(crate) async fn list(pool: &PgPool, page: &PageRequest) -> Result<Page<Member>, outbox::Error> {
    let keyset = Keyset::new(page)?;
    let rows: Vec<Member> = sqlx::query_as(
        "SELECT id, email, name, signed_up_at FROM members.member WHERE id < $1 ORDER BY id DESC LIMIT $2",
    )
    .bind(keyset.before)
    .bind(keyset.limit + 1)
    .fetch_all(pool)
    .await?;
    Ok(keyset.page(rows, |member| member.id.0))
}

/// Those of these ids that no member has, and that a later one may be given.
pub(crate) async fn unassigned(pool: &PgPool, ids: &[MemberId]) -> sqlx::Result<HashSet<MemberId>> {
    let select = sqlx::query_scalar(
        "SELECT id FROM unnest($1::bigint[]) AS id WHERE id > (SELECT coalesce(max(id), 0) FROM members.member)",
    );
    let ids: Vec<i64> = ids.iter().map(|id| id.0).collect();
    Ok(select.bind(ids).fetch_all(pool).await?.into_iter().collect())
}

/// Reads one member, without their balance.
pub(crate) async fn find(pool: &PgPool, id: MemberId) -> Result<Member, outbox::Error> {
    sqlx::query_as("SELECT id, email, name, signed_up_at FROM members.member WHERE id = $1")
        .bind(id)
        .fetch_optional(pool)
        .await?
        .ok_or_else(|| outbox::Error::NotFound(format!("There is no member {id}.")))
}
