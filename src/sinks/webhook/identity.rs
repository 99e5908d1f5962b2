use std::path::PathBuf;

use native_tls::Identity;
use serde::Deserialize;

use crate::outbox::Error;
use crate::secret::Secret;

/// A certificate to show to the server, and its key. Each is PEM, as a file or as text.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as { cert_file = \"...\", key_file = \"...\" }")]
#[non_exhaustive]
pub struct ClientCertificate {
    pub cert_file: Option<PathBuf>,
    pub key_file: Option<PathBuf>,
    pub cert: Option<String>,
    pub key: Option<Secret>,
}

impl ClientCertificate {
    pub(super) fn read(&self) -> Result<Identity, Error> {
        let certificate = pem("cert", self.cert_file.as_ref(), self.cert.as_deref())?;
        let key = pem("key", self.key_file.as_ref(), self.key.as_ref().map(Secret::expose))?;
        #[cfg(feature = "ssr")]
        let key = as_pkcs8(&key, &certificate)?;
        Identity::from_pkcs8(&certificate, &key)
            .map_err(|_| invalid("needs a PEM certificate, and a PKCS#8 key with no password"))
    }
}

fn pem(name: &str, path: Option<&PathBuf>, text: Option<&str>) -> Result<Vec<u8>, Error> {
    match (path, text) {
        (Some(path), None) => {
            std::fs::read(path).map_err(|error| invalid(&format!("cannot read {}: {error}", path.display())))
        }
        (None, Some(text)) => Ok(text.into()),
        _ => Err(invalid(&format!("needs one of {name}_file and {name}"))),
    }
}

/// The server has OpenSSL, which also reads the traditional forms of RSA and EC keys.
#[cfg(feature = "ssr")]
fn as_pkcs8(key: &[u8], certificate: &[u8]) -> Result<Vec<u8>, Error> {
    use openssl::pkey::PKey;
    use openssl::x509::X509;

    // Without a callback, OpenSSL would ask for a password on the terminal.
    let key = PKey::private_key_from_pem_callback(key, |_| Ok(0))
        .map_err(|_| invalid("needs a PEM key with no password"))?;
    let public = X509::from_pem(certificate)
        .and_then(|own| own.public_key())
        .map_err(|_| invalid("needs a PEM certificate"))?;
    let key = key.public_eq(&public).then(|| key.private_key_to_pem_pkcs8().ok()).flatten();
    key.ok_or_else(|| invalid("has a key that is not its certificate's"))
}

fn invalid(problem: &str) -> Error {
    Error::Invalid(format!("`client_certificate` {problem}."))
}
