use futures_util::future::join_all;

use super::fixture::{Browser, PASSWORD, Seen, add_user};
use crate::support::{Database, Sendoff, Server, free_port};

async fn code_of(server: &Server) -> String {
    server.setup_link().await.split_once("/setup?code=").unwrap().1.to_owned()
}

async fn set_up(browser: &mut Browser, code: &str, name: &str, password: &str) -> Seen {
    browser.submit("set-up", &[("code", code), ("name", name), ("password", password)]).await
}

#[tokio::test]
async fn link_creates_the_first_admin_once() {
    let database = Database::empty().await;
    let server = Server::mileage(&database).await;
    let (code, mut browser) = (code_of(&server).await, Browser::new(&server));
    assert_eq!(browser.open("/setup?code=guess").await.status, 404);
    assert_eq!(set_up(&mut browser, "guess", "ada", PASSWORD).await.session(), None);
    assert!(set_up(&mut browser, &code, "ada", "short").await.text.contains("12 to 256"));

    assert_eq!(browser.open(&format!("/setup?code={code}")).await.status, 200);
    set_up(&mut browser, &code, "ada", PASSWORD).await;
    assert_eq!(browser.open("/api/v1/me").await.json()["role"], "admin");
    assert!(set_up(&mut browser, &code, "eve", PASSWORD).await.text.contains("has been used"));

    let _restarted = Server::mileage(&database).await;
    assert_eq!(database.count("SELECT count(*) FROM outbox.setup_link").await, 0);
}

#[tokio::test]
async fn race_through_the_links_of_two_instances_makes_one_admin() {
    let database = Database::empty().await;
    let servers = [Server::mileage(&database).await, Server::mileage(&database).await];
    let racers = servers.iter().cycle().take(6).enumerate().map(async |(n, server)| {
        set_up(&mut Browser::new(server), &code_of(server).await, &format!("user{n}"), PASSWORD).await
    });
    assert_eq!(join_all(racers).await.iter().filter_map(Seen::session).count(), 1);
    assert_eq!(servers[0].items("users").await.len(), 1);
}

#[tokio::test]
async fn link_ends_with_its_day_or_with_an_admin_made_another_way() {
    let database = Database::empty().await;
    let expired = Server::mileage(&database).await;
    database.execute("UPDATE outbox.setup_link SET expires_at = now()").await;
    let server = Server::mileage(&database).await;
    let status =
        async |of| Browser::new(&server).open(&format!("/setup?code={}", code_of(of).await)).await.status;
    assert_eq!((status(&expired).await, status(&server).await), (404, 200));
    add_user(&server, "ada", "admin").await;
    assert_eq!(status(&server).await, 404);
}

#[tokio::test]
async fn outside_the_demo_any_address_may_be_listened_on() {
    // With no database it stops before it serves, having got past the address.
    let nowhere = format!("postgres://127.0.0.1:{}/none", free_port());
    let line =
        Sendoff::new().env("DATABASE_URL", &nowhere).complaint(&["serve", "--listen", "0.0.0.0:0"]).await;
    assert!(line.contains("Cannot use the database"), "{line}");
}
