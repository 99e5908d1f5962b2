//! Taking webhooks' addresses out of the errors that earlier releases stored.
//!
//! A migration cannot do that: it has neither the key nor the configuration file. It lists the destinations instead.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;

use super::address::HIDDEN;
use super::{Definitions, Stored};
use crate::outbox::{self, Error};
use crate::sinks::Hidden;

impl Definitions {
    /// `of_file` has the configuration file's destinations. One whose address this instance does not know stays listed.
    pub(crate) async fn redact_old_errors(&self, of_file: &[Value]) -> Result<(), Error> {
        let versions = sqlx::query_as(
            "SELECT name, definition.* FROM outbox.unredacted_destination
             JOIN outbox.destination ON id = destination_id JOIN outbox.definition USING (destination_id)",
        );
        let versions: Vec<Stored> = versions.fetch_all(&self.pool).await?;
        let mut urls = HashMap::<i32, BTreeSet<String>>::new();
        for stored in &versions {
            let known = stored.known(&self.keyring);
            let definitions = of_file.iter().filter(|table| table["name"] == stored.name).chain([&known]);
            for url in definitions.filter_map(|it| it["url"].as_str()).filter(|url| !url.contains(HIDDEN)) {
                urls.entry(stored.destination_id).or_default().insert(url.to_owned());
            }
        }
        if urls.is_empty() {
            return Ok(());
        }
        let hidden: HashMap<i32, Vec<Hidden>> = urls
            .iter()
            .map(|(&id, urls)| (id, urls.iter().filter_map(|url| Hidden::in_url(url)).collect()))
            .collect();
        let redact = |destination_id, error: &str| {
            // What follows the colon is the response's body.
            let (status, body) =
                error.split_once(": ").filter(|_| error.starts_with("The webhook answered"))?;
            let body =
                hidden.get(&destination_id)?.iter().fold(body.to_owned(), |body, it| it.remove_from(body));
            Some(format!("{status}: {body}"))
        };
        outbox::rewrite_errors(&self.pool, redact).await?;
        let done = sqlx::query("DELETE FROM outbox.unredacted_destination WHERE destination_id = ANY ($1)");
        done.bind(Vec::from_iter(urls.into_keys())).execute(&self.pool).await?;
        Ok(())
    }
}
