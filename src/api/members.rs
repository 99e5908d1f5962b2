use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use serde_json::json;

use super::problem::{Body, Problem, Segment};
use super::query::Parameters;
use crate::apps::members::SignupError;
use crate::model::{Member, MemberId, Mileage, Page, Signup};
use crate::service::Service;

pub(super) async fn sign_up(
    service: Service,
    Body(signup): Body<Signup>,
) -> Result<impl IntoResponse, Problem> {
    let id = service.sign_up(&signup).await?;
    Ok((
        StatusCode::CREATED,
        [(header::LOCATION, format!("/api/v1/members/{id}"))],
        Json(json!({ "id": id })),
    ))
}

pub(super) async fn list(service: Service, query: Parameters) -> Result<Json<Page<Member>>, Problem> {
    Ok(Json(service.members(&query.into_page()?).await?))
}

pub(super) async fn detail(
    service: Service,
    Segment(id): Segment<MemberId>,
) -> Result<Json<Member>, Problem> {
    Ok(Json(service.member(id).await?))
}

pub(super) async fn mileage(
    service: Service,
    Segment(id): Segment<MemberId>,
) -> Result<Json<Mileage>, Problem> {
    Ok(Json(service.mileage(id).await?))
}

impl From<SignupError> for Problem {
    fn from(error: SignupError) -> Self {
        let (status, errors) = match error {
            SignupError::Invalid(errors) => (StatusCode::UNPROCESSABLE_ENTITY, errors),
            SignupError::Taken(errors) => (StatusCode::CONFLICT, errors),
            SignupError::Outbox(error) => return error.into(),
        };
        let sentences: Vec<&str> = errors.email.iter().chain(&errors.name).map(String::as_str).collect();
        Self::new(status, sentences.join(" ")).with("errors", json!(errors))
    }
}
