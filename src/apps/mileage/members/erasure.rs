//! A privacy request for a member.

use sqlx::PgConnection;

use crate::apps::mileage::model::MemberId;
use crate::model::ErasureScope;

fn member_of(key: &str) -> Option<MemberId> {
    MemberId::of_account(key.strip_prefix("member-")?)
}

/// Adds what [`erase`] would do. Gives whether the key is a member's.
pub(crate) async fn scope(
    database: &mut PgConnection,
    key: &str,
    scope: &mut ErasureScope,
) -> sqlx::Result<bool> {
    let Some(id) = member_of(key) else { return Ok(false) };
    let exists = sqlx::query_scalar("SELECT EXISTS (SELECT FROM members.member WHERE id = $1)");
    let exists = exists.bind(id).fetch_one(database).await?;
    if exists {
        scope
            .erased
            .push(format!("The name and email address of member {id}. The address can sign up again."));
        scope
            .stays
            .push(format!("The id {id}, the time of the signup, and the ledger's entries under that id."));
    }
    Ok(exists)
}

pub(crate) async fn erase(database: &mut PgConnection, key: &str) -> sqlx::Result<()> {
    // The folded address must be unique, and no real one has a space.
    let erase = sqlx::query(
        "UPDATE members.member SET name = '[erased]', email = '[erased]', folded_email = 'erased ' || id WHERE id = $1",
    );
    erase.bind(member_of(key)).execute(database).await.map(drop)
}
