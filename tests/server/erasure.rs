use std::sync::Arc;

use axum::http::StatusCode;
use serde_json::{Value, json};
use tokio::sync::{Notify, Semaphore};

use crate::alerts::QUICK;
use crate::hr::fixture::{apply, import, staff, start, until_equal};
use crate::support::{Database, Hook, Sendoff, Server, eventually};

async fn erase(server: &Server, key: &str) -> Value {
    let answer = server.post("erasures", json!({ "key": key, "reason": "Request 7" })).await;
    assert_eq!(answer.status, 200, "{answer:?}");
    answer.json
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
    assert_eq!(database.tables_holding("mina@example.com").await, ["members.member", "outbox.event"]);

    let erased = erase(&server, "member-1").await;
    assert_eq!(erased["events"], 3);
    assert!(erased["stays"].to_string().contains("the ledger's entries"), "{erased}");
    for private in ["mina@example.com", "김민아"] {
        assert_eq!(database.tables_holding(private).await, [""; 0], "{private}");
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
        database.tables_holding("p2@example.com").await,
        ["directory.user", "hr.change", "hr.employee"]
    );

    apply(&server, staff(0..2, "Support")).await;
    server.settled().await;
    erase(&server, "employee-000002").await;
    for private in ["p2@example.com", "Person 2"] {
        assert_eq!(database.tables_holding(private).await, [""; 0], "{private}");
    }
    assert_eq!(server.items("hr/imports/2/changes").await[1]["after"]["name"], "Person 1");
    assert_eq!(apply(&server, staff(0..3, "Support")).await, [0, 0, 1, 0, 0, 0]);
    until_equal(&server).await;
}

async fn preview(server: &Server, key: &str) -> Value {
    server.post("erasures/preview", json!({ "key": key })).await.json
}

#[tokio::test]
async fn a_key_is_counted_first_and_a_stray_space_or_another_case_is_refused_unless_the_key_has_it() {
    let database = Database::empty().await;
    let server = Server::mileage(&database).await;
    let enqueue = "SELECT outbox.enqueue('note', key, to_json('of <' || key || '>'))
                   FROM unnest(ARRAY['mina', 'mina', 'jun ', 'ada', 'ada ', 'Kim@Shop.example']) AS key";
    database.execute(enqueue).await;
    server.sign_up("first@example.com").await;
    for (key, events, similar) in [
        ("mina", 2, json!([])),
        ("mina ", 0, json!(["mina"])),
        ("\u{200b}\"mina\"\u{a0}", 0, json!(["mina"])),
        ("jun", 0, json!(["jun "])),
        ("ada ", 1, json!(["ada"])),
        (" member-1", 0, json!(["member-1"])),
        ("MINA", 0, json!(["mina"])),
        ("kim@shop.EXAMPLE ", 0, json!(["Kim@Shop.example"])),
        ("Member-1", 0, json!(["member-1"])),
        ("nobody", 0, json!([])),
    ] {
        let found = preview(&server, key).await;
        assert_eq!((&found["events"], &found["similar_keys"]), (&json!(events), &similar), "{key:?}");
    }
    for (key, meant) in [
        ("mina ", "\"mina\"?"),
        ("jun", "\"jun \"?"),
        ("member-1 ", "\"member-1\"?"),
        ("kim@shop.example", "\"Kim@Shop.example\"?"),
    ] {
        let answer = server.post("erasures", json!({ "key": key, "reason": "Request 7" })).await;
        assert!(answer.problem(422).ends_with(meant), "{answer:?}");
    }
    assert_eq!(database.count("SELECT count(*) FROM outbox.audit WHERE action = 'key.erase'").await, 0);

    for (key, events) in [("jun ", 1), ("ada ", 1), ("nobody", 0)] {
        assert_eq!(erase(&server, key).await["events"], events);
        assert_eq!(preview(&server, key).await["events"], 0);
    }
    let left = "SELECT key FROM outbox.event WHERE type = 'note' AND erased_at IS NULL ORDER BY key";
    assert_eq!(database.texts(left).await, ["Kim@Shop.example", "ada", "mina", "mina"]);
}

/// A receiver that asks for a pause and quotes each payload. It tells of each request, and answers one for each permit.
async fn quoting_receiver(permits: Arc<Semaphore>) -> (String, Arc<Notify>) {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (url, arrived) = (format!("http://{}", listener.local_addr().unwrap()), Arc::new(Notify::new()));
    let arrival = arrived.clone();
    let quote = async move |body: String| {
        arrival.notify_one();
        permits.acquire().await.unwrap().forget();
        (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "5")], format!("Cannot store {body}"))
    };
    tokio::spawn(axum::serve(listener, axum::Router::new().fallback(quote)).into_future());
    (url, arrived)
}

