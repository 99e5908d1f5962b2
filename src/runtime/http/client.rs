//! How long a client has kept the server waiting.
//!
//! The clock runs while the server waits for a request, for more of its body, or for the client to read. It
//! stands still while the server works, and starts afresh with each request and after each answer.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

const PATIENCE: Duration = Duration::from_secs(30);
/// A transfer of 500 bytes a second may go on for any time.
const CREDIT_PER_BYTE: Duration = Duration::from_millis(2);
/// A client has this long to say something before it counts as stalled, and a newcomer can take its seat.
const GRACE: Duration = Duration::from_millis(250);

/// The other end of one connection. Each of its requests carries this as an extension.
#[derive(Clone)]
pub(in crate::runtime) struct Client {
    state: Arc<Mutex<State>>,
    dismissed: CancellationToken,
}

struct State {
    /// Requests whose answer is not complete yet.
    answering: u32,
    awaits_body: bool,
    awaits_reader: bool,
    is_known: bool,
    is_stalled: bool,
    waited: Duration,
    counted_at: Instant,
}

impl State {
    fn is_waiting(&self) -> bool {
        self.answering == 0 || self.awaits_body || self.awaits_reader
    }

    fn restart(&mut self) {
        (self.waited, self.is_stalled) = (Duration::ZERO, false);
    }

    fn credit(&mut self, bytes: usize) {
        self.waited = self.waited.saturating_sub(CREDIT_PER_BYTE * bytes.try_into().unwrap_or(u32::MAX));
        self.is_stalled &= self.waited >= GRACE;
    }
}

impl Client {
    pub(super) fn new() -> Self {
        let state = State {
            answering: 0,
            awaits_body: false,
            awaits_reader: false,
            is_known: false,
            is_stalled: false,
            waited: Duration::ZERO,
            counted_at: Instant::now(),
        };
        Self { state: Arc::new(Mutex::new(state)), dismissed: CancellationToken::new() }
    }

    /// Notes that it has shown a valid session or token.
    pub(in crate::runtime) fn recognise(&self) {
        self.state().is_known = true;
    }

    pub(super) fn is_known(&self) -> bool {
        self.state().is_known
    }

    /// How long it has kept the server waiting, if it is stalled.
    pub(super) fn stall(&self) -> Option<Duration> {
        let state = self.state();
        (state.is_stalled && state.is_waiting()).then_some(state.waited)
    }

    /// It is the server's turn until the result is dropped.
    pub(super) fn begin_answer(&self) -> Answering {
        let mut state = self.state();
        state.answering += 1;
        state.restart();
        Answering(self.clone())
    }

    /// Notes a read of the request's body: the bytes that it gave, or `None` if it has to wait.
    pub(super) fn note_read(&self, bytes: Option<usize>) {
        let mut state = self.state();
        state.awaits_body = bytes.is_none();
        // A stranger's body is small, and trickling it must not keep a seat.
        if state.is_known {
            state.credit(bytes.unwrap_or(0));
        }
    }

    /// Notes a write to the connection: the bytes that it took, or `None` if it has to wait.
    pub(super) fn note_write(&self, bytes: Option<usize>) {
        let mut state = self.state();
        state.awaits_reader = bytes.is_none();
        state.credit(bytes.unwrap_or(0));
    }

    pub(super) fn dismiss(&self) {
        self.dismissed.cancel();
    }

    pub(super) fn is_dismissed(&self) -> bool {
        self.dismissed.is_cancelled()
    }

    /// Ends when it is dismissed, or has kept the server waiting too long.
    ///
    /// Poll this in the connection's task, after the connection. Only there is it sure that the client is
    /// silent, and not that a busy server has yet to read what it said.
    pub(super) async fn given_up(&self) {
        let patience_ends = async {
            let mut pause = Some(GRACE);
            while let Some(duration) = pause {
                tokio::time::sleep(duration).await;
                pause = self.check();
            }
        };
        self.dismissed.run_until_cancelled(patience_ends).await;
    }

    /// Gives the time until the next check, or `None` if patience is at its end.
    fn check(&self) -> Option<Duration> {
        let mut state = self.state();
        if !state.is_waiting() {
            return Some(GRACE);
        }
        state.is_stalled = state.waited >= GRACE;
        (state.waited < PATIENCE).then(|| GRACE.checked_sub(state.waited).unwrap_or(GRACE))
    }

    /// Brings the clock up to date first.
    fn state(&self) -> MutexGuard<'_, State> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let now = Instant::now();
        let passed = now - std::mem::replace(&mut state.counted_at, now);
        if state.is_waiting() {
            state.waited += passed;
        }
        state
    }
}

pub(super) struct Answering(Client);

impl Drop for Answering {
    fn drop(&mut self) {
        let mut state = self.0.state();
        state.answering -= 1;
        state.restart();
    }
}
