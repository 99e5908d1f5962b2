use nix::sys::signal::Signal;
use serde_json::{Value, json};

use super::{SHIPPING, TABLES, pay, shop};
use crate::support::{Database, Hook, PgBouncer, Proxy, Sendoff, Server, eventually};

const KEYS: &str = "'k' || id % 50";

async fn outage(server: &Server, words: &str) {
    let error = async || server.items("destinations").await[0]["outage"]["error"].as_str().map(str::to_owned);
    eventually(&format!("an outage says {words:?}"), async || {
        error().await.is_some_and(|error| error.contains(words))
    })
    .await;
}

async fn assert_shipped_once(database: &Database, count: i64) {
    let shipped = database.texts("SELECT count(*) || ' ' || count(DISTINCT order_id) FROM shipments").await;
    assert_eq!(shipped, [format!("{count} {count}")]);
}

#[tokio::test]
async fn the_statement_gets_the_whole_event_as_a_value_and_sees_those_before_it() {
    let database = Database::new().await;
    database.execute("CREATE TABLE seen (earlier bigint, event jsonb)").await;
    let pooler = PgBouncer::before(&database).await;
    let config = "[[destinations]]\nname = 'all'\nkind = 'sql'\ntypes = ['*']\nstatement = 'INSERT INTO seen SELECT count(*), $1 FROM seen; -- all'";
    // This stores the tests' token, which cannot be done through the pooler.
    Sendoff::on(&database).serve(&[]).await.stop().await;
    let server = Sendoff::new().env("DATABASE_URL", &pooler.url).config(config).start(&["serve"]).await;
    let payload = r#"{"n": 100000000000000000001, "text": "'); DROP TABLE seen; -- \\ $1 가"}"#;
    let enqueue = format!(
        r#"SELECT outbox.enqueue('a.b', $$k'$$, $x${payload}$x$, headers => '{{"h": "1"}}') FROM generate_series(1, 100)"#
    );
    for round in 1..=2 {
        database.execute(&enqueue).await;
        assert_eq!(server.settled().await, (100 * round, 0));
    }
    let same = "SELECT count(DISTINCT earlier) FROM seen JOIN outbox.event AS stored ON id::text = seen.event ->> 'id'
                WHERE seen.event - 'id' - 'created_at' = jsonb_build_object('type', type, 'key', key, 'headers', headers, 'payload', payload)
                  AND (seen.event ->> 'created_at')::timestamptz = created_at";
    assert_eq!(database.count(same).await, 200);

    let resend = server
        .post("replays/preview", json!({ "action": "resend", "filter": { "from": "2000-01-01T00:00:00Z" } }))
        .await;
    assert_eq!(resend.json["count"], 0, "{resend:?}");
    let by_api = server
        .put("destinations/mine", json!({ "kind": "sql", "types": ["*"], "statement": "SELECT 1" }))
        .await;
    assert!(by_api.json["detail"].as_str().unwrap().contains("only in the config file"), "{by_api:?}");
}

