//! The roster upload. It is a route of its own because our server functions take no files.

use std::time::Duration;

use axum::Json;
use axum::extract::Multipart;
use axum::extract::multipart::MultipartError;
use axum::http::request::Parts;
use axum::http::{HeaderValue, header};
use axum::response::{IntoResponse, Response};
use leptos::prelude::*;
use leptos::reactive::computed::ScopedFuture;
use leptos_axum::ResponseOptions;

use super::paths;
use crate::apps::hr::model::ImportSource;
use crate::apps::hr::service::{Mapping, Mode, Upload};
use crate::service::Service;
use crate::table;
use crate::ui::problem::Problem;
use crate::ui::reply::Reply;
use crate::ui::server::{act, field_errors};

const DRAIN_LIMIT: Duration = Duration::from_secs(10);

/// Gives the action the context that a server function has, so that it answers as any other form does.
pub(super) async fn upload_roster(service: Service, request: Parts, form: Multipart) -> Response {
    let response = ResponseOptions::default();
    let length = request.headers.get(header::CONTENT_LENGTH).cloned();
    let action = Owner::new_root(None).with(|| {
        provide_context(service);
        provide_context(request);
        provide_context(response.clone());
        ScopedFuture::new(act(|service| preview(service, length, form)))
    });
    let body = action.await.map(Json).map_err(Json);
    let parts = response.0.read().unwrap_or_else(std::sync::PoisonError::into_inner).clone();
    (parts.status.unwrap_or_default(), parts.headers, body).into_response()
}

async fn preview(
    service: Service,
    length: Option<HeaderValue>,
    mut form: Multipart,
) -> Result<Reply, Problem> {
    service.may_import()?;
    let stated = length.as_ref().and_then(|length| length.to_str().ok()?.parse::<usize>().ok());
    if let Some(bytes) = stated.filter(|bytes| *bytes > crate::api::body::MAX_UPLOAD_BYTES) {
        let (size, limit) = (bytes as f64 / f64::from(1 << 20), table::MAX_BYTES >> 20);
        let why = format!("The file has {size:.1} MiB, and the limit is {limit} MiB.");
        return Ok(field_errors([("roster", String::new(), Some(why))]));
    }
    let _room = match table::room(length.as_ref().map(HeaderValue::as_bytes)).await {
        Ok(room) => room,
        Err(full) => {
            // A browser shows no answer until it has sent the whole file.
            let drain = async { while let Ok(Some(_)) = form.next_field().await {} };
            tokio::time::timeout(DRAIN_LIMIT, drain).await.ok();
            return Err(Problem::Invalid(full.to_string()));
        }
    };
    let upload =
        read(form).await.map_err(|_| Problem::Invalid("The upload broke off. Try it again.".into()))?;
    let encoding = upload.encoding.clone().unwrap_or_default();
    let refuse = |why| field_errors([("roster", String::new(), Some(why)), ("encoding", encoding, None)]);
    if upload.file_name.is_none() {
        return Ok(refuse("Choose a CSV or xlsx file.".to_owned()));
    }
    let import = service.try_roster(upload).await?;
    Ok(match (import.error, import.layout) {
        (Some(why), None) => refuse(why),
        (Some(why), Some(layout)) if !layout.needs_mapping => refuse(format!(
            "{why}\nIf a column was misunderstood, open this import in the list to choose the columns."
        )),
        _ => Reply { next: Some(paths::import(import.id)), ..Reply::default() },
    })
}

async fn read(mut form: Multipart) -> Result<Upload, MultipartError> {
    let given = |text: String| Some(text).filter(|text| !text.is_empty());
    let (mut bytes, mut encoding, mut file_name) = (Vec::new(), None, None);
    while let Some(field) = form.next_field().await? {
        match field.name() {
            Some("encoding") => encoding = given(field.text().await?),
            Some("roster") => {
                file_name = field.file_name().map(str::to_owned).and_then(given);
                bytes = field.bytes().await?.into();
            }
            _ => {}
        }
    }
    Ok(Upload {
        bytes,
        encoding,
        columns: Mapping::default(),
        file_name,
        source: ImportSource::Console,
        mode: Mode::Preview,
    })
}
