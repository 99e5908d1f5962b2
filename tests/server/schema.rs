//! What `migrate` installs, and where it finds less than it left.

use std::path::Path;
use std::process::Command;

use sqlx::{Connection, PgConnection};

use crate::support::{Database, Sendoff, postgresql};

const APPS: &str = "apps = ['mileage', 'hr']";

async fn migrated() -> (Database, Sendoff) {
    let database = Database::empty().await;
    let sendoff = Sendoff::on(&database).config(APPS);
    sendoff.output(&["migrate"]).await;
    (database, sendoff)
}

async fn copy_of_schema(database: &Database, more_flags: &[&str]) -> Database {
    let mut dump = Command::new(postgresql::program("pg_dump"));
    let dump =
        dump.args(["--schema-only", "--no-privileges", "--no-owner"]).args(more_flags).arg(&database.url);
    let dump = String::from_utf8(dump.output().unwrap().stdout).unwrap();
    let copy = Database::empty().await;
    copy.texts(
        &Vec::from_iter(dump.lines().filter(|line| !line.starts_with(['\\']) && !line.starts_with("SELECT")))
            .join("\n"),
    )
    .await;
    copy
}

async fn serves_a_signup(database: &Database) {
    let server = Sendoff::on(database).config(APPS).serve(&["--no-migrate"]).await;
    let member = server.sign_up("ada@example.com").await;
    assert_eq!((server.settled().await, server.balance(member).await), ((1, 0), 1000));
}

#[tokio::test]
async fn schema_sql_shows_todays_tables() {
    let (database, _) = migrated().await;
    let text = database.texts(include_str!("describe_schema.sql")).await.join("\n");
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("schema.sql");
    if std::env::var_os("SENDOFF_WRITE_SCHEMA").is_some() {
        std::fs::write(&file, &text).unwrap();
    }
    let is_current = std::fs::read_to_string(file).unwrap() == text;
    assert!(is_current, "Run SENDOFF_WRITE_SCHEMA=1 ./dev rust schema_sql");
}

#[tokio::test]
async fn every_function_and_view_has_its_file() {
    let (database, _) = migrated().await;
    let installed = ["outbox", "mileage", "members", "hr", "directory"]
        .map(|schema| format!("SELECT '{schema}.' || regexp_replace(name, '.*/', '') FROM {schema}.routine"));
    let in_database = "SELECT pronamespace::regnamespace || '.' || proname FROM pg_proc WHERE oid >= 16384
        UNION SELECT oid::regclass::text FROM pg_class WHERE relkind = 'v' AND oid >= 16384";
    let without_file = format!("{in_database} EXCEPT ({})", installed.join(" UNION "));
    assert_eq!(database.texts(&without_file).await, [""; 0]);
}

#[tokio::test]
async fn a_routine_that_has_changed_is_installed_again_and_keeps_its_grants() {
    let (database, sendoff) = migrated().await;
    let role = database.new_role().await;
    database.execute(&format!("GRANT SELECT ON outbox.open_delivery TO {role}")).await;
    let outdate = "CREATE OR REPLACE FUNCTION outbox.block_of(number bigint) RETURNS bigint LANGUAGE sql IMMUTABLE RETURN 0;
        UPDATE outbox.routine SET source = 'an earlier one' WHERE name IN ('deliveries/block_of', 'deliveries/open_delivery')";
    let block = async || database.count("SELECT outbox.block_of(512)").await;

    database.execute(outdate).await;
    assert!(
        sendoff
            .complaint(&["serve", "--no-migrate", "--listen", "127.0.0.1:0"])
            .await
            .contains("sendoff migrate")
    );
    sendoff.output(&["migrate"]).await;
    assert_eq!(block().await, 2);
    database.execute(outdate).await;
    let script = sendoff.output(&["migrate", "--print"]).await;
    database.execute(&script).await;
    assert_eq!(block().await, 2);
    assert_eq!(
        database
            .count(&format!(
                "SELECT has_table_privilege('{role}', 'outbox.open_delivery', 'SELECT')::int::bigint"
            ))
            .await,
        1
    );

    // Those of a newer release stay.
    database
        .execute(&format!(
            "{outdate}; INSERT INTO outbox.migration VALUES (9999, 'newer', now(), true, '', 0)"
        ))
        .await;
    sendoff.output(&["migrate"]).await;
    database.execute(&script).await;
    assert_eq!(block().await, 0);
}

#[tokio::test]
async fn a_copy_of_the_schema_without_its_data_is_made_to_work() {
    let (database, sendoff) = migrated().await;
    let copy = copy_of_schema(&database, &[]).await;
    Sendoff::on(&copy).config(APPS).output(&["migrate"]).await;
    serves_a_signup(&copy).await;

    let copy = copy_of_schema(&database, &[]).await;
    copy.execute(&sendoff.output(&["migrate", "--print"]).await).await;
    serves_a_signup(&copy).await;

    let copy = copy_of_schema(&database, &["--no-comments"]).await;
    let complaint = Sendoff::on(&copy).complaint(&["migrate"]).await;
    assert!(
        complaint.contains("a copy without data") && complaint.contains("with its comments"),
        "{complaint}"
    );
}

#[tokio::test]
async fn a_database_that_a_test_cleaner_has_emptied_is_made_to_work() {
    let (database, sendoff) = migrated().await;
    database.execute("SELECT outbox.enqueue('before', 'k', '1'); SELECT outbox.route()").await;
    for spared in ["{}", "{migration,routine}"] {
        let tables = format!(
            "SELECT 'outbox.' || tablename FROM pg_tables WHERE schemaname = 'outbox' AND tablename <> ALL ('{spared}')"
        );
        database
            .execute(&format!("TRUNCATE {} RESTART IDENTITY", database.texts(&tables).await.join(", ")))
            .await;
        sendoff.output(&["migrate"]).await;
    }
    serves_a_signup(&database).await;
}

#[tokio::test]
async fn the_printed_script_changes_nothing_if_a_routine_cannot_be_installed() {
    let database = Database::empty().await;
    let mut connection = PgConnection::connect(&database.url).await.unwrap();
    sqlx::raw_sql(include_str!("../releases/2/database.sql")).execute(&mut connection).await.unwrap();
    let sendoff = Sendoff::on(&database);
    let script = sendoff.path("script.sql");
    std::fs::write(&script, sendoff.output(&["migrate", "--print"]).await).unwrap();
    let _reader = database.pool.begin_with("BEGIN; SELECT FROM outbox.sent_member").await.unwrap();
    let psql =
        Command::new(postgresql::program("psql")).arg("-Xf").arg(script).arg(&database.url).output().unwrap();
    assert!(String::from_utf8_lossy(&psql.stderr).contains("lock timeout"), "{psql:?}");
    assert_eq!(database.count("SELECT max(version) FROM outbox.migration").await, 27);
}
