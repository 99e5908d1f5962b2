use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::routes::{api_operations, registered_paths};
use crate::support::{Database, Server};

fn references(value: &Value) -> Vec<&str> {
    match value {
        Value::Object(members) => members
            .get("$ref")
            .and_then(Value::as_str)
            .into_iter()
            .chain(members.values().flat_map(references))
            .collect(),
        Value::Array(items) => items.iter().flat_map(references).collect(),
        _ => Vec::new(),
    }
}

#[tokio::test]
async fn document_describes_every_route_of_the_api_with_its_token_and_problems() {
    let database = Database::empty().await;
    let document = Server::mileage(&database).await.get("openapi.json").await.json;
    assert_eq!(document["components"]["securitySchemes"]["token"]["scheme"], "bearer");
    assert_eq!(document["security"], json!([{ "token": [] }]));
    for path in registered_paths().iter().filter(|path| path.starts_with("/api/v1/")) {
        assert!(document["paths"][path].is_object(), "{path} is not described");
    }
    for reference in references(&document) {
        assert!(document.pointer(&reference[1..]).is_some(), "{reference} is missing");
    }

    let mut ids = BTreeSet::new();
    for (method, path) in api_operations(&document) {
        let operation = &document["paths"][&path][method.as_str().to_lowercase()];
        assert!(operation["summary"].is_string(), "{method} {path} has no summary");
        assert!(ids.insert(operation["operationId"].as_str().unwrap()), "{method} {path} repeats an id");
        for (status, response) in operation["responses"].as_object().unwrap() {
            let is_described = response["description"].as_str().is_some_and(|text| !text.is_empty());
            assert!(is_described, "{method} {path} does not describe {status}");
        }
        let is_open = operation["security"] == json!([{}]);
        assert_eq!(is_open, ["/healthz", "/readyz"].contains(&path.as_str()));
        assert_eq!(
            operation["responses"]["401"]["content"]["application/problem+json"].is_object(),
            !is_open
        );
    }
}
