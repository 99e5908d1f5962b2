use serde_json::Value;

use crate::support::{Database, Hook, Sendoff};

#[tokio::test]
async fn json_logs_are_one_object_a_line_and_hold_no_payload() {
    let (database, orders) = (Database::empty().await, Hook::start(400).await);
    let sendoff = Sendoff::on(&database).env("SENDOFF_LOG_FORMAT", "json").config(&orders.as_orders());
    let server = sendoff.serve(&[]).await;
    database.execute(r#"SELECT outbox.enqueue('order.placed', 'private', '"private"')"#).await;
    assert_eq!(server.settled().await, (0, 1));

    let log = server.log();
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let failure = lines.iter().find(|line| line["message"] == "delivery FAILED").unwrap();
    assert_eq!([&failure["level"], &failure["span"]["destination"]], ["WARN", "orders"]);
    assert!(failure["delivery_id"] == 1 && !log.contains("private"), "{log}");
}

#[tokio::test]
async fn bad_variable_is_named() {
    for name in ["SENDOFF_LOG_FORMAT", "OTEL_EXPORTER_OTLP_ENDPOINT"] {
        let line = Sendoff::new().env(name, "yes").complaint(&["migrate", "--print"]).await;
        assert!(line.contains(&format!("{name} must be")), "{line}");
    }
}
