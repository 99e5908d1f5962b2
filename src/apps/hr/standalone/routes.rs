//! The routes of `sendoff directory`. All but the health probes need its token.

use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Value, json};
use sqlx::PgPool;

use crate::api::problem::{Body, Problem, Segment};
use crate::api::query::Parameters;
use crate::api::{body, health, unknown_path, wrong_method};
use crate::apps::hr::api::prefixed_page;
use crate::apps::hr::directory::{self, Action, StoredUser, Token, USERS};
use crate::apps::hr::model::Employee;
use crate::apps::hr::roll::Tally;
use crate::inbox::{self, Lag};
use crate::model::{Page, ParkedId, ParkedRecord, Retried};
use crate::outbox::{Actor, Error};

pub(crate) fn router(pool: PgPool, token: Token, lag: Lag) -> Router {
    Router::new()
        .route("/api/v1/directory/stored-users", get(stored_users))
        .route("/api/v1/directory/stored-user", get(stored_user))
        .route("/api/v1/directory/caught-up", get(move || async move { Json(lag.has_caught_up().await) }))
        .route("/api/v1/directory/users", get(users))
        .route("/api/v1/directory/tally", get(tally))
        .route("/api/v1/directory/inbox", get(parked_count))
        .route("/api/v1/directory/inbox/records", get(parked))
        .route("/api/v1/directory/inbox/records/{id}/retry", post(retry))
        .route("/api/v1/directory/inbox/records/{id}/discard", post(discard))
        .method_not_allowed_fallback(wrong_method)
        .route_layer(middleware::from_fn_with_state(token, require_token))
        .route("/healthz", get(health::live))
        .route("/readyz", get(ready))
        .fallback(unknown_path)
        .layer(DefaultBodyLimit::max(body::MAX_BYTES))
        .with_state(pool)
}

async fn require_token(State(token): State<Token>, request: Request, next: Next) -> Response {
    let offered = request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
    if offered.and_then(|value| value.strip_prefix("Bearer ")).is_some_and(|offered| token.matches(offered)) {
        return next.run(request).await;
    }
    let refusal = Problem::new(StatusCode::UNAUTHORIZED, "Send the directory's token as a bearer token.");
    ([(header::WWW_AUTHENTICATE, "Bearer")], refusal).into_response()
}

async fn ready(State(pool): State<PgPool>) -> Result<Json<health::Health>, Problem> {
    crate::service::health::readiness(&pool).await?;
    Ok(health::live().await)
}

async fn users(State(pool): State<PgPool>, query: Parameters) -> Result<Json<Page<Employee>>, Problem> {
    let (prefix, page) = prefixed_page(query)?;
    Ok(Json(USERS.page(&pool, &prefix, &page).await?))
}

async fn stored_users(
    State(pool): State<PgPool>,
    mut query: Parameters,
) -> Result<Json<Vec<StoredUser>>, Problem> {
    let after: String = query.take("after")?.unwrap_or_default();
    Ok(Json(directory::stored_users(&pool, &after).await?))
}

async fn stored_user(
    State(pool): State<PgPool>,
    mut query: Parameters,
) -> Result<Json<Option<StoredUser>>, Problem> {
    let number: String = query.take("employee_no")?.unwrap_or_default();
    Ok(Json(directory::stored_user(&pool, &number).await?))
}

async fn tally(State(pool): State<PgPool>) -> Result<Json<Tally>, Problem> {
    Ok(Json(USERS.tally(&pool).await.map_err(Error::from)?))
}

async fn parked_count(State(pool): State<PgPool>) -> Result<Json<Value>, Problem> {
    Ok(Json(json!({ "parked": inbox::parked_count(&pool).await?, "stalls": inbox::stalls(&pool).await? })))
}

async fn parked(State(pool): State<PgPool>, query: Parameters) -> Result<Json<Page<ParkedRecord>>, Problem> {
    Ok(Json(inbox::parked(&pool, &query.into_page()?).await?))
}

async fn retry(
    State(pool): State<PgPool>,
    Segment(id): Segment<ParkedId>,
    Body(action): Body<Action>,
) -> Result<Json<Retried>, Problem> {
    Ok(Json(inbox::retry(&pool, id, &Actor::new(action.actor)).await?))
}

async fn discard(
    State(pool): State<PgPool>,
    Segment(id): Segment<ParkedId>,
    Body(action): Body<Action>,
) -> Result<StatusCode, Problem> {
    inbox::discard(&pool, id, &Actor::new(action.actor), &action.reason).await?;
    Ok(StatusCode::NO_CONTENT)
}
