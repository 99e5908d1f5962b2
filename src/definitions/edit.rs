//! Adding and changing definitions by API. Each change is a new version.

use std::sync::Arc;
use std::time::Duration;

use chrono::{SecondsFormat, Utc};
use serde::Serialize;
use serde_json::{Value, json};
use sqlx::{PgPool, PgTransaction};

use super::secrets::{self, SIGNING_KEYS};
use super::{Keyring, Reader, Settings, Stored, confine, restore};
use crate::model::{Source, Timestamp};
use crate::outbox::{self, Actor, Error, RetryPolicy};

/// As a webhook's `secret`, this asks for a new one.
pub(crate) const GENERATE: &str = "generate";
const LONGEST_OVERLAP: Duration = Duration::from_secs(30 * 86_400);
const MAX_PREVIOUS_SECRETS: usize = 4;

#[derive(Clone)]
pub(crate) struct Definitions {
    pub pool: PgPool,
    pub keyring: Arc<Keyring>,
}

/// A definition as it now stands.
#[derive(Serialize, utoipa::ToSchema)]
#[schema(as = SavedDefinition)]
pub(crate) struct Saved {
    pub name: String,
    pub version: i32,
    /// With `[hidden]` in place of each secret.
    #[schema(value_type = Object)]
    pub definition: Value,
    /// A signing secret that has just been generated. No other answer holds it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
    /// After going back: which credentials stayed or are in use again, and whether it ended a retirement.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(skip)]
    pub is_new: bool,
}

/// A change that has the lock on all destinations.
struct Edit {
    tx: PgTransaction<'static>,
    current: Option<Stored>,
    /// Whether the destination is retired, if there is one.
    is_retired: Option<bool>,
}

impl Definitions {
    /// Stores a definition, unless it is the one that stands. `based_on` is the version that its author started from.
    pub(crate) async fn put(
        &self,
        name: &str,
        content: Value,
        based_on: Option<i32>,
        by: &Actor,
    ) -> Result<Saved, Error> {
        let content = confine::admit(name, content)?;
        self.begin(name, by).await?.tx.commit().await?;
        confine::check_addresses(&content).await?;
        let edit = self.begin(name, by).await?;
        let version = edit.current.as_ref().map_or(0, |current| current.version);
        if based_on.is_some_and(|based_on| based_on != version) {
            return Err(Error::Conflict(match based_on {
                Some(0) => format!("`name` is taken: there is already a destination named {name}."),
                _ => format!("Somebody has changed {name} meanwhile, to version {version}. Open it again."),
            }));
        }
        let (content, secret) = self.complete(content, edit.current.as_ref())?;
        Ok(Saved { secret, ..self.save(edit, name, &content, by).await? })
    }

    /// Makes a new version of an old one. Its secrets may have been revoked, so the latest ones stay.
    pub(crate) async fn restore(&self, name: &str, version: i32, by: &Actor) -> Result<Saved, Error> {
        let mut edit = self.begin(name, by).await?;
        let old = Stored::read(&mut *edit.tx, name, Some(version)).await?;
        let old =
            old.ok_or_else(|| Error::NotFound(format!("There is no version {version} of {name:?}.")))?;
        let later = old.later(&mut *edit.tx).await?;
        let later = Vec::from_iter(later.iter().map(|later| later.known(&self.keyring)));
        let old = old.whole(&self.keyring)?;
        let content = confine::admit(name, restore::with_latest_secrets(&old, &later))?;
        // This refuses a secret that cannot be had: a file's, or one under another key.
        let content = secrets::keep(content, &Value::Null)?;
        let mut notes = restore::notes(&old, later.first().unwrap_or(&old), &content);
        notes.extend((edit.is_retired == Some(true)).then(|| "It is no longer retired.".to_owned()));
        let note = (!notes.is_empty()).then(|| notes.join(" "));
        Ok(Saved { note, ..self.save(edit, name, &content, by).await? })
    }

