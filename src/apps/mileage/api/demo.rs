use axum::Json;
use axum::http::StatusCode;
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::api::problem::{Body, Problem};
use crate::model::DemoState;
use crate::service::Service;

pub(super) fn routes() -> OpenApiRouter {
    OpenApiRouter::new().routes(routes!(generate_signups)).routes(routes!(generate_mix))
}

#[derive(Deserialize, ToSchema)]
struct Burst {
    #[schema(minimum = 1, maximum = 10_000)]
    count: u32,
}

/// Sign up made-up members in the background
#[utoipa::path(
    post, path = "/api/v1/demo/signups", tag = "demo",
    request_body = Burst, responses((status = ACCEPTED, body = DemoState)),
)]
async fn generate_signups(
    service: Service,
    Body(Burst { count }): Body<Burst>,
) -> Result<(StatusCode, Json<DemoState>), Problem> {
    service.generate(Some(count))?;
    Ok((StatusCode::ACCEPTED, Json(service.demo_state()?)))
}

/// Sign up 40 made-up members, of whom some need a retry
#[utoipa::path(post, path = "/api/v1/demo/mix", tag = "demo", responses((status = ACCEPTED, body = DemoState)))]
async fn generate_mix(service: Service) -> Result<(StatusCode, Json<DemoState>), Problem> {
    service.generate(None)?;
    Ok((StatusCode::ACCEPTED, Json(service.demo_state()?)))
}
