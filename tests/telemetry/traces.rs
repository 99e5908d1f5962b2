use reqwest::Method;
use serde_json::json;

use super::collector::spans;
use crate::support::{Answer, Api, Database, Hook, Sendoff};

const TRACE: &str = "4bf92f3577b34da6a3ce929d0e0e4736";
const CALLER: &str = "00f067aa0ba902b7";

fn exporting(database: &Database, collector: &Hook) -> Sendoff {
    Sendoff::on(database)
        .env("OTEL_EXPORTER_OTLP_ENDPOINT", &collector.url)
        .env("OTEL_BSP_SCHEDULE_DELAY", "100")
}

async fn traced_signup(api: &Api) {
    let request =
        api.request(Method::POST, "signups").header("traceparent", format!("00-{TRACE}-{CALLER}-01"));
    let signup = json!({ "email": "private@example.com", "name": "private" });
    assert_eq!(Answer::to(request.json(&signup)).await.status, 201);
}

#[tokio::test]
async fn request_and_every_attempt_form_one_trace_without_data() {
    let (database, collector, hook) =
        (Database::empty().await, Hook::start(200).await, Hook::start(500).await);
    let destination = hook.as_orders().replace("order.*", "member.*");
    let config = format!("apps = ['mileage']\n{destination}retry = {{ max = 1, first_delay = '10ms' }}");
    let server =
        exporting(&database, &collector).env("RUST_LOG", "sendoff=debug").config(&config).serve(&[]).await;
    traced_signup(&server).await;
    assert_eq!(server.settled().await, (1, 1));

    let request = spans(&collector, "POST /api/v1/signups", 1).await.remove(0);
    assert_eq!([&request.trace, &request.parent], [TRACE, CALLER]);
    assert_eq!(server.get("deliveries/1").await.json["headers"]["traceparent"], request.traceparent());
    let (credits, sends) =
        (spans(&collector, "deliver mileage", 1).await, spans(&collector, "deliver orders", 2).await);
    for attempt in credits.iter().chain(&sends) {
        assert_eq!([&attempt.trace, &attempt.parent], [TRACE, &request.id]);
        assert_eq!(attempt.is_error, attempt.name == "deliver orders");
    }
    for (received, attempt) in hook.received().iter().zip(&sends) {
        assert_eq!(received.headers["traceparent"], attempt.traceparent());
    }
    for export in collector.received() {
        let text = String::from_utf8_lossy(&export.body);
        assert_eq!(export.uri, "/v1/traces");
        assert!(["private", "member-1", "no_service"].iter().all(|data| !text.contains(data)), "{text}");
    }
}

#[tokio::test]
async fn each_event_of_a_batch_stays_in_its_own_trace_when_the_batch_fails() {
    let (database, collector) = (Database::empty().await, Hook::start(200).await);
    let server = exporting(&database, &collector).config("apps = ['mileage']").serve(&[]).await;
    database
        .execute(&format!(
            "SELECT outbox.enqueue(
                 'member.signed_up', 'member-' || n,
                 CASE WHEN n = 40 THEN '{{}}' ELSE json_build_object('member_id', n) END,
                 jsonb_build_object('traceparent', format('00-%s-{CALLER}-01', lpad(n::text, 32, '0')))
             )
             FROM generate_series(1, 60) AS n"
        ))
        .await;
    assert_eq!(server.settled().await, (59, 1));
    // Stopping sends the spans that are left.
    server.stop().await;

    let attempts = spans(&collector, "deliver mileage", 60).await;
    assert!(attempts.len() > 60, "no batch failed");
    assert!(attempts.iter().all(|attempt| attempt.parent == CALLER), "{attempts:?}");
    let delivered = attempts.iter().filter(|attempt| !attempt.is_error);
    let mut traces: Vec<u32> = delivered.map(|attempt| attempt.trace.parse().unwrap()).collect();
    traces.sort_unstable();
    assert_eq!(traces, (1..=60).filter(|n| *n != 40).collect::<Vec<_>>());
}

#[tokio::test]
async fn without_export_a_stored_traceparent_is_sent_as_it_is_and_none_is_added() {
    let (database, hook) = (Database::empty().await, Hook::start(200).await);
    let config = format!("apps = ['mileage']\n{}", hook.as_orders());
    let server = Sendoff::on(&database).config(&config).serve(&[]).await;
    traced_signup(&server).await;
    assert_eq!(database.count("SELECT count(headers) FROM outbox.event").await, 0);

    let traceparent = format!("00-{TRACE}-{CALLER}-01");
    let headers = json!({ "traceparent": traceparent });
    database.execute(&format!("SELECT outbox.enqueue('order.placed', NULL, '{{}}', '{headers}')")).await;
    assert_eq!(hook.accepts(1).await[0].headers["traceparent"], traceparent);
}

#[tokio::test]
async fn refusing_collector_is_logged_and_stops_nothing() {
    let (database, collector) = (Database::empty().await, Hook::start(400).await);
    let server = exporting(&database, &collector).config("apps = ['mileage']").serve(&[]).await;
    traced_signup(&server).await;
    assert_eq!(server.settled().await, (1, 0));
    server.logs("the collector does not take spans").await;
}

#[cfg(feature = "kafka")]
#[tokio::test]
async fn trace_runs_from_the_import_through_kafka_to_the_directory() {
    use crate::hr::fixture::{apply, staff};
    use crate::support::{Kafka, unique};

    let (kafka, topic, collector) = (Kafka::shared().await, unique("employees"), Hook::start(200).await);
    kafka.create_topic(&topic, 1, &[]).await;
    let (hr, users) = (Database::empty().await, Database::empty().await);
    let token = "token = 'a-token-for-the-directory'";
    let source = format!("brokers = '{}'\ntopic = '{topic}'", kafka.brokers);
    let config = format!("{token}\n[kafka]\n{source}\nproperties = {{ group.id = '{topic}' }}");
    let directory = exporting(&users, &collector).config(&config).start(&["directory"]).await;
    let config = format!(
        "apps = ['hr']\n[directory]\nurl = '{}'\n{token}\n\
         [[destinations]]\nname = 'directory'\nkind = 'kafka'\ntypes = ['employee.*']\n{source}",
        directory.url
    );
    let server = exporting(&hr, &collector).config(&config).serve(&[]).await;
    apply(&server, staff(0..3, "private")).await;

    let request = spans(&collector, "POST /api/v1/hr/imports", 1).await.remove(0);
    let receipts = spans(&collector, "receive directory", 3).await;
    let attempts = spans(&collector, "deliver directory", 3).await;
    for receipt in receipts {
        let attempt = attempts.iter().find(|attempt| attempt.id == receipt.parent).unwrap();
        assert_eq!([&receipt.trace, &attempt.parent], [&request.trace, &request.id]);
    }
    assert!(!format!("{:?}", collector.received()).contains("private"));
}
