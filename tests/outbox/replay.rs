use std::time::{Duration, Instant};

use sendoff::model::{DeliveryFilter, PageRequest, Replay, ReplayAction, ReplayRequest, ReplayState, Status};
use sendoff::outbox::{self, Error, Failure, RunningRelay};

use super::fixture::{Fixture, Kind, assert_in_key_order, event};
use crate::support::{eventually, tester};

fn request(action: ReplayAction) -> ReplayRequest {
    ReplayRequest::new(action, DeliveryFilter::default())
}

/// Leaves `count` deliveries FAILED, each with a key of its own.
async fn fail(f: &Fixture, count: u32) -> RunningRelay {
    f.script(|_| Err(Failure::Reject("broken".into())));
    f.flood(count, "n::text").await;
    let relay = f.relay_for(f.destination().concurrency(500)).await;
    f.reaches(0, 0, count.into()).await;
    relay
}

async fn start(f: &Fixture, request: &ReplayRequest) -> Replay {
    outbox::start_replay(&f.pool, request, &tester()).await.unwrap()
}

async fn at_rest(f: &Fixture, replay: &Replay, state: ReplayState) -> Replay {
    let read = async || outbox::replay(&f.pool, replay.id).await.unwrap();
    eventually(&format!("the replay is {state:?}"), async || {
        let replay = read().await;
        replay.state == state && replay.under_way() == 0
    })
    .await;
    read().await
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn ten_thousand_failures_are_repaired_in_key_order_across_a_restart() {
    let f = Fixture::new(Kind::Sink).await;
    let relay = fail(&f, 10_000).await;
    f.db.execute(
        "SELECT outbox.enqueue('test', n::text, to_json(n || ':99999')) FROM generate_series(1, 500) AS n",
    )
    .await;
    f.heal();
    let mut request = request(ReplayAction::Retry);
    let preview = outbox::preview_replay(&f.pool, &request).await.unwrap();
    assert_eq!((preview.count, preview.destinations), (10_000, vec!["target".to_owned()]));

    (request.as_of, request.rate) = (Some(preview.as_of), Some(4000));
    let (replay, double_click) = tokio::join!(start(&f, &request), start(&f, &request));
    assert_eq!(replay.id, double_click.id);
    eventually("it is under way", async || f.stats().await.success > 100).await;
    relay.shutdown().await;
    let _relays = (f.relay().await, f.relay().await);

    let done = at_rest(&f, &replay, ReplayState::Done).await;
    assert_eq!((done.total, done.succeeded, done.failed, done.skipped), (10_000, 10_000, 0, 0));
    f.reaches(0, 10_500, 0).await;
    assert_in_key_order(&f.arrived().await);
    let audit = outbox::audit_log(&f.pool, &PageRequest::default()).await.unwrap().items;
    let audit: Vec<_> =
        audit.iter().map(|row| (row.actor.as_str(), row.action.as_str(), row.target.as_str())).collect();
    assert_eq!(
        audit,
        [("tester", "replay.retry", format!("replay {}: 10000 of FAILED deliveries", replay.id).as_str())]
    );
}

#[tokio::test]
async fn a_failed_trial_stops_the_replay_until_it_is_resumed() {
    let f = Fixture::new(Kind::Sink).await;
    let _relay = fail(&f, 100).await;
    let replay = start(&f, &request(ReplayAction::Retry)).await;
    let stopped = at_rest(&f, &replay, ReplayState::Stopped).await;
    assert_eq!((stopped.released, stopped.failed, f.offered().len()), (5, 5, 105));
    assert!(stopped.failed_id.is_some());

    f.heal();
    outbox::resume_replay(&f.pool, replay.id, &tester()).await.unwrap();
    assert_eq!(at_rest(&f, &replay, ReplayState::Done).await.succeeded, 95);
    assert!(matches!(outbox::cancel_replay(&f.pool, replay.id, &tester()).await, Err(Error::Conflict(_))));
}

#[tokio::test]
async fn a_replay_passes_a_few_hopeless_deliveries_and_stops_when_the_fault_returns() {
    let f = Fixture::new(Kind::Sink).await;
    let _relay = fail(&f, 2000).await;
    f.script(|label| match label.split_once(':').unwrap().1.parse::<u32>().unwrap() {
        n if n > 300 || n % 100 == 0 => Err(Failure::Retry("broken again".into())),
        _ => Ok(()),
    });
    let stopped = at_rest(&f, &start(&f, &request(ReplayAction::Retry)).await, ReplayState::Stopped).await;
    assert_eq!(stopped.succeeded, 297);
    assert!(stopped.released <= 900, "{} were released", stopped.released);
}

#[tokio::test]
async fn a_replay_keeps_to_its_rate_and_can_be_cancelled() {
    let f = Fixture::new(Kind::Sink).await;
    let _relay = fail(&f, 3000).await;
    f.heal();
    let (mut request, started) = (request(ReplayAction::Retry), Instant::now());
    request.rate = Some(10);
    let replay = start(&f, &request).await;
    eventually("thirty have succeeded", async || f.stats().await.success >= 30).await;
    assert!(started.elapsed() >= Duration::from_secs(2));

    let released = outbox::cancel_replay(&f.pool, replay.id, &tester()).await.unwrap().released;
    eventually("it has ended", async || {
        outbox::replay(&f.pool, replay.id).await.unwrap().finished_at.is_some()
    })
    .await;
    f.reaches(0, released, 3000 - released).await;
    assert_eq!(f.db.count("SELECT count(*) FROM outbox.replay_item").await, 0);
}

#[tokio::test]
async fn a_discard_needs_a_reason_and_covers_only_what_was_previewed() {
    let f = Fixture::new(Kind::Sink).await;
    let _relay = fail(&f, 30).await;
    let mut request = request(ReplayAction::Discard);
    request.as_of = Some(outbox::preview_replay(&f.pool, &request).await.unwrap().as_of);
    f.enqueue(&["late"]).await;
    f.reaches(0, 0, 31).await;
    assert!(matches!(outbox::start_replay(&f.pool, &request, &tester()).await, Err(Error::Invalid(_))));

    request.reason = Some("Test data".into());
    assert_eq!(at_rest(&f, &start(&f, &request).await, ReplayState::Done).await.succeeded, 30);
    assert_eq!((f.find("late").await.status, f.stats().await.discarded), (Status::Failed, 30));
    let discarded = outbox::delivery(&f.pool, f.find("1:1").await.id).await.unwrap();
    assert_eq!(discarded.discard_reason.as_deref(), Some("Test data"));
}

#[tokio::test]
async fn discarding_a_whole_line_slowly_sends_none_of_it() {
    let f = Fixture::new(Kind::Sink).await;
    f.reject("K1");
    f.enqueue(&["K1", "K2", "K3", "K4"]).await;
    let _relay = f.relay().await;
    f.reaches(3, 0, 1).await;

    let mut request = request(ReplayAction::Discard);
    let ticked = f.list(None).await[1..].iter().map(|delivery| delivery.id).collect();
    (request.ids, request.rate, request.reason) = (Some(ticked), Some(1), Some("Obsolete".into()));
    at_rest(&f, &start(&f, &request).await, ReplayState::Done).await;
    f.reaches(0, 1, 0).await;
    assert_eq!(f.offered(), ["K1", "K4"]);
}

#[tokio::test]
async fn a_resend_makes_new_deliveries_of_the_same_events_for_external_destinations_only() {
    let (f, in_process) = (Fixture::new(Kind::Sink).await, Fixture::new(Kind::Handler).await);
    let _relays = (f.relay().await, f.relay_for(in_process.named("invoices")).await);
    f.db.execute(
        "INSERT INTO outbox.event (type, payload, created_at) VALUES ('test', '\"old\"', '2020-01-01Z')",
    )
    .await;
    let ids = f.enqueue(&["K1", "K2", "K3"]).await;
    f.reaches(0, 8, 0).await;

    let mut request = request(ReplayAction::Resend);
    assert!(matches!(outbox::preview_replay(&f.pool, &request).await, Err(Error::Invalid(_))));
    request.filter.set("from", "2021-01-01").unwrap();
    let preview = outbox::preview_replay(&f.pool, &request).await.unwrap();
    assert!(preview.count == 3 && preview.warning.unwrap().contains("inbox"));
    assert!(preview.left_out[0].starts_with("3 deliveries to invoices left out: it runs in process"));

    assert_eq!(at_rest(&f, &start(&f, &request).await, ReplayState::Done).await.succeeded, 3);
    f.reaches(0, 11, 0).await;
    assert_eq!(f.offered()[4..], ["K1", "K2", "K3"]);
    assert_eq!(in_process.offered().len(), 4);
    let newest: Vec<_> = f.list(None).await[..3].iter().rev().map(|delivery| delivery.event_id).collect();
    assert_eq!(newest, ids);
}

#[tokio::test]
async fn a_resend_over_three_keys_stops_when_they_fail_and_accounts_for_those_it_queued() {
    let f = Fixture::new(Kind::Sink).await;
    let _relay = f.relay().await;
    f.flood(3000, "(n % 3)::text").await;
    f.reaches(0, 3000, 0).await;
    f.script(|label| match label.split_once(':').unwrap().1.parse::<u32>().unwrap() {
        ..=20 => Ok(()),
        _ => Err(Failure::Reject("broken".into())),
    });
    let mut request = request(ReplayAction::Resend);
    request.filter.set("from", "2000-01-01").unwrap();
    let stopped = at_rest(&f, &start(&f, &request).await, ReplayState::Stopped).await;

    assert_eq!((stopped.succeeded, stopped.failed), (20, 3));
    assert!(stopped.released <= 1000, "{} were released", stopped.released);
    assert_eq!((stopped.blocked, stopped.skipped), (stopped.released - 23, stopped.blocked));
    f.reaches(stopped.blocked, 3020, 3).await;
}

#[tokio::test]
async fn a_replay_never_covers_more_than_its_preview_counted() {
    let f = Fixture::new(Kind::Sink).await;
    f.flood(80, "n::text").await;
    // These are created before the preview, and committed after it.
    let mut slow = f.pool.begin().await.unwrap();
    outbox::enqueue_all(&mut slow, &vec![event("slow"); 40]).await.unwrap();
    let mut request = request(ReplayAction::Discard);
    (request.filter.status, request.reason) = (Some(Status::Pending), Some("Test data".into()));
    let preview = outbox::preview_replay(&f.pool, &request).await.unwrap();
    (request.as_of, request.at_most) = (Some(preview.as_of), Some(preview.count));
    slow.commit().await.unwrap();

    let refusal = outbox::start_replay(&f.pool, &request, &tester()).await.unwrap_err();
    assert!(
        matches!(&refusal, Error::Conflict(why) if why.starts_with("120 deliveries match now")),
        "{refusal}"
    );
    assert!(outbox::replays(&f.pool, &PageRequest::default()).await.unwrap().items.is_empty());
}

#[tokio::test]
async fn a_preview_tells_of_unfit_rows_and_of_a_pause_and_the_replay_names_what_it_waits_on() {
    let f = Fixture::new(Kind::Sink).await;
    f.reject("A");
    f.enqueue(&["A", "B", "C"]).await;
    let _relay = f.relay().await;
    f.reaches(0, 2, 1).await;
    outbox::pause(&f.pool, "target", &tester()).await.unwrap();

    let mut request = request(ReplayAction::Retry);
    request.ids = Some(f.list(None).await.iter().map(|delivery| delivery.id).collect());
    let preview = outbox::preview_replay(&f.pool, &request).await.unwrap();
    assert_eq!(preview.left_out, ["2 deliveries left out: only FAILED ones can be retried."]);
    assert!(preview.count == 1 && preview.warning.unwrap().contains("target destination is paused"));
    let id = start(&f, &request).await.id;
    eventually("it waits", async || outbox::replay(&f.pool, id).await.unwrap().waiting_on == ["target"])
        .await;
}
