//! The files that `build.rs` gathered.

use axum::extract::{Path, RawQuery};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use rust_embed::{Embed, EmbeddedFile};

#[derive(Embed)]
#[folder = "$OUT_DIR/site"]
struct Assets;

pub(in crate::ui) const WASM: &str = "sendoff_bg.wasm";

pub(in crate::ui) fn has_wasm() -> bool {
    Assets::get(WASM).is_some()
}

/// An address that changes with the file, so that a browser may keep it without asking again.
pub(in crate::ui) fn href(name: &str) -> String {
    format!(
        "{}/assets/{name}?{}",
        crate::ui::base::place().root,
        Assets::get(name).as_ref().map(version).unwrap_or_default()
    )
}

fn version(file: &EmbeddedFile) -> String {
    file.metadata.sha256_hash()[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

pub(in crate::ui) async fn serve(
    Path(name): Path<String>,
    RawQuery(query): RawQuery,
    request: HeaderMap,
) -> Response {
    let Some(file) = Assets::get(&name) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let version = version(&file);
    let caching = if query.as_ref() == Some(&version) { "max-age=31536000, immutable" } else { "no-cache" };
    // The tag is weak because the same file may be sent compressed or not.
    let headers = [
        (header::ETAG, format!("W/\"{version}\"")),
        (header::CACHE_CONTROL, caching.to_owned()),
        (header::VARY, "accept-encoding".to_owned()),
    ];
    let known = request.get(header::IF_NONE_MATCH).and_then(|tags| tags.to_str().ok());
    if known.is_some_and(|tags| tags.contains(&version)) {
        return (StatusCode::NOT_MODIFIED, headers).into_response();
    }
    let content_type = [(header::CONTENT_TYPE, file.metadata.mimetype().to_owned())];
    match Assets::get(&format!("{name}.br")).filter(|_| accepts_brotli(&request)) {
        Some(small) => {
            (headers, content_type, [(header::CONTENT_ENCODING, "br")], small.data).into_response()
        }
        None => (headers, content_type, file.data).into_response(),
    }
}

/// A client that gives it a weight, which may be 0, gets the usual compression.
fn accepts_brotli(request: &HeaderMap) -> bool {
    let codings = request.get(header::ACCEPT_ENCODING).and_then(|codings| codings.to_str().ok());
    codings.is_some_and(|codings| codings.split(',').any(|coding| coding.trim() == "br"))
}
