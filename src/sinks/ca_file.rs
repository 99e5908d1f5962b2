use std::path::Path;

use crate::outbox::Error;

/// Reads the certificates that a `ca_file` setting names, so that a wrong path shows at start-up.
pub(crate) fn read(path: &Path) -> Result<String, Error> {
    let invalid = |problem: String| Error::Invalid(format!("`ca_file` {} {problem}.", path.display()));
    let pem = std::fs::read_to_string(path).map_err(|error| invalid(format!("cannot be read: {error}")))?;
    if !has_certificate(&pem) {
        return Err(invalid("holds no PEM certificate".into()));
    }
    Ok(pem)
}

/// The certificates of a sink that has both settings: `ca_file`, and `ca` for the text itself.
pub(super) fn or_text(path: Option<&Path>, text: Option<&str>) -> Result<Option<String>, Error> {
    match (path, text) {
        (Some(_), Some(_)) => Err(Error::Invalid("`ca` cannot stand beside `ca_file`.".into())),
        (_, Some(text)) if !has_certificate(text) => {
            Err(Error::Invalid("`ca` holds no PEM certificate.".into()))
        }
        (Some(path), None) => read(path).map(Some),
        (None, text) => Ok(text.map(str::to_owned)),
    }
}

fn has_certificate(pem: &str) -> bool {
    pem.contains("-----BEGIN CERTIFICATE-----")
}
