//! How a relay paces its requests. The times here are lower bounds, which a slow machine only helps.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use axum::response::IntoResponse;
use sendoff::outbox::{NewEvent, RetryPolicy};
use sendoff::sinks::WebhookSink;
use tokio::sync::watch;

use super::receiver::Receiver;
use crate::sinks::rig::{PATIENT, Rig, destination, event};
use crate::support::eventually;

fn unrelated(count: usize) -> impl Iterator<Item = NewEvent> {
    (0..count).map(|n| event(&format!("key-{n}"), n))
}

#[tokio::test]
async fn connections_are_used_again() {
    let receiver = Receiver::accepting();
    let rig = Rig::new(receiver.sink()).await;
    rig.enqueue((0..100).map(|n| event("k", n))).await;
    rig.settled(100, 0).await;

    // A send can begin just before the last one's connection is back in the pool.
    let connections: HashSet<_> = receiver.requests().iter().map(|request| request.peer).collect();
    assert!(connections.len() <= 5, "{} connections", connections.len());
}

#[tokio::test]
async fn concurrency_is_reached_and_never_passed() {
    let (load, seen) = watch::channel((0, 0));
    let receiver = Receiver::answering(move |_| {
        let load = load.clone();
        async move {
            load.send_modify(|(now, peak)| (*now, *peak) = (*now + 1, (*now + 1).max(*peak)));
            load.subscribe().wait_for(|(_, peak)| *peak >= 4).await.unwrap();
            tokio::time::sleep(Duration::from_millis(20)).await;
            load.send_modify(|(now, _)| *now -= 1);
        }
    });
    let rig = Rig::with([destination("out", receiver.sink(), PATIENT).concurrency(4)]).await;
    rig.enqueue(unrelated(40)).await;
    rig.settled(40, 0).await;
    assert_eq!(*seen.borrow(), (0, 4));
}

#[tokio::test]
async fn rate_limit_spreads_a_burst() {
    let receiver = Receiver::accepting();
    let rig = Rig::with([destination("out", receiver.sink(), PATIENT).rate_limit(20.0)]).await;
    let start = Instant::now();
    rig.enqueue(unrelated(61)).await;
    rig.settled(61, 0).await;
    assert!(start.elapsed() >= Duration::from_secs(2));
}

#[tokio::test]
async fn retry_after_holds_the_destination_back_and_spends_nothing() {
    let times = Arc::new(Mutex::new(Vec::new()));
    let log = times.clone();
    let receiver = Receiver::answering(move |_| {
        let mut log = log.lock().unwrap();
        log.push(Instant::now());
        let throttled = (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "2")]);
        std::future::ready(if log.len() == 1 { throttled.into_response() } else { ().into_response() })
    });
    let rig = Rig::with([destination("out", receiver.sink(), PATIENT).concurrency(1)]).await;
    rig.enqueue(unrelated(3)).await;
    rig.settled(3, 0).await;

    let times = times.lock().unwrap();
    assert_eq!(times.len(), 4);
    assert!(times[1] - times[0] >= Duration::from_secs(2));
}

#[tokio::test]
async fn server_error_gets_four_attempts_and_shows_the_response() {
    let receiver = Receiver::answering(async |_| (StatusCode::INTERNAL_SERVER_ERROR, "No such\r\ncustomer"));
    let retry = RetryPolicy { first_delay: Duration::from_millis(5), ..Default::default() };
    let rig = Rig::with([destination("out", receiver.sink(), PATIENT).retry(retry)]).await;
    let ids = rig.enqueue(unrelated(1)).await;
    rig.settled(0, 1).await;
    assert_eq!(receiver.requests().len(), 4);
    assert_eq!(
        rig.refusal_of(ids[0]).await,
        "The webhook answered 500 Internal Server Error: No such customer"
    );
}

#[tokio::test]
async fn receiver_that_never_answers_times_out_and_holds_nothing_up() {
    let silent = || Receiver::answering(|_| std::future::pending::<()>());
    let (healthy, timing_out, hanging) = (Receiver::accepting(), silent(), silent());
    let with_timeout = |name, receiver: &Receiver, timeout| {
        destination(name, WebhookSink::new(&receiver.config(), timeout).unwrap(), timeout)
    };
    let rig = Rig::with([
        with_timeout("healthy", &healthy, PATIENT),
        with_timeout("timing-out", &timing_out, Duration::from_millis(300)),
        with_timeout("hanging", &hanging, Duration::from_secs(3600)),
    ])
    .await;
    rig.enqueue(unrelated(5)).await;
    eventually("five requests hang", async || hanging.requests().len() == 5).await;
    let hung_since = chrono::Utc::now().to_rfc3339();

    rig.outage("").await;
    rig.enqueue(unrelated(5)).await;
    rig.settled(10, 0).await;
    assert_eq!(healthy.requests().len(), 10);
    let open = format!(
        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND xact_start < '{hung_since}'"
    );
    eventually("no transaction is as old as those requests", async || rig.database.count(&open).await == 0)
        .await;
    assert_eq!(hanging.requests().len(), 5);
}
