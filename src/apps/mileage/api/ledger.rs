use axum::Json;
use axum::extract::Request;
use axum::http::StatusCode;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::api::body;
use crate::api::problem::{Body, Problem, Segment};
use crate::api::query::Parameters;
use crate::apps::mileage::model::{LedgerEntry, Mileage, MileageTotals, Owed, Unearned};
use crate::apps::mileage::service::{Expired, History, Imported, LedgerError, Operation, Posted, Refusal};
use crate::model::{Page, PageRequest};
use crate::service::Service;
use crate::table;

pub(super) fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(show_mileage))
        .routes(routes!(list_member_entries))
        .routes(routes!(spend))
        .routes(routes!(adjust))
        .routes(routes!(show_totals))
        .routes(routes!(show_owed))
        .routes(routes!(list_entries))
        .routes(routes!(show_entry))
        .routes(routes!(reverse))
        .routes(routes!(expire))
        .routes(routes!(list_unearned))
        .routes(routes!(import_history))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Spend {
    points: i64,
    idempotency_key: String,
    reason: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Adjustment {
    /// Below zero to take points away.
    points: i64,
    idempotency_key: String,
    reason: String,
    expires_at: Option<DateTime<Utc>>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Reversal {
    idempotency_key: String,
    reason: String,
}

#[derive(Serialize, ToSchema)]
struct Expiry {
    points: i128,
    /// Whether more may be due.
    has_more: bool,
}

type Written = Result<(StatusCode, Json<LedgerEntry>), Problem>;

fn written(Posted { entry, is_repeat, .. }: Posted) -> Written {
    Ok((if is_repeat { StatusCode::OK } else { StatusCode::CREATED }, Json(entry)))
}

/// Read a member's balance and latest entries, 1,000 unless `limit` is set
#[utoipa::path(
    get, path = "/api/v1/members/{id}/mileage", tag = "mileage",
    params(("id" = String, Path, description = "Our member's id, or another system's"), PageRequest),
    responses((status = OK, body = Mileage)),
)]
async fn show_mileage(
    service: Service,
    Segment(id): Segment<String>,
    query: Parameters,
) -> Result<Json<Mileage>, Problem> {
    let mut page = query.into_page()?;
    page.limit.get_or_insert(PageRequest::MAX_LIMIT);
    Ok(Json(service.mileage(&id, &page).await?))
}

/// List a member's entries, newest first
#[utoipa::path(
    get, path = "/api/v1/members/{id}/mileage/entries", tag = "mileage",
    params(("id" = String, Path), PageRequest), responses((status = OK, body = Page<LedgerEntry>)),
)]
async fn list_member_entries(
    service: Service,
    Segment(id): Segment<String>,
    query: Parameters,
) -> Result<Json<Page<LedgerEntry>>, Problem> {
    let Mileage { entries, next_cursor, .. } = service.mileage(&id, &query.into_page()?).await?;
    Ok(Json(Page { items: entries, next_cursor }))
}

/// Spend a member's points, soonest expiry first
#[utoipa::path(
    post, path = "/api/v1/members/{id}/mileage/spends", tag = "mileage",
    params(("id" = String, Path)), request_body = Spend,
    responses((status = CREATED, body = LedgerEntry), (status = OK, body = LedgerEntry, description = "A repeat")),
)]
async fn spend(service: Service, Segment(id): Segment<String>, Body(body): Body<Spend>) -> Written {
    let (operation, reason) = (Operation::Spend { points: body.points }, body.reason.unwrap_or_default());
    written(service.post_entry(&id, operation, &body.idempotency_key, &reason).await?)
}

/// Add points to a member's balance, or take some away
#[utoipa::path(
    post, path = "/api/v1/members/{id}/mileage/adjustments", tag = "mileage",
    params(("id" = String, Path)), request_body = Adjustment,
    responses((status = CREATED, body = LedgerEntry), (status = OK, body = LedgerEntry, description = "A repeat")),
)]
async fn adjust(service: Service, Segment(id): Segment<String>, Body(body): Body<Adjustment>) -> Written {
    let operation = Operation::Adjust { points: body.points, expires_at: body.expires_at };
    written(service.post_entry(&id, operation, &body.idempotency_key, &body.reason).await?)
}

/// Read the points issued, spent, expired and outstanding
#[utoipa::path(get, path = "/api/v1/mileage", tag = "mileage", responses((status = OK, body = MileageTotals)))]
async fn show_totals(service: Service) -> Result<Json<MileageTotals>, Problem> {
    Ok(Json(service.mileage_totals().await?))
}

