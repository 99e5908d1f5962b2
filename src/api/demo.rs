use axum::Json;
use axum::extract::FromRequestParts;
use axum::http::StatusCode;
use axum::http::request::Parts;
use serde::Deserialize;

use super::problem::{Body, Problem, Segment};
use crate::model::{DemoState, Fault, FaultMode};
use crate::service::{Demo, Service};

pub(super) struct Controls(Demo);

impl<S: Send + Sync> FromRequestParts<S> for Controls {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Problem> {
        let off =
            || Problem::new(StatusCode::NOT_FOUND, "This route exists only under `sendoff serve --demo`.");
        Service::from_request_parts(parts, state).await?.demo.map(Self).ok_or_else(off)
    }
}

pub(super) async fn state(Controls(demo): Controls) -> Json<DemoState> {
    Json(demo.state())
}

#[derive(Deserialize)]
pub(super) struct Setting {
    mode: FaultMode,
}

pub(super) async fn set_fault(
    Controls(demo): Controls,
    Segment(destination): Segment<String>,
    Body(Setting { mode }): Body<Setting>,
) -> Result<Json<Fault>, Problem> {
    demo.set_fault(&destination, mode)?;
    Ok(Json(Fault { destination, mode }))
}

#[derive(Deserialize)]
pub(super) struct Burst {
    count: u32,
}

pub(super) async fn generate(
    Controls(demo): Controls,
    Body(Burst { count }): Body<Burst>,
) -> Result<(StatusCode, Json<DemoState>), Problem> {
    demo.generate(count)?;
    Ok((StatusCode::ACCEPTED, Json(demo.state())))
}

pub(super) async fn generate_mix(Controls(demo): Controls) -> Result<(StatusCode, Json<DemoState>), Problem> {
    demo.generate_mix()?;
    Ok((StatusCode::ACCEPTED, Json(demo.state())))
}
