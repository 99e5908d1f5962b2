//! The console's routes on the server.

mod document;
mod refusal;
mod repeat;
mod sign_on;

use axum::Router;
use axum::routing::get;
use leptos::prelude::*;
use leptos_axum::{LeptosRoutes, generate_route_list, render_app_async_with_context};

pub(crate) use self::refusal::refuse;
use super::app::App;
use super::apps::{self, AppPages};
use super::server::{assets, from_gate};
use crate::service::Service;

/// The console's pages, server functions and assets, and the page for every unknown address.
///
/// Each request must carry, as an extension, the [`Service`] that acts for its caller.
pub(crate) fn router() -> Router {
    let options = LeptosOptions::builder().output_name("sendoff").build();
    let context = || {
        if let Ok(service) = from_gate::<Service>() {
            provide_context(service);
        }
    };

    let own = Router::new()
        .leptos_routes_with_context(&options, generate_route_list(App), context, document::page)
        .route(super::components::SUMMARY_FRAME, get(document::summary_frame))
        .route("/oidc/login", get(sign_on::begin))
        .route("/oidc/callback", get(sign_on::finish))
        .route("/assets/{name}", get(assets::serve))
        .fallback(render_app_async_with_context(context, document::page))
        .with_state(options);
    apps::all()
        .map(AppPages::upload_routes)
        .fold(own, Router::merge)
        .layer(axum::middleware::from_fn(repeat::act_once))
}
