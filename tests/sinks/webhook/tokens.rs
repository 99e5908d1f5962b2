//! A 403 may refuse the token, or one payload.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use axum::http::StatusCode;
use futures_util::future::join_all;
use sendoff::outbox::{Event, Failure, Sink};
use sendoff::sinks::{OAuth2, WebhookSink};

use super::receiver::{Receiver, Request};
use crate::sinks::rig::PATIENT;

/// Gives out the tokens 1 to `last`, and then fails.
fn issuer(last: usize) -> Receiver {
    let issued = Arc::new(AtomicUsize::new(0));
    Receiver::answering(move |_| {
        let number = issued.fetch_add(1, SeqCst) + 1;
        let status = if number <= last { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE };
        std::future::ready((status, format!(r#"{{"access_token": "{number}"}}"#)))
    })
}

fn forbidding(is_forbidden: fn(&Request) -> bool) -> Receiver {
    Receiver::answering(move |request| {
        std::future::ready(if is_forbidden(&request) { StatusCode::FORBIDDEN } else { StatusCode::OK })
    })
}

fn sink(receiver: &Receiver, issuer: &Receiver) -> WebhookSink {
    let mut config = receiver.config();
    config.oauth2 = Some(OAuth2::new(issuer.config().url, "shop", "secret"));
    WebhookSink::new(&config, PATIENT).unwrap()
}

async fn send(sink: &WebhookSink, payload: &str) -> Result<(), Failure> {
    sink.send(&Event::new("order.placed", None, payload)).await
}

#[tokio::test]
async fn requests_whose_token_draws_a_403_share_one_new_token() {
    let receiver =
        forbidding(|request| request.body == "2" && request.header("authorization") == Some("Bearer 1"));
    let issuer = issuer(usize::MAX);
    let sink = sink(&receiver, &issuer);
    send(&sink, "1").await.unwrap();
    assert_eq!(join_all((0..20).map(|_| send(&sink, "2"))).await, vec![Ok(()); 20]);
    assert_eq!(issuer.requests().len(), 2);
}

#[tokio::test]
async fn forbidden_payload_costs_one_token_request_and_stops_no_other_even_if_that_fails() {
    for (last_token, repeats) in [(usize::MAX, 1), (1, 0)] {
        let (receiver, issuer) = (forbidding(|request| request.body == "2"), issuer(last_token));
        let sink = sink(&receiver, &issuer);
        for _ in 0..10 {
            send(&sink, "1").await.unwrap();
            assert!(matches!(send(&sink, "2").await, Err(Failure::Unanswered(_))));
        }
        assert_eq!((issuer.requests().len(), receiver.requests().len()), (2, 20 + repeats));
    }
}