/// Read what PENDING and FAILED deliveries have yet to credit
#[utoipa::path(get, path = "/api/v1/mileage/owed", tag = "mileage", responses((status = OK, body = Owed)))]
async fn show_owed(service: Service) -> Result<Json<Owed>, Problem> {
    let unknown = || Problem::new(StatusCode::SERVICE_UNAVAILABLE, "The ledger cannot be read just now.");
    service.owed().await?.map(Json).ok_or_else(unknown)
}

/// List every member's entries, newest first
#[utoipa::path(
    get, path = "/api/v1/mileage/entries", tag = "mileage",
    params(PageRequest), responses((status = OK, body = Page<LedgerEntry>)),
)]
async fn list_entries(service: Service, query: Parameters) -> Result<Json<Page<LedgerEntry>>, Problem> {
    Ok(Json(service.journal(&query.into_page()?).await?))
}

/// Read an entry
#[utoipa::path(
    get, path = "/api/v1/mileage/entries/{id}", tag = "mileage",
    params(("id" = i64, Path)), responses((status = OK, body = LedgerEntry)),
)]
async fn show_entry(service: Service, Segment(id): Segment<i64>) -> Result<Json<LedgerEntry>, Problem> {
    Ok(Json(service.ledger_entry(id).await?))
}

/// Undo an entry with a new one
#[utoipa::path(
    post, path = "/api/v1/mileage/entries/{id}/reversal", tag = "mileage",
    params(("id" = i64, Path)), request_body = Reversal,
    responses((status = CREATED, body = LedgerEntry), (status = OK, body = LedgerEntry, description = "A repeat")),
)]
async fn reverse(service: Service, Segment(id): Segment<i64>, Body(body): Body<Reversal>) -> Written {
    written(service.reverse_entry(id, &body.idempotency_key, &body.reason).await?)
}

/// Expire a batch of the points that are due, which also happens by itself
#[utoipa::path(post, path = "/api/v1/mileage/expiry", tag = "mileage", responses((status = OK, body = Expiry)))]
async fn expire(service: Service) -> Result<Json<Expiry>, Problem> {
    let Expired { points, has_more } = service.expire_points().await?;
    Ok(Json(Expiry { points, has_more }))
}

/// List the events that earned nothing, and why
#[utoipa::path(
    get, path = "/api/v1/mileage/unearned", tag = "mileage",
    params(PageRequest), responses((status = OK, body = Page<Unearned>)),
)]
async fn list_unearned(service: Service, query: Parameters) -> Result<Json<Page<Unearned>>, Problem> {
    Ok(Json(service.unearned(&query.into_page()?).await?))
}

/// Import an existing history, sent as the body in CSV
#[utoipa::path(
    post, path = "/api/v1/mileage/imports", tag = "mileage",
    params(
        ("encoding" = Option<String>, Query, description = "Such as euc-kr. It wins over the charset"),
        ("preview" = Option<bool>, Query, description = "Check and count the rows, and write nothing"),
    ),
    request_body(content = String, content_type = "text/csv"), responses((status = OK, body = Imported)),
)]
async fn import_history(
    service: Service,
    mut query: Parameters,
    request: Request,
) -> Result<Json<Imported>, Problem> {
    let (request, stream) = request.into_parts();
    let mut stream = stream.into_data_stream();
    let upload = async {
        service.may_govern_mileage()?;
        let is_preview = query.take("preview")?.unwrap_or(false);
        let encoding = query.take("encoding")?.or_else(|| body::charset(&request.headers));
        query.finish()?;
        let room = body::room(&request.headers).await?;
        Ok::<_, Problem>((body::read(&mut stream, table::MAX_BYTES).await?, encoding, is_preview, room))
    };
    let (bytes, encoding, is_preview, _room) = upload.await.inspect_err(|_| body::discard(stream))?;
    Ok(Json(service.import_history(History::read(bytes, encoding).await?, is_preview).await?))
}

impl From<LedgerError> for Problem {
    fn from(error: LedgerError) -> Self {
        let code = match error {
            LedgerError::Outbox(error) => return error.into(),
            LedgerError::KeyReused => "idempotency_key_reused",
            LedgerError::Refused(Refusal::TooFewPoints { .. }) => "too_few_points",
            LedgerError::Refused(Refusal::Overflow) => "overflow",
        };
        Self::new(StatusCode::CONFLICT, error.to_string()).with("code", code)
    }
}
