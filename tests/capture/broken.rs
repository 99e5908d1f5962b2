//! A capture that misses changes says so, until it is mended.

use super::{assert_copy_is_equal, captured, problems};
use crate::support::Database;

const PLAIN: &str = "CREATE TYPE state AS ENUM ('new'); CREATE TABLE t (id int PRIMARY KEY, a int, s state DEFAULT 'new', v varchar(9))";
const PARTED: &str = "CREATE TABLE t (id int PRIMARY KEY, a int) PARTITION BY RANGE (id);
    CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (2); CREATE TABLE mid PARTITION OF t FOR VALUES FROM (2) TO (10)";
const HIGH: &str = "FOR VALUES FROM (10) TO (20)";

/// Makes the table anew with rows, and runs the statements. No check comes between.
async fn arrange(database: &Database, table: &str, statements: &str) {
    database
        .execute(&format!(
            "SELECT outbox.stop_capture(table_name) FROM outbox.captured_table; TRUNCATE outbox.event, outbox.log;
             DROP SCHEMA public CASCADE; CREATE SCHEMA public; {table}; SELECT outbox.capture('t')"
        ))
        .await;
    database.execute("INSERT INTO t (id, a) VALUES (1, 1), (2, 2)").await;
    for statement in statements.split(" | ") {
        database.execute(statement).await;
    }
}

#[tokio::test]
async fn each_way_to_miss_changes_is_told_and_a_snapshot_mends_it() {
    let database = Database::new().await;
    let cases = [
        (PLAIN, "ALTER TABLE t DISABLE TRIGGER ALL; DELETE FROM t WHERE id = 1", "disabled or dropped"),
        (
            PLAIN,
            "ALTER TABLE t DISABLE TRIGGER ALL; UPDATE t SET a = 7; ALTER TABLE t ENABLE TRIGGER ALL",
            "disabled",
        ),
        (PLAIN, "DROP TRIGGER _sendoff_capture_insert ON t; INSERT INTO t VALUES (3)", "disabled or dropped"),
        (PLAIN, "DROP TRIGGER _sendoff_capture_truncation ON t; TRUNCATE t", "no trigger for TRUNCATE"),
        (PLAIN, "ALTER TABLE t ALTER a TYPE bigint USING a * 100", "another type"),
        (PLAIN, "ALTER TABLE t ALTER a TYPE int USING a * 100", "has been rewritten"),
        (PLAIN, "ALTER TABLE t RENAME v TO b", "renamed to b"),
        (PLAIN, "ALTER TABLE t ADD b int DEFAULT 1", "values in the new column b"),
        (PLAIN, "ALTER TABLE t ADD b serial", "values in the new column b"),
        (PLAIN, "ALTER TABLE t DROP a, ADD a int", "dropped and added again"),
        (
            PLAIN,
            "ALTER TABLE t DROP s | SELECT outbox.check_captures() | ALTER TABLE t ADD s int",
            "added again",
        ),
        (
            "CREATE TYPE pair AS (x int); CREATE TABLE t (id int PRIMARY KEY, a int, p pair DEFAULT ROW(1))",
            "ALTER TYPE pair RENAME ATTRIBUTE x TO y",
            "has been renamed",
        ),
        (
            "CREATE TABLE t (id int PRIMARY KEY DEFERRABLE, a int)",
            "UPDATE t SET a = 3; CLUSTER t USING t_pkey; DELETE FROM t WHERE id = 1",
            "rewritten by a transaction",
        ),
        (
            PLAIN,
            "ALTER TABLE t RENAME TO old | SELECT outbox.check_captures() | CREATE TABLE t (LIKE old INCLUDING ALL)",
            "taken its place",
        ),
        (PLAIN, "ALTER TYPE state RENAME VALUE 'new' TO 'open'", "has been renamed"),
        (PLAIN, "ALTER TABLE t DROP CONSTRAINT t_pkey, ADD PRIMARY KEY (id, a)", "primary key has changed"),
        (
            PLAIN,
            "CREATE TABLE n (LIKE t INCLUDING ALL); DROP TABLE t; ALTER TABLE n RENAME TO t",
            "taken its place",
        ),
        (
            PLAIN,
            "ALTER TABLE t RENAME TO old; CREATE TABLE t (LIKE old INCLUDING ALL); INSERT INTO t VALUES (5)",
            "taken its place",
        ),
        (PLAIN, "BEGIN ISOLATION LEVEL REPEATABLE READ; TRUNCATE t; COMMIT", "A TRUNCATE made no events"),
        (PARTED, "ALTER TABLE t DETACH PARTITION low", "public.low has been detached or dropped"),
        (PARTED, "DROP TABLE low", "detached or dropped"),
        (PARTED, "ALTER TABLE low DISABLE TRIGGER ALL; UPDATE t SET a = 7", "public.low have been disabled"),
        (
            PARTED,
            &format!(
                "CREATE TABLE n (LIKE t); INSERT INTO n VALUES (11); ALTER TABLE t ATTACH PARTITION n {HIGH}"
            ),
            "attached with rows",
        ),
        (
            PARTED,
            &format!("CREATE TABLE n PARTITION OF t {HIGH} | INSERT INTO t VALUES (11) | DROP TABLE n"),
            "dropped with rows",
        ),
        (
            PARTED,
            &format!("CREATE TABLE n PARTITION OF t {HIGH} | INSERT INTO t VALUES (11) | TRUNCATE n"),
            "no trigger for TRUNCATE",
        ),
    ];
    for (table, statements, cause) in cases {
        arrange(&database, table, statements).await;
        for _ in 0..2 {
            let told = problems(&database).await.concat();
            assert!(
                told.contains(cause) && told.contains("CALL outbox.snapshot('public.t')"),
                "{statements}: {told}"
            );
        }
        database.execute("CALL outbox.snapshot('public.t')").await;
        database.execute("INSERT INTO t (id, a) VALUES (8, 8)").await;
        assert_eq!(problems(&database).await, [""; 0], "{statements}");
        assert_copy_is_equal(&database, "t", statements).await;
    }
}

