//! Gets a mail to each recipient, whatever becomes of the others.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use lettre::Address;
use tokio::time::{sleep, timeout};

use super::TIMEOUT;
use super::smtp::Server;

/// The waits before each further try for recipients who were put off. They outlast greylisting.
const RETRY_DELAYS_SECS: [u64; 6] = [1, 10, 60, 300, 900, 3600];

pub(super) struct Recipients {
    server: Server,
    from: Address,
    to: Vec<Address>,
    /// The server's latest answer for each place in `to` that it refuses.
    refused: Mutex<BTreeMap<usize, String>>,
}

/// What came of one session.
struct Round {
    has_reached_any: bool,
    /// The places in `to` of those who are worth another try.
    put_off: Vec<usize>,
}

impl Recipients {
    pub fn new(server: Server, from: Address, to: Vec<Address>) -> Arc<Self> {
        Arc::new(Self { server, from, to, refused: Mutex::default() })
    }

    /// Succeeds once anybody has the mail. Waiting for the rest would hold back the alerts behind it.
    pub async fn send(self: &Arc<Self>, mail: Vec<u8>) -> Result<(), String> {
        let round = self.round(&Vec::from_iter(0..self.to.len()), &mail).await?;
        if !round.has_reached_any {
            return Err(self.refusals().unwrap_or_default());
        }
        if !round.put_off.is_empty() {
            tokio::spawn(self.clone().follow_up(round.put_off, mail));
        }
        Ok(())
    }

    /// Names recipients by their place, since an address is not for everybody to see.
    pub fn refusals(&self) -> Option<String> {
        let refused = self.refused.lock().unwrap();
        let lines =
            refused.iter().map(|(place, answer)| format!("recipient {} of `to`: {answer}", place + 1));
        lines.reduce(|all, next| format!("{all}; {next}")).map(|all| format!("The server refused {all}"))
    }

    async fn follow_up(self: Arc<Self>, mut places: Vec<usize>, mail: Vec<u8>) {
        for delay in RETRY_DELAYS_SECS {
            sleep(Duration::from_secs(delay)).await;
            if let Ok(Ok(round)) = timeout(TIMEOUT, self.round(&places, &mail)).await {
                places = round.put_off;
            }
            if places.is_empty() {
                return;
            }
        }
        tracing::warn!(recipients = places.len(), "gave up mailing an alert to some recipients");
    }

    async fn round(&self, places: &[usize], mail: &[u8]) -> Result<Round, String> {
        let to: Vec<_> = places.iter().map(|&place| self.to[place].clone()).collect();
        let refusals = self.server.send(&self.from, &to, mail).await.map_err(|error| error.to_string())?;
        let mut round = Round { has_reached_any: refusals.iter().any(Option::is_none), put_off: Vec::new() };
        let mut refused = self.refused.lock().unwrap();
        for (&place, refusal) in places.iter().zip(refusals) {
            refused.remove(&place);
            if let Some(refusal) = refusal {
                refused.insert(place, refusal.to_string());
                round.put_off.extend(refusal.is_transient().then_some(place));
            }
        }
        Ok(round)
    }
}
