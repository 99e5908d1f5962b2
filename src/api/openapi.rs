//! The OpenAPI document, which is generated from the routes themselves.

use std::sync::Arc;

use axum::http::{Method, StatusCode};
use axum::{Extension, Json};
use serde_json::{Value, json};
use utoipa::openapi::schema::ArrayItems;
use utoipa::openapi::{OpenApi, RefOr, Schema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::model::Place;

const OUTBOX_TAGS: [&str; 8] =
    ["alerts", "deliveries", "destinations", "inbox", "receipts", "reconciliation", "replays", "triage"];

pub(super) fn routes() -> OpenApiRouter {
    OpenApiRouter::new().routes(routes!(show_openapi_document))
}

/// Read this document
#[utoipa::path(get, path = "/api/v1/openapi.json", tag = "server", responses((status = OK, body = Object)))]
async fn show_openapi_document(
    Extension(document): Extension<Arc<Document>>,
    Extension(place): Extension<Place>,
) -> Json<Value> {
    let mut document = document.json.clone();
    if !place.root.is_empty() {
        document["servers"] = json!([{ "url": place.root }]);
    }
    if let Some(paths) = document["paths"].as_object_mut().filter(|_| place.has_many) {
        let more: Vec<_> =
            paths.iter().filter_map(|(path, operations)| in_a_database(path, operations)).collect();
        paths.extend(more);
    }
    Json(document)
}

/// One of the outbox's routes, as it is served for each of many databases.
fn in_a_database(path: &str, operations: &Value) -> Option<(String, Value)> {
    let rest = path.strip_prefix("/api/v1/")?;
    let mut operations = operations.clone();
    for operation in operations.as_object_mut()?.values_mut() {
        let tag = operation["tags"][0].as_str()?;
        (OUTBOX_TAGS.contains(&tag) || rest == "audit").then_some(())?;
        operation["operationId"] = json!(format!("{}_in_database", operation["operationId"].as_str()?));
        let mut parameters = operation["parameters"].as_array().cloned().unwrap_or_default();
        parameters.insert(
            0,
            json!({ "name": "database", "in": "path", "required": true, "schema": { "type": "string" } }),
        );
        operation["parameters"] = parameters.into();
    }
    Some((format!("/api/v1/databases/{{database}}/{rest}"), operations))
}

pub(super) struct Document {
    json: Value,
    /// Unlike the JSON value, this keeps the fields in their order.
    typed: OpenApi,
}

impl Document {
    pub(super) fn new(typed: OpenApi) -> Self {
        Self { json: generate(&typed), typed }
    }

    /// What it says of one route.
    pub(super) fn operation(&self, method: &Method, route: &str) -> Option<&Value> {
        self.json["paths"][route].get(method.as_str().to_lowercase())
    }

    /// The fields of the items of the list at `route`.
    pub(super) fn item_fields(&self, route: &str) -> Option<Vec<String>> {
        let typed = &self.typed;
        let RefOr::T(answer) = typed.paths.paths.get(route)?.get.as_ref()?.responses.responses.get("200")?
        else {
            return None;
        };
        let RefOr::T(content) = answer.content.get("application/json")? else { return None };
        let Schema::Object(page) = resolve(typed, content.schema.as_ref()?)? else { return None };
        let Schema::Array(items) = resolve(typed, page.properties.get("items")?)? else { return None };
        let ArrayItems::RefOrSchema(item) = &items.items else { return None };
        Some(fields(typed, item))
    }
}

fn fields(document: &OpenApi, schema: &RefOr<Schema>) -> Vec<String> {
    match resolve(document, schema) {
        Some(Schema::Object(object)) => object.properties.keys().cloned().collect(),
        Some(Schema::AllOf(parts)) => parts.items.iter().flat_map(|part| fields(document, part)).collect(),
        _ => Vec::new(),
    }
}

fn resolve<'a>(document: &'a OpenApi, schema: &'a RefOr<Schema>) -> Option<&'a Schema> {
    match schema {
        RefOr::T(schema) => Some(schema),
        RefOr::Ref(link) => resolve(
            document,
            document.components.as_ref()?.schemas.get(link.ref_location.rsplit('/').next()?)?,
        ),
    }
}

/// Adds to the routes' own descriptions what holds for all of them.
fn generate(typed: &OpenApi) -> Value {
    let mut document = json!(typed);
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
        for (status, response) in operation["responses"].as_object_mut().into_iter().flatten() {
            if response["description"].as_str().is_none_or(str::is_empty) {
                response["description"] = json!(meaning(status));
            }
        }
        if operation.get("security").is_none() {
            operation["responses"]["401"] = problem("The token is missing or not valid");
            operation["responses"]["403"] = problem("The token's role does not allow this");
        }
        operation["responses"]["default"] = problem("Any other error");
    }
    document
}

/// OpenAPI requires a description of each response. A route gives its own where the status does not say enough.
fn meaning(status: &str) -> &str {
    status.parse().ok().and_then(|status: StatusCode| status.canonical_reason()).unwrap_or(status)
}

fn problem(description: &str) -> Value {
    let schema = json!({ "$ref": "#/components/schemas/Problem" });
    json!({ "description": description, "content": { "application/problem+json": { "schema": schema } } })
}
