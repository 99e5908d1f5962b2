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
