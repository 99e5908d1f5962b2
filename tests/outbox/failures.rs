use std::time::Duration;

use sendoff::model::{Outcome, Status};
use sendoff::outbox::{self, Destination, Event, Failure, Handler, NewEvent, Relay};
use sqlx::PgTransaction;

use super::fixture::{Fixture, Kind, QUICK, event, for_both_kinds};

for_both_kinds! {
    four_attempts_then_failed_with_each_in_the_history,
    each_bad_event_among_good_ones_shows_its_own_reason,
    a_hostile_error_is_stored_clean_and_short,
    a_delivery_whose_event_was_deleted_fails_alone,
}

async fn four_attempts_then_failed_with_each_in_the_history(kind: Kind) {
    let f = Fixture::new(kind).await;
    f.script(|_| Err(Failure::Retry("it broke".into())));
    let _relay = Relay::new(f.pool.clone()).name("east").destination(f.destination()).start().await.unwrap();
    f.enqueue(&["A"]).await;
    f.reaches(0, 0, 1).await;

    let detail = outbox::delivery(&f.pool, f.find("A").await.id).await.unwrap();
    assert_eq!((detail.delivery.retry_count, detail.delivery.last_error.as_deref()), (3, Some("it broke")));
    assert_eq!((f.offered().len(), detail.attempts.len()), (4, 4));
    assert_eq!(detail.delivery.last_attempt_at, Some(detail.attempts[3].at));
    for attempt in detail.attempts {
        assert_eq!(attempt.outcome, Outcome::Error);
        assert_eq!((attempt.relay.as_deref(), attempt.error.as_deref()), (Some("east"), Some("it broke")));
        assert!(attempt.duration_ms.unwrap() > 0.0);
    }
    let chart = outbox::overview(&f.pool).await.unwrap().throughput;
    let total = chart.iter().fold((0, 0), |sum, step| (sum.0 + step.retried, sum.1 + step.failed));
    assert_eq!((chart.len(), total), (60, (3, 1)));
}

async fn each_bad_event_among_good_ones_shows_its_own_reason(kind: Kind) {
    let f = Fixture::new(kind).await;
    f.script(|label| match label {
        "panic" => panic!("index {} is out of range", 7),
        "unknown" => Err(Failure::Reject("unknown type".into())),
        _ => Ok(()),
    });
    let mut events: Vec<_> = (0..100).map(|n| event("good").key(n.to_string())).collect();
    events.insert(30, event("panic"));
    events.insert(60, NewEvent::raw("test", "[1]").key("shape"));
    events.insert(90, event("unknown"));
    f.commit(&events).await;
    let _relay = f.relay().await;
    f.reaches(0, 100, 3).await;

    assert_eq!(f.arrived().await, ["good"; 100]);
    let failed: Vec<_> =
        f.list(Some(Status::Failed)).await.into_iter().map(|d| d.last_error.unwrap()).collect();
    assert_eq!(failed[0], "unknown type");
    assert!(
        failed[1].starts_with("The payload is not a valid test: invalid type: sequence"),
        "{}",
        failed[1]
    );
    assert_eq!(failed[2], "Panicked: index 7 is out of range");
    assert!(f.list(Some(Status::Success)).await.iter().all(|good| good.retry_count == 0));
}

async fn a_hostile_error_is_stored_clean_and_short(kind: Kind) {
    let f = Fixture::new(kind).await;
    f.script(|label| match label {
        "hostile" => Err(Failure::Reject("\0<script>\u{1b}[2J\r\n\u{202e}'); DROP TABLE effect; --".into())),
        "giant" => Err(Failure::Reject("가".repeat(3_000_000))),
        _ => Err(Failure::Reject(" \n".into())),
    });
    f.enqueue(&["hostile", "giant", "silent"]).await;
    let _relay = f.relay().await;
    f.reaches(0, 0, 3).await;

    assert_eq!(f.find("hostile").await.last_error.unwrap(), "<script> [2J '); DROP TABLE effect; --");
    assert_eq!(f.find("giant").await.last_error.unwrap(), "가".repeat(999) + "…");
    assert_eq!(f.find("silent").await.last_error.unwrap(), "The destination gave no reason.");
}

async fn a_delivery_whose_event_was_deleted_fails_alone(kind: Kind) {
    let f = Fixture::new(kind).await;
    f.enqueue(&["A", "B", "C"]).await;
    f.db.execute("DELETE FROM outbox.event WHERE key = 'B'").await;
    let _relay = f.relay().await;
    f.reaches(0, 2, 1).await;

    let failed = outbox::delivery(&f.pool, f.list(Some(Status::Failed)).await[0].id).await.unwrap();
    assert_eq!(failed.delivery.last_error.unwrap(), "The event's row was deleted from outbox.event.");
}

/// Runs each event's label as a statement, and ignores the errors of those that say so.
struct RunsSql;

impl Handler for RunsSql {
    async fn handle(&self, tx: &mut PgTransaction<'_>, events: &[Event]) -> Result<(), Failure> {
        for event in events {
            let sql: String = event.parse()?;
            let done = sqlx::raw_sql(sqlx::AssertSqlSafe(sql.as_str())).execute(&mut **tx).await;
            if !sql.ends_with("ignore") {
                done?;
            }
        }
        Ok(())
    }
}

#[tokio::test]
async fn a_handler_whose_effect_did_not_commit_is_never_a_success() {
    let f = Fixture::new(Kind::Handler).await;
    f.db.execute("ALTER TABLE effect ADD UNIQUE (label) DEFERRABLE INITIALLY DEFERRED").await;
    let statements = [
        ("INSERT INTO effect (label) VALUES ('good')", None),
        ("SELECT 1 / 0", Some("division by zero")),
        ("SELECT 2 / 0 -- ignore", Some("The handler returned Ok after one of its statements had failed.")),
        (
            "INSERT INTO effect (label) VALUES ('twin'), ('twin')",
            Some("duplicate key value violates unique constraint \"effect_label_key\""),
        ),
    ];
    f.commit(&statements.map(|(sql, _)| event(sql).key(sql))).await;
    let _relay = f.relay_for(Destination::handler("target", ["*"], RunsSql).retry(QUICK)).await;
    f.reaches(0, 1, 3).await;

    assert_eq!(f.arrived().await, ["good"]);
    for (sql, error) in statements {
        assert_eq!(f.find(sql).await.last_error.as_deref(), error);
    }
}

#[tokio::test]
async fn a_handlers_hung_statement_does_not_keep_its_lane() {
    let f = Fixture::new(Kind::Handler).await;
    f.commit(&[event("SELECT pg_sleep(3600)").key("hung")]).await;
    f.db.execute("SELECT outbox.enqueue('test', n::text, '\"SELECT 1\"') FROM generate_series(1, 100) AS n")
        .await;
    let destination = Destination::handler("target", ["*"], RunsSql).timeout(Duration::from_millis(500));
    let _relay = f.relay_for(destination.retry(outbox::RetryPolicy::default())).await;
    f.reaches(1, 100, 0).await;

    assert_eq!(f.find("SELECT pg_sleep(3600)").await.last_error.unwrap(), "No answer within 500ms.");
}
