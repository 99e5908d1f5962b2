//! Gives libpq's TLS parameters their meaning, in the terms that sqlx takes: one root certificate, and a
//! PKCS#8 key.

mod root;

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use openssl::pkey::{PKey, Private};
use openssl::x509::X509;
use sqlx::postgres::{PgConnectOptions, PgSslMode};

use super::locate::Fault;
use super::parameters::Parameters;
use super::url::Node;
use crate::alerts::stall::Stall;

/// The `sslrootcert` that stands for the system's own certificates.
const SYSTEM: &str = "system";

const UNSENT_INTERMEDIATE: &str = "the server does not send its intermediate certificate, and only the root \
    can be taken from sslrootcert. Append the intermediate to the server's ssl_cert_file, or name the bundle \
    in SSL_CERT_FILE and set sslrootcert=system";

/// A certificate or a key is given as a path, or as PEM text.
#[derive(Clone)]
pub(super) struct Tls {
    mode: PgSslMode,
    roots: Option<String>,
    /// The client's certificate and its key.
    identity: Option<(String, String)>,
    key_password: String,
}

struct Identity {
    chain: Vec<X509>,
    key: PKey<Private>,
}

impl Tls {
    pub fn take(parameters: &mut Parameters) -> Result<Self> {
        let is_required = parameters.take_if("requiressl", |value| (value == "1").then_some(())).is_some();
        let default = if is_required { PgSslMode::Require } else { PgSslMode::Prefer };
        let mode = parameters.take("sslmode").map_or(Ok(default), |mode| mode.parse()).map_err(|_| {
            anyhow!("sslmode must be disable, allow, prefer, require, verify-ca or verify-full.")
        })?;
        // Where TLS is optional nothing is verified, so the file is left to be reported.
        let roots = match mode {
            PgSslMode::Allow | PgSslMode::Prefer => {
                parameters.take_if("sslrootcert", |roots| (roots == SYSTEM).then(|| roots.to_owned()))
            }
            _ => parameters.take("sslrootcert"),
        };
        let mode = match (mode, roots.as_deref()) {
            (PgSslMode::Disable, _) => PgSslMode::Disable,
            // Anybody can get a certificate that the system trusts, so only the name tells the server.
            (_, Some(SYSTEM)) => PgSslMode::VerifyFull,
            (PgSslMode::Require, Some(_)) => PgSslMode::VerifyCa,
            (mode, _) => mode,
        };
        // So is a certificate without a key, or the reverse.
        let has_both = parameters.has("sslcert") && parameters.has("sslkey");
        let identity =
            if has_both { parameters.take("sslcert").zip(parameters.take("sslkey")) } else { None };
        Ok(Self { mode, roots, identity, key_password: parameters.take("sslpassword").unwrap_or_default() })
    }

    pub fn has_files(&self) -> bool {
        self.roots.is_some() || self.identity.is_some()
    }

    /// Reads the files as they are now, and gives the options for a node. With them comes the likely
    /// reason, should a handshake fail under them.
    pub async fn prepare(
        &self,
        node: &Node,
        limit: Duration,
    ) -> Result<(PgConnectOptions, Option<&'static str>), Fault> {
        let mode = if node.is_socket() { PgSslMode::Disable } else { self.mode };
        let mut options = node.options.clone().ssl_mode(mode);
        let identity = match (mode, &self.identity) {
            (PgSslMode::Disable, _) | (_, None) => None,
            (_, Some((certificate, key))) => match Identity::read(certificate, key, &self.key_password) {
                Ok(identity) => Some(identity),
                // The server may have no TLS. If it has, sqlx meets the fault and reports it.
                Err(_) if matches!(mode, PgSslMode::Allow | PgSslMode::Prefer) && !is_pem(key) => {
                    return Ok((options.ssl_client_cert(certificate).ssl_client_key(key), None));
                }
                Err(error) => return Err(fault(error)),
            },
        };
        if let Some(identity) = &identity {
            options = identity.add_to(options).map_err(fault)?;
        }
        let (PgSslMode::VerifyCa | PgSslMode::VerifyFull, Some(roots)) = (mode, &self.roots) else {
            return Ok((options, None));
        };
        let roots =
            (roots != SYSTEM).then(|| certificates("sslrootcert", roots)).transpose().map_err(fault)?;
        let root = root::find(node, roots, identity, limit).await?;
        Ok((options.ssl_root_cert_from_pem(root.pem), root.lacks_intermediate.then_some(UNSENT_INTERMEDIATE)))
    }
}

impl Identity {
    fn read(certificate: &str, key: &str, password: &str) -> Result<Self> {
        let (chain, bytes) = (certificates("sslcert", certificate)?, read("sslkey", key)?);
        // Without a password to try, OpenSSL would ask for one on the terminal.
        let key = PKey::private_key_from_pem_callback(&bytes, |buffer| {
            Ok(std::io::Read::read(&mut password.as_bytes(), buffer).unwrap_or(0))
        });
        let key = key.or_else(|_| PKey::private_key_from_der(&bytes)).ok();
        Ok(Self { chain, key: key.context("sslkey holds no private key, or needs another sslpassword")? })
    }

    fn add_to(&self, options: PgConnectOptions) -> Result<PgConnectOptions> {
        let chain =
            self.chain.iter().map(|certificate| certificate.to_pem()).collect::<Result<Vec<_>, _>>()?;
        Ok(options
            .ssl_client_cert_from_pem(chain.concat())
            .ssl_client_key_from_pem(self.key.private_key_to_pem_pkcs8()?))
    }
}

/// Gives one at least.
fn certificates(parameter: &str, source: &str) -> Result<Vec<X509>> {
    let certificates = X509::stack_from_pem(&read(parameter, source)?).ok().filter(|all| !all.is_empty());
    certificates.with_context(|| format!("{parameter} holds no certificate in PEM form"))
}

fn read(parameter: &str, source: &str) -> Result<Vec<u8>> {
    if is_pem(source) {
        return Ok(source.into());
    }
    std::fs::read(source).with_context(|| format!("cannot read {parameter} {source}"))
}

fn is_pem(source: &str) -> bool {
    source.contains("-----BEGIN")
}

fn fault(error: anyhow::Error) -> Fault {
    Fault { stall: Stall::NoTls, text: format!("{error:#}") }
}
