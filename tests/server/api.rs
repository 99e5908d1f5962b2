use reqwest::Method;
use serde_json::json;

use crate::support::{Answer, Database, Proxy, Sendoff, Server, eventually};

const ENQUEUE_BAD: &str = "SELECT outbox.enqueue('member.signed_up', '주문 1&2', '{\"b\": 1.50,  \"a\": 2}')";

#[tokio::test]
async fn counts_equal_the_rows_that_their_filters_list() {
    let database = Database::empty().await;
    let server = Server::mileage(&database).await;
    server.sign_up("ada@example.com").await;
    database.execute(ENQUEUE_BAD).await;
    database.execute("SELECT outbox.enqueue('order.placed', NULL, '{}')").await;
    server.settled().await;
    assert_eq!(server.act("destinations/mileage/pause").await.status, 204);
    database.execute(ENQUEUE_BAD).await;

    let stats = json!({ "pending": 1, "success": 1, "failed": 1, "discarded": 0, "unrouted": 1 });
    assert_eq!(server.get("stats").await.json, stats);
    for (query, rows) in [
        ("status=&destination=&type=&key=", 3),
        ("status=PENDING", 1),
        ("status=success", 1),
        ("status=FAILED&destination=mileage&type=member.signed_up", 1),
        ("status=DISCARDED", 0),
        ("key=주문+1%262", 2),
        ("key=%25", 0),
        ("type='%20OR%20true--", 0),
        ("destination=nowhere", 0),
    ] {
        assert_eq!(server.items(&format!("deliveries?{query}")).await.len(), rows, "{query}");
    }
}

#[tokio::test]
async fn cursors_walk_a_list_once_newest_first() {
    let database = Database::empty().await;
    let server = Server::mileage(&database).await;
    for index in 0..5 {
        server.sign_up(&format!("m{index}@example.com")).await;
    }
    for list in ["deliveries", "members"] {
        let (mut ids, mut cursor) = (Vec::new(), json!(""));
        while let Some(text) = cursor.as_str() {
            let page = server.get(&format!("{list}?limit=2&cursor={text}")).await.json;
            ids.extend(page["items"].as_array().unwrap().iter().map(|item| item["id"].as_i64().unwrap()));
            cursor = page["next_cursor"].clone();
        }
        assert_eq!(ids, [5, 4, 3, 2, 1], "{list}");
    }
}

