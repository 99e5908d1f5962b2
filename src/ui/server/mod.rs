//! The half of the console that only the server has.

mod action;
mod assets;
mod document;
mod entrance;
mod report;
mod snapshot;
mod upload;

use axum::Router;
use axum::routing::{get, post};
use leptos::prelude::*;
use leptos_axum::{LeptosRoutes, generate_route_list, render_app_async_with_context};

pub(super) use self::action::{act, answer, field_errors};
pub(crate) use self::entrance::refuse;
pub(super) use self::entrance::{from_gate, next_page, read_openly, session_setter};
pub(super) use self::report::report;
pub(super) use self::snapshot::{id_in_path, page_request, require, snapshot};
use super::app::App;
use crate::service::Service;

/// The console's pages, server functions and assets, and the page for every unknown address.
///
/// Each request must carry, as an extension, the [`Service`] that acts for its caller.
pub(crate) fn router() -> Router {
    let options = document::options();
    let context = || {
        if let Ok(service) = from_gate::<Service>() {
            provide_context(service);
        }
    };

    Router::new()
        .leptos_routes_with_context(&options, generate_route_list(App), context, document::page)
        .route(super::components::SUMMARY_FRAME, get(document::summary_frame))
        .route(super::paths::ROSTER_UPLOAD, post(upload::upload_roster))
        .route("/assets/{name}", get(assets::serve))
        .fallback(render_app_async_with_context(context, document::page))
        .with_state(options)
}
