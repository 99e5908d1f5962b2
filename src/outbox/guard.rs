//! What the relay and the inbox do about a receiver that hangs, panics or hides an error, and about a panic
//! of their own.

use std::panic::AssertUnwindSafe;
use std::time::Duration;

use futures_util::FutureExt;
use sqlx::{AssertSqlSafe, PgTransaction};

use super::{Failure, lane};

/// The statements that begin a handler's transaction, under the usual planner settings. If the handler hangs or its
/// process freezes, PostgreSQL frees its locks soon after `timeout`, though it may always idle for `min_idle`.
pub(crate) fn opening(timeout: Duration, min_idle: Duration) -> AssertSqlSafe<String> {
    const MAX_SETTING: Duration = Duration::from_millis(i32::MAX as u64);
    let limit = timeout.saturating_add(Duration::from_secs(1)).min(MAX_SETTING);
    let settings = format!("SET LOCAL statement_timeout = {}", limit.as_millis());
    lane::opening("READ COMMITTED", limit.max(min_idle), &settings)
}

/// Runs a receiver under a timeout, and turns a panic into a failure.
pub(crate) fn run<T>(
    timeout: Duration,
    receive: impl Future<Output = Result<T, Failure>>,
) -> impl Future<Output = Result<T, Failure>> {
    // As an `async fn` it would hold `receive` twice, for each send in flight.
    tokio::time::timeout(timeout, AssertUnwindSafe(receive).catch_unwind()).map(move |answer| match answer {
        Ok(answer) => answer.unwrap_or_else(|panic| Err(Failure::from_panic(&*panic))),
        Err(_) => Err(Failure::Unanswered(format!("No answer within {timeout:?}."))),
    })
}

/// Runs `statement` after a handler has returned `Ok`, and fails the handler if it left `tx` aborted. A
/// commit reports no error for an aborted transaction, but any other statement does.
pub(crate) async fn after_handler(
    tx: &mut PgTransaction<'_>,
    statement: &'static str,
) -> sqlx::Result<Result<(), Failure>> {
    match sqlx::raw_sql(statement).execute(&mut **tx).await {
        Err(sqlx::Error::Database(error)) if error.code().is_some_and(|code| code == "25P02") => {
            Ok(Err(Failure::Retry("The handler returned Ok after one of its statements had failed.".into())))
        }
        answer => answer.map(|_| Ok(())),
    }
}

/// Runs a loop that the process cannot do without. Tokio would end only its task at a panic, and the rest would go on
/// looking well. A process that ends is started again, and loses nothing.
pub(crate) fn exit_on_panic<T>(work: impl Future<Output = T>) -> impl Future<Output = T> {
    const INTERNAL_ERROR: i32 = 70;
    AssertUnwindSafe(work).catch_unwind().map(|ended| {
        ended.unwrap_or_else(|panic| {
            tracing::error!(error = %Failure::from_panic(&*panic), "a background task failed, so the process ends");
            std::process::exit(INTERNAL_ERROR)
        })
    })
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    #[tokio::test]
    async fn a_panic_in_a_loop_ends_the_process() {
        if std::env::var_os("SENDOFF_TEST_PANIC").is_some() {
            tokio::spawn(super::exit_on_panic(async { panic!("in a loop") })).await.unwrap_err();
            return;
        }
        let mut itself = Command::new(std::env::current_exe().unwrap());
        let ended = itself.arg("a_panic_in_a_loop_ends_the_process").env("SENDOFF_TEST_PANIC", "1").output();
        assert_eq!(ended.unwrap().status.code(), Some(70));
    }
}