#[tokio::test]
async fn discard_needs_a_reason_and_keeps_the_payload() {
    let database = Database::empty().await;
    let server = Server::mileage(&database).await;
    database.execute(ENQUEUE_BAD).await;
    server.settled().await;
    for body in [json!({}), json!({ "reason": " " }), json!({ "reason": "a\0b" })] {
        server.post("deliveries/1/discard", body).await.problem(422);
    }
    assert_eq!(server.post("deliveries/1/discard", json!({ "reason": "A test" })).await.status, 204);
    assert!(server.act("deliveries/1/retry").await.problem(409).contains("DISCARDED"));

    let detail = server.get("deliveries/1").await.json;
    assert_eq!([&detail["status"], &detail["discard_reason"]], ["DISCARDED", "A test"]);
    assert_eq!(detail["payload"], r#"{"b": 1.50,  "a": 2}"#);
    assert_eq!(detail["attempts"][0]["outcome"], "rejected");
}

#[tokio::test]
async fn destination_is_paused_resumed_and_retired() {
    let database = Database::empty().await;
    Sendoff::on(&database).config("apps = ['mileage']").output(&["migrate"]).await;
    let server = Sendoff::on(&database).serve(&[]).await;
    for (action, paused, retired) in
        [("pause", true, false), ("resume", false, false), ("retire", false, true)]
    {
        assert_eq!(server.act(&format!("destinations/mileage/{action}")).await.status, 204);
        let destination = &server.items("destinations").await[0];
        assert_eq!([&destination["paused"], &destination["retired"]], [paused, retired]);
        server.act(&format!("destinations/nowhere/{action}")).await.problem(404);
    }
}

#[tokio::test]
async fn bad_address_gets_a_problem_that_names_the_cause() {
    let database = Database::empty().await;
    let server = Server::mileage(&database).await;
    for (path, status, cause) in [
        ("deliveries?status=LOST", 400, "`status`"),
        ("deliveries?staus=FAILED", 400, "`staus`"),
        ("deliveries?key=a&key=b", 400, "twice"),
        ("deliveries?limit=-1", 400, "`limit`"),
        ("deliveries?limit=0", 422, "limit"),
        ("deliveries?limit=1001", 422, "1000"),
        ("deliveries?cursor=%F0%9F%92%A5", 422, "cursor"),
        ("deliveries?key=a%00b", 400, "NUL"),
        ("deliveries/%00", 400, "NUL"),
        ("deliveries/%FF", 400, "UTF-8"),
        ("deliveries/abc", 400, "abc"),
        ("deliveries/99999999999999999999", 400, "99999999999999999999"),
        ("deliveries/7", 404, "7"),
        ("members?cursor=x", 422, "cursor"),
        ("members/-1/mileage", 404, "-1"),
        ("nothing", 404, "/api/v1/nothing"),
        ("/api/v2/stats", 404, "/api/v2/stats"),
        ("signups", 405, "GET"),
    ] {
        let answer = server.get(path).await;
        assert!(answer.problem(status).contains(cause), "{path}: {answer:?}");
    }
    assert_eq!(server.get("signups").await.headers["allow"], "POST");
}

#[tokio::test]
async fn bad_body_gets_a_problem() {
    let database = Database::empty().await;
    let server = Server::mileage(&database).await;
    let json = "application/json";
    for (content_type, body, status) in [
        (json, b"{".to_vec(), 400),
        (json, Vec::new(), 400),
        (json, b"{\"email\": \"\xff\", \"name\": \"a\"}".to_vec(), 400),
        (json, br#"{"email": "a@example.com", "name": "\ud800"}"#.to_vec(), 400),
        (json, br#"{"email": "a@example.com"}"#.to_vec(), 422),
        (json, br#"{"email": 7, "name": null}"#.to_vec(), 422),
        (json, vec![b' '; 70_000], 413),
        (json, vec![b' '; 20_000_000], 413),
        ("text/plain", br#"{"email": "a@example.com", "name": "a"}"#.to_vec(), 415),
    ] {
        let request = server.request(Method::POST, "signups").header("content-type", content_type);
        Answer::to(request.body(body)).await.problem(status);
    }
}

#[tokio::test]
async fn route_of_an_application_that_is_off_says_so() {
    let database = Database::empty().await;
    let server = Sendoff::on(&database).serve(&[]).await;
    let signup = server.post("signups", json!({ "email": "ada@example.com", "name": "Ada" })).await;
    assert!(signup.problem(404).contains("`apps`"));
    assert!(server.get("members").await.problem(404).contains("`apps`"));
}

#[tokio::test]
async fn unreachable_database_gives_503_until_it_is_back() {
    let database = Database::empty().await;
    let proxy = Proxy::start(database.port).await;
    let sendoff = Sendoff::new().env("DATABASE_URL", &database.url_through(proxy.port));
    let server = sendoff.config("apps = ['mileage']").serve(&[]).await;
    assert_eq!(server.get("/readyz").await.status, 200);

    proxy.cut();
    assert_eq!(server.get("/healthz").await.status, 200);
    for path in ["/readyz", "stats", "deliveries", "members", "members/1/mileage"] {
        server.get(path).await.problem(503);
    }
    server.post("signups", json!({ "email": "ada@example.com", "name": "Ada" })).await.problem(503);

    proxy.restore();
    eventually("it is ready", async || server.get("/readyz").await.status == 200).await;
    server.sign_up("ada@example.com").await;
    assert_eq!(server.settled().await, (1, 0));
}
