use std::time::Duration;

use sendoff::model::EventId;
use sendoff::outbox::{self, Error, NewEvent};
use sqlx::AssertSqlSafe;

use super::fixture::{Fixture, Kind, event};
use crate::support::Database;

const ODD_JSON: &str = r#"{ "z": 1.10, "a": 1e3, "z": "\u00e9 가" }"#;

async fn payload_of(f: &Fixture, id: EventId) -> String {
    let delivery = f.list(None).await.into_iter().find(|delivery| delivery.event_id == id).unwrap();
    outbox::delivery(&f.pool, delivery.id).await.unwrap().payload
}

async fn refusal(f: &Fixture, event: NewEvent) -> String {
    let mut tx = f.pool.begin().await.unwrap();
    match outbox::enqueue(&mut tx, &event).await {
        Err(Error::Invalid(message)) => message,
        other => panic!("{other:?}"),
    }
}

#[tokio::test]
async fn an_event_exists_only_if_its_transaction_commits() {
    let f = Fixture::new(Kind::Sink).await;
    let mut tx = f.pool.begin().await.unwrap();
    outbox::enqueue(&mut tx, &event("rolled back")).await.unwrap();
    tx.rollback().await.unwrap();

    let mut tx = f.pool.begin().await.unwrap();
    let mut savepoint = sqlx::Acquire::begin(&mut tx).await.unwrap();
    outbox::enqueue(&mut savepoint, &event("undone")).await.unwrap();
    savepoint.rollback().await.unwrap();
    let id = outbox::enqueue(&mut tx, &event("kept").header("traceparent", "00-ab")).await.unwrap();
    tx.commit().await.unwrap();

    let listed = f.list(None).await;
    assert_eq!((listed.len(), listed[0].event_id, id.0.get_version_num()), (1, id, 7));
    assert_eq!(f.db.count("SELECT count(*) FROM outbox.event").await, 1);
    assert_eq!(outbox::delivery(&f.pool, listed[0].id).await.unwrap().headers["traceparent"], "00-ab");
}

