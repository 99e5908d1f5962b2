use reqwest::Method;
use serde_json::json;

use crate::support::{Database, Hook, Sendoff, Server, eventually};

/// Leaves `count` deliveries FAILED, with payloads of the wrong shape.
async fn failing(database: &Database, count: i64) -> Server {
    let server = Server::mileage(database).await;
    database
        .execute(&format!(
            "INSERT INTO outbox.event (type, key, payload)
             SELECT 'member.signed_up', 'key-' || n, json_build_object('member', n) FROM generate_series(1, {count}) AS n"
        ))
        .await;
    assert_eq!(server.settled().await, (0, count));
    server
}

#[tokio::test]
async fn a_group_of_failures_is_previewed_discarded_and_erased_through_the_api() {
    let database = Database::empty().await;
    let server = failing(&database, 12).await;
    let groups = server.items("failures?destination=mileage").await;
    assert_eq!((groups.len(), &groups[0]["count"]), (1, &json!(12)));

    let mut request = json!({ "action": "discard", "filter": { "cause": groups[0]["cause"] } });
    let preview = server.post("replays/preview", request.clone()).await.json;
    assert_eq!((&preview["count"], &preview["destinations"]), (&json!(12), &json!(["mileage"])));
    assert!(server.post("replays", request.clone()).await.problem(422).contains("reason"));
    let misspelt = json!({ "action": "discard", "filter": { "kye": "a" }, "reason": "r" });
    assert!(server.post("replays", misspelt).await.problem(422).contains("kye"));

    (request["as_of"], request["reason"]) = (preview["as_of"].clone(), json!("A test's data"));
    let started = server.post("replays", request).await;
    assert_eq!(started.status, 202);
    let path = format!("replays/{}", started.json["id"]);
    eventually("it is done", async || server.get(&path).await.json["state"] == "done").await;
    assert_eq!(server.get("stats").await.json["discarded"], 12);
    assert!(server.act(&format!("{path}/cancel")).await.problem(409).contains("already ended"));

    assert_eq!(server.items("deliveries?payload=member:3").await[0]["key"], "key-3");
    let erased = server.post("erasures", json!({ "key": "key-3", "reason": "Request 7" })).await;
    assert_eq!(erased.json["events"], 1);
    assert!(server.items("deliveries?payload=member:3").await.is_empty());
}

#[tokio::test]
async fn an_export_holds_every_page_and_no_formula() {
    let database = Database::empty().await;
    let server = Server::mileage(&database).await;
    server.act("destinations/mileage/pause").await;
    let keys = ["=1+1", " @SUM(A1)", "+82 10", "-2", "＝1", "a;=1", "say \"hi\", 안녕"];
    for key in keys {
        let enqueue = sqlx::query("SELECT outbox.enqueue('member.signed_up', $1, '{}')");
        enqueue.bind(key).execute(&database.pool).await.unwrap();
    }
    database
        .execute("SELECT outbox.enqueue('member.signed_up', NULL, '{}') FROM generate_series(1, 2100)")
        .await;

    let response = server.request(Method::GET, "deliveries?status=PENDING&format=csv").send().await.unwrap();
    assert_eq!(response.headers()["content-type"], "text/csv; charset=utf-8");
    let bytes = response.bytes().await.unwrap();
    assert!(bytes.starts_with("\u{feff}\"id\",\"event_id\",".as_bytes()));
    let mut reader = csv::Reader::from_reader(&*bytes);
    let key = reader.headers().unwrap().iter().position(|name| name == "key").unwrap();
    let cells: Vec<_> = reader.records().map(|row| row.unwrap()[key].to_owned()).collect();
    assert_eq!(cells.len(), 2107);
    assert_eq!(cells[2100..], ["say \"hi\", 안녕", "a;=1", "'＝1", "'-2", "'+82 10", "' @SUM(A1)", "'=1+1"]);

    assert!(server.get("deliveries?status=LOST&format=csv").await.problem(400).contains("status"));
    assert!(server.get("stats?format=csv").await.problem(400).contains("Only a list"));
}

/// The header and the rows of a list, whose address ends in `?` or `&`.
async fn export(server: &Server, list: &str) -> (csv::StringRecord, Vec<csv::StringRecord>) {
    let response = server.request(Method::GET, &format!("{list}format=csv")).send().await.unwrap();
    assert_eq!(response.headers()["content-type"], "text/csv; charset=utf-8", "{list}");
    let bytes = response.bytes().await.unwrap();
    let mut reader = csv::Reader::from_reader(&*bytes);
    (reader.headers().unwrap().clone(), reader.records().map(Result::unwrap).collect())
}

#[tokio::test]
async fn an_export_marks_the_payloads_that_it_cuts_and_has_its_header_when_empty() {
    let database = Database::empty().await;
    let server = Server::mileage(&database).await;
    let (empty_header, none) = export(&server, "deliveries?").await;
    database
        .execute("SELECT outbox.enqueue('member.signed_up', NULL, to_json(repeat('가', n))) FROM unnest('{158, 159, 9000}'::int[]) n")
        .await;

    let (header, rows) = export(&server, "deliveries?").await;
    assert_eq!((&empty_header, none.len()), (&header, 0));
    let preview = header.iter().position(|name| name == "payload_preview").unwrap();
    let endings: String = rows.iter().filter_map(|row| row[preview].chars().last()).collect();
    assert_eq!(endings, "……\"");
}

#[tokio::test]
async fn routing_one_type_keeps_its_keys_order_on_request_and_otherwise_says_what_it_overtook() {
    let (database, hook) = (Database::new().await, Hook::start(200).await);
    let server = Sendoff::on(&database).config(&hook.as_orders()).serve(&[]).await;
    let enqueue = "SELECT outbox.enqueue(type, key, to_json(n))
                   FROM unnest('{c, b, a, b, other}'::text[], '{L, K, K, L, M}'::text[]) WITH ORDINALITY AS _ (type, key, n)";
    database.execute(enqueue).await;

    let homeless = server.post("unrouted/route", json!({ "type": "a", "keep_order": true })).await;
    assert!(homeless.problem(409).contains("No destination takes b"));
    let together = json!({ "type": "a", "destination": "orders", "keep_order": true });
    assert_eq!(
        server.post("unrouted/route", together).await.json,
        json!({ "events": 4, "left_out": 0, "overtaken": [] })
    );
    let arrived: Vec<_> = hook.accepts(4).await.iter().map(|request| request.json()).collect();
    let place = |n: i32| arrived.iter().position(|payload| *payload == n).unwrap();
    assert!(place(2) < place(3) && place(1) < place(4), "{arrived:?}");

    database.execute(enqueue).await;
    let alone = server.post("unrouted/route", json!({ "type": "a", "destination": "orders" })).await;
    assert_eq!(alone.json, json!({ "events": 1, "left_out": 0, "overtaken": ["b", "c"] }));
}

#[tokio::test]
async fn every_list_of_the_api_can_be_exported() {
    let database = Database::empty().await;
    let server = Server::demo(&database).await;
    let document = server.get("openapi.json").await.json;
    let mut lists = 0;
    for (path, operations) in document["paths"].as_object().unwrap() {
        if !path.contains('{')
            && operations["get"].is_object()
            && server.get(path).await.json["items"].is_array()
        {
            let (header, _) = export(&server, &format!("{path}?")).await;
            assert!(header.len() >= 2, "{path} has the header {header:?}");
            lists += 1;
        }
    }
    assert!(lists >= 12, "only {lists} lists were found");
}
