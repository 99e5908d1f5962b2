use std::io::Write;
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;

use anyhow::{Context, Result};
use reqwest::Url;

use super::private_file;
use crate::definitions::Keyring;

pub(super) const USER: &str = "sendoff";
const SECRET_KEY: &str = "secret-key";

/// How to get in. PostgreSQL listens on loopback TCP alone, since a socket's path has a length limit and
/// has to be reachable by both users. The password keeps other local users out.
#[derive(Clone)]
pub(super) struct Credentials {
    pub password: String,
    pub port: u16,
}

/// The URL that the latest run in `dir` used.
pub(in crate::runtime) fn recorded_url(dir: &Path) -> Result<String> {
    Ok(Credentials::load(dir)?.url())
}

pub(super) fn make_secret_key(dir: &Path) -> Result<()> {
    if secret_key(dir)?.is_some() { Ok(()) } else { store(dir, SECRET_KEY, &Keyring::new_key()) }
}

pub(in crate::runtime) fn secret_key(dir: &Path) -> Result<Option<String>> {
    let path = dir.join(SECRET_KEY);
    let key = path.exists().then(|| std::fs::read_to_string(&path));
    key.transpose().with_context(|| format!("cannot read {}", path.display()))
}

/// A crash half way through writing would lose the only copy.
fn store(dir: &Path, name: &str, line: &str) -> Result<()> {
    let draft = dir.join(format!("{name}.new"));
    let mut file = private_file().write(true).truncate(true).open(&draft)?;
    writeln!(file, "{line}")?;
    file.sync_all()?;
    Ok(std::fs::rename(draft, dir.join(name))?)
}

impl Credentials {
    pub(super) fn random() -> Result<Self> {
        Self { password: format!("{:032x}", rand::random::<u128>()), port: 0 }.on_a_free_port()
    }

    pub(super) fn load(dir: &Path) -> Result<Self> {
        let path = dir.join("url");
        let text = std::fs::read_to_string(&path)
            .with_context(|| format!("cannot read the password from {}", path.display()))?;
        let parts = |url: Url| Some(Self { password: url.password()?.to_owned(), port: url.port()? });
        Url::parse(&text).ok().and_then(parts).with_context(|| format!("{} is damaged", path.display()))
    }

    /// Keeps the port if it is free, so that saved URLs go on working.
    pub(super) fn on_a_free_port(self) -> Result<Self> {
        let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let port = bind(self.port).or_else(|_| bind(0))?.local_addr()?.port();
        Ok(Self { port, ..self })
    }

    pub(super) fn save(&self, dir: &Path) -> Result<()> {
        let pgpass = format!("127.0.0.1:*:*:{USER}:{}", self.password);
        store(dir, "url", &self.url())?;
        store(dir, "pgpass", &pgpass)
    }

    pub(super) fn url(&self) -> String {
        format!("postgres://{USER}:{}@127.0.0.1:{}/postgres?sslmode=disable", self.password, self.port)
    }

    /// The password stays in its file, out of the terminal and the process list.
    pub(super) fn psql_command(&self, dir: &Path) -> String {
        let pgpass = dir.join("pgpass").display().to_string().replace('\'', r"'\''");
        format!("PGPASSFILE='{pgpass}' psql -h 127.0.0.1 -p {} -U {USER} postgres", self.port)
    }
}
