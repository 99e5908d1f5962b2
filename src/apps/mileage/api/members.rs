use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::api::problem::{Body, Problem, Segment};
use crate::api::query::Parameters;
use crate::apps::mileage::model::{Member, MemberId, Signup};
use crate::apps::mileage::service::SignupError;
use crate::model::{Page, PageRequest};
use crate::service::Service;

pub(super) fn routes() -> OpenApiRouter {
    OpenApiRouter::new().routes(routes!(sign_up)).routes(routes!(list_members)).routes(routes!(show_member))
}

#[derive(Serialize, ToSchema)]
struct SignedUp {
    id: MemberId,
}

/// Sign up a member, whose mileage follows by itself
#[utoipa::path(
    post, path = "/api/v1/signups", tag = "members",
    request_body = Signup, responses((status = CREATED, body = SignedUp)),
)]
async fn sign_up(service: Service, Body(signup): Body<Signup>) -> Result<impl IntoResponse, Problem> {
    let id = service.sign_up(&signup).await?;
    Ok((StatusCode::CREATED, [(header::LOCATION, format!("/api/v1/members/{id}"))], Json(SignedUp { id })))
}

/// List members, newest first
#[utoipa::path(
    get, path = "/api/v1/members", tag = "members",
    params(
        ("q" = Option<String>, Query, description = "Part of a name or an address, in any case, or an id"),
        PageRequest,
    ),
    responses((status = OK, body = Page<Member>)),
)]
async fn list_members(service: Service, mut query: Parameters) -> Result<Json<Page<Member>>, Problem> {
    let text: String = query.take("q")?.unwrap_or_default();
    Ok(Json(service.members(&text, &query.into_page()?).await?))
}

/// Read a member
#[utoipa::path(
    get, path = "/api/v1/members/{id}", tag = "members",
    params(("id" = i64, Path)), responses((status = OK, body = Member)),
)]
async fn show_member(service: Service, Segment(id): Segment<MemberId>) -> Result<Json<Member>, Problem> {
    Ok(Json(service.member(id).await?))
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
