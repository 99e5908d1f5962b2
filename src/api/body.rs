use std::time::Duration;

use axum::body::{Body, BodyDataStream, HttpBody};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use futures_util::StreamExt;
use tokio::sync::SemaphorePermit;

use super::Problem;
use crate::table;

pub(crate) const MAX_BYTES: usize = 64 * 1024;
/// A file, and the other fields of its form.
pub(crate) const MAX_UPLOAD_BYTES: usize = table::MAX_BYTES + MAX_BYTES;
const DRAIN_LIMIT: Duration = Duration::from_secs(10);

/// Reads a whole body. One that states a length over `limit` is refused unread.
pub(crate) async fn read(body: &mut BodyDataStream, limit: usize) -> Result<Vec<u8>, Problem> {
    if HttpBody::size_hint(body).lower() > limit as u64 {
        return Err(too_large(limit));
    }
    let mut bytes = Vec::new();
    while let Some(chunk) = body.next().await {
        let chunk = chunk.map_err(|_| Problem::new(StatusCode::BAD_REQUEST, "The body broke off."))?;
        if bytes.len() + chunk.len() > limit {
            return Err(too_large(limit));
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}

/// Passes a body on unread, and breaks it off once more than `limit` bytes have been taken.
pub(crate) fn limited(body: BodyDataStream, limit: usize) -> Result<Body, Problem> {
    if HttpBody::size_hint(&body).lower() > limit as u64 {
        discard(body);
        return Err(too_large(limit));
    }
    let mut taken = 0;
    Ok(Body::from_stream(body.map(move |chunk| {
        if taken > limit {
            return Err(axum::Error::new(format!("the body is over the limit of {limit} bytes")));
        }
        chunk.inspect(|chunk| taken += chunk.len())
    })))
}

/// Waits until the server has room to hold this upload. Keep the permit until it is answered.
pub(crate) async fn room(headers: &HeaderMap) -> Result<SemaphorePermit<'static>, Problem> {
    Ok(table::room(headers.get(header::CONTENT_LENGTH).map(HeaderValue::as_bytes)).await?)
}

/// The encoding that the content type names.
pub(crate) fn charset(headers: &HeaderMap) -> Option<String> {
    let content_type = headers.get(header::CONTENT_TYPE)?.to_str().ok()?;
    let mut parameters = content_type.split(';').filter_map(|parameter| parameter.split_once('='));
    let (_, value) = parameters.find(|(name, _)| name.trim().eq_ignore_ascii_case("charset"))?;
    Some(value.trim().trim_matches('"').to_owned())
}

fn too_large(limit: usize) -> Problem {
    let rounded =
        if limit >= 1 << 20 { format!("{} MiB", limit >> 20) } else { format!("{} KiB", limit >> 10) };
    Problem::new(
        StatusCode::PAYLOAD_TOO_LARGE,
        format!("The body is over the limit of {limit} bytes ({rounded})."),
    )
}

/// Throws away the rest of a refused body. Closing on a client that is still sending would show it a reset
/// connection in place of the answer.
pub(crate) fn discard(mut body: BodyDataStream) {
    tokio::spawn(tokio::time::timeout(
        DRAIN_LIMIT,
        async move { while let Some(Ok(_)) = body.next().await {} },
    ));
}
