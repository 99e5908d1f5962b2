use std::sync::{Arc, Mutex};

use sendoff::outbox::{self, Destination, Event, Failure, Relay, RunningRelay, Sink};

use crate::support::{Database, eventually};

const RECIPE: &str = include_str!("../../examples/move-old-outbox.sql");

/// Thirty rows on two keys, of which every third is finished. Neither the times, the ids as text nor the
/// order on disk agree with the order of the ids.
const OLD_OUTBOX: &str = "
    CREATE TABLE old_outbox (
        id bigint PRIMARY KEY, event_type text, aggregate_id bigint, payload text, status text, created_at timestamp
    );
    INSERT INTO old_outbox
    SELECT n, 'order.placed', n % 2, format('{\"z\": 1.0,  \"n\": %s}', n),
           (ARRAY['PUBLISHED', 'PENDING', 'FAILED'])[n % 3 + 1], timestamp '2024-03-01 12:00' - n * interval '1 s'
    FROM generate_series(30, 1, -1) AS n";

#[derive(Clone, Default)]
struct Arrivals(Arc<Mutex<Vec<Event>>>);

impl Sink for Arrivals {
    async fn send(&self, event: &Event) -> Result<(), Failure> {
        self.0.lock().unwrap().push(event.clone());
        Ok(())
    }
}

async fn prepare() -> (Database, Arrivals, RunningRelay) {
    let (database, arrivals) = (Database::new().await, Arrivals::default());
    database.execute(OLD_OUTBOX).await;
    let relay =
        Relay::new(database.pool.clone()).destination(Destination::sink("out", ["*"], arrivals.clone()));
    (database, arrivals, relay.start().await.unwrap())
}

async fn drain(database: &Database) {
    eventually("nothing is pending", async || {
        outbox::overview(&database.pool).await.unwrap().stats.pending == 0
    })
    .await;
}

#[tokio::test]
async fn unfinished_rows_keep_their_order_bytes_and_creation_time() {
    let (database, arrivals, _relay) = prepare().await;
    database.execute(&format!("SET LOCAL TIME ZONE 'Asia/Seoul'; {RECIPE}")).await;
    drain(&database).await;

    let arrivals = arrivals.0.lock().unwrap();
    assert_eq!(arrivals.len(), 20);
    for key in [0, 1] {
        let of_key = arrivals.iter().filter(|event| event.key == Some(key.to_string()));
        let expected = (1..=30).filter(|n| n % 2 == key && n % 3 != 0);
        assert_eq!(
            Vec::from_iter(of_key.map(|event| format!("{} {}", event.payload, event.created_at))),
            Vec::from_iter(
                expected.map(|n| format!("{{\"z\": 1.0,  \"n\": {n}}} 2024-03-01 11:59:{} UTC", 60 - n))
            ),
        );
    }
}

#[tokio::test]
async fn rerun_moves_only_new_rows_even_after_a_purge() {
    let (database, arrivals, _relay) = prepare().await;
    database.execute(RECIPE).await;
    drain(&database).await;
    database.execute("DELETE FROM outbox.sent_batch; DELETE FROM outbox.log; DELETE FROM outbox.event").await;
    database
        .execute("INSERT INTO old_outbox VALUES (31, 'order.placed', NULL, '31', 'PENDING', '2024-03-02')")
        .await;

    tokio::join!(database.execute(RECIPE), database.execute(RECIPE));
    drain(&database).await;
    let arrivals = arrivals.0.lock().unwrap();
    assert_eq!(Vec::from_iter(arrivals[20..].iter().map(|event| &event.payload)), ["31"]);
}

#[tokio::test]
async fn bad_row_is_named_and_nothing_moves_until_it_is_mended() {
    let (database, _, _relay) = prepare().await;
    database.execute("UPDATE old_outbox SET payload = 'oops' WHERE id = 17").await;
    let error = sqlx::raw_sql(RECIPE).execute(&database.pool).await.unwrap_err().to_string();
    assert!(
        error.contains("Nothing was moved, because of row 17: invalid input syntax for type json"),
        "{error}"
    );
    assert_eq!(database.count("SELECT count(*) FROM outbox.event").await, 0);

    database.execute("UPDATE old_outbox SET payload = '{}' WHERE id = 17").await;
    database.execute(RECIPE).await;
    assert_eq!(database.count("SELECT count(*) FROM outbox.event").await, 20);
}
