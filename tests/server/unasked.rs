use reqwest::Method;
use serde_json::json;

use crate::support::{Answer, Database, Server};

#[tokio::test]
async fn no_route_without_a_body_ignores_one() {
    let database = Database::empty().await;
    let server = Server::demo(&database).await;
    let document = server.get("openapi.json").await.json;
    let mut tried = Vec::new();
    for (path, operations) in document["paths"].as_object().unwrap() {
        let address: Vec<_> =
            path.split('/').map(|part| if part.starts_with('{') { "1" } else { part }).collect();
        for (method, operation) in operations.as_object().unwrap() {
            if operation["requestBody"].is_null() {
                let request = server.request(method.to_uppercase().parse().unwrap(), &address.join("/"));
                let answer = Answer::to(request.json(&json!({ "dry_run": true }))).await;
                assert!(answer.problem(422).contains("takes no body"), "{method} {path}");
                tried.push(path.as_str());
            }
        }
    }
    assert!(tried.contains(&"/api/v1/reconciliations") && tried.contains(&"/api/v1/deliveries"), "{tried:?}");
}

#[tokio::test]
async fn action_is_taken_only_if_nothing_more_is_asked_of_it() {
    const PAUSE: &str = "destinations/mileage/pause";
    let database = Database::empty().await;
    let server = Server::mileage(&database).await;
    let pause = async |body: &'static str| Answer::to(server.request(Method::POST, PAUSE).body(body)).await;
    let is_paused = async || server.items("destinations").await[0]["paused"] == true;

    for body in [r#"{"for": "1h"}"#, "for=1h", "[1]", "false", "{} {}"] {
        pause(body).await.problem(422);
    }
    assert!(!is_paused().await);

    for body in ["", "{}", " { }\n", "null"] {
        assert_eq!((pause(body).await.status, is_paused().await), (204, true), "{body}");
        assert_eq!(server.act("destinations/mileage/resume").await.status, 204);
    }
}
