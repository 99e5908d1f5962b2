use serde_json::json;

use super::{QUICK, all_over, channel, checks, place_orders, texts};
use crate::support::{Database, Hook, Sendoff, eventually};

#[tokio::test]
async fn failure_is_told_once_with_a_link_and_recovers_only_when_the_retry_has_arrived() {
    let (database, orders, slack) = (Database::empty().await, Hook::start(400).await, Hook::start(200).await);
    let config = [QUICK, &orders.as_orders(), &channel("slack", &slack)].concat();
    let server = Sendoff::on(&database).config(&config).serve(&[]).await;
    place_orders(&database, 1).await;

    let opening = texts(&slack.accepts(1).await, "text").remove(0);
    let link = format!("<{}/deliveries?status=FAILED&amp;destination=orders|", server.url);
    assert!(opening.contains("*1 delivery to orders FAILED*") && opening.contains(&link), "{opening}");
    assert!(!opening.contains("private") && !opening.contains("no_service"), "{opening}");

    orders.answer(200);
    server.act("destinations/orders/pause").await;
    checks(&database, 5).await;
    server.act("deliveries/1/retry").await;
    checks(&database, 10).await;
    assert_eq!(server.items("incidents?open=true").await[0]["calm_since"], json!(null));

    server.act("destinations/orders/resume").await;
    assert_eq!(all_over(&server).await.len(), 1);
    let told = texts(&slack.accepted(), "text");
    assert!(told.len() == 2 && told[1].contains("Resolved: 1 delivery to orders FAILED"), "{told:?}");
    let stats = json!({ "pending": 0, "success": 1, "failed": 0, "discarded": 0, "unrouted": 0 });
    assert_eq!(server.get("stats").await.json, stats);
}

#[tokio::test]
async fn reminders_stop_at_their_number() {
    let (database, hook) = (Database::empty().await, Hook::start(200).await);
    let config = [QUICK, "remind_after = '1h'\nreminders = 2\n", &channel("webhook", &hook)].concat();
    let server = Sendoff::on(&database).config(&config).serve(&[]).await;
    place_orders(&database, 3).await;

    for sent in 1..=3 {
        let recorded = "SELECT count(*) FROM outbox.alert WHERE state = 'sent'";
        eventually("the message is sent", async || database.count(recorded).await == sent).await;
        database.execute("UPDATE outbox.incident SET told_at = told_at - interval '1 week'").await;
    }
    checks(&database, 3).await;
    assert_eq!(server.items("incidents").await[0]["alerts"].as_array().unwrap().len(), 3);
    let told = hook.accepted();
    assert_eq!(texts(&told, "type"), ["alert.opening", "alert.reminder", "alert.reminder"]);
    assert_eq!(texts(&told, "title")[1], "Still open: 3 events matched no destination");
    assert!(texts(&told, "detail")[2].ends_with("This is the last reminder."));
}

#[tokio::test]
async fn outage_opens_one_incident_even_with_no_channel() {
    let (database, orders) = (Database::empty().await, Hook::start(401).await);
    let config =
        [QUICK, &orders.as_orders(), "retry = { first_delay = '50ms', max_delay = '200ms' }"].concat();
    let server = Sendoff::on(&database).config(&config).serve(&[]).await;
    place_orders(&database, 5).await;
    eventually("it opens", async || !server.items("incidents?open=true").await.is_empty()).await;

    orders.answer(200);
    let incidents = all_over(&server).await;
    assert_eq!((incidents.len(), &incidents[0]["kind"]), (1, &json!("destination_down")));
    assert_eq!(incidents[0]["title"], "The destination orders was down");
    assert!(server.act("alert-channels/test").await.problem(409).contains("[[alerts]]"));
}

#[tokio::test]
async fn old_backlog_names_its_cause_and_a_channel_added_later_hears_of_it() {
    let (database, orders, hook) = (Database::empty().await, Hook::start(200).await, Hook::start(200).await);
    Sendoff::on(&database).config(&orders.as_orders()).output(&["migrate"]).await;
    place_orders(&database, 2).await;
    database.execute("UPDATE outbox.log SET waiting_since = now() - interval '6 min'").await;
    let first = Sendoff::on(&database).config(QUICK).serve(&[]).await;
    eventually("it opens", async || !first.items("incidents").await.is_empty()).await;

    let config = ["public_url = 'https://ops.example.com'\n", QUICK, &channel("webhook", &hook)].concat();
    let _second = Sendoff::on(&database).config(&config).serve(&[]).await;
    let opening = hook.accepts(1).await[0].json();
    assert_eq!((&opening["incident_kind"], &opening["destination"]), (&json!("backlog"), &json!("orders")));
    assert_eq!(opening["url"], "https://ops.example.com/deliveries?status=PENDING&destination=orders");
    assert!(opening["detail"].as_str().unwrap().ends_with("No running relay serves the destination."));
}

#[tokio::test]
async fn messages_outlast_a_crash_and_a_channel_outage_in_order() {
    let (database, orders, hook) = (Database::empty().await, Hook::start(400).await, Hook::start(500).await);
    let sendoff =
        Sendoff::on(&database).config(&[QUICK, &orders.as_orders(), &channel("webhook", &hook)].concat());
    let server = sendoff.serve(&[]).await;
    place_orders(&database, 1).await;
    eventually("the opening is refused", async || !hook.received().is_empty()).await;
    server.post("deliveries/1/discard", json!({ "reason": "A test order" })).await;
    eventually("two wait", async || server.items("alert-channels").await[0]["waiting"] == 2).await;
    drop(server);

    hook.answer(200);
    all_over(&*sendoff.serve(&[]).await).await;
    assert_eq!(texts(&hook.accepted(), "type"), ["alert.opening", "alert.recovery"]);
    assert_eq!(hook.received()[0].headers["webhook-id"], hook.accepted()[0].headers["webhook-id"]);
}

#[tokio::test]
async fn old_incidents_go_and_stale_messages_are_dropped() {
    let database = Database::new().await;
    database
        .execute(
            "INSERT INTO outbox.incident (kind, title, detail, resolved_at)
             SELECT 'unrouted', days, '', now() - make_interval(days => days) FROM unnest('{91, 4, 2}'::int[]) AS days;
             INSERT INTO outbox.alert (incident_id, channel, kind, title, detail)
             SELECT id, 'slack', 'opening', '', '' FROM outbox.incident",
        )
        .await;
    let server = Sendoff::on(&database).serve(&[]).await;
    eventually("the oldest goes", async || server.items("incidents").await.len() == 2).await;
    let incidents = server.items("incidents").await;
    assert_eq!([0, 1].map(|n| &incidents[n]["alerts"][0]["state"]), ["waiting", "dropped"]);
}
