//! What keeps large files from taking the server's memory and time.

use std::sync::{Arc, Weak};
use std::time::Duration;

use tokio::sync::{Semaphore, SemaphorePermit};

use super::MAX_BYTES;
use crate::outbox::Error;

static ROOM_BYTES: Semaphore = Semaphore::const_new(2 * MAX_BYTES);
const PATIENCE: Duration = Duration::from_secs(10);

/// Waits for room to hold an upload, given its `Content-Length`. Ask before reading it, and keep the permit
/// until it is answered.
pub(crate) async fn room(length: Option<&[u8]>) -> Result<SemaphorePermit<'static>, Error> {
    let stated = length.and_then(|length| str::from_utf8(length).ok()?.parse::<usize>().ok());
    let bytes = stated.unwrap_or(MAX_BYTES).min(MAX_BYTES);
    match tokio::time::timeout(PATIENCE, ROOM_BYTES.acquire_many(bytes as u32)).await {
        Ok(Ok(permit)) => Ok(permit),
        _ => {
            Err(Error::TimedOut("Other large files are being imported. Send this one again shortly.".into()))
        }
    }
}

/// Whoever waits for a file to be read.
pub(crate) struct Asker(Weak<()>);

impl Asker {
    /// Fails once nobody waits.
    pub(crate) fn check(&self) -> Result<(), String> {
        if self.0.strong_count() > 0 { Ok(()) } else { Err("Nobody waits for the file any more.".to_owned()) }
    }
}

/// Runs `read` on a thread of its own. A thread cannot be cancelled, so it has to check on its asker, who is
/// gone when this future is dropped. Gives `None` if it panics.
pub(crate) async fn read_aside<T: Send + 'static>(
    read: impl FnOnce(&Asker) -> T + Send + 'static,
) -> Option<T> {
    let waiting = Arc::new(());
    let asker = Asker(Arc::downgrade(&waiting));
    tokio::task::spawn_blocking(move || read(&asker)).await.ok()
}
