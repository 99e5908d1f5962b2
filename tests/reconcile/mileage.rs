use serde_json::json;

use super::fixture::*;
use crate::mileage::fixture::start;
use crate::support::{Database, Sendoff, Server, eventually};

#[tokio::test]
async fn member_with_no_event_is_credited_by_the_policy_of_their_signup() {
    let (database, server) = start().await;
    server.sign_up("ada@example.com").await;
    database
        .execute(
            "INSERT INTO mileage.policy (name, event_type, points, in_force_from, in_force_until)
             VALUES ('Launch', 'member.signed_up', 7000, '2020-01-01Z', '2020-02-01Z')",
        )
        .await;
    for signed_up_at in ["'2020-01-15Z'", "now()", "'1969-01-01Z'"] {
        database.execute(&smuggle(1, signed_up_at)).await;
    }
    assert_eq!(differences(&server).await, ["signups 2", "signups 3"], "no policy was in force for the last");

    server.act("destinations/mileage/pause").await;
    let repairs = repair_all(&server).await;
    assert!(repairs[0].contains("1,000 points") && repairs[1].contains("7,000 points"), "{repairs:?}");
    let waits = "SELECT count(*) FROM outbox.open_delivery WHERE waiting_since < now() - interval '1 day'";
    assert_eq!(database.count(waits).await, 0, "an old signup is no old backlog");
    server.act("destinations/mileage/resume").await;
    assert_eq!(server.settled().await, (3, 0), "the repairs went through the outbox");
    assert_eq!([server.balance(2).await, server.balance(3).await], [7000, 1000]);
    assert_eq!(differences(&server).await, NONE);
    let audited =
        "SELECT count(*) FROM outbox.audit WHERE action = 'difference.repair' AND actor = 'token:tests'";
    assert_eq!(database.count(audited).await, 2);
}

#[tokio::test]
async fn open_and_discarded_deliveries_are_no_difference_even_after_the_purge() {
    let database = Database::empty().await;
    let server = Sendoff::on(&database).config("apps = ['mileage']\nretention = '1s'").serve(&[]).await;
    server.act("destinations/mileage/pause").await;
    server.sign_up("pending@example.com").await;
    server.sign_up("discarded@example.com").await;
    database.execute(&smuggle(1, "now()")).await;
    database.execute(r#"SELECT outbox.enqueue('member.signed_up', 'another-key', '{"member_id": 3}')"#).await;
    assert_eq!(server.post("deliveries/2/discard", json!({ "reason": "A test account" })).await.status, 204);
    assert_eq!(differences(&server).await, NONE);
    let signups = check(&server, "signups").await;
    assert_eq!(json!([signups["examined"], signups["in_flight"]]), json!([3, 2]));

    eventually("the discarded delivery is purged", async || {
        sendoff::outbox::purge(&database.pool).await.unwrap();
        database.count("SELECT count(*) FROM outbox.finished_delivery").await == 0
    })
    .await;
    assert_eq!(differences(&server).await, NONE);
    lose(&database, "id = 1").await;
    assert_eq!(differences(&server).await, ["outcomes events", "signups 1"]);
}

#[tokio::test]
async fn wrong_totals_counters_and_second_credits_are_repaired() {
    let (database, server) = start().await;
    for name in ["ada", "bo", "cy"] {
        server.sign_up(&format!("{name}@example.com")).await;
    }
    server.settled().await;
    database
        .execute(
            "UPDATE mileage.account SET balance = 5 WHERE member_id = '1';
             INSERT INTO mileage.entry (member_id, points, balance, business_key, policy_id) VALUES ('2', 1000, 2000, 'again', 1);
             UPDATE mileage.account SET balance = 2000 WHERE member_id = '2';
             INSERT INTO mileage.total (issued, spent, expired) VALUES (0, 40, 0);
             UPDATE outbox.lane SET succeeded = succeeded + 7, discarded = -2 WHERE lane = 3",
        )
        .await;
    assert_eq!(differences(&server).await, ["balances 1", "counters mileage", "signups 2", "totals spent"]);
    assert_eq!(
        repair_all(&server).await,
        [
            "Add an adjustment of -1,000 points.",
            "Lower SUCCESS by 7. Raise DISCARDED by 2.",
            "Lower it by 40.",
            "Set the total to 1,000."
        ]
    );
    assert_eq!([server.balance(1).await, server.balance(2).await], [1000, 1000]);
    assert_eq!(server.settled().await, (3, 0));
    assert_eq!(differences(&server).await, NONE);
}

#[tokio::test]
async fn repair_does_only_what_was_shown_and_only_once() {
    let (database, server) = start().await;
    server.sign_up("ada@example.com").await;
    server.settled().await;
    let repair = async || {
        let listed = server.items("differences").await;
        server.act(&format!("differences/{}/repair", listed[0]["id"])).await
    };
    database.execute("UPDATE outbox.lane SET discarded = 1 WHERE lane = 0").await;
    assert_eq!(differences(&server).await, ["counters mileage"]);
    database.execute("UPDATE outbox.lane SET discarded = 5 WHERE lane = 0").await;
    assert!(repair().await.problem(409).contains("has changed"));
    assert_eq!(server.get("stats").await.json["discarded"], 5);
    assert_eq!(server.items("differences").await[0]["repair"], "Lower DISCARDED by 5.");

    let (first, second) = tokio::join!(repair(), repair());
    assert_eq!((first.status.min(second.status), first.status.max(second.status)), (200, 409));
    assert_eq!(server.get("stats").await.json["discarded"], 0);

    database.execute("UPDATE mileage.account SET balance = 1").await;
    assert_eq!(differences(&server).await, ["balances 1"]);
    database.execute("UPDATE mileage.account SET balance = 1000").await;
    assert!(repair().await.problem(409).contains("Nothing differs any more"));
    assert_eq!(check(&server, "balances").await["differences"], 0);
    server.act("differences/99/repair").await.problem(404);
}

#[tokio::test]
async fn differences_past_the_listed_ones_are_counted() {
    let (database, server) = start().await;
    database.execute(&smuggle(10_050, "now()")).await;
    assert_eq!(differences(&server).await.len(), 1000);
    assert_eq!(check(&server, "signups").await["differences"], 10_050);
    assert_eq!(database.count("SELECT count(*) FROM outbox.difference").await, 10_000);
}

#[tokio::test(flavor = "multi_thread")]
async fn busy_healthy_system_reports_nothing() {
    let database = Database::empty().await;
    let server = Server::demo(&database).await;
    server.set_fault("mileage", "flaky").await;
    server.post("demo/signups", json!({ "count": 150 })).await;
    let mut saw_work_in_flight = false;
    for round in 0..12 {
        let roster = crate::hr::fixture::staff(0..300, &format!("Department {round}"));
        let (_, _, found) = tokio::join!(
            crate::hr::fixture::apply(&server, roster),
            async { server.sign_up(&format!("busy{round}@example.com")).await },
            differences(&server),
        );
        assert_eq!(found, NONE);
        saw_work_in_flight |= server.items("checks").await.iter().any(|check| check["in_flight"] != 0);
    }
    assert!(saw_work_in_flight);
}
