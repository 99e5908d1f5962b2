use serde_json::json;

use super::fixture::{Site, in_order, is_signed_by, lines, text_of};
use crate::support::{Database, Hook, Proxy, Sendoff, eventually};

const SECRETS: [&str; 2] =
    ["whsec_AQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEB", "whsec_AgICAgICAgICAgICAgICAgICAgICAgIC"];

#[tokio::test]
async fn secret_in_a_file_is_read_again() {
    let site = Site::with(|_| String::new()).await;
    let config = site.hook.as_orders() + "secret = { file = 'secret' }\nheaders = { file = 'a header' }";
    for (secret, saved) in
        [(SECRETS[0], format!("{}\n", SECRETS[0])), (SECRETS[1], format!("\u{feff}{}\r\n", SECRETS[1]))]
    {
        std::fs::write(site.sendoff.path("secret"), saved).unwrap();
        site.reload(&config).await;
        let request = site.probe(|request| is_signed_by(request, &json!(secret))).await;
        assert_eq!(request.headers["file"], "a header");
    }
    assert!(!text_of(&site, "destinations/orders/versions").await.contains("whsec_"));
}

#[tokio::test]
async fn twenty_reloads_under_traffic_lose_repeat_and_reorder_nothing() {
    let site = Site::with(Hook::as_orders).await;
    for round in 0..20 {
        site.place(round * 50..round * 50 + 50, 11).await;
        site.reload(&format!("{}concurrency = {}", site.hook.as_orders(), 1 + round / 2)).await;
    }
    assert_eq!(site.settled().await, (1000, 0));
    assert_eq!(lines(&site.hook.received()), in_order(0..1000, 11));
}

#[tokio::test]
async fn bad_file_changes_nothing_and_says_why_until_it_is_mended() {
    let site = Site::with(Hook::as_orders).await;
    let (good, tells) = (site.hook.as_orders(), async |words| text_of(&site, "/").await.contains(words));
    site.reload(&format!(
        "{good}method = 'PUT'\n{}filter = 'payload.'",
        good.replace("'orders'", "'second'")
    ))
    .await;
    site.logs("line 12").await;
    eventually("the console tells", async || tells("line 12").await).await;
    assert_eq!(
        (site.probe(|_| true).await.method.as_str(), site.items("destinations").await.len()),
        ("POST", 1)
    );

    site.reload(&format!("lease = '3s'\n{good}method = 'PUT'")).await;
    eventually("it asks for a restart", async || tells("restart for the change to `lease`").await).await;
    site.probe(|request| request.method == "PUT").await;
    site.reload(&good).await;
    eventually("all is well", async || tells("All caught up").await).await;
}

#[tokio::test]
async fn narrower_types_hold_at_once() {
    let site = Site::with(Hook::as_orders).await;
    site.reload(&site.hook.as_orders().replace("order.*", "order.paid")).await;
    eventually("it is narrowed", async || {
        site.get("destinations/orders").await.json["types"] == json!(["order.paid"])
    })
    .await;
}

#[tokio::test]
async fn alert_channel_is_added_by_a_reload() {
    let (site, slack) = (Site::with(|_| String::new()).await, Hook::start(200).await);
    site.reload(&format!(
        "[alerting]\ncheck_every = '100ms'\n[[alerts]]\nkind = 'slack'\nurl = '{}'",
        slack.url
    ))
    .await;
    site.place(0..1, 1).await;
    assert!(slack.accepts(1).await[0].json()["text"].as_str().unwrap().contains("matched no destination"));
}

#[tokio::test]
async fn reload_while_the_database_is_away_holds_once_it_is_back() {
    let (database, hook) = (Database::empty().await, Hook::start(200).await);
    let proxy = Proxy::start(database.port).await;
    let sendoff = Sendoff::new().env("DATABASE_URL", &database.url_through(proxy.port)).config("");
    let site = Site { server: sendoff.serve(&[]).await, sendoff, database, hook };
    proxy.cut();
    site.reload(&site.hook.as_orders()).await;
    site.logs("cannot take in changes").await;
    proxy.restore();
    eventually("it is declared", async || site.get("destinations/orders").await.status == 200).await;
    site.probe(|_| true).await;
}

#[tokio::test]
async fn check_needs_no_database() {
    let good = Hook::start(200).await.as_orders();
    let check = async |toml: &str| Sendoff::new().config(toml).run(&["config", "check"]).await;
    assert!(check(&good).await.stdout.contains("is valid, with 1 destination"));
    for (toml, words) in [
        (
            format!("{good}body = '{{{{ payload. }}}}'"),
            "line 6: destination \"orders\": `body` has a mistake",
        ),
        (format!("{good}secret = {{ file = 'absent' }}"), "line 6: cannot read absent"),
        ("[egress]\nallow = ['10.0.0.0/33']".into(), "line 2: `allow`"),
        ("payload_limit = 0".into(), "line 1: `payload_limit`"),
    ] {
        let finished = check(&toml).await;
        assert!(finished.status.code() == Some(1) && finished.stderr.contains(words), "{finished:?}");
    }
}
