//! The roster upload. It is a route of its own because our server functions take no files.

use axum::Json;
use axum::extract::Multipart;
use axum::extract::multipart::MultipartError;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use leptos::prelude::*;
use leptos::reactive::computed::ScopedFuture;
use leptos_axum::ResponseOptions;

use super::{act, field_errors};
use crate::apps::hr::{Mode, Upload};
use crate::model::ImportSource;
use crate::outbox::Error;
use crate::service::Service;
use crate::ui::paths;
use crate::ui::problem::Problem;
use crate::ui::reply::Reply;

/// Gives the action the context that a server function has, so that it answers as any other form does.
pub(super) async fn upload_roster(service: Service, request: Parts, form: Multipart) -> Response {
    let response = ResponseOptions::default();
    let action = Owner::new_root(None).with(|| {
        provide_context(service);
        provide_context(request);
        provide_context(response.clone());
        ScopedFuture::new(act(|service| preview(service, form)))
    });
    let body = action.await.map(Json).map_err(Json);
    let parts = response.0.read().unwrap_or_else(std::sync::PoisonError::into_inner).clone();
    (parts.status.unwrap_or_default(), parts.headers, body).into_response()
}

async fn preview(service: Service, form: Multipart) -> Result<Reply, Problem> {
    service.may_import()?;
    let upload =
        read(form).await.map_err(|_| Problem::Invalid("The upload broke off. Try it again.".into()))?;
    let encoding = upload.encoding.clone().unwrap_or_default();
    let refuse = |why| field_errors([("roster", String::new(), Some(why)), ("encoding", encoding, None)]);
    if upload.file_name.is_none() {
        return Ok(refuse("Choose a CSV or xlsx file.".to_owned()));
    }
    match service.import_roster(upload).await {
        Ok(import) => Ok(Reply { next: Some(paths::import(import.id)), ..Reply::default() }),
        Err(Error::Invalid(why)) => Ok(refuse(why)),
        Err(error) => Err(error.into()),
    }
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
    Ok(Upload { bytes, encoding, file_name, source: ImportSource::Console, mode: Mode::Preview })
}
