use serde_json::json;

use super::{QUICK, all_over, channel, texts};
use crate::support::{Database, Hook, Proxy, Sendoff, eventually};

#[tokio::test]
async fn each_instance_tells_of_an_unreachable_database_and_one_tells_of_its_return() {
    let (database, hook) = (Database::empty().await, Hook::start(200).await);
    let proxy = Proxy::start(database.port).await;
    let sendoff = Sendoff::new().env("DATABASE_URL", &database.url_through(proxy.port));
    let sendoff = sendoff.config(&[QUICK, &channel("webhook", &hook)].concat());
    let servers = [sendoff.serve(&[]).await, sendoff.serve(&[]).await];

    proxy.cut();
    assert_eq!(texts(&hook.accepts(2).await, "title"), ["The database is unreachable"; 2]);
    proxy.restore();
    for server in &servers {
        server.logs("incident resolved").await;
    }
    let incidents = all_over(&servers[0]).await;
    assert_eq!((incidents.len(), &incidents[0]["kind"]), (1, &json!("database_down")));
    assert_eq!(texts(&hook.accepted(), "type"), ["alert.opening", "alert.opening", "alert.recovery"]);
}

#[tokio::test]
async fn channel_that_was_down_too_is_told_afterwards() {
    let (database, hook) = (Database::empty().await, Hook::start(500).await);
    let proxy = Proxy::start(database.port).await;
    let sendoff = Sendoff::new().env("DATABASE_URL", &database.url_through(proxy.port));
    let server = sendoff.config(&[QUICK, &channel("webhook", &hook)].concat()).serve(&[]).await;

    proxy.cut();
    eventually("the opening is refused", async || !hook.received().is_empty()).await;
    proxy.restore();
    hook.answer(200);
    server.logs("incident resolved").await;
    all_over(&server).await;
    assert_eq!(texts(&hook.accepted(), "type"), ["alert.opening", "alert.recovery"]);
}
