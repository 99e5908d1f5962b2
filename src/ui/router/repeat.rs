//! A double click on a plain form acts once.
//!
//! The browser abandons its first post and sends the same again, so the second gets the answer to the first.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use axum::body::{Body, Bytes, to_bytes};
use axum::extract::Request;
use axum::http::{Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use sha2::{Digest, Sha256};

use crate::model::Place;
use crate::service::Service;

const DOUBLE_CLICK: Duration = Duration::from_millis(500);
/// An answer may hold a new token's secret, so it is not kept for long.
const KEPT_AFTER_ANSWER: Duration = Duration::from_secs(1);

type Answer = Shared<BoxFuture<'static, Option<Response<Bytes>>>>;

struct Post {
    digest: Vec<u8>,
    at: Instant,
    answer: Answer,
}

/// By caller. Only the latest counts, so that Pause, Resume and Pause are three actions however quick.
static LATEST: LazyLock<Mutex<HashMap<String, Post>>> = LazyLock::new(Mutex::default);

pub(super) async fn act_once(request: Request, next: Next) -> Response {
    let accept = request.headers().get(header::ACCEPT).and_then(|accept| accept.to_str().ok());
    let is_plain_form = request.method() == Method::POST
        && request.uri().path().starts_with("/console/")
        && accept.is_some_and(|accept| accept.contains("text/html"));
    let service = request.extensions().get::<Service>().filter(|_| is_plain_form);
    let Some(caller) = service.map(|service| service.caller.name.clone()) else {
        return next.run(request).await;
    };
    // The guard has read the body already, within its limit.
    let (request, body) = request.into_parts();
    let Ok(body) = to_bytes(body, usize::MAX).await else { return StatusCode::BAD_REQUEST.into_response() };
    let base = request.extensions.get().map(Place::base).unwrap_or_default();
    let digest = Sha256::new()
        .chain_update(base)
        .chain_update(request.uri.path())
        .chain_update(&body)
        .finalize()
        .to_vec();

    let answer = {
        let mut latest = LATEST.lock().unwrap_or_else(PoisonError::into_inner);
        match latest.get(&caller) {
            Some(post) if post.digest == digest && post.at.elapsed() < DOUBLE_CLICK => post.answer.clone(),
            _ => {
                let (at, answer) = (Instant::now(), run(Request::from_parts(request, body.into()), next));
                tokio::spawn(finish(caller.clone(), at, answer.clone()));
                latest.insert(caller, Post { digest, at, answer: answer.clone() });
                answer
            }
        }
    };
    answer.await.map_or(StatusCode::INTERNAL_SERVER_ERROR.into_response(), |answer| answer.map(Body::from))
}

fn run(request: Request, next: Next) -> Answer {
    let answer = async {
        let (head, body) = next.run(request).await.into_parts();
        Some(Response::from_parts(head, to_bytes(body, usize::MAX).await.ok()?))
    };
    answer.boxed().shared()
}

/// Sees an action to its end although its browser has left, and then forgets it.
async fn finish(caller: String, at: Instant, answer: Answer) {
    answer.await;
    tokio::time::sleep(KEPT_AFTER_ANSWER).await;
    LATEST
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .retain(|name, post| *name != caller || post.at != at);
}
