use serde_json::Value;
use sqlx::PgTransaction;

use crate::model::{Source, Timestamp};
use crate::outbox::log::{self, Topic};
use crate::outbox::{Actor, Error, audit, backfill};

/// The keys that say which events a destination gets.
const SELECTION: [&str; 4] = ["types", "tenant", "filter", "start_from"];

/// A destination's settings as they are stored. Of its keys, the engine reads `tenant` and `filter`.
#[cfg_attr(not(feature = "ssr"), allow(dead_code))]
pub(crate) struct Definition {
    pub source: Source,
    /// Without its secrets.
    pub content: Value,
    /// Encrypted.
    pub secrets: Option<Vec<u8>>,
    pub start_from: Option<Timestamp>,
    /// Differs whenever events would go somewhere else.
    pub address: String,
}

impl Definition {
    /// Gives its version. A file that says what it said before makes no new one.
    pub(super) async fn store(
        &self,
        tx: &mut PgTransaction<'_>,
        id: i32,
        name: &str,
        actor: &str,
    ) -> Result<i32, Error> {
        let latest = sqlx::query_as(
            "SELECT version, source, content FROM outbox.definition WHERE destination_id = $1 ORDER BY version DESC LIMIT 1",
        );
        let latest: Option<(i32, Source, Value)> = latest.bind(id).fetch_optional(&mut **tx).await?;
        let (last, source, before) = latest.unwrap_or((0, self.source, Value::Null));
        if (source, self.source) == (Source::File, Source::File) && before == self.content {
            return Ok(last);
        }
        let (version, by) = (last + 1, Actor::new(actor));
        let define =
            sqlx::query(include_str!("define.sql")).bind(id).bind(version).bind(actor).bind(self.source);
        define.bind(&self.content).bind(&self.secrets).execute(&mut **tx).await?;
        log::nudge(tx, &[Topic::Definitions as i32]).await?;
        if version > 1 || self.source == Source::Api {
            audit(tx, &by, "destination.define", &format!("destination {name}: version {version}")).await?;
        }
        let has_new_selection = SELECTION.iter().any(|key| before[key] != self.content[key]);
        if let Some(since) = self.start_from.filter(|_| has_new_selection) {
            backfill::request(tx, (id, name), since, false, &by).await?;
        }
        Ok(version)
    }
}
