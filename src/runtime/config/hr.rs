//! The `[hr]` and `[directory]` tables.

use serde::Deserialize;
use toml::Spanned;

use super::Wired;
use super::document::Mistake;
use crate::apps::directory::{Remote, Token};
use crate::apps::hr::Schedule;
use crate::sinks::Secret;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct HrTable {
    schedule: Schedule,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct DirectoryTable {
    url: Secret,
    token: Token,
}

pub(super) fn schedule(table: Option<Spanned<HrTable>>, is_on: bool) -> Result<Option<Schedule>, Mistake> {
    match table {
        Some(table) if !is_on => Err(Mistake::new(table.span(), "[hr.schedule] needs \"hr\" in `apps`")),
        table => Ok(table.map(|table| table.into_inner().schedule)),
    }
}

pub(super) fn remote_directory(
    table: Option<Spanned<DirectoryTable>>,
    is_on: bool,
    destinations: &[Wired],
) -> Result<Option<Remote>, Mistake> {
    let Some(table) = table else { return Ok(None) };
    let (span, DirectoryTable { url, token }) = (table.span(), table.into_inner());
    let is_fed = destinations.iter().any(|wired| wired.destination.name() == crate::apps::directory::NAME);
    let remote = match (is_on, is_fed) {
        (false, _) => Err("[directory] needs \"hr\" in `apps`".to_owned()),
        (_, false) => {
            Err("[directory] needs a destination named \"directory\" that sends it the events".to_owned())
        }
        _ => Remote::new(&url, token),
    };
    remote.map(Some).map_err(|message| Mistake::new(span, message))
}
