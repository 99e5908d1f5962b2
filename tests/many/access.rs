use reqwest::Method;
use serde_json::json;

use super::{Company, text_at};
use crate::access::routes::{self, Needs};
use crate::support::{Answer, Sendoff};

#[tokio::test]
async fn caller_who_is_limited_to_a_database_gets_nothing_of_the_others_on_any_route() {
    let company = Company::new().await;
    let server = company.serve("").await;
    for index in 0..3 {
        company.place_orders(index, 1).await;
        company.hooks[index].accepts(1).await;
    }
    let create = ["tokens", "create", "invoices", "--role", "operator", "--in-database", "billing"];
    let caller = server.with_token(Some(Sendoff::on(&company.databases[0]).output(&create).await.trim()));
    let mut routes = routes::all(&server.get("openapi.json").await.json);
    routes.retain(|route| route.needs != Needs::Nothing && !route.path.contains("{database}"));

    let mut opened = Vec::new();
    for (route, prefix) in routes.iter().flat_map(|route| [(route, ""), (route, "/databases/shipping")]) {
        let request = caller.request(route.method.clone(), &format!("{prefix}{}", route.address()));
        let answer = request.send().await.unwrap();
        let (status, text) = (answer.status().as_u16(), answer.text().await.unwrap());
        assert!(!text.contains("of-main") && !text.contains("of-shipping"), "{prefix}{}", route.path);
        if status != if prefix.is_empty() { 403 } else { 404 } {
            opened.push(format!("{prefix}{}", route.path.trim_start_matches("/api/v1")));
        }
    }
    opened.retain(|path| !path.contains("/console/"));
    opened.sort();
    assert_eq!(
        opened.join(" "),
        "/ /access /databases /me /me/password /metrics /openapi.json /search /search"
    );

    for path in ["/", "/metrics", "/search?q=order-1", "/api/v1/databases", "/databases/billing/deliveries"] {
        let (status, text) = text_at(&caller, path).await;
        assert!(status == 200 && text.contains("billing") && !text.contains("shipping"), "{path}");
        assert!(!text.contains("databases/main") && !text.contains(r#""main""#), "{path}");
    }
    assert_eq!(caller.act("databases/billing/destinations/orders/pause").await.status, 204);
    for action in ["/console/set-paused", "/databases/shipping/console/set-paused"] {
        let request =
            caller.request(Method::POST, action).header("content-type", "application/x-www-form-urlencoded");
        assert!(Answer::to(request.body("destination=orders&paused=true")).await.status >= 403);
    }
    for (index, paused) in [0, 1, 0].into_iter().enumerate() {
        assert_eq!(
            company.databases[index].count("SELECT count(*) FROM outbox.destination WHERE paused").await,
            paused
        );
    }
}

#[tokio::test]
async fn limit_to_databases_stays_until_it_is_lifted_and_suits_no_admin() {
    let company = Company::new().await;
    let server = company.serve("").await;
    let user = |role, databases| json!({ "name": "ada", "password": "long enough to pass", "role": role, "databases": databases });
    server.post("users", user("admin", json!(["billing"]))).await.problem(422);
    server.post("users", user("viewer", json!([]))).await.problem(422);
    server.post("users", user("viewer", json!(["billing"]))).await;
    let set = async |body| server.put("users/ada/role", body).await;
    assert_eq!(
        set(json!({ "role": "operator", "tenant": "m-17" })).await.json["databases"],
        json!(["billing"])
    );
    let user = set(json!({ "role": "operator", "databases": null })).await.json;
    assert!(user["databases"].is_null() && user["tenant"] == "m-17");

    let holder = json!({ "name": "shop", "role": "viewer", "tenant": "m-17" });
    let tenant = server.with_token(server.post("tokens", holder).await.json["secret"].as_str());
    company.place_orders(1, 3).await;
    company.hooks[1].accepts(3).await;
    crate::support::eventually("they count", async || {
        server.items("databases").await[1]["stats"]["success"] == 3
    })
    .await;
    assert_eq!(tenant.items("databases").await[1]["stats"]["success"], 0);
    tenant.get("search?q=order-1").await.problem(403);
}
