use sendoff::model::{DeliveryFilter, PageRequest, Status, Wait};
use sendoff::outbox::{self, Destination, Error, Failure, NewEvent, Relay};

use super::fixture::{Fixture, Kind, event};
use crate::support::{Database, eventually, tester};

async fn search(f: &Fixture, terms: &[(&str, &str)]) -> Result<Vec<i64>, Error> {
    let mut filter = DeliveryFilter::default();
    terms.iter().for_each(|(name, text)| filter.set(name, text).unwrap());
    let page = outbox::deliveries(&f.pool, &filter, &PageRequest::default()).await?;
    Ok(page.items.iter().map(|delivery| delivery.id.0).collect())
}

#[tokio::test]
async fn failures_are_grouped_by_their_error_without_its_ids_and_numbers() {
    let f = Fixture::new(Kind::Sink).await;
    f.script(|label| Err(Failure::Reject(label[2..].to_owned())));
    f.enqueue(&[
        "A order 17 of ann@example.com took 1.5s (request 0199f3a2-aaaa-7bbb-8ccc-deadbeefcafe)",
        "B order 2,048 of bo.b@mail.example took 30ms (request ffffffff-ffff-ffff-ffff-ffffffffffff)",
        "C the disk is full",
    ])
    .await;
    let _relay = f.relay().await;
    f.reaches(0, 0, 3).await;

    let first = outbox::failure_groups(&f.pool, Some("target"), &PageRequest::first(1)).await.unwrap();
    let group = &first.items[0];
    assert_eq!((group.pattern.as_str(), group.count), ("order # of # took # (request #)", 2));
    assert!(group.example.starts_with("order 2,048") && group.first_seen <= group.last_seen);
    assert_eq!(search(&f, &[("status", "FAILED"), ("cause", &group.cause)]).await.unwrap(), [2, 1]);

    let rest = PageRequest { limit: None, cursor: first.next_cursor };
    let rest = outbox::failure_groups(&f.pool, None, &rest).await.unwrap();
    assert_eq!(
        (rest.items.len(), rest.items[0].pattern.as_str(), rest.next_cursor),
        (1, "the disk is full", None)
    );
}

#[tokio::test]
async fn blocked_keys_name_their_blocker_and_count_their_line() {
    let f = Fixture::new(Kind::Sink).await;
    f.script(|label| if label.ends_with('1') { Err(Failure::Reject("no".into())) } else { Ok(()) });
    f.enqueue(&["K1", "K2", "K3", "L1"]).await;
    let _relay = f.relay().await;
    f.reaches(2, 0, 2).await;

    let blocked = outbox::blocked_keys(&f.pool, &PageRequest::default()).await.unwrap().items;
    let lines: Vec<_> =
        blocked.iter().map(|key| (key.key.as_str(), key.blocker, key.blocker_failed, key.waiting)).collect();
    assert_eq!(lines, [("K", f.find("K1").await.id, true, 2)]);

    outbox::pause(&f.pool, "target", &tester()).await.unwrap();
    f.enqueue(&["M2", "M3"]).await;
    assert_eq!(f.find("K3").await.wait, Some(Wait::Blocked { by: blocked[0].blocker }));
    assert_eq!(f.find("M3").await.wait, Some(Wait::Paused));
}

