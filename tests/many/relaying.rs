use nix::sys::signal::Signal;
use serde_json::json;

use super::{Company, NAMES, await_health, text_at};
use crate::support::{Hook, eventually};

#[tokio::test]
async fn each_database_delivers_its_own_events_and_keeps_its_own_state() {
    let company = Company::new().await;
    let server = company.serve("").await;
    company.hooks[1].answer(400);
    for index in 0..3 {
        company.place_orders(index, 100 + index).await;
    }
    let counts = async || {
        let counts =
            |it: &serde_json::Value| json!([it["name"], it["stats"]["success"], it["stats"]["failed"]]);
        json!(Vec::from_iter(server.items("databases").await.iter().map(counts)))
    };
    let expected = json!([["main", 100, 0], ["billing", 0, 101], ["shipping", 102, 0]]);
    eventually("all have ended", async || counts().await == expected).await;
    for (hook, name) in company.hooks.iter().zip(NAMES) {
        assert!(hook.received().iter().all(|request| request.json() == format!("of-{name}")));
    }
    assert_eq!(server.get("stats").await.json, server.get("databases/main/stats").await.json);
    assert!(server.get("databases/nowhere/stats").await.problem(404).contains("no database named nowhere"));

    company.hooks[1].answer(200);
    server.act("databases/billing/deliveries/1/retry").await;
    company.hooks[1].accepts(1).await;
    let entry = &server.items("databases/billing/audit").await[0];
    assert_eq!([&entry["action"], &entry["database"]], ["delivery.retry", "billing"]);
    assert!(server.items("audit").await.iter().all(|entry| entry["action"] != "delivery.retry"));

    let token = server.post("databases/billing/tokens", json!({ "name": "ci", "role": "viewer" })).await;
    assert_eq!(server.with_token(token.json["secret"].as_str()).get("me").await.status, 200);
    assert_eq!(company.databases[1].count("SELECT count(*) FROM outbox.token").await, 0);

    let (_, metrics) = text_at(&server, "/metrics").await;
    assert!(
        metrics
            .contains(r#"sendoff_deliveries{database="shipping",destination="orders",status="SUCCESS"} 102"#),
        "{metrics}"
    );
    assert_eq!(metrics.matches("# TYPE sendoff_deliveries ").count(), 1);
    assert!(!text_at(&server, "/databases/billing/metrics").await.1.contains("shipping"));
    let paths = &server.get("openapi.json").await.json["paths"];
    assert_eq!(
        paths["/api/v1/databases/{database}/deliveries/{id}"]["get"]["parameters"][0]["name"],
        "database"
    );
    assert!(paths["/api/v1/databases/{database}/users"].is_null());
    server.stop().await;
}

#[tokio::test]
async fn destinations_come_to_any_database_by_api_and_by_reload() {
    let (company, added) = (Company::new().await, Hook::start(200).await);
    let top = "egress.allow = ['127.0.0.1']";
    let sendoff = company.sendoff(top);
    let server = sendoff.serve(&[]).await;
    await_health(&server, "up up up").await;
    let definition = json!({ "kind": "webhook", "types": ["order.*"], "url": added.url });
    assert_eq!(server.put("databases/billing/destinations/by-api", definition).await.status, 201);
    let by_file = added.as_orders().replace("'orders'", "'by-file'");

    let sendoff = sendoff.config(&format!("{}{by_file}database = 'shiping'", company.config(top)));
    server.signal(Signal::SIGHUP);
    server.logs("is none of main, billing, shipping").await;
    let _sendoff = sendoff.config(&format!("{}{by_file}database = 'shipping'", company.config(top)));
    server.signal(Signal::SIGHUP);
    eventually("it is there", async || server.items("databases/shipping/destinations").await.len() == 2)
        .await;
    for index in 0..3 {
        company.place_orders(index, 1).await;
        company.hooks[index].accepts(1).await;
    }
    let mut payloads =
        Vec::from_iter(added.accepts(2).await.iter().map(|request| request.json().to_string()));
    payloads.sort();
    assert_eq!(payloads, [r#""of-billing""#, r#""of-shipping""#]);
    assert_eq!(server.items("destinations").await.len(), 1);
}

#[tokio::test]
async fn commands_migrate_list_and_check_each_database() {
    let company = Company::new().await;
    let check = "[[checks]]\nname = 'invoices'\ndatabase = 'billing'\nclaim = 'None is lost'\ngrace = '0s'\n\
                 find = \"SELECT current_database()::text AS subject, 'It is lost.' AS problem\"";
    let sendoff = company.sendoff(check);
    company.proxies[1].cut();
    let migrated = sendoff.run(&["migrate"]).await;
    assert!(
        migrated.stdout.contains("shipping is up to date") && migrated.stderr.contains("billing: Cannot use"),
        "{migrated:?}"
    );
    assert_eq!(migrated.status.code(), Some(1));
    let health = async || {
        let table = sendoff.output(&["databases"]).await;
        Vec::from_iter(table.lines().skip(1).filter_map(|line| line.split_whitespace().nth(1))).join(" ")
    };
    assert_eq!(health().await, "up down up");
    company.proxies[1].restore();
    assert_eq!(health().await, "up behind up");

    sendoff.output(&["migrate"]).await;
    sendoff.output(&["reconcile"]).await;
    let checked = sendoff.run(&["reconcile", "--database", "billing"]).await;
    assert!(
        checked.stdout.contains(&format!("invoices {}: It is lost.", company.databases[1].name)),
        "{checked:?}"
    );
    assert!(
        sendoff.complaint(&["reconcile", "--database", "sales"]).await.contains("no database named sales")
    );
}
