use axum::Json;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::deliveries::Reason;
use super::problem::{Body, Problem, Segment};
use crate::model::{DeliveryId, Receipt, ReceiptTally};
use crate::service::Service;

pub(super) fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(report_receipts))
        .routes(routes!(give_up_receipt))
        .routes(routes!(give_up_overdue_receipts))
}

/// The events that a destination's consumer has applied.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ReceiptBatch {
    destination: String,
    /// 500 at most.
    receipts: Vec<Receipt>,
}

/// Report that a consumer has applied events
#[utoipa::path(
    post, path = "/api/v1/receipts", tag = "receipts",
    request_body = ReceiptBatch, responses((status = OK, body = ReceiptTally)),
)]
async fn report_receipts(
    service: Service,
    Body(batch): Body<ReceiptBatch>,
) -> Result<Json<ReceiptTally>, Problem> {
    Ok(Json(service.record_receipts(&batch.destination, &batch.receipts).await?))
}

/// Stop waiting for a delivery's receipt
#[utoipa::path(
    post, path = "/api/v1/deliveries/{id}/give-up-receipt", tag = "receipts",
    params(("id" = i64, Path)), request_body = Reason, responses((status = NO_CONTENT)),
)]
async fn give_up_receipt(
    service: Service,
    Segment(id): Segment<DeliveryId>,
    Body(Reason { reason }): Body<Reason>,
) -> Result<StatusCode, Problem> {
    service.give_up_receipt(id, &reason).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Serialize, ToSchema)]
struct GivenUp {
    count: u64,
}

/// Stop waiting for all of a destination's overdue receipts
#[utoipa::path(
    post, path = "/api/v1/destinations/{name}/give-up-receipts", tag = "receipts",
    params(("name" = String, Path)), request_body = Reason, responses((status = OK, body = GivenUp)),
)]
async fn give_up_overdue_receipts(
    service: Service,
    Segment(name): Segment<String>,
    Body(Reason { reason }): Body<Reason>,
) -> Result<Json<GivenUp>, Problem> {
    Ok(Json(GivenUp { count: service.give_up_overdue_receipts(&name, None, &reason).await? }))
}
