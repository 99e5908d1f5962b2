//! Reads a roster as people save it. An error is a message for the person who has the file open.

mod column;
mod delimited;
mod sheet;
mod workbook;

use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use tokio::io::AsyncReadExt;

pub(crate) const MAX_BYTES: usize = 64 << 20;
const MAX_EMPLOYEES: usize = 300_000;

/// One row of a roster, with its values checked.
#[derive(Debug, PartialEq)]
pub(super) struct Person {
    pub employee_no: String,
    pub name: String,
    pub email: String,
    pub department: String,
    pub is_admin: bool,
}

/// Reads a CSV or xlsx file, whole or not at all.
pub(super) fn read(bytes: &[u8], encoding_name: Option<&str>) -> Result<Vec<Person>, String> {
    let people = match bytes {
        _ if bytes.len() > MAX_BYTES => {
            Err(format!("The file is over the limit of {} MiB.", MAX_BYTES >> 20))
        }
        [] => Err("The file is empty.".to_owned()),
        [b'P', b'K', 3, 4, ..] => workbook::read(bytes),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            Err("The file is an old .xls workbook, or has a password. Save it as plain xlsx or CSV."
                .to_owned())
        }
        _ => delimited::read(bytes, encoding(encoding_name)?),
    }?;
    if people.is_empty() {
        return Err(
            "The roster lists no employees. It is refused, since it would remove everyone.".to_owned()
        );
    }
    Ok(people)
}

pub(super) fn encoding(name: Option<&str>) -> Result<&'static Encoding, String> {
    let Some(name) = name.filter(|name| !name.is_empty()) else { return Ok(UTF_8) };
    Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(|| {
        format!("The encoding {name:?} is not known. Use a name such as utf-8, euc-kr (which covers CP949) or windows-1252.")
    })
}

/// Reads a file up to just past the size limit, which is enough for the roster to be refused.
pub(crate) async fn load(path: &Path) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let read =
        async { tokio::fs::File::open(path).await?.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes).await };
    read.await.map_err(|error| format!("Cannot read {}: {error}.", path.display()))?;
    Ok(bytes)
}
