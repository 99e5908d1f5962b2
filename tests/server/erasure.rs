use serde_json::{Value, json};
use sqlx::AssertSqlSafe;

use crate::hr::fixture::{apply, import, staff, start, until_equal};
use crate::support::{Database, Server};

async fn erase(server: &Server, key: &str) -> Value {
    let answer = server.post("erasures", json!({ "key": key, "reason": "Request 7" })).await;
    assert_eq!(answer.status, 200, "{answer:?}");
    answer.json
}

/// Every table of every schema in which `text` stands, in any letter case or as bytes.
async fn tables_holding(database: &Database, text: &str) -> Vec<String> {
    let tables = "SELECT format('%I.%I', schemaname, tablename) FROM pg_tables
                  WHERE schemaname NOT IN ('pg_catalog', 'information_schema') ORDER BY 1";
    let mut holding = Vec::new();
    for table in sqlx::query_scalar::<_, String>(tables).fetch_all(&database.pool).await.unwrap() {
        let search = format!(
            "SELECT EXISTS (SELECT FROM {table} AS t
             WHERE strpos(lower(t::text), lower($1)) + strpos(t::text, encode(convert_to($1, 'UTF8'), 'hex')) > 0)"
        );
        if sqlx::query_scalar(AssertSqlSafe(search)).bind(text).fetch_one(&database.pool).await.unwrap() {
            holding.push(table.replace('"', ""));
        }
    }
    holding
}

#[tokio::test]
async fn erasing_a_member_leaves_their_name_and_address_in_no_table_and_their_points_in_the_ledger() {
    let database = Database::empty().await;
    let server = Server::mileage(&database).await;
    let applicant = json!({ "email": "Mina@example.com", "name": "김민아" });
    server.post("signups", applicant.clone()).await;
    server.sign_up("other@example.com").await;
    database
        .execute(
            r#"INSERT INTO outbox.event (type, key, payload, idempotency_key)
               VALUES ('member.signed_up', 'member-1', '{"member_id": 1}', 'welcome mina@example.com'),
                      ('unwanted', 'member-1', '"김민아"', NULL)"#,
        )
        .await;
    assert_eq!(server.settled().await, (3, 0));
    assert_eq!(tables_holding(&database, "mina@example.com").await, ["members.member", "outbox.event"]);

    let erased = erase(&server, "member-1").await;
    assert_eq!(erased["events"], 3);
    assert!(erased["stays"].to_string().contains("the ledger's entries"), "{erased}");
    for private in ["mina@example.com", "김민아"] {
        assert_eq!(tables_holding(&database, private).await, [""; 0], "{private}");
    }
    assert_eq!(erase(&server, "member-1").await["events"], 0);
    assert_eq!(server.balance(1).await, 1000);
    assert_eq!(server.get("members/2").await.json["email"], "other@example.com");
    assert_eq!(server.post("signups", applicant).await.status, 201);
    assert_eq!(server.act("reconciliations").await.json["differences"], json!([]));
}

#[tokio::test]
async fn a_refused_erasure_changes_nothing() {
    let database = Database::empty().await;
    let server = Server::mileage(&database).await;
    server.act("destinations/mileage/pause").await;
    server.sign_up("mina@example.com").await;

    let ask = async |key: &str| server.post("erasures", json!({ "key": key, "reason": "Request 7" })).await;
    assert!(ask("member-1").await.problem(409).contains("1 PENDING or FAILED"));
    assert!(ask("").await.problem(422).contains("Give the key"));
    assert_eq!(server.get("members/1").await.json["email"], "mina@example.com");
}

#[tokio::test]
async fn an_employee_keeps_only_what_is_listed_and_a_leaver_nothing() {
    let (database, server) = start().await;
    apply(&server, staff(0..3, "Sales")).await;
    apply(&server, staff(0..3, "Support")).await;
    import(&server, "preview=true", staff(0..3, "Legal")).await;
    server.settled().await;

    let stays = erase(&server, "employee-000002").await["stays"].to_string();
    assert!(stays.contains("still employed") && stays.contains("import 3"), "{stays}");
    assert_eq!(
        tables_holding(&database, "p2@example.com").await,
        ["directory.user", "hr.change", "hr.employee"]
    );

    apply(&server, staff(0..2, "Support")).await;
    server.settled().await;
    erase(&server, "employee-000002").await;
    for private in ["p2@example.com", "Person 2"] {
        assert_eq!(tables_holding(&database, private).await, [""; 0], "{private}");
    }
    assert_eq!(server.items("hr/imports/2/changes").await[1]["after"]["name"], "Person 1");
    assert_eq!(apply(&server, staff(0..3, "Support")).await, [0, 0, 1, 0, 0, 0]);
    until_equal(&server).await;
}
