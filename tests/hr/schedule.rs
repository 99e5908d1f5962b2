use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use axum::http::{HeaderMap, StatusCode};
use axum::routing::get;

use super::fixture::*;
use crate::support::{Database, Sendoff, eventually};

const IMPORTS: &str = "SELECT count(*) FROM hr.import";

#[tokio::test]
async fn each_due_run_is_fetched_and_imported_by_one_instance() {
    let fetches = Arc::new(AtomicI64::new(0));
    let counter = fetches.clone();
    let roster = get(async move |headers: HeaderMap| {
        assert_eq!(headers["authorization"], "Bearer s3cret");
        match counter.fetch_add(1, Ordering::SeqCst) {
            0 => (StatusCode::OK, sample("korean-euc-kr.csv")),
            _ => (StatusCode::BAD_GATEWAY, Vec::new()),
        }
    });
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(axum::serve(listener, axum::Router::new().route("/s3cret", roster)).into_future());

    let database = Database::empty().await;
    let sendoff = Sendoff::on(&database).env("NO_PROXY", "127.0.0.1").config(&format!(
        "apps = ['hr']\n[hr.schedule]\ncron = '30 6 29 2 *'\ntime_zone = 'Asia/Seoul'\n\
         url = 'http://{address}/s3cret'\ntoken = 's3cret'\nencoding = 'euc-kr'"
    ));
    let servers = [sendoff.serve(&[]).await, sendoff.serve(&[]).await, sendoff.serve(&[]).await];
    let status = async || servers[0].get("hr").await.json;
    assert!(status().await["schedule"]["due_at"].as_str().unwrap().ends_with("-02-28T21:30:00Z"));

    for run in 1..=2 {
        database.execute("UPDATE hr.schedule SET due_at = now()").await;
        let planned = "SELECT count(*) FROM hr.schedule WHERE due_at > now()";
        eventually("the next run is planned", async || database.count(planned).await == 1).await;
        assert_eq!((fetches.load(Ordering::SeqCst), database.count(IMPORTS).await), (run, run));
    }
    assert_eq!(servers[0].items("hr/employees").await.len(), 4);
    let latest = status().await["latest"].take();
    assert_eq!([&latest["status"], &latest["source"]], ["failed", "schedule"]);
    assert!(latest["error"].as_str().unwrap().contains("502"), "{latest}");
    assert!(!(latest.to_string() + &servers.map(|server| server.log()).concat()).contains("s3cret"));
}

#[tokio::test]
async fn run_that_a_dead_instance_had_claimed_is_overdue_and_then_made_up_for() {
    let database = Database::empty().await;
    let config =
        format!("apps = ['hr']\n[hr.schedule]\ncron = '0 0 29 2 *'\nfile = {:?}", sample_path("day1.csv"));
    let sendoff = Sendoff::on(&database).config(&config);
    sendoff.serve(&[]).await.stop().await;
    database
        .execute("UPDATE hr.schedule SET due_at = now() - interval '1 hour', claimed_until = 'infinity'")
        .await;

    let server = sendoff.serve(&[]).await;
    let is_overdue = async || server.get("hr").await.json["schedule"]["is_overdue"].as_bool().unwrap();
    assert!(is_overdue().await);
    database.execute("UPDATE hr.schedule SET claimed_until = now()").await;
    eventually("the run is made", async || !is_overdue().await).await;
    assert_eq!(column(&server, "hr/imports", "file_name").await, ["day1.csv"]);
    server.stop().await;

    let server = sendoff.config("apps = ['hr']").serve(&[]).await;
    assert!(server.get("hr").await.json["schedule"].is_null());
}

#[tokio::test]
async fn next_run_is_right_when_clocks_change_and_zones_are_those_of_iana() {
    let database = Database::empty().await;
    for (cron, zone, now, due) in [
        ("*/10 * * * *", "America/New_York", "2026-11-01 04:55", "2026-11-01 05:00"),
        ("*/5 * * * *", "America/New_York", "2026-11-01 05:57", "2026-11-01 06:00"),
        ("30 1 * * *", "America/New_York", "2026-11-01 05:31", "2026-11-02 06:30"),
        ("30 2 * * *", "America/New_York", "2026-03-08 06:00", "2026-03-08 07:00"),
        ("0 6 * * *", "CET", "2026-07-01 00:00", "2026-07-01 04:00"),
    ] {
        stop_clock(&database, now).await;
        let config =
            format!("apps = ['hr']\n[hr.schedule]\ncron = '{cron}'\ntime_zone = '{zone}'\nfile = 'a'");
        let server = Sendoff::on(&database).config(&config).serve(&[]).await;
        let planned = server.get("hr").await.json["schedule"]["due_at"].take();
        assert_eq!(planned, format!("{}:00Z", due.replace(' ', "T")), "{cron} at {now}");
        server.stop().await;
    }
}
