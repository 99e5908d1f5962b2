//! What each response means.

use std::convert::Infallible;
use std::time::Duration;

use axum::body::Body;
use axum::http::StatusCode;
use axum::response::{AppendHeaders, Redirect};
use futures_util::{StreamExt, stream};
use sendoff::outbox::{Event, Failure, Sink};
use sendoff::sinks::{WebhookConfig, WebhookSink};

use super::receiver::Receiver;
use crate::sinks::rig::{PATIENT, why_unavailable};

async fn answer_of(receiver: &Receiver) -> Result<(), Failure> {
    receiver.sink().send(&Event::new("order.placed", None, "{}")).await
}

#[tokio::test]
async fn every_status_has_its_class() {
    let receiver = Receiver::answering(async |request| StatusCode::from_bytes(&request.body).unwrap());
    let sink = receiver.sink();
    let classes: [(&str, &[u16]); 5] = [
        ("delivered", &[200, 201, 202, 204, 299]),
        ("unavailable", &[401, 407, 429]),
        ("unanswered", &[403, 502, 503, 504, 520, 521, 522, 523, 524, 525, 526, 530]),
        ("retry", &[408, 425, 500, 501, 507, 599]),
        ("reject", &[301, 304, 400, 404, 405, 409, 410, 413, 422, 600]),
    ];
    for (expected, statuses) in classes {
        for status in statuses {
            let answer = sink.send(&Event::new("order.placed", None, status.to_string())).await;
            let class = match &answer {
                Ok(()) => "delivered",
                Err(Failure::Unavailable(_)) => "unavailable",
                Err(Failure::Unanswered(_)) => "unanswered",
                Err(Failure::Retry(_)) => "retry",
                Err(Failure::Reject(_)) => "reject",
                Err(other) => panic!("{other:?}"),
            };
            assert_eq!(class, expected, "for {status}");
            assert!(answer.err().is_none_or(|failure| failure.to_string().contains(&status.to_string())));
        }
    }
}

#[tokio::test]
async fn redirects_are_not_followed() {
    let elsewhere = Receiver::accepting();
    let url = format!("http://127.0.0.1:{}/", elsewhere.port);
    let receiver = Receiver::answering(move |_| std::future::ready(Redirect::temporary(&url)));
    let reason = "The webhook answered 307 Temporary Redirect, and redirects are not followed.";
    assert_eq!(answer_of(&receiver).await, Err(Failure::Reject(reason.into())));
    assert!(elsewhere.requests().is_empty());
}

#[tokio::test]
async fn retry_after_is_read_as_seconds_or_as_a_date_on_the_receivers_clock() {
    let cases = [
        (429, "120", Some(120)),
        (503, "Sun, 06 Nov 1994 08:50:07 GMT", Some(30)),
        (503, "Sun, 06 Nov 1994 08:00:00 GMT", None),
        (429, "0", None),
        (429, "-5", None),
        (429, "soon", None),
        (400, "120", None),
    ];
    for (status, value, expected) in cases {
        let headers = AppendHeaders([("retry-after", value), ("date", "Sun, 06 Nov 1994 08:49:37 GMT")]);
        let receiver =
            Receiver::answering(move |_| async move { (StatusCode::from_u16(status).unwrap(), headers) });
        let wait = match answer_of(&receiver).await.unwrap_err() {
            Failure::Throttled { retry_after, .. } => Some(retry_after),
            _ => None,
        };
        assert_eq!(wait, expected.map(Duration::from_secs), "for {status} and {value}");
    }
}

#[tokio::test]
async fn endless_response_is_read_only_so_far() {
    let receiver = Receiver::answering(async |_| {
        let chunks = stream::repeat(Ok::<_, Infallible>("x".repeat(1000)));
        (StatusCode::BAD_REQUEST, Body::from_stream(chunks))
    });
    let reason = answer_of(&receiver).await.unwrap_err().to_string();
    assert!(reason.starts_with("The webhook answered 400 Bad Request: xxx"), "{reason}");
    assert!(reason.len() < 17_000);
}

#[tokio::test]
async fn success_whose_body_stalls_is_still_success() {
    let receiver = Receiver::answering(async |_| {
        Body::from_stream(stream::iter([Ok::<_, Infallible>("o")]).chain(stream::pending()))
    });
    assert_eq!(answer_of(&receiver).await, Ok(()));
}

#[tokio::test]
async fn errors_show_no_secret_even_when_the_receiver_echoes_it() {
    let mut receiver = Receiver::answering(async |request| {
        let token = request.header("x-token").unwrap();
        (StatusCode::UNAUTHORIZED, format!("Cannot POST /hooks/hush-path?key=hush-query with {token}"))
    });
    let url = format!("http://ann:hush-password@127.0.0.1:{}/hooks/hush-path?key=hush-query", receiver.port);
    let mut config = WebhookConfig::new(url);
    config.headers.insert("X-Token".into(), "Bearer hush-token".into());
    let sink = || WebhookSink::new(&config, PATIENT).unwrap();

    assert_eq!(
        why_unavailable(&sink()).await,
        "The webhook answered 401 Unauthorized: Cannot POST [hidden]?[hidden] with Bearer [hidden]"
    );
    receiver.stop();
    let reason = why_unavailable(&sink()).await;
    assert!(
        reason.starts_with(&format!("Could not connect to http://127.0.0.1:{}: ", receiver.port)),
        "{reason}"
    );
    assert!(!reason.contains("hush"), "{reason}");
}