#[tokio::test]
async fn a_search_finds_successes_by_event_time_error_and_payload_field() {
    let f = Fixture::new(Kind::Sink).await;
    let ids =
        f.commit(&[event("A"), NewEvent::raw("test", r#"{"order_id": 42, "to": {"city": "서울"}}"#)]).await;
    f.db.execute(
        "INSERT INTO outbox.event (type, payload, created_at) VALUES ('test', '\"old\"', '2020-02-02Z')",
    )
    .await;
    f.script(|label| if label == "A" { Err(Failure::Reject("Disk 100% Full".into())) } else { Ok(()) });
    let _relay = f.relay().await;
    f.reaches(0, 1, 2).await;
    f.heal();
    outbox::retry(&f.pool, f.find("A").await.id, &tester()).await.unwrap();
    f.reaches(0, 2, 1).await;

    for (terms, expected) in [
        (&[("event_id", ids[0].to_string().as_str())][..], &[1][..]),
        (&[("error", "100% full"), ("status", "success")], &[1]),
        (&[("error", "disk%full")], &[]),
        (&[("payload", "order_id:42")], &[2]),
        (&[("payload", "to.city: 서울")], &[2]),
        (&[("payload", "order_id:4")], &[]),
        (&[("payload", r#""order_id":42"#)], &[2]),
        (&[("payload", r#" "order_id": 42, "#)], &[2]),
        (&[("payload", r#""order_id":4"#)], &[]),
        (&[("payload", r#""city": "서울"}"#)], &[2]),
        (&[("payload", r#""city": "서.""#)], &[]),
        (&[("payload", r#"{"order_id": 42, "to": {"city": "서울"}}"#)], &[2]),
        (&[("payload", r#"to.city:"서울""#)], &[2]),
        (&[("payload", "order_id:“42”")], &[2]),
        (&[("key", " A "), ("type", "test ")], &[1]),
        (&[("key", r#""A""#)], &[1]),
        (&[("from", "2020-02-02"), ("to", "2020-02-02")], &[3]),
        (&[("from", "2020-02-01"), ("to", "2020-02-01")], &[]),
        (&[("from", "2020-02-01"), ("to", "2020-02-02")], &[]),
        (&[("from", "2020-02-02"), ("to", "2020-02-03")], &[3]),
        (&[("from", "2020-02-02T00:01")], &[2, 1]),
    ] {
        assert_eq!(search(&f, terms).await.unwrap(), expected, "{terms:?}");
    }
    for unreadable in ["42", r#""a": "\u0000""#] {
        assert!(
            matches!(search(&f, &[("payload", unreadable)]).await, Err(Error::Invalid(_))),
            "{unreadable}"
        );
    }
}

#[tokio::test]
async fn a_key_that_really_has_a_space_is_not_taken_for_its_neighbour() {
    let f = Fixture::new(Kind::Sink).await;
    f.commit(&[event("bare").key("K"), event("spaced").key("K ")]).await;
    for (key, expected) in [("K", [1]), ("K ", [2]), (" K", [1])] {
        assert_eq!(search(&f, &[("key", key)]).await.unwrap(), expected, "{key:?}");
    }
}

#[tokio::test]
async fn a_search_past_its_time_limit_says_so_and_gives_no_part() {
    let f = Fixture::new(Kind::Sink).await;
    f.enqueue(&["A"]).await;
    let mut stall = f.pool.begin().await.unwrap();
    sqlx::raw_sql("LOCK outbox.finished_delivery").execute(&mut *stall).await.unwrap();
    let error = search(&f, &[("payload", "a:b")]).await.unwrap_err();
    assert!(matches!(&error, Error::TimedOut(advice) if advice.contains("Narrow it")), "{error}");
}

#[tokio::test]
async fn unrouted_events_can_be_routed_in_commit_order_or_discarded() {
    let f = Fixture::on(Database::new().await, Kind::Sink).await;
    let typed = |event_type, label: &str| NewEvent::new(event_type, &label).unwrap().key("K");
    f.commit(&[typed("b", "1"), typed("a", "2"), typed("b", "3"), typed("stray", "4"), typed("junk", "5")])
        .await;
    assert!(matches!(outbox::route(&f.pool, None, None, &tester()).await, Err(Error::Conflict(_))));
    let _relay = f.relay_for(Destination::sink("target", ["a", "b"], f.scripted.clone())).await;

    let groups = outbox::unrouted(&f.pool, &PageRequest::default()).await.unwrap().items;
    let groups: Vec<_> = groups.iter().map(|g| (g.event_type.as_str(), g.count, g.matches.len())).collect();
    assert_eq!(groups, [("b", 2, 1), ("a", 1, 1), ("junk", 1, 0), ("stray", 1, 0)]);

    assert_eq!(outbox::route(&f.pool, None, None, &tester()).await.unwrap(), 3);
    assert_eq!(outbox::route(&f.pool, Some("stray"), Some("target"), &tester()).await.unwrap(), 1);
    assert!(matches!(outbox::discard_unrouted(&f.pool, "junk", &tester()).await, Err(Error::Invalid(_))));
    assert_eq!(outbox::discard_unrouted(&f.pool, "junk", &tester().because("a test")).await.unwrap(), 1);
    f.reaches(0, 4, 0).await;
    assert_eq!(
        (f.arrived().await, f.stats().await.unrouted),
        (["1", "2", "3", "4"].map(String::from).into(), 0)
    );
}

#[tokio::test]
async fn relays_show_their_lanes_and_destinations_their_history() {
    let f = Fixture::new(Kind::Sink).await;
    f.db.execute("INSERT INTO outbox.event (type, payload, created_at) VALUES ('test', '\"A\"', now() - interval '1 min')").await;
    let relay = Relay::new(f.pool.clone()).name("east").destination(f.destination()).start().await.unwrap();
    f.reaches(0, 1, 0).await;
    let shares = async || -> Vec<_> {
        outbox::relays(&f.pool)
            .await
            .unwrap()
            .into_iter()
            .map(|state| (state.relay, state.lanes, state.live))
            .collect()
    };
    assert_eq!(shares().await, [("east".to_owned(), 16, true)]);
    relay.shutdown().await;
    assert_eq!(shares().await, [("east".to_owned(), 0, false)]);

    let history = outbox::history(&f.pool, "target").await.unwrap();
    let busy: Vec<_> = history.iter().filter(|step| step.delivered > 0).collect();
    assert_eq!((history.len(), busy.len(), busy[0].delivered), (60, 1, 1));
    assert!(busy[0].latency_ms.unwrap() >= 60_000);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn nothing_is_lost_under_an_old_snapshot_and_its_backend_is_named() {
    let f = Fixture::new(Kind::Sink).await;
    let begin = "BEGIN ISOLATION LEVEL REPEATABLE READ; SET LOCAL application_name = 'nightly report'";
    let mut report = f.pool.begin_with(begin).await.unwrap();
    let pid: i32 = sqlx::query_scalar("SELECT pg_backend_pid()").fetch_one(&mut *report).await.unwrap();
    let _relay = f.relay_for(f.destination().concurrency(1000)).await;
    for _ in 0..10 {
        f.flood(10_000, "(n % 5000)::text").await;
    }
    f.reaches(0, 100_000, 0).await;
    assert_eq!(f.arrived().await.len(), 100_000);

    eventually("the advice names the backend", async || {
        let health = outbox::database_health(&f.pool).await.unwrap();
        health.advice.is_some_and(|advice| advice.contains(&format!("pg_terminate_backend({pid})")))
    })
    .await;
    let health = outbox::database_health(&f.pool).await.unwrap();
    let oldest = health.oldest_transaction.unwrap();
    assert_eq!(
        (oldest.name.as_str(), oldest.state.as_deref()),
        ("postgres, nightly report", Some("idle in transaction"))
    );
    assert!(oldest.since.is_some() && health.dead_rows >= 100_000 / 16);
    assert!(f.list(Some(Status::Pending)).await.is_empty());
}
