//! Deliveries that stand still, with no failure and no outage of the whole destination.

use axum::http::{HeaderMap, StatusCode};
use serde_json::Value;
use tokio::net::TcpListener;

use super::{QUICK, all_over, place_orders};
use crate::support::{Api, Database, Hook, Sendoff, eventually};

async fn opened(api: &Api, title: &str) -> Value {
    let find = async || {
        api.items("incidents?open=true").await.into_iter().find(|incident| incident["title"] == title)
    };
    let mut found = None;
    eventually(title, async || {
        found = find().await;
        found.is_some()
    })
    .await;
    found.unwrap()
}

fn orders_to(listener: &TcpListener) -> String {
    let url = format!("http://{}", listener.local_addr().unwrap());
    format!(
        "{QUICK}[[destinations]]\nname = 'orders'\nkind = 'webhook'\ntypes = ['order.*']\nurl = '{url}'\n"
    )
}

#[tokio::test]
async fn destination_that_hangs_is_reported_long_before_its_timeout() {
    let (database, silent) = (Database::empty().await, TcpListener::bind("127.0.0.1:0").await.unwrap());
    let server = Sendoff::on(&database).config(&(orders_to(&silent) + "timeout = '1h'")).serve(&[]).await;
    place_orders(&database, 1).await;
    opened(&server, "The destination orders is down").await;
    assert_eq!(
        server.items("destinations").await[0]["outage"]["error"],
        "Its attempts hang, with no answer."
    );

    tokio::spawn(axum::serve(silent, axum::Router::new().fallback(async || ())).into_future());
    assert_eq!(all_over(&server).await.len(), 1);
}

#[tokio::test]
async fn keys_that_are_stuck_while_others_pass_are_reported() {
    let (database, listener) = (Database::empty().await, TcpListener::bind("127.0.0.1:0").await.unwrap());
    let server = Sendoff::on(&database).config(&orders_to(&listener)).serve(&[]).await;
    let answer = async |headers: HeaderMap| match headers["ce-subject"] == "private-2" {
        true => StatusCode::UNAUTHORIZED,
        false => StatusCode::OK,
    };
    tokio::spawn(axum::serve(listener, axum::Router::new().fallback(answer)).into_future());
    place_orders(&database, 3).await;
    let healthy_traffic = async {
        loop {
            place_orders(&database, 1).await;
            tokio::time::sleep(std::time::Duration::from_millis(200)).await;
        }
    };
    let incident = tokio::select! {
        incident = opened(&server, "The destination orders is partly down") => incident,
        () = healthy_traffic => unreachable!(),
    };
    assert!(incident["detail"].as_str().unwrap().contains("unavailable to 1 delivery"), "{incident}");
}

#[tokio::test]
async fn renamed_destination_is_warned_of_at_start_and_reported() {
    let (database, hook) = (Database::empty().await, Hook::start(200).await);
    Sendoff::on(&database).config(&hook.as_orders()).serve(&[]).await.stop().await;
    place_orders(&database, 7).await;
    let renamed = [QUICK, &hook.as_orders().replace("'orders'", "'shop'")].concat();
    let server = Sendoff::on(&database).config(&renamed).serve(&[]).await;

    let log = server.log();
    let warnings = Vec::from_iter(log.lines().filter(|line| line.contains("no running relay serves")));
    assert!(matches!(warnings[..], [line] if line.contains(r#"destination="orders" waiting=7"#)), "{log}");
    opened(&server, "The backlog of orders is too old").await;
}
