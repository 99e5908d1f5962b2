//! A captured table in a copy of its database.

use std::process::{Command, Stdio};

use super::{events, lines, problems};
use crate::support::{Database, postgresql};

const TABLES: &str = "
    CREATE TABLE 회원 (id int PRIMARY KEY, gone int, hash text) PARTITION BY LIST (id);
    CREATE TABLE rest PARTITION OF 회원 DEFAULT;
    ALTER TABLE 회원 DROP gone;
    CREATE TABLE old (kind text, body json) PARTITION BY LIST (kind);
    CREATE TABLE old_rest PARTITION OF old DEFAULT;
    SELECT outbox.capture('회원', without => '{hash}'), outbox.follow('old', 'kind', NULL, 'body');
    ALTER TABLE 회원 ADD age int;
    INSERT INTO 회원 VALUES (1, 'secret'); INSERT INTO old VALUES ('ping', '1')";

async fn original() -> Database {
    let database = Database::new().await;
    database.execute(TABLES).await;
    assert_eq!(problems(&database).await, [""; 0]);
    database
}

fn restore(from: &Database, flags: &[&str], to: &Database) {
    let mut dump = Command::new(postgresql::program("pg_dump"));
    let mut dump = dump.arg("-Fc").args(flags).arg(&from.url).stdout(Stdio::piped()).spawn().unwrap();
    let mut restore = Command::new(postgresql::program("pg_restore"));
    let restore = restore.args(["-d", &to.url]).stdin(dump.stdout.take().unwrap()).output().unwrap();
    assert!(dump.wait().unwrap().success() && restore.status.success(), "{restore:?}");
}

#[tokio::test]
async fn a_copy_goes_on_with_the_same_choices() {
    let database = original().await;
    for flags in [&[][..], &["--schema-only"]] {
        let copy = Database::empty().await;
        restore(&database, flags, &copy);
        sendoff::outbox::migrate(&copy.pool).await.unwrap();
        assert_eq!(problems(&copy).await, [""; 0], "{flags:?}");
        assert_eq!(copy.count("SELECT count(*) FROM outbox.captured_table").await, 2);
        copy.execute("ALTER TABLE 회원 RENAME hash TO h; ALTER TABLE 회원 ADD n int; INSERT INTO 회원 VALUES (2, 'secret', 3, 4)").await;
        let last = lines(&copy).await.pop().unwrap();
        assert!(last.ends_with(r#"{"n": 4, "id": 2, "age": 3}}"#), "{last}");
    }
}

/// With several jobs, pg_restore may take its steps in this order.
#[tokio::test]
async fn rows_that_are_restored_after_the_triggers_make_events_only_where_capture_is_at_work() {
    let (database, copy) = (original().await, Database::empty().await);
    restore(&database, &["--schema-only"], &copy);
    restore(&database, &["--data-only", "--schema=public"], &copy);
    assert_eq!(copy.count("SELECT count(*) FROM outbox.event").await, 0);

    copy.execute("DELETE FROM old").await;
    sendoff::outbox::migrate(&copy.pool).await.unwrap();
    restore(&database, &["--data-only", "--table=old_rest"], &copy);
    assert_eq!(events(&copy).await.len(), 1);
}

#[tokio::test]
async fn what_changed_between_the_last_check_and_the_dump_is_told() {
    for (change, cause) in
        [("DROP TABLE rest", "dropped just before"), ("ALTER TABLE 회원 RENAME hash TO h", "no column hash")]
    {
        let (database, copy) = (original().await, Database::empty().await);
        database.execute(change).await;
        restore(&database, &[], &copy);
        let told = problems(&copy).await.concat();
        assert!(told.contains(cause), "{told}");
    }
}