#[tokio::test]
async fn the_payload_keeps_its_bytes_however_it_is_enqueued() {
    let f = Fixture::new(Kind::Sink).await;
    let literal = format!("SELECT outbox.enqueue('test', 'k', '{ODD_JSON}') WHERE $1 <> ''");
    for sql in [
        &literal,
        "SELECT outbox.enqueue('test', 'k', $1)",
        "SELECT outbox.enqueue('test', 'k', $1::varchar)",
        "SELECT outbox.enqueue('test', 'k', $1::json)",
        "SELECT outbox.enqueue('test', NULL, $1, headers => '{\"a\": \"b\"}', delay => '1 hour')",
        "INSERT INTO outbox.event (type, key, payload) VALUES ('test', 'k', $1::json) RETURNING id",
    ] {
        let id = sqlx::query_scalar(AssertSqlSafe(sql)).bind(ODD_JSON).fetch_one(&f.pool).await.unwrap();
        assert_eq!(payload_of(&f, id).await, ODD_JSON, "{sql}");
    }
    assert_eq!(payload_of(&f, f.commit(&[NewEvent::raw("test", ODD_JSON)]).await[0]).await, ODD_JSON);

    let jsonb =
        sqlx::query_scalar("SELECT outbox.enqueue('test', 'jsonb', $1)").bind(serde_json::json!({"a": 1}));
    assert_eq!(payload_of(&f, jsonb.fetch_one(&f.pool).await.unwrap()).await, r#"{"a": 1}"#);
}

#[tokio::test]
async fn a_repeated_idempotency_key_gives_the_first_event() {
    let f = Fixture::new(Kind::Sink).await;
    let order = [event("first").idempotency_key("order-1")];
    let (first, racing) = tokio::join!(f.commit(&order), f.commit(&order));
    let other_type = NewEvent::raw("other", "1").idempotency_key("order-1");
    let later = f.commit(&[event("second").idempotency_key("order-1"), other_type]).await;

    assert_eq!((racing[0], later[0]), (first[0], first[0]));
    assert_ne!(later[1], first[0]);
    assert_eq!(f.stats().await.pending, 2);
}

#[tokio::test]
async fn a_bad_event_is_refused_with_its_cause() {
    let f = Fixture::new(Kind::Sink).await;
    let raw = NewEvent::raw;
    let cases = [
        (raw("", "1"), "the type is empty; it must have 1 to 255 characters"),
        (NewEvent::raw("t".repeat(256), "1"), "the type has 256 characters; the limit is 255"),
        (raw("order placed", "1"), "the type may not hold a space"),
        (raw("order.*", "1"), "the type may not hold a space or \"*\""),
        (event("A").key(""), "the key is empty"),
        (event("A").key("가".repeat(256)), "the key has 256 characters; the limit is 255"),
        (event("A").key("a\r\nb"), "the key holds a control character"),
        (event("A").key("a\0"), "0x00"),
        (event("A").idempotency_key("i".repeat(300)), "the idempotency key has 300 characters"),
        (event("A").header("a b", "c"), "header \"a b\" must have a name"),
        (event("A").header("a", "b\nc"), "without control characters"),
        (event("A").header("a", "b".repeat(9000)), "the limit is 8192"),
        (event("A").delay(Duration::MAX), "between the years 1970 and 9998"),
        (raw("test", "{oops"), "invalid input syntax for type json"),
        (raw("test", r#"{"a": ["\u0000"]}"#), "holds \\u0000 or half of a surrogate pair"),
        (raw("test", r#""\ud800""#), "holds \\u0000 or half of a surrogate pair"),
        (
            NewEvent::new("test", &"x".repeat(999_999)).unwrap(),
            "the payload has 1000001 bytes; the limit is 1000000",
        ),
    ];
    for (event, cause) in cases {
        let message = refusal(&f, event).await;
        assert!(message.starts_with("The event was refused: ") && message.contains(cause), "{message}");
    }
    let at_the_limits = NewEvent::new("t".repeat(255), &"x".repeat(999_998)).unwrap().key("😀".repeat(255));
    f.commit(&[at_the_limits, raw("test", r#""\\u0000 \ud83d\ude00""#)]).await;
    assert_eq!(f.stats().await.pending, 2);
}

#[tokio::test]
async fn the_payload_limit_can_be_changed() {
    let f = Fixture::new(Kind::Sink).await;
    outbox::set_payload_limit(&f.pool, 4).await.unwrap();
    f.commit(&[NewEvent::raw("test", "1234")]).await;
    assert!(refusal(&f, NewEvent::raw("test", "12345")).await.ends_with("has 5 bytes; the limit is 4."));
    assert!(matches!(outbox::set_payload_limit(&f.pool, 0).await, Err(Error::Invalid(_))));
}

#[tokio::test]
async fn a_producer_needs_only_to_insert_and_can_do_no_more() {
    let f = Fixture::new(Kind::Sink).await;
    let role = format!("{}_producer", f.db.name);
    let grant = format!(
        "CREATE ROLE {role}; GRANT USAGE ON SCHEMA outbox TO {role}; GRANT INSERT ON outbox.event TO {role}"
    );
    f.db.execute(&grant).await;
    let as_producer = async |sql: &str| {
        sqlx::raw_sql(AssertSqlSafe(format!("SET LOCAL ROLE {role}; {sql}"))).execute(&f.pool).await
    };
    for allowed in [
        "SELECT outbox.enqueue('test', 'k', '1')",
        "SELECT outbox.enqueue('test', 'k', '1', idempotency_key => 'i') FROM generate_series(1, 2)",
        "INSERT INTO outbox.event (type, key, payload) VALUES ('test', 'k', '1')",
    ] {
        as_producer(allowed).await.unwrap();
    }
    for denied in ["SELECT FROM outbox.event", "DELETE FROM outbox.event", "DELETE FROM outbox.log"] {
        assert!(as_producer(denied).await.unwrap_err().to_string().contains("permission denied"));
    }
    assert_eq!(f.stats().await.pending, 3);
}

#[tokio::test]
async fn producers_wait_for_no_lane_and_do_not_conflict_when_serializable() {
    let f = Fixture::new(Kind::Sink).await;
    let mut stuck_relay = f.pool.begin().await.unwrap();
    let lock = "LOCK outbox.lane; UPDATE outbox.destination SET paused = true";
    sqlx::raw_sql(lock).execute(&mut *stuck_relay).await.unwrap();

    let mut producers = Vec::new();
    for _ in 0..3 {
        let begin = "BEGIN ISOLATION LEVEL SERIALIZABLE; SET LOCAL lock_timeout = '5s'";
        let mut tx = f.pool.begin_with(begin).await.unwrap();
        outbox::enqueue(&mut tx, &event("A")).await.unwrap();
        producers.push(tx);
    }
    for tx in producers {
        tx.commit().await.unwrap();
    }
    stuck_relay.rollback().await.unwrap();
    assert_eq!(f.stats().await.pending, 3);
}

#[tokio::test]
async fn the_first_serializable_producers_of_a_database_do_not_fail_one_another() {
    let db = Database::new().await;
    let mut producers = Vec::new();
    for _ in 0..3 {
        // Each does what its commit would on finding the sequence unused, as when all of them commit at once.
        let mut tx = db.pool.begin_with("BEGIN ISOLATION LEVEL SERIALIZABLE").await.unwrap();
        sqlx::query("SELECT outbox.catch_up_position() WHERE outbox.is_position_behind()")
            .execute(&mut *tx)
            .await
            .unwrap();
        producers.push(tx);
    }
    for tx in &mut producers {
        outbox::enqueue(tx, &NewEvent::raw("test", "1")).await.unwrap();
    }
    for tx in producers {
        tx.commit().await.unwrap();
    }
    assert_eq!(db.count("SELECT count(*) FROM outbox.tail").await, 3);
}