    /// Gives a webhook a new signing secret. Those before it go on signing for `overlap`.
    pub(crate) async fn rotate(&self, name: &str, overlap: Duration, by: &Actor) -> Result<Saved, Error> {
        if overlap > LONGEST_OVERLAP {
            return Err(Error::Invalid("`overlap` may be 30 days at most.".into()));
        }
        let edit = self.begin(name, by).await?;
        let current = edit.current.as_ref().ok_or_else(|| Error::no_destination(name))?;
        if current.content["kind"] != "webhook" || current.source != Source::Api {
            return Err(Error::Conflict(
                "Only a webhook that was made by API has a signing secret to rotate.".into(),
            ));
        }
        // Any new version would make it collect events again.
        if edit.is_retired == Some(true) {
            return Err(Error::Conflict(format!(
                "{name} is retired. Define it again before you rotate its secret."
            )));
        }
        let (mut content, secret, now) = (current.whole(&self.keyring)?, new_secret(), Utc::now());
        let until =
            content["previous_secrets_until"].as_str().and_then(|text| text.parse::<Timestamp>().ok());
        let older = content["previous_secrets"].as_array().filter(|_| until.is_none_or(|until| until > now));
        let previous =
            content.get("secret").into_iter().chain(older.into_iter().flatten()).take(MAX_PREVIOUS_SECRETS);
        let previous =
            Some(Vec::from_iter(previous.cloned())).filter(|all| !all.is_empty() && !overlap.is_zero());
        let until = previous.as_ref().map(|_| (now + overlap).to_rfc3339_opts(SecondsFormat::Secs, true));
        for (key, value) in SIGNING_KEYS.into_iter().zip([json!(secret), json!(previous), json!(until)]) {
            content[key] = value;
        }
        Ok(Saved {
            secret: Some(secret),
            ..self.save(edit, name, &confine::admit(name, content)?, by).await?
        })
    }

    /// Puts in the stored secrets that `content` asks to keep, and a signing secret if it asks for one. Gives that too.
    pub(super) fn complete(
        &self,
        mut content: Value,
        current: Option<&Stored>,
    ) -> Result<(Value, Option<String>), Error> {
        if !secrets::masks(&content).is_empty() {
            let stored = current.map(|current| current.whole(&self.keyring)).transpose()?;
            content = secrets::keep(content, &stored.unwrap_or_default())?;
        }
        let secret = (content["secret"] == GENERATE).then(new_secret);
        if let Some(secret) = &secret {
            content["secret"] = json!(secret);
        }
        Ok((content, secret))
    }

    async fn begin(&self, name: &str, by: &Actor) -> Result<Edit, Error> {
        let mut tx = outbox::begin_declaring(&self.pool, by.name()).await?;
        let current = Stored::read(&mut *tx, name, None).await?;
        let state = sqlx::query_as(
            "SELECT retired, kind, EXISTS (SELECT FROM outbox.worker WHERE destination_id = d.id AND leased_until > now())
             FROM outbox.destination AS d WHERE name = $1",
        );
        let state: Option<(bool, String, bool)> = state.bind(name).fetch_optional(&mut *tx).await?;
        let owner = match (&state, current.as_ref().map(|current| current.source)) {
            (Some((_, kind, _)), _) if kind == "handler" => {
                "is a program's own handler, and cannot be defined here."
            }
            (Some((_, _, true)), Some(Source::File)) => {
                "is owned by the config file. Change it there and send SIGHUP, or take it out of the file first."
            }
            (Some((_, _, true)), None) => "is declared by a running program, or by its config file.",
            _ => return Ok(Edit { tx, current, is_retired: state.map(|(is_retired, ..)| is_retired) }),
        };
        Err(Error::Conflict(format!("The destination {name} {owner}")))
    }

    async fn save(&self, edit: Edit, name: &str, content: &Value, by: &Actor) -> Result<Saved, Error> {
        let Edit { mut tx, current, is_retired } = edit;
        let settings = Settings::read(content, Source::Api)?;
        let definition = secrets::split(content, Reader::Editor).0;
        // A mistake in the definition is told before the want of a key.
        let at_rest = self.keyring.protect(name, content);
        let mut destination = settings.build(RetryPolicy::default(), at_rest.as_ref().ok().cloned())?;
        at_rest?;
        let is_same = |current: &Stored| {
            current.source == Source::Api && current.whole(&self.keyring).is_ok_and(|whole| whole == *content)
        };
        match current.filter(|current| is_retired == Some(false) && is_same(current)) {
            Some(current) => destination.version = Some(current.version),
            None => _ = outbox::record_destination(&mut tx, &mut destination, by.name()).await?,
        }
        tx.commit().await?;
        let version = destination.version.unwrap_or_default();
        Ok(Saved {
            name: name.to_owned(),
            version,
            definition,
            secret: None,
            note: None,
            is_new: is_retired.is_none(),
        })
    }
}

fn new_secret() -> String {
    format!("whsec_{}", Keyring::new_key())
}
