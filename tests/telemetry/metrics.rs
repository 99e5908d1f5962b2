use std::process::Command;

use reqwest::Method;

use crate::support::{Api, Database, Hook, MONITORING_SCRIPT, Proxy, Sendoff, eventually};

const RULES: &str = include_str!("../../examples/prometheus/rules.yml");

async fn scrape(api: &Api) -> String {
    let response = api.request(Method::GET, "/metrics").send().await.unwrap();
    assert_eq!(response.status(), 200);
    response.text().await.unwrap()
}

#[tokio::test]
async fn metrics_give_the_counts_and_all_that_the_sample_rules_name() {
    let (database, orders) = (Database::empty().await, Hook::start(400).await);
    let server = Sendoff::on(&database).config(&orders.as_orders()).serve(&[]).await;
    database
        .execute(
            "SELECT outbox.enqueue(type, NULL, '{}') FROM unnest('{order.a, order.b, c}'::text[]) AS type",
        )
        .await;
    assert_eq!(server.settled().await, (0, 2));
    server.act("destinations/orders/pause").await;

    let expected = [
        "sendoff_database_up 1",
        r#"sendoff_deliveries{destination="orders",status="FAILED"} 2.0"#,
        r#"sendoff_deliveries{destination="orders",status="PENDING"} 0.0"#,
        r#"sendoff_destination_paused{destination="orders"} 1.0"#,
        r#"sendoff_destination_relays{destination="orders"} 1.0"#,
        "sendoff_unrouted_events 1",
        "sendoff_inbox_parked_records 0",
        "sendoff_open_incidents 2",
    ];
    let has_all = |text: &str| expected.iter().all(|line| text.lines().any(|other| other == *line));
    eventually("the metrics agree", async || has_all(&scrape(&server).await)).await;

    let text = scrape(&server).await;
    let words = RULES.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let names: Vec<&str> = words.filter(|word| word.starts_with("sendoff_")).collect();
    assert!(!names.is_empty());
    for name in names {
        assert!(text.contains(&format!("# TYPE {name} gauge")), "{name} is not among:\n{text}");
    }
}

#[tokio::test]
async fn scrape_without_a_database_says_so_and_gives_no_count() {
    let database = Database::empty().await;
    let proxy = Proxy::start(database.port).await;
    let server = Sendoff::new().env("DATABASE_URL", &database.url_through(proxy.port)).serve(&[]).await;
    proxy.cut();
    let text = scrape(&server).await;
    let samples: Vec<&str> = text.lines().filter(|line| !line.starts_with('#')).collect();
    assert_eq!(samples, ["sendoff_database_up 0"]);
}

#[test]
fn sample_rules_pass_their_own_tests() {
    let tests = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/prometheus/rules.test.yml");
    let output = Command::new(MONITORING_SCRIPT).args(["promtool", "test", "rules", tests]).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}