#[tokio::test]
async fn a_constraint_fails_its_event_alone_and_a_wrong_statement_is_an_outage() {
    let database = Database::new().await;
    database.execute("CREATE TABLE orders (id bigint)").await;
    let server = Sendoff::on(&database).config(SHIPPING).serve(&[]).await;
    pay(&database, 1..=300, "id::text").await;
    outage(&server, r#"relation "shipments" does not exist"#).await;
    database
        .execute("CREATE TABLE shipments (order_id bigint CHECK (order_id <> 7) UNIQUE DEFERRABLE INITIALLY DEFERRED); INSERT INTO shipments VALUES (8)")
        .await;
    assert_eq!(server.settled().await, (298, 2));
    let failed = server.items("deliveries?status=FAILED").await;
    for (key, words) in [("7", "violates check constraint"), ("8", "violates unique constraint")] {
        let is_it = |one: &Value| one["key"] == key && one["last_error"].as_str().unwrap().contains(words);
        assert!(failed.iter().any(is_it), "{failed:?}");
    }
    assert_shipped_once(&database, 299).await;
}

#[tokio::test]
async fn in_another_database_the_effect_happens_once_through_outages_and_lost_replies() {
    let (database, warehouse) = (shop().await, Database::empty().await);
    let (proxy, role) = (Proxy::start(warehouse.port).await, warehouse.new_role().await);
    warehouse
        .execute(&format!(
            "{TABLES}; ALTER TABLE shipments ADD CHECK (order_id <> 7); GRANT INSERT ON shipments TO {role}"
        ))
        .await;
    let url =
        warehouse.url_for(&role).replace(&format!(":{}/", warehouse.port), &format!(":{}/", proxy.port));
    let server = Sendoff::on(&database).config(&format!("{SHIPPING}url = '{url}'")).serve(&[]).await;
    pay(&database, 1..=200, "id::text").await;
    outage(&server, "sendoff migrate --inbox-only").await;
    Sendoff::on(&warehouse).output(&["migrate", "--inbox-only"]).await;
    warehouse
        .execute(&format!("GRANT USAGE ON SCHEMA outbox TO {role}; GRANT INSERT ON outbox.inbox TO {role}"))
        .await;
    assert_eq!(server.settled().await, (199, 1));

    proxy.cut();
    pay(&database, 201..=400, KEYS).await;
    outage(&server, "Cannot use the database at 127.0.0.1").await;

    // The other database commits, and the outbox's connection dies before it records that.
    warehouse
        .execute(
            "CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN NULL; END';
             CREATE TRIGGER hold AFTER INSERT ON shipments EXECUTE FUNCTION hold()",
        )
        .await;
    let mut gate = warehouse.pool.begin().await.unwrap();
    sqlx::query("SELECT pg_advisory_xact_lock(1)").execute(&mut *gate).await.unwrap();
    proxy.restore();
    let here = "FROM pg_stat_activity WHERE datname = current_database()";
    eventually("it is held", async || {
        warehouse.count(&format!("SELECT count(*) {here} AND wait_event = 'advisory'")).await > 0
    })
    .await;
    let lose = format!("SELECT count(pg_terminate_backend(pid)) {here} AND state = 'idle in transaction'");
    assert!(database.count(&lose).await > 0);
    gate.commit().await.unwrap();
    assert_eq!(server.settled().await, (399, 1));
    assert_shipped_once(&warehouse, 399).await;
    assert!(
        !format!("{} {}", server.get("destinations/shipping").await.json, server.log())
            .contains(&format!("{role}@"))
    );
}

#[tokio::test]
async fn it_takes_effect_once_through_crashes_and_changes_of_kind() {
    let (database, hook) = (shop().await, Hook::start(200).await);
    let webhook = format!(
        "[[destinations]]\nname = 'shipping'\nkind = 'webhook'\ntypes = ['order.paid']\nurl = '{}'",
        hook.url
    );
    let sendoff = Sendoff::on(&database).config(&format!("lease = '1s'\n{webhook}"));
    let mut server = sendoff.serve(&[]).await;
    for (config, workers) in [(SHIPPING.to_owned(), 1), (format!("{SHIPPING}concurrency = 3"), 3)] {
        std::fs::write(sendoff.path("sendoff.toml"), format!("lease = '1s'\n{config}")).unwrap();
        server.signal(Signal::SIGHUP);
        let serving = "SELECT count(*) FROM outbox.worker JOIN outbox.destination AS d ON d.id = destination_id WHERE kind = 'sql' AND leased_until > now()";
        eventually("it has changed", async || database.count(serving).await == workers).await;
        pay(&database, workers..=workers, KEYS).await;
        server.settled().await;
    }
    for round in 1..=2 {
        pay(&database, round * 3000..=round * 3000 + 2999, KEYS).await;
        eventually("some are shipped", async || {
            database.count("SELECT max(order_id) FROM shipments").await > round * 3000
        })
        .await;
        server.signal(Signal::SIGKILL);
        server = sendoff.serve(&[]).await;
    }
    assert_eq!(server.settled().await, (6002, 0));
    assert_shipped_once(&database, 6002).await;
    assert!(hook.received().is_empty());
}
