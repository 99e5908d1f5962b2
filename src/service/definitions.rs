//! Destinations' definitions. Only an admin changes them.

use std::time::Duration;

use serde_json::Value;

use super::Service;
use super::caller::HIDDEN;
use crate::definitions::{self, Definitions, Reader, Saved, Stored};
use crate::model::{Page, PageRequest, Role, Trial, Version};
use crate::outbox::Error;

/// These may name a customer.
const KEYS_WITH_DATA: [&str; 3] = ["filter", "body", "statement"];

impl Service {
    /// Without the secrets that the caller may not see. A destination that a program declares has none.
    pub(crate) async fn definition(&self, name: &str) -> Result<Option<Value>, Error> {
        self.require_destination(name).await?;
        let Some(stored) = Stored::read(&self.pool, name, None).await? else { return Ok(None) };
        let mut content = stored.shown(&self.keyring, self.reader());
        for key in KEYS_WITH_DATA.into_iter().filter(|_| !self.caller.sees_data) {
            content.get_mut(key).into_iter().for_each(|text| *text = HIDDEN.into());
        }
        Ok(Some(content))
    }

    /// What is wrong with the filter or the template of a definition that an earlier release stored.
    pub(crate) async fn definition_mistake(&self, name: &str) -> Result<Option<String>, Error> {
        self.require_destination(name).await?;
        let stored = Stored::read(&self.pool, name, None).await?;
        let mistake = stored.and_then(|stored| definitions::mistake(&stored.content));
        Ok(mistake.map(|why| {
            if self.caller.sees_data { why } else { "Its filter or template has a mistake.".into() }
        }))
    }

    /// Newest first.
    pub(crate) async fn versions(&self, name: &str, page: &PageRequest) -> Result<Page<Version>, Error> {
        self.require_unlimited().and(self.require_data())?;
        self.destination(name).await?;
        definitions::versions(&self.pool, &self.keyring, name, self.reader(), page).await
    }

    /// `based_on` is the version that the author started from, or 0 for a new destination. Another is a conflict.
    pub(crate) async fn define(
        &self,
        name: &str,
        content: Value,
        based_on: Option<i32>,
    ) -> Result<Saved, Error> {
        self.definitions().put(name, content, based_on, &self.admin()?).await
    }

    pub(crate) async fn restore(&self, name: &str, version: i32) -> Result<Saved, Error> {
        self.definitions().restore(name, version, &self.admin()?).await
    }

    pub(crate) async fn rotate_secret(&self, name: &str, overlap: Option<Duration>) -> Result<Saved, Error> {
        self.definitions().rotate(name, overlap.unwrap_or(Duration::from_hours(24)), &self.admin()?).await
    }

    /// Gives the number of versions that have secrets.
    pub(crate) async fn reencrypt_secrets(&self) -> Result<usize, Error> {
        self.definitions().reencrypt(&self.admin()?).await
    }

    pub(crate) fn can_store_secrets(&self) -> bool {
        self.keyring.can_seal()
    }

    pub(crate) async fn preview_definition(&self, name: &str, content: Value) -> Result<Trial, Error> {
        self.require(Role::Admin)?;
        self.definitions().preview(name, content).await
    }

    /// Gives what came of it, in a sentence.
    pub(crate) async fn test_definition(
        &self,
        name: &str,
        content: Value,
    ) -> Result<Result<String, String>, Error> {
        self.require(Role::Admin)?;
        self.definitions().test(name, content).await
    }

    fn reader(&self) -> Reader {
        if self.admin().is_ok() { Reader::Editor } else { Reader::Anyone }
    }

    fn definitions(&self) -> Definitions {
        Definitions { pool: self.pool.clone(), keyring: self.keyring.clone() }
    }
}
