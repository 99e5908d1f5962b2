//! The HTML documents round the console's views, and the policy that they run under.

use axum::Extension;
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use leptos::nonce::use_nonce;
use leptos::prelude::*;
use leptos_axum::ResponseOptions;
use leptos_meta::MetaTags;
use leptos_router::location::RequestUrl;

use crate::model::{Concerns, Overview, Place};
use crate::service::Service;
use crate::ui::app::App;
use crate::ui::base::local;
use crate::ui::components::{Empty, Glyph, Summary};
use crate::ui::problem::Problem;
use crate::ui::server::{assets, from_gate, status_of, take_reply};

const POLICY: &str =
    "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'";

pub(super) fn page() -> impl IntoView {
    send_policy();
    // The router here must see the address as the browser's does.
    let place: Place = from_gate().unwrap_or_default();
    let address = with_context(|request: &Parts| request.uri.to_string()).unwrap_or_default();
    provide_context(RequestUrl::new(&format!("http://sendoff.invalid{}{address}", place.base())));
    let for_browser = (place != Place::default()).then(|| serde_json::json!(place).to_string());
    provide_context(place);
    if let Some(reply) = take_reply() {
        provide_context(reply);
    }
    view! {
        <!DOCTYPE html>
        <html lang="en" data-place=for_browser>
            <head>
                <Head />
                <link rel="icon" type="image/svg+xml" href=assets::href("icon.svg") />
                {assets::has_wasm().then(Hydration)}
                <MetaTags />
            </head>
            <body>
                <App />
            </body>
        </html>
    }
}

#[component]
fn Head() -> impl IntoView {
    view! {
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta name="color-scheme" content="light dark" />
        <link rel="stylesheet" href=assets::href("console.css") />
    }
}

/// Unlike `HydrationScripts`, this names the files by version, and a browser without scripts fetches neither.
#[component]
fn Hydration() -> impl IntoView {
    let [glue, wasm] = ["sendoff.js", assets::WASM].map(assets::href);
    let script = format!(
        "import init, {{ hydrate }} from {glue:?}; init({{ module_or_path: {wasm:?} }}).then(() => hydrate());\n{}",
        include_str!("zone.js")
    );
    view! { <script type="module" nonce=use_nonce()>{script}</script> }
}

fn send_policy() {
    let nonce = use_nonce().map(|nonce| format!(" 'nonce-{nonce}'")).unwrap_or_default();
    let policy = format!(
        "{POLICY}; script-src 'self' 'wasm-unsafe-eval'{nonce}; connect-src 'self'; \
         frame-src 'self'; frame-ancestors 'none'"
    );
    let policy = HeaderValue::from_str(&policy).expect("a nonce is base64");
    expect_context::<ResponseOptions>().insert_header(header::CONTENT_SECURITY_POLICY, policy);
}

/// The overview's summary as a document that reloads itself, for pages that no script keeps fresh.
pub(super) async fn summary_frame(
    Extension(service): Extension<Service>,
    Extension(place): Extension<Place>,
) -> Response {
    let read = async { Ok((service.overview().await?, service.concerns().await)) };
    frame(read.await, place)
}

pub(super) fn frame(overview: Result<(Overview, Concerns), Problem>, place: Place) -> Response {
    let status = overview.as_ref().map_or_else(status_of, |_| StatusCode::OK);
    let html = Owner::new_root(None).with(|| {
        provide_context(place);
        let summary = match overview {
            Ok((overview, concerns)) => {
                let (overview, concerns) =
                    (Memo::new(move |_| overview.clone()), Memo::new(move |_| concerns.clone()));
                view! { <Summary overview concerns /> }.into_any()
            }
            Err(problem) => view! { <UnknownSummary problem /> }.into_any(),
        };
        view! {
            <!DOCTYPE html>
            <html lang="en">
                <head>
                    <Head />
                    <title>"Summary"</title>
                    <base target="_top" />
                </head>
                <body class="framed">{summary}</body>
            </html>
        }
        .to_html()
    });
    let policy = format!("{POLICY}; frame-ancestors 'self'");
    let headers = [
        (header::REFRESH, "1"),
        (header::CONTENT_SECURITY_POLICY, &policy),
        (header::X_FRAME_OPTIONS, "SAMEORIGIN"),
    ];
    (status, headers, Html(html)).into_response()
}

#[component]
fn UnknownSummary(problem: Problem) -> impl IntoView {
    view! {
        <div class="failed">
            <Empty glyph=Glyph::Database title="The counts are unknown">
                <p>{problem.to_string()}</p>
                <a class="button" href=local("/login") hidden=problem != Problem::LoggedOut>"Log in"</a>
            </Empty>
        </div>
    }
}
