//! Files of rows, as people and spreadsheets save them.

mod cell;
mod delimited;
mod room;
mod row;
mod workbook;

use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use tokio::io::AsyncReadExt;

pub(crate) use self::cell::whole_number;
pub(crate) use self::cell::{FORMULA_ERRORS, bare_name, is_rounded, unwrap_number};
pub(crate) use self::delimited::{Delimited, readings};
pub(crate) use self::room::room;
pub(crate) use self::room::{Asker, read_aside};
pub(crate) use self::row::{Row, column_index, letters};
pub(crate) use self::workbook::{Sheet, Workbook};

pub(crate) const MAX_BYTES: usize = 64 << 20;
/// How far down the header is looked for, in rows that are not blank.
pub(crate) const MAX_TITLE_ROWS: usize = 50;

pub(crate) fn encoding(name: Option<&str>) -> Result<&'static Encoding, String> {
    let Some(name) = name.filter(|name| !name.is_empty()) else { return Ok(UTF_8) };
    Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(|| {
        format!("The encoding {name:?} is not known. Use a name such as utf-8, euc-kr (which covers CP949) or windows-1252.")
    })
}

/// Reads a file up to just past the size limit, which is enough for it to be refused.
pub(crate) async fn load(path: &Path) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let read =
        async { tokio::fs::File::open(path).await?.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes).await };
    read.await.map_err(|error| format!("Cannot read {}: {error}.", path.display()))?;
    Ok(bytes)
}
