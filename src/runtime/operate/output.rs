//! What commands print. Stored text is a stranger's, so none of it reaches the terminal unescaped.

use chrono::{FixedOffset, SecondsFormat};
use clap::Args;
use serde::Serialize;

use super::zone;
use crate::model::{PageRequest, TimeZone, Timestamp};
use crate::runtime::terminal::say;

#[derive(Clone, Copy)]
pub(crate) struct Output {
    pub is_json: bool,
}

impl Output {
    /// Prints `value` as one line of JSON, or else `lines` for a person.
    pub(crate) fn print(self, value: &impl Serialize, lines: impl IntoIterator<Item = String>) {
        if self.is_json {
            say(printable(&serde_json::to_string(value).expect("it is plain data")));
        } else {
            lines.into_iter().for_each(|line| say(printable(&line)));
        }
    }
}

#[derive(Args)]
pub(super) struct Paging {
    /// The most to list, up to 1000
    #[arg(long, default_value_t = 50)]
    limit: u32,
    /// Go on where an earlier list ended
    #[arg(long)]
    cursor: Option<String>,
}

impl Paging {
    /// The line that ends a page, unless it is the last.
    pub(super) fn more(next_cursor: Option<&str>) -> Option<String> {
        next_cursor.map(|cursor| format!("There are more. Add --cursor {cursor}"))
    }
}

impl From<Paging> for PageRequest {
    fn from(Paging { limit, cursor }: Paging) -> Self {
        Self { limit: Some(limit), cursor }
    }
}

/// Escapes the characters that steer a terminal or turn text round. JSON stays JSON with the same meaning.
fn printable(text: &str) -> String {
    let escape =
        |c: char| match c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            true => format!("\\u{:04x}", u32::from(c)),
            false => c.to_string(),
        };
    text.chars().map(escape).collect()
}

/// Lines up columns under their titles.
pub(super) fn table<const N: usize>(
    titles: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> Vec<String> {
    let rows = [titles.map(str::to_owned)].into_iter().chain(rows);
    let rows: Vec<[String; N]> = rows.map(|row| row.map(|cell| printable(&cell))).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let cells: Vec<_> = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        cells.join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

pub(super) fn time(at: impl Into<Option<Timestamp>>) -> String {
    let local = |at: Timestamp| {
        let offset = FixedOffset::east_opt(zone::for_showing().offset(at).num_seconds() as i32)?;
        Some(at.with_timezone(&offset).to_rfc3339_opts(SecondsFormat::Secs, true))
    };
    or_dash(at.into().and_then(local))
}

pub(super) fn or_dash(value: Option<impl ToString>) -> String {
    value.map_or("-".to_owned(), |value| value.to_string())
}

/// The word that the API has for a value.
pub(super) fn word(value: &serde_json::Value) -> String {
    or_dash(value.as_str())
}
