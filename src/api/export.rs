//! `?format=csv` on any list. It reads the list's own route page by page, so an export holds exactly what
//! its caller could read as JSON.

use std::fmt;
use std::sync::Arc;

use axum::body::{Body, to_bytes};
use axum::extract::{MatchedPath, Request, State};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, TryStreamExt, stream};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::openapi::Document;
use super::problem::Problem;
use crate::model::{PageRequest, RoutedPage};

pub(super) async fn as_csv(State(document): State<Arc<Document>>, request: Request, next: Next) -> Response {
    let mut parameters: Vec<&str> = request.uri().query().unwrap_or_default().split('&').collect();
    if request.method() != Method::GET || !parameters.contains(&"format=csv") {
        return next.run(request).await;
    }
    parameters
        .retain(|pair| !["format", "limit", "cursor"].contains(&pair.split('=').next().unwrap_or_default()));
    let path = request.uri().path();
    let address = format!("{path}?{}&limit={}", parameters.join("&"), PageRequest::MAX_LIMIT);
    let name = path.trim_start_matches("/api/v1/").replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let route = request.extensions().get::<MatchedPath>().cloned();
    let list = List { request: request.into_parts().0, address, next };

    let first = match list.page("").await {
        Ok(first) => first,
        Err(refusal) => return *refusal,
    };
    if first.has_routing_backlog {
        let why = "Some events are still to be routed, and the file would lack them. Try again in a moment.";
        return Problem::new(StatusCode::SERVICE_UNAVAILABLE, why).into_response();
    }
    let mut columns =
        Vec::from_iter(first.items.iter().take(1).flat_map(|row| &row.0).map(|(name, _)| name.clone()));
    // The first row may lack a field that others have, such as a user's limit.
    let mut others = route.and_then(|route| document.item_fields(route.as_str())).unwrap_or_default();
    others.retain(|name| !columns.contains(name));
    columns.extend(others);
    let header = lines([columns.clone()].into_iter());
    let rows = move |page: &RoutedPage<Row>| lines(page.items.iter().map(|row| row.cells(&columns)));
    // Without the byte order mark, Excel would not read the file as UTF-8.
    let start = [b"\xEF\xBB\xBF".to_vec(), header, rows(&first)].concat();
    let rest = stream::try_unfold((list, first.next_cursor), |(list, cursor)| async move {
        let Some(cursor) = cursor else { return Ok::<_, &str>(None) };
        // An error breaks the download off, so that a part is never taken for the whole.
        let page = list.page(&cursor).await.map_err(|_| "a later page of the export failed")?;
        let cursor = page.next_cursor.clone();
        Ok(Some((page, (list, cursor))))
    });
    let rest = rest.map_ok(move |page| rows(&page));
    let headers = [
        (header::CONTENT_TYPE, "text/csv; charset=utf-8".to_owned()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}.csv\"")),
    ];
    (headers, Body::from_stream(stream::iter([Ok(start)]).chain(rest))).into_response()
}

struct List {
    request: Parts,
    address: String,
    next: Next,
}

impl List {
    async fn page(&self, cursor: &str) -> Result<RoutedPage<Row>, Box<Response>> {
        let refuse =
            || Problem::new(StatusCode::BAD_REQUEST, "Only a list can be exported as CSV.").into_response();
        let address = format!("{}&cursor={}", self.address, utf8_percent_encode(cursor, NON_ALPHANUMERIC));
        let mut request = Request::from_parts(self.request.clone(), Body::empty());
        *request.uri_mut() = address.parse().map_err(|_| refuse())?;
        let response = self.next.clone().run(request).await;
        if !response.status().is_success() {
            return Err(response.into());
        }
        let json = to_bytes(response.into_body(), usize::MAX).await.map_err(|_| refuse())?;
        Ok(serde_json::from_slice(&json).map_err(|_| refuse())?)
    }
}

/// A JSON object with its fields in the order in which they were written.
struct Row(Vec<(String, Value)>);

impl Row {
    fn get(&self, name: &str) -> &Value {
        self.0.iter().find(|(own, _)| own == name).map_or(&Value::Null, |(_, value)| value)
    }

    /// A `NAME_preview` ends in an ellipsis where `is_NAME_cut` is set.
    fn cells(&self, columns: &[String]) -> Vec<String> {
        let is_cut = |name: &str| {
            name.strip_suffix("_preview").is_some_and(|whole| *self.get(&format!("is_{whole}_cut")) == true)
        };
        columns.iter().map(|name| cell(self.get(name)) + if is_cut(name) { "…" } else { "" }).collect()
    }
}

impl<'de> Deserialize<'de> for Row {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Row {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(field) = map.next_entry()? {
            self.0.push(field);
        }
        Ok(self)
    }
}

/// A spreadsheet runs a cell that starts with one of these, even after white space or in full width. An
/// apostrophe before it keeps it text.
fn cell(value: &Value) -> String {
    const FORMULA_SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
    match value {
        Value::Null => String::new(),
        Value::String(text) if text.trim_start().starts_with(FORMULA_SIGNS) => format!("'{text}"),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// Every cell is quoted, so that a spreadsheet which splits on semicolons cannot start a formula inside one.
fn lines(rows: impl Iterator<Item = Vec<String>>) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new()
        .quote_style(csv::QuoteStyle::Always)
        .terminator(csv::Terminator::CRLF)
        .from_writer(Vec::new());
    rows.for_each(|row| writer.write_record(row).expect("every row has the same columns"));
    writer.into_inner().expect("memory takes any write")
}
