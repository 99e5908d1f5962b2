use std::path::Path;

use crate::outbox::Error;

/// Reads the certificates that a `ca_file` setting names, so that a wrong path shows at start-up.
pub(crate) fn read(path: &Path) -> Result<String, Error> {
    let invalid = |problem: String| Error::Invalid(format!("`ca_file` {} {problem}.", path.display()));
    let pem = std::fs::read_to_string(path).map_err(|error| invalid(format!("cannot be read: {error}")))?;
    if !pem.contains("-----BEGIN CERTIFICATE-----") {
        return Err(invalid("holds no PEM certificate".into()));
    }
    Ok(pem)
}
