use std::io::{IsTerminal, stderr, stdout};
use std::time::Duration;

use nix::sys::signal::{Signal, raise};
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

/// A terminal may send its SIGHUP just before it closes.
const CLOSING_TIME: Duration = Duration::from_secs(1);

/// The token is cancelled at the first SIGINT or SIGTERM. A second one ends the process at once.
pub(crate) fn stop_request() -> std::io::Result<CancellationToken> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let stop = CancellationToken::new();
    let token = stop.clone();
    tokio::spawn(async move {
        loop {
            tokio::select! {
                _ = interrupt.recv() => {}
                _ = terminate.recv() => {}
            }
            if stop.is_cancelled() {
                std::process::exit(130);
            }
            stop.cancel();
        }
    });
    Ok(token)
}

/// For a command that cannot reload its file.
#[cfg(feature = "kafka")]
pub(crate) fn log_hangups() -> std::io::Result<()> {
    let mut hangup = signal(SignalKind::hangup())?;
    tokio::spawn(async move {
        while hangup.recv().await.is_some() {
            tracing::info!("SIGHUP changes nothing; restart to read the config file again");
        }
    });
    Ok(())
}

/// Asks for a stop once the terminal that the process writes to is closed. A demo would otherwise live on
/// unseen, and keep its port, its data directory and its PostgreSQL.
pub(crate) fn stop_with_terminal() -> std::io::Result<()> {
    let has_terminal = || stdout().is_terminal() || stderr().is_terminal();
    if !has_terminal() {
        return Ok(());
    }
    let mut hangup = signal(SignalKind::hangup())?;
    tokio::spawn(async move {
        while has_terminal() {
            hangup.recv().await;
            tokio::time::sleep(CLOSING_TIME).await;
        }
        raise(Signal::SIGTERM).ok();
    });
    Ok(())
}
