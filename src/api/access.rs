use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::{Extension, Json};
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::problem::{Body, Problem, Segment};
use super::query::Parameters;
use crate::model::{AuditEntry, Caller, Grant, Page, PageRequest, Role, Scope, Token, User};
use crate::secret::Secret;
use crate::service::{NewToken, Service, SessionCookie};

pub(super) fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(show_caller))
        .routes(routes!(change_password))
        .routes(routes!(list_users, add_user))
        .routes(routes!(remove_user))
        .routes(routes!(set_role))
        .routes(routes!(reset_password))
        .routes(routes!(end_sessions))
        .routes(routes!(list_tokens, create_token))
        .routes(routes!(revoke_token))
        .routes(routes!(list_audit_log))
}

/// Flattening the scope would change the form of this schema, from which clients have been generated.
#[derive(Serialize, ToSchema)]
#[schema(as = Caller, description = "The user or token on whose behalf something is done.")]
struct Me {
    /// As in the audit log: a user's name, or `token:NAME`.
    name: String,
    role: Role,
    /// Whether they may see payloads and personal data.
    sees_data: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    tenant: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    destinations: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    databases: Option<Vec<String>>,
}

/// Tell who the caller is, and what they may do
#[utoipa::path(get, path = "/api/v1/me", tag = "access", responses((status = OK, body = Me)))]
async fn show_caller(service: Service) -> Json<Me> {
    let Caller { name, role, sees_data, scope: Scope { tenant, destinations, databases } } = service.caller;
    Json(Me { name, role, sees_data, tenant, destinations, databases })
}

#[derive(Deserialize, ToSchema)]
struct PasswordChange {
    #[schema(value_type = String, format = Password)]
    current: Secret,
    #[schema(value_type = String, format = Password, min_length = 12, max_length = 256)]
    password: Secret,
}

/// Change the caller's own password
///
/// This ends all of their sessions, and the answer sets a new one.
#[utoipa::path(
    put, path = "/api/v1/me/password", tag = "access",
    request_body = PasswordChange, responses((status = NO_CONTENT)),
)]
async fn change_password(
    service: Service,
    Extension(cookie): Extension<SessionCookie>,
    Body(PasswordChange { current, password }): Body<PasswordChange>,
) -> Result<impl IntoResponse, Problem> {
    let session = service.change_password(&current, &password).await?;
    let session =
        session.ok_or_else(|| Problem::new(StatusCode::CONFLICT, "This is not your current password."))?;
    Ok((StatusCode::NO_CONTENT, [(header::SET_COOKIE, cookie.set(&session))]))
}

/// List users, newest first
#[utoipa::path(
    get, path = "/api/v1/users", tag = "access",
    params(PageRequest), responses((status = OK, body = Page<User>)),
)]
async fn list_users(service: Service, query: Parameters) -> Result<Json<Page<User>>, Problem> {
    Ok(Json(service.users(&query.into_page()?).await?))
}

#[derive(Deserialize, ToSchema)]
struct NewUser {
    name: String,
    #[schema(value_type = String, format = Password, min_length = 12, max_length = 256)]
    password: Secret,
    #[serde(flatten)]
    grant: Grant,
    #[serde(flatten)]
    scope: Scope,
}

/// Add a user
#[utoipa::path(
    post, path = "/api/v1/users", tag = "access",
    request_body = NewUser, responses((status = CREATED, body = User)),
)]
async fn add_user(service: Service, Body(user): Body<NewUser>) -> Result<(StatusCode, Json<User>), Problem> {
    Ok((
        StatusCode::CREATED,
        Json(service.add_user(&user.name, user.grant, &user.scope, &user.password).await?),
    ))
}

/// Remove a user, unless they are the last admin
#[utoipa::path(
    delete, path = "/api/v1/users/{name}", tag = "access",
    params(("name" = String, Path)), responses((status = NO_CONTENT)),
)]
async fn remove_user(service: Service, Segment(name): Segment<String>) -> Result<StatusCode, Problem> {
    service.remove_user(&name).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize)]
struct NewRole {
    #[serde(flatten)]
    grant: Grant,
    #[serde(default, deserialize_with = "given")]
    tenant: Option<Option<String>>,
    #[serde(default, deserialize_with = "given")]
    destinations: Option<Option<Vec<String>>>,
    #[serde(default, deserialize_with = "given")]
    databases: Option<Option<Vec<String>>>,
}

