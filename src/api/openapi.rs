//! The OpenAPI document, which is generated from the routes themselves.

use std::sync::LazyLock;

use axum::Json;
use serde_json::{Value, json};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

static DOCUMENT: LazyLock<Value> = LazyLock::new(generate);

pub(super) fn routes() -> OpenApiRouter {
    OpenApiRouter::new().routes(routes!(show_openapi_document))
}

/// Read this document
#[utoipa::path(get, path = "/api/v1/openapi.json", tag = "server", responses((status = OK, body = Object)))]
async fn show_openapi_document() -> Json<&'static Value> {
    Json(&DOCUMENT)
}

/// Adds to the routes' own descriptions what holds for all of them.
fn generate() -> Value {
    let mut document = json!(super::documented().into_openapi());
    document["info"] = json!({
        "title": "Sendoff",
        "description": env!("CARGO_PKG_DESCRIPTION"),
        "version": env!("CARGO_PKG_VERSION"),
    });
    document["security"] = json!([{ "token": [] }]);
    document["components"]["securitySchemes"] = json!({
        "token": { "type": "http", "scheme": "bearer", "description": "From `sendoff tokens create`" },
    });
    document["components"]["schemas"]["Problem"] = json!({
        "description": "An error, as RFC 9457 describes it.",
        "type": "object",
        "required": ["type", "title", "status", "detail"],
        "properties": {
            "type": { "type": "string" },
            "title": { "type": "string" },
            "status": { "type": "integer" },
            "detail": { "type": "string" },
        },
    });

    let paths = document["paths"].as_object_mut().into_iter().flat_map(|paths| paths.values_mut());
    for operation in paths.filter_map(Value::as_object_mut).flat_map(|methods| methods.values_mut()) {
        if operation.get("security").is_none() {
            operation["responses"]["401"] = problem("The token is missing or not valid");
            operation["responses"]["403"] = problem("The token's role does not allow this");
        }
        operation["responses"]["default"] = problem("Any other error");
    }
    document
}

fn problem(description: &str) -> Value {
    let schema = json!({ "$ref": "#/components/schemas/Problem" });
    json!({ "description": description, "content": { "application/problem+json": { "schema": schema } } })
}
