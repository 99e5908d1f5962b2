//! Changes that bypass the outbox, as a hasty script would make them, for reconciliation to find.

use sqlx::PgTransaction;

use super::names;
use crate::apps::mileage::members::Applicant;
use crate::outbox::Error;

const WRONG_TOTAL: &str = "
    UPDATE mileage.account SET balance = balance + 250
    WHERE member_id = (SELECT member_id FROM mileage.account ORDER BY random() LIMIT 1)
    RETURNING 'Added 250 points to the total of member ' || member_id || ', with no entry.'";

/// Does each kind of damage that the data allows, and gives a sentence for each.
pub(crate) async fn damage(tx: &mut PgTransaction<'_>) -> Result<Vec<String>, Error> {
    let member =
        Applicant::new(&names::made_up_signup()).map_err(|errors| Error::Invalid(format!("{errors:?}")))?;
    let mut done: Vec<String> = sqlx::query_scalar(
        "INSERT INTO members.member (email, folded_email, name) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING
         RETURNING 'Inserted member ' || id || ' with no event.'",
    )
    .bind(member.email())
    .bind(member.folded_email())
    .bind(member.name())
    .fetch_all(&mut **tx)
    .await?;
    done.extend(sqlx::query_scalar::<_, String>(WRONG_TOTAL).fetch_optional(&mut **tx).await?);
    Ok(done)
}
