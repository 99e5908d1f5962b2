//! Refuses a body that a route would ignore. `POST /reconciliations` with `{"check": "counters"}` must not run every
//! check, as if it had understood.

use std::sync::Arc;

use axum::extract::{MatchedPath, Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::Response;
use serde_json::{Value, json};

use super::body;
use super::openapi::Document;
use super::problem::Problem;

pub(super) async fn refuse(
    State(document): State<Arc<Document>>,
    route: MatchedPath,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let Some(operation) = document.operation(request.method(), route.as_str()) else {
        return Ok(next.run(request).await);
    };
    let (request, mut content) = request.into_parts();
    if operation.get("requestBody").is_none() {
        let mut stream = std::mem::take(&mut content).into_data_stream();
        let bytes = body::read(&mut stream, body::MAX_BYTES).await.inspect_err(|_| body::discard(stream))?;
        if !asks_nothing(&bytes) {
            let advice = format!("{} {} takes no body. Send none, or {{}}.", request.method, route.as_str());
            return Err(Problem::new(StatusCode::UNPROCESSABLE_ENTITY, advice));
        }
    }
    Ok(next.run(Request::from_parts(request, content)).await)
}

fn asks_nothing(body: &[u8]) -> bool {
    body.trim_ascii().is_empty()
        || serde_json::from_slice(body).is_ok_and(|json: Value| json.is_null() || json == json!({}))
}
