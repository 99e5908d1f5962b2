//! What an erasure would find.

use std::collections::HashSet;

use sqlx::{PgConnection, PgPool};

use super::check_key;
use crate::outbox::inspect::search::unquoted;
use crate::outbox::{Error, log};

/// Checks the key, and has the latest events routed so that [`count_erasable`] finds them.
pub(crate) async fn prepare_count(pool: &PgPool, key: &str) -> Result<(), Error> {
    check_key(key)?;
    log::catch_up(pool).await
}

/// The number of events that erasing a key would cover, and that of its unfinished deliveries.
pub(crate) async fn count_erasable(database: &mut PgConnection, key: &str) -> Result<(i64, i64), Error> {
    Ok(sqlx::query_as(include_str!("count.sql")).bind(key).persistent(false).fetch_one(database).await?)
}

/// The keys that may have been meant: they differ from this one only by letter case, or by spaces, quotes or invisible
/// characters round it. Keys in mixed case are found only by a `thorough` look, which may read much of an index.
pub(crate) async fn lookalikes(
    database: &mut PgConnection,
    key: &str,
    thorough: bool,
) -> Result<Vec<String>, Error> {
    let is_invisible = |c: char| c.is_whitespace() || matches!(c, '\u{200b}'..='\u{200f}' | '\u{feff}');
    let bare = unquoted(key.trim_matches(is_invisible));
    let mut keys =
        vec![bare.clone(), format!("{bare} "), format!(" {bare}"), bare.to_lowercase(), bare.to_uppercase()];
    if thorough {
        let stored = sqlx::query_scalar::<_, String>(include_str!("other_cases.sql")).persistent(false);
        keys.extend(
            stored
                .bind(bare.to_ascii_uppercase())
                .bind(bare.to_ascii_lowercase())
                .fetch_all(database)
                .await?,
        );
    }
    let mut seen = HashSet::from([key.to_owned()]);
    keys.retain(|other| check_key(other).is_ok() && seen.insert(other.clone()));
    Ok(keys)
}
