//! Picks from a bundle the root that vouches for a server, since sqlx reads only a file's first certificate.
//!
//! This handshake trusts the bundle alone, as libpq does. sqlx's own also trust the system's certificates,
//! and they check the host's name.

use std::net::IpAddr;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use openssl::ssl::{HandshakeError, Ssl, SslContext, SslMethod, SslVerifyMode};
use openssl::x509::{X509, X509VerifyResult};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::{Fault, Identity, Node, fault};

/// PostgreSQL's SSLRequest message: its length, and its code.
const SSL_REQUEST: [u8; 8] = [0, 0, 0, 8, 0x04, 0xd2, 0x16, 0x2f];

pub(super) struct Root {
    pub pem: Vec<u8>,
    /// Whether the chain has a link that only the bundle holds.
    pub lacks_intermediate: bool,
}

/// With no `roots`, the system's stand in.
pub(super) async fn find(
    node: &Node,
    roots: Option<Vec<X509>>,
    identity: Option<Identity>,
    limit: Duration,
) -> Result<Root, Fault> {
    let Some(socket) = ask_for_tls(node, limit).await.map_err(sqlx::Error::Io)? else {
        return Err(fault(anyhow!("the server does not support TLS")));
    };
    let host = node.host().to_owned();
    let shaken = tokio::task::spawn_blocking(move || shake_hands(socket, &host, &context(roots, identity)?));
    shaken.await.map_err(anyhow::Error::from).flatten().map_err(fault)
}

/// Gives a blocking socket, unless the server declines.
async fn ask_for_tls(node: &Node, limit: Duration) -> std::io::Result<Option<std::net::TcpStream>> {
    let mut socket = TcpStream::connect(node.endpoint()).await?;
    socket.write_all(&SSL_REQUEST).await?;
    if socket.read_u8().await? != b'S' {
        return Ok(None);
    }
    let socket = socket.into_std()?;
    socket.set_nonblocking(false)?;
    socket.set_read_timeout(Some(limit))?;
    socket.set_write_timeout(Some(limit))?;
    Ok(Some(socket))
}

fn context(roots: Option<Vec<X509>>, identity: Option<Identity>) -> Result<SslContext> {
    let mut context = SslContext::builder(SslMethod::tls_client())?;
    context.set_verify(SslVerifyMode::PEER);
    match roots {
        Some(roots) => roots.into_iter().try_for_each(|root| context.cert_store_mut().add_cert(root))?,
        None => context.set_default_verify_paths()?,
    }
    // A pooler may end the handshake of a client that shows no certificate.
    if let Some(Identity { chain, key }) = identity {
        context.set_certificate(&chain[0])?;
        chain.into_iter().skip(1).try_for_each(|link| context.add_extra_chain_cert(link))?;
        context.set_private_key(&key).context("sslkey is not the key of sslcert")?;
    }
    Ok(context.build())
}

fn shake_hands(socket: std::net::TcpStream, host: &str, context: &SslContext) -> Result<Root> {
    let mut session = Ssl::new(context)?;
    if host.parse::<IpAddr>().is_err() {
        session.set_hostname(host)?;
    }
    let mut stream = match session.connect(socket) {
        Ok(stream) => stream,
        Err(HandshakeError::Failure(failed)) if failed.ssl().verify_result() != X509VerifyResult::OK => {
            bail!("sslrootcert does not vouch for the server's certificate: {}", failed.ssl().verify_result())
        }
        Err(error) => bail!("the TLS handshake failed: {error}"),
    };
    let chains = stream.ssl().verified_chain().zip(stream.ssl().peer_cert_chain());
    let (verified, sent) = chains.context("the server showed no certificate")?;
    let mut links = verified.iter().rev();
    let pem = links.next().context("the server showed no certificate")?.to_pem()?;
    let lacks_intermediate = links.any(|link| sent.iter().all(|other| other != link));
    stream.shutdown().ok();
    Ok(Root { pem, lacks_intermediate })
}