fn given<'de, T: Deserialize<'de>, D: serde::Deserializer<'de>>(value: D) -> Result<Option<T>, D::Error> {
    T::deserialize(value).map(Some)
}

/// Set a user's role, unless that leaves no admin
///
/// The user keeps their limit, unless the body also has `tenant` or `destinations`. Null lifts it. `databases` works alike.
#[utoipa::path(
    put, path = "/api/v1/users/{name}/role", tag = "access",
    params(("name" = String, Path)), request_body = Grant, responses((status = OK, body = User)),
)]
async fn set_role(
    service: Service,
    Segment(name): Segment<String>,
    Body(NewRole { grant, tenant, destinations, databases }): Body<NewRole>,
) -> Result<Json<User>, Problem> {
    let limit = |before: Scope| {
        let databases = databases.unwrap_or(before.databases);
        match tenant.is_some() || destinations.is_some() {
            true => Scope { tenant: tenant.flatten(), destinations: destinations.flatten(), databases },
            false => Scope { databases, ..before },
        }
    };
    Ok(Json(service.set_role(&name, grant, limit).await?))
}

#[derive(Deserialize, ToSchema)]
struct NewPassword {
    #[schema(value_type = String, format = Password, min_length = 12, max_length = 256)]
    password: Secret,
}

/// Set a user's password, and end their sessions
#[utoipa::path(
    put, path = "/api/v1/users/{name}/password", tag = "access",
    params(("name" = String, Path)), request_body = NewPassword, responses((status = NO_CONTENT)),
)]
async fn reset_password(
    service: Service,
    Segment(name): Segment<String>,
    Body(NewPassword { password }): Body<NewPassword>,
) -> Result<StatusCode, Problem> {
    service.reset_password(&name, &password).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// End all of a user's sessions
///
/// They can log in again. The tokens that they made go on working.
#[utoipa::path(
    delete, path = "/api/v1/users/{name}/sessions", tag = "access",
    params(("name" = String, Path)), responses((status = NO_CONTENT)),
)]
async fn end_sessions(service: Service, Segment(name): Segment<String>) -> Result<StatusCode, Problem> {
    service.end_sessions(&name).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List tokens, newest first
#[utoipa::path(
    get, path = "/api/v1/tokens", tag = "access",
    params(PageRequest), responses((status = OK, body = Page<Token>)),
)]
async fn list_tokens(service: Service, query: Parameters) -> Result<Json<Page<Token>>, Problem> {
    Ok(Json(service.tokens(&query.into_page()?).await?))
}

#[derive(Deserialize, ToSchema)]
struct TokenRequest {
    name: String,
    #[serde(flatten)]
    grant: Grant,
    #[serde(flatten)]
    scope: Scope,
    /// It is refused from then on. Without this, it works until it is revoked.
    expires_at: Option<DateTime<Utc>>,
}

/// Create a token. Only this answer holds its secret
#[utoipa::path(
    post, path = "/api/v1/tokens", tag = "access",
    request_body = TokenRequest, responses((status = CREATED, body = NewToken)),
)]
async fn create_token(
    service: Service,
    Body(TokenRequest { name, grant, scope, expires_at }): Body<TokenRequest>,
) -> Result<(StatusCode, Json<NewToken>), Problem> {
    Ok((StatusCode::CREATED, Json(service.create_token(&name, grant, &scope, expires_at).await?)))
}

/// Revoke a token
#[utoipa::path(
    delete, path = "/api/v1/tokens/{name}", tag = "access",
    params(("name" = String, Path)), responses((status = NO_CONTENT)),
)]
async fn revoke_token(service: Service, Segment(name): Segment<String>) -> Result<StatusCode, Problem> {
    service.revoke_token(&name).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List who did what and why, newest first
#[utoipa::path(
    get, path = "/api/v1/audit", tag = "access",
    params(PageRequest), responses((status = OK, body = Page<AuditEntry>)),
)]
async fn list_audit_log(service: Service, query: Parameters) -> Result<Json<Page<AuditEntry>>, Problem> {
    Ok(Json(service.audit_log(&query.into_page()?).await?))
}
