use std::path::Path;
use std::sync::LazyLock;

use native_tls::{Certificate, Identity, TlsConnector};

use super::answer::root_cause;
use crate::outbox::Error;
use crate::sinks::ca_file;

/// Reading the system's certificates takes a quarter of a second, so all who trust only those share one reading.
static SYSTEM_TLS: LazyLock<native_tls::Result<TlsConnector>> = LazyLock::new(|| connector(Vec::new(), None));

/// Whom a client trusts, who it says that it is, and where it may go.
#[derive(Clone)]
pub(crate) struct Trust {
    pub tls: TlsConnector,
    pub is_guarded: bool,
}

impl Trust {
    /// Trusts the certificates of the setting `ca_file` or `ca` beside the system's.
    pub(crate) fn new(
        ca_file: Option<&Path>,
        ca: Option<&str>,
        identity: Option<Identity>,
        is_guarded: bool,
    ) -> Result<Self, Error> {
        let setting = ca_file.map_or("`ca`".to_owned(), |path| format!("`ca_file` {}", path.display()));
        let certificates = ca_file::or_text(ca_file, ca)?
            .map(|pem| Certificate::stack_from_pem(pem.as_bytes()))
            .transpose()
            .map_err(|_| Error::Invalid(format!("{setting} holds a damaged certificate.")))?;
        let no_tls = |error: &native_tls::Error| {
            Error::Invalid(format!("TLS cannot be set up: {}", root_cause(error)))
        };
        let tls = match (certificates, identity) {
            (None, None) => SYSTEM_TLS.as_ref().map_err(no_tls)?.clone(),
            (certificates, identity) => {
                connector(certificates.unwrap_or_default(), identity).map_err(|error| no_tls(&error))?
            }
        };
        Ok(Self { tls, is_guarded })
    }
}

fn connector(certificates: Vec<Certificate>, identity: Option<Identity>) -> native_tls::Result<TlsConnector> {
    let mut builder = TlsConnector::builder();
    for certificate in certificates {
        builder.add_root_certificate(certificate);
    }
    if let Some(identity) = identity {
        builder.identity(identity);
    }
    builder.request_alpns(&["h2", "http/1.1"]).build()
}
