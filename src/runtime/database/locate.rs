//! Finds the node to use among those that the URL names.

use std::time::Duration;

use sqlx::postgres::{PgConnectOptions, PgSslMode};
use sqlx::{ConnectOptions, Connection, Executor, PgConnection, Row};
use tokio::time::timeout;

use super::url::{Node, Target};
use crate::alerts::stall::Stall;
use crate::outbox::Error;

pub(super) struct Found {
    pub connection: PgConnection,
    /// What the connection was made with.
    pub options: PgConnectOptions,
    pub node: Node,
    pub is_read_only: bool,
}

/// Why the database cannot be used.
pub(in crate::runtime) struct Fault {
    pub stall: Stall,
    /// For the log and the terminal.
    pub text: String,
}

impl Fault {
    pub fn silence(limit: Duration) -> Self {
        Self { stall: Stall::Unreachable, text: format!("no answer within {} s", limit.as_secs()) }
    }
}

impl From<sqlx::Error> for Fault {
    fn from(error: sqlx::Error) -> Self {
        let stall = Stall::of(&error).unwrap_or(Stall::Unreachable);
        let text = match error {
            sqlx::Error::Io(cause) => cause.to_string(),
            error => Error::from(error).to_string(),
        };
        Self { stall, text }
    }
}

/// Gives the first node that takes writes, or else the first that answers.
pub(super) async fn find(target: &Target) -> Result<Found, Fault> {
    let (mut read_only, mut stall, mut reasons) = (None, Stall::Unreachable, Vec::new());
    for node in &target.nodes {
        let visited = timeout(target.login_limit, visit(target, node)).await;
        match visited.unwrap_or_else(|_| Err(Fault::silence(target.login_limit))) {
            Ok(found) if !found.is_read_only => {
                if let Some(Found { connection, .. }) = read_only {
                    connection.close().await.ok();
                }
                return Ok(found);
            }
            Ok(found) if read_only.is_none() => read_only = Some(found),
            Ok(found) => drop(found.connection.close().await),
            Err(fault) => {
                // A node that answers says more than one that does not.
                stall = if stall == Stall::Unreachable { fault.stall } else { stall };
                reasons.push(format!("{}: {}", node.address(), fault.text));
            }
        }
    }
    read_only.ok_or_else(|| Fault { stall, text: reasons.join("; or at ") })
}

async fn visit(target: &Target, node: &Node) -> Result<Found, Fault> {
    let (mut options, advice) = target.tls.prepare(node, target.login_limit).await?;
    let mut connected = options.connect().await;
    // sqlx takes `allow` for `disable`.
    if matches!((&connected, options.get_ssl_mode()), (Err(sqlx::Error::Database(_)), PgSslMode::Allow)) {
        options = options.ssl_mode(PgSslMode::Prefer);
        connected = options.connect().await;
    }
    let mut connection = connected.map_err(|error| match (Fault::from(error), advice) {
        (Fault { stall: Stall::NoTls, .. }, Some(advice)) => {
            Fault { stall: Stall::NoTls, text: advice.into() }
        }
        (fault, _) => fault,
    })?;
    target.owner.claim(&mut connection).await?;
    let is_read_only = is_read_only(&mut connection).await?;
    Ok(Found { connection, options, node: node.clone(), is_read_only })
}

/// This is so on a standby, and under `default_transaction_read_only`.
pub(super) async fn is_read_only(connection: &mut PgConnection) -> sqlx::Result<bool> {
    Ok(connection.fetch_one("SHOW transaction_read_only").await?.try_get::<&str, _>(0)? == "on")
}