fn orders_at(url: &str) -> String {
    format!(
        "[[destinations]]\nname = 'orders'\nkind = 'webhook'\ntypes = ['order']\nurl = '{url}'\ntimeout = '5m'\n"
    )
}

async fn outage_error(server: &Server) -> String {
    server.get("destinations/orders").await.json["outage"]["error"].as_str().unwrap_or_default().to_owned()
}

/// Leaves `orders` paused, in an outage whose error quotes a discarded delivery of the key `mina`.
async fn outage_quoting_mina(database: &Database) -> Server {
    let slack = Hook::start(500).await;
    let (url, _) = quoting_receiver(Semaphore::new(1_000).into()).await;
    let alerts = format!("{QUICK}[[alerts]]\nkind = 'webhook'\nurl = '{}'\n", slack.url);
    let server = Sendoff::on(database).config(&(alerts + &orders_at(&url))).serve(&[]).await;
    database.execute(r#"SELECT outbox.enqueue('order', 'mina', '"mina@example.com"')"#).await;
    eventually("it is down", async || outage_error(&server).await.contains("mina@example.com")).await;
    eventually("an alert waits", async || !slack.received().is_empty()).await;
    server.act("destinations/orders/pause").await;
    // This one waits for the destination, so the outage stays.
    database.execute("SELECT outbox.enqueue('order', 'jun', '1')").await;
    assert_eq!(preview(&server, "mina").await["unfinished"], 1);
    let filter = json!({ "status": "PENDING", "error": "mina@example.com" });
    server.post("replays", json!({ "action": "discard", "filter": filter, "reason": "Request 7" })).await;
    eventually("it is discarded", async || preview(&server, "mina").await["unfinished"] == 0).await;
    assert!(database.tables_holding("mina@example.com").await.contains(&"outbox.destination".to_owned()));
    server
}

#[tokio::test]
async fn what_a_receiver_quoted_in_an_outage_goes_with_the_purge_of_its_delivery() {
    let database = Database::empty().await;
    let _server = outage_quoting_mina(&database).await;
    database
        .execute("UPDATE outbox.finished_delivery SET finished_at = finished_at - interval '8 days'")
        .await;
    eventually("it is purged", async || {
        sendoff::outbox::purge(&database.pool).await.unwrap();
        database.count("SELECT count(*) FROM outbox.finished_delivery").await == 0
    })
    .await;
    assert_eq!(database.tables_holding("mina@example.com").await, [""; 0]);
}

#[tokio::test]
async fn what_a_receiver_quoted_in_an_outage_is_erased_from_every_table() {
    let database = Database::empty().await;
    let server = outage_quoting_mina(&database).await;
    assert_eq!(erase(&server, "mina").await["events"], 1);
    assert_eq!(database.tables_holding("mina@example.com").await, [""; 0]);
    assert_eq!(database.texts("SELECT outage_error FROM outbox.destination").await, ["[erased]"]);
    server.act("destinations/orders/resume").await;
    eventually("the outage has a new error", async || outage_error(&server).await.ends_with("store 1")).await;
}

#[tokio::test]
async fn an_answer_that_comes_after_the_erasure_is_not_stored() {
    let (database, permits) = (Database::empty().await, Arc::new(Semaphore::new(0)));
    let (url, arrived) = quoting_receiver(permits.clone()).await;
    let server = Sendoff::on(&database).config(&orders_at(&url)).serve(&[]).await;
    database.execute(r#"SELECT outbox.enqueue('order', 'mina', '"mina@example.com"')"#).await;
    arrived.notified().await;
    let id = server.items("deliveries").await[0]["id"].clone();
    server.post(&format!("deliveries/{id}/discard"), json!({ "reason": "Request 7" })).await;
    erase(&server, "mina").await;
    // An outage with nothing left to send is soon forgotten, so each of its errors is kept here.
    let keep = "CREATE TABLE shown (error text);
                CREATE FUNCTION keep() RETURNS trigger LANGUAGE plpgsql
                AS 'BEGIN INSERT INTO public.shown VALUES (NEW.outage_error); RETURN NULL; END';
                CREATE TRIGGER keep AFTER UPDATE OF outage_error ON outbox.destination
                FOR EACH ROW WHEN (NEW.outage_error IS NOT NULL) EXECUTE FUNCTION keep()";
    database.execute(keep).await;

    permits.add_permits(1);
    eventually("the outage is reported", async || database.count("SELECT count(*) FROM shown").await > 0)
        .await;
    assert_eq!(database.tables_holding("mina@example.com").await, [""; 0]);
}