#[tokio::test]
async fn what_changes_no_row_is_no_problem() {
    let database = Database::new().await;
    let cases = [
        (PLAIN, "VACUUM FULL t | CLUSTER t USING t_pkey | ANALYZE t"),
        (
            PLAIN,
            "ALTER TABLE t ADD b int, DROP s, ALTER v TYPE text, ALTER a SET NOT NULL, ALTER a SET DEFAULT 1",
        ),
        (PLAIN, "ALTER TYPE state ADD VALUE 'old' | CREATE INDEX ON t (a) | REINDEX TABLE t"),
        (PLAIN, "ALTER TABLE t RENAME TO u | SELECT outbox.check_captures() | ALTER TABLE u RENAME TO t"),
        (PLAIN, "TRUNCATE t | INSERT INTO t VALUES (3)"),
        (PARTED, "VACUUM FULL t"),
        (
            PARTED,
            "TRUNCATE low | ALTER TABLE t DETACH PARTITION low | INSERT INTO low VALUES (1) | TRUNCATE low",
        ),
        (
            PARTED,
            &format!(
                "CREATE TABLE n (LIKE t); ALTER TABLE t ATTACH PARTITION n {HIGH} | INSERT INTO t VALUES (11)"
            ),
        ),
        (
            PARTED,
            &format!(
                "CREATE TABLE n PARTITION OF t {HIGH} | BEGIN; INSERT INTO t VALUES (11); ROLLBACK | INSERT INTO t VALUES (12)"
            ),
        ),
    ];
    for (table, statements) in cases {
        arrange(&database, table, statements).await;
        assert_eq!(problems(&database).await, [""; 0], "{statements}");
        assert_copy_is_equal(&database, "t", statements).await;
    }
}

#[tokio::test]
async fn what_a_snapshot_alone_cannot_mend_says_what_does() {
    let database = captured("(id int PRIMARY KEY, status text)").await;
    let cases = [
        (
            "SELECT outbox.capture('orders', '{status}'); ALTER TABLE orders RENAME status TO state",
            "It no longer has the column status. To mend that, call outbox.capture with its present columns, and then CALL",
            "SELECT outbox.capture('orders', '{state}') | CALL outbox.snapshot('orders')",
        ),
        (
            "CREATE TABLE orders_2027 (PRIMARY KEY (id)) INHERITS (orders)",
            "public.orders_2027 inherits from it, and makes no events. Capture and snapshot that table too",
            "SELECT outbox.capture('orders_2027')",
        ),
        (
            "ALTER TABLE orders_2027 RENAME TO late | SELECT outbox.check_captures() | CREATE TABLE orders_2027 ()",
            "If public.orders_2027 is unrelated, SELECT outbox.accept_gap('public.late')",
            "SELECT outbox.accept_gap('late') | DROP TABLE orders_2027 | ALTER TABLE late RENAME TO orders_2027",
        ),
        (
            "DROP TABLE orders_2027",
            "SELECT outbox.stop_capture('public.orders_2027')",
            "SELECT outbox.stop_capture('orders_2027')",
        ),
    ];
    for (harm, advice, mend) in cases {
        for statement in harm.split(" | ") {
            database.execute(statement).await;
        }
        let told = problems(&database).await.concat();
        assert!(told.contains(advice), "{told}");
        for statement in mend.split(" | ") {
            database.execute(statement).await;
        }
        assert_eq!(problems(&database).await, [""; 0], "{mend}");
    }
}

#[tokio::test]
async fn a_row_that_may_have_gone_after_its_events_were_purged_keeps_the_incident_open() {
    let database = Database::new().await;
    let age = "UPDATE outbox.captured_table SET created_at = now() - interval '8 days'";
    arrange(&database, PLAIN, &format!("{age} | ALTER TABLE t RENAME v TO b | CALL outbox.snapshot('t')"))
        .await;
    assert_eq!(problems(&database).await, [""; 0]);

    database.execute("ALTER TABLE t DISABLE TRIGGER ALL; DELETE FROM t WHERE id = 1").await;
    for _ in 0..2 {
        database.execute("CALL outbox.snapshot('t')").await;
        let told = problems(&database).await.concat();
        assert!(
            told.contains("drop what the snapshot did not bring, and then SELECT outbox.accept_gap"),
            "{told}"
        );
    }
    database.execute("SELECT outbox.accept_gap('t')").await;
    assert_eq!(problems(&database).await, [""; 0]);
}

#[tokio::test]
async fn a_locked_table_holds_up_no_check() {
    let database = captured("(id int PRIMARY KEY)").await;
    database
        .execute("CREATE TABLE users (id int PRIMARY KEY); SELECT outbox.capture('users'); DROP TABLE users")
        .await;
    let _migration = database.pool.begin_with("BEGIN; LOCK orders").await.unwrap();
    assert!(problems(&database).await.concat().starts_with("public.users: The table has been dropped."));
}
