//! The `[hr]` and `[directory]` tables.

use std::time::Duration;

use serde::Deserialize;
use toml::Spanned;

use super::directory::{self, Remote, Token};
use super::employees::Schedule;
use crate::runtime::application::Setting;
use crate::runtime::document::{Mistake, Table};
use crate::runtime::purge::Retention;
use crate::secret::Secret;

pub(super) const KEYS: &[&str] = &["hr", "directory"];

#[derive(Default)]
pub(super) struct Settings {
    pub schedule: Option<Schedule>,
    /// How long the changes of an import are kept, if not for ever.
    pub retention: Option<Duration>,
    /// Set where the directory is a service of its own.
    pub remote: Option<Remote>,
    /// Whether the directory's inbox is here, and no retention of all inboxes covers it.
    pub purges_inbox: bool,
}

#[derive(Deserialize)]
struct Tables {
    #[serde(default)]
    hr: HrTable,
    directory: Option<Spanned<DirectoryTable>>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct HrTable {
    schedule: Option<Schedule>,
    retention: Option<Retention>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct DirectoryTable {
    url: Secret,
    token: Token,
}

pub(super) fn read(tables: Table<'_>, setting: &Setting) -> Result<Settings, Mistake> {
    let Tables { hr: HrTable { schedule, retention }, directory } = tables.parse()?;
    let remote = directory.map(|table| remote(table, setting)).transpose()?;
    let purges_inbox = remote.is_none() && !setting.has_inbox_retention;
    Ok(Settings { schedule, retention: retention.map(|Retention(age)| age), remote, purges_inbox })
}

fn remote(table: Spanned<DirectoryTable>, setting: &Setting) -> Result<Remote, Mistake> {
    let (span, DirectoryTable { url, token }) = (table.span(), table.into_inner());
    let remote = match setting.destinations.iter().any(|name| name == directory::NAME) {
        true => Remote::new(&url, token),
        false => {
            Err("[directory] needs a destination named \"directory\" that sends it the events".to_owned())
        }
    };
    remote.map_err(|message| Mistake::new(span, message))
}
