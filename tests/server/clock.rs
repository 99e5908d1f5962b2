use chrono::{DateTime, Utc};

use crate::support::{Database, Sendoff, Server, eventually};

/// Runs a server whose wall clock is `minutes` off, by libfaketime.
async fn skewed(database: &Database, minutes: i64) -> Server {
    let library =
        std::process::Command::new("faketime").args(["-m", "-f", "+0", "printenv", "LD_PRELOAD"]).output();
    let library = String::from_utf8(library.expect("faketime is installed").stdout).unwrap();
    let sendoff = Sendoff::on(database).config("apps = ['mileage']").env("LD_PRELOAD", library.trim());
    let server =
        sendoff.env("FAKETIME", &format!("{minutes:+}m")).env("DONT_FAKE_MONOTONIC", "1").serve(&[]).await;

    let date =
        server.get("/healthz").await.headers["date"].to_str().map(DateTime::parse_from_rfc2822).unwrap();
    let skew = date.unwrap().to_utc() - Utc::now();
    assert!((skew.num_seconds() - minutes * 60).abs() < 120, "the clock is {skew} off");
    server
}

#[tokio::test]
async fn leases_delays_and_retention_go_by_the_databases_clock() {
    let database = Database::new().await;
    database.execute(&format!("ALTER DATABASE {} SET timezone = 'Asia/Seoul'", database.name)).await;
    let (fast, _slow) = (skewed(&database, 10).await, skewed(&database, -10).await);
    let halves = "SELECT count(*) FROM (SELECT FROM outbox.lane GROUP BY worker_id HAVING count(worker_id) = 8) AS half";
    eventually("they share the lanes", async || database.count(halves).await == 2).await;
    let tokens = database.count("SELECT sum(token)::bigint FROM outbox.lane").await;

    database
        .execute(
            "SELECT outbox.enqueue('member.signed_up', n::text, json_build_object('member_id', n),
                                   delay => CASE WHEN n <= 40 THEN interval '1 s' ELSE '5 min' END)
             FROM generate_series(1, 80) AS n",
        )
        .await;
    eventually("the short delays have ended", async || fast.get("stats").await.json["success"] == 40).await;
    database
        .execute(
            "UPDATE outbox.finished_delivery
             SET finished_at = now() - interval '168 hours' + CASE WHEN id <= 10 THEN interval '-5 min' ELSE '5 min' END",
        )
        .await;
    eventually("the expired ones are purged", async || fast.get("stats").await.json["success"] == 30).await;

    assert_eq!(fast.get("stats").await.json["pending"], 40);
    assert_eq!(database.count("SELECT sum(token)::bigint FROM outbox.lane").await, tokens);
}
