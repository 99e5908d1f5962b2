//! `columns`, `without` and `operations`.

use super::{lines, problems, told};
use crate::support::Database;

async fn users(choice: &str) -> Database {
    let database = Database::new().await;
    let table = "CREATE TABLE users (id int PRIMARY KEY, password_hash text, name text)";
    database.execute(&format!("{table}; SELECT outbox.capture('users', {choice})")).await;
    database
}

#[tokio::test]
async fn a_column_that_is_left_out_is_never_stored() {
    let database = users("without => '{password_hash}'").await;
    for sql in [
        "INSERT INTO users VALUES (1, 'secret', 'Mara'); UPDATE users SET password_hash = 'secret 2'",
        "SELECT outbox.capture('users'); ALTER TABLE users ADD age int; UPDATE users SET age = 30",
        "ALTER TABLE users RENAME password_hash TO old_hash; UPDATE users SET name = 'Ida'",
        "ALTER TABLE users ADD password_hash text DEFAULT 'secret 3'; UPDATE users SET name = 'Joy'",
        "CALL outbox.snapshot('users')",
        "TRUNCATE users",
    ] {
        database.execute(sql).await;
    }
    let lines = lines(&database).await;
    assert_eq!(lines.len(), 6);
    assert!(!lines.concat().contains("secret"), "{lines:#?}");
    assert!(lines[1].ends_with(r#""after": {"id": 1, "age": 30, "name": "Mara"}}"#), "{lines:#?}");
    assert!(lines[4].ends_with(r#""after": {"id": 1, "age": 30, "name": "Joy"}}"#), "{lines:#?}");
    assert_eq!(problems(&database).await, [""; 0]);
}

#[tokio::test]
async fn no_change_of_the_table_or_later_call_reveals_it() {
    let cases = [
        "ALTER TABLE users DROP password_hash; SELECT outbox.capture('users'); ALTER TABLE users ADD password_hash text",
        "ALTER TABLE users DROP password_hash; SELECT outbox.capture('users'); ALTER TABLE users ADD password_hash text;
         SELECT outbox.check_captures(); ALTER TABLE users RENAME password_hash TO old_hash",
        "ALTER TABLE users DROP name; ALTER TABLE users RENAME password_hash TO name",
        "SELECT outbox.capture('users', without => '{name}')",
        "SELECT outbox.capture('users', '{name}', without => '{}'); SELECT outbox.capture('users', operations => '{insert, delete}')",
        "ALTER TABLE users DISABLE TRIGGER ALL; SELECT outbox.accept_gap('users')",
        "DELETE FROM outbox.captured_table; SELECT outbox.capture('users')",
    ];
    for change in cases {
        let database = users("without => '{password_hash}'").await;
        database.execute(change).await;
        let fill = r#"INSERT INTO users SELECT * FROM json_populate_record(NULL::users, '{"id": 1, "password_hash": "secret", "old_hash": "secret"}')"#;
        let fill = if change.ends_with("TO name") { "INSERT INTO users VALUES (1, 'secret')" } else { fill };
        for sql in [fill, "TRUNCATE users", fill, "CALL outbox.snapshot('users')"] {
            database.execute(sql).await;
        }
        let lines = lines(&database).await;
        assert!(lines.len() == 4 && !lines.concat().contains("secret"), "{change}: {lines:#?}");
    }
}

#[tokio::test]
async fn a_rebuilt_table_that_lacks_the_column_is_not_sent_until_its_name_is_given() {
    let database = users("without => '{password_hash}'").await;
    database.execute("DROP TABLE users; CREATE TABLE users AS SELECT 1 AS id, 'secret' AS hash; ALTER TABLE users ADD PRIMARY KEY (id)").await;
    assert!(
        problems(&database).await[0]
            .contains("present names in without, since it has no column password_hash")
    );
    assert!(database.refusal("CALL outbox.snapshot('users')").await.contains("no column password_hash"));
    database.execute("SELECT outbox.capture('users', without => '{hash}')").await;
    database.execute("CALL outbox.snapshot('users')").await;
    assert_eq!(lines(&database).await, [r#"users.snapshot users:1 {"before": null, "after": {"id": 1}}"#]);
    assert_eq!(problems(&database).await, [""; 0]);
}

#[tokio::test]
async fn a_truncation_sends_a_column_that_was_added_later() {
    let database = users("without => '{password_hash}'").await;
    database.execute("ALTER TABLE users ADD age int; INSERT INTO users VALUES (1, 'secret', 'Mara', 30); TRUNCATE users").await;
    assert!(lines(&database).await[1].contains(r#""before": {"id": 1, "age": 30, "name": "Mara"}"#));
}

#[tokio::test]
async fn only_the_chosen_operations_make_events() {
    let database = users("operations => '{insert, update}'").await;
    database
        .execute(
            "SELECT outbox.capture('users'); INSERT INTO users VALUES (1), (2); UPDATE users SET name = 'Ida' WHERE id = 1;
             DELETE FROM users WHERE id = 1; TRUNCATE users",
        )
        .await;
    assert_eq!(
        told(&database).await,
        ["users.inserted users:1", "users.inserted users:2", "users.updated users:1"]
    );
    assert_eq!(problems(&database).await, [""; 0]);
}
