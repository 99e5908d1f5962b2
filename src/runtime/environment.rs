//! Secrets that come from the environment or from files.

use std::io::Read;

use anyhow::{Result, anyhow, bail};

const MAX_FILE_BYTES: u64 = 1 << 20;

/// An empty variable counts as one that is not set.
pub(super) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|text| !text.is_empty())
}

/// The variable `name`, or else the file that `{name}_FILE` names.
pub(super) fn variable_or_file(name: &str) -> Result<Option<String>> {
    match (variable(name), variable(&format!("{name}_FILE"))) {
        (Some(_), Some(_)) => bail!("Set either {name} or {name}_FILE, not both."),
        (None, Some(path)) => file(&path).map(Some).map_err(|why| anyhow!("{name}_FILE: {why}")),
        (text, None) => Ok(text),
    }
}

/// Without the byte order mark and the last line break that an editor adds.
pub(super) fn file(path: &str) -> Result<String, String> {
    let text =
        std::fs::File::open(path).and_then(|file| std::io::read_to_string(file.take(MAX_FILE_BYTES + 1)));
    let text = text.map_err(|error| format!("cannot read {path}: {error}"))?;
    match text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']) {
        _ if text.len() as u64 > MAX_FILE_BYTES => Err(format!("the file {path} is over 1 MiB")),
        "" => Err(format!("the file {path} is empty")),
        text => Ok(text.to_owned()),
    }
}
