use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::{HeaderMap, StatusCode};
use tokio::net::TcpListener;

use crate::support::{Database, Sendoff};

const SECRET: &str = "whsec_aHVudGVyMmh1bnRlcjJodW50ZXIyaHVudGVyMg==";

/// A destination on lines 1 to 6.
fn webhook(url: &str) -> String {
    format!(
        "[[destinations]]\nname = 'orders'\nkind = 'webhook'\ntypes = ['order.*']\nurl = '{url}'\n\
         secret = {{ env = 'ORDERS_SECRET' }}\n"
    )
}

/// Starts a receiver that answers with `status`, and gives its URL and the requests' headers.
async fn receiver(status: StatusCode) -> (String, Arc<Mutex<Vec<HeaderMap>>>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/hook", listener.local_addr().unwrap());
    let received = Arc::<Mutex<Vec<HeaderMap>>>::default();
    let log = received.clone();
    let routes = Router::new().fallback(async move |headers: HeaderMap| {
        log.lock().unwrap().push(headers);
        status
    });
    tokio::spawn(axum::serve(listener, routes).into_future());
    (url, received)
}

#[tokio::test]
async fn mistake_gets_one_line_with_its_place_and_no_secret() {
    let good = webhook("http://127.0.0.1:1/hook");
    for (toml, expected) in [
        ("# Comment\naps = []".to_owned(), "line 2: unknown key `aps`, expected one of `apps`"),
        ("apps = ['milage']".to_owned(), "line 1: `apps`: unknown variant `milage`"),
        ("\n\nlease = '10'".to_owned(), "line 3: `lease`"),
        ("lease = '10ms'".to_owned(), "line 1: `lease` must be"),
        ("max_connections = 11".to_owned(), "line 1: `max_connections` must be at least 12"),
        ("[destinations]\nname = 'a'".to_owned(), "line 1: `destinations` is a list"),
        (format!("{good}timeuot = '1s'"), "line 7: unknown key `timeuot`"),
        (format!("{good}retry = {{ maxx = 1 }}"), "line 7: `retry`: unknown key `maxx`"),
        (format!("{good}concurrency = 'hunter2'"), "line 7: `concurrency`: expected"),
        (format!("{good}previous_secrets = 'hunter2"), "line 7: "),
        (format!("{good}{good}"), "line 8: there is already a destination named \"orders\""),
        (format!("\n{}", good.replace("types", "#")), "line 2: missing key `types`"),
        (good.replace("webhook", "sqs"), "line 3: `kind`: unknown variant `sqs`"),
        (good.replace("ORDERS_", "OTHER_"), "line 6: the environment variable OTHER_SECRET is not set"),
        (good.replace("http:", "hunter2:"), "line 1: destination \"orders\": `url`"),
    ] {
        let sendoff = Sendoff::new().env("ORDERS_SECRET", SECRET).config(&toml);
        let line = sendoff.complaint(&["migrate", "--print"]).await;
        assert!(line.contains(&format!("sendoff.toml, {expected}")) && !line.contains("hunter2"), "{line}");
    }
}

#[tokio::test]
async fn missing_file_is_named() {
    let line = Sendoff::new().complaint(&["migrate", "--config", "absent.toml"]).await;
    assert!(line.contains("Cannot read absent.toml"), "{line}");
}

#[tokio::test]
async fn file_saved_on_windows_reads_the_same() {
    let sendoff = Sendoff::new().config("\u{feff}# Notes\r\napps = ['mileage']\r\n");
    assert!(sendoff.output(&["migrate", "--print"]).await.contains("mileage.entry"));
    let line =
        sendoff.config("\u{feff}apps = []\r\nleese = '5s'\r\n").complaint(&["migrate", "--print"]).await;
    assert!(line.contains("line 2: unknown key `leese`"), "{line}");
}

#[tokio::test]
async fn configured_webhook_gets_signed_events_and_its_own_retry_budget() {
    let database = Database::empty().await;
    let (url, received) = receiver(StatusCode::INTERNAL_SERVER_ERROR).await;
    let toml = webhook(&url)
        + "timeout = '20s'\nconcurrency = 2\nrate_limit = 100\nretry = { max = 1, first_delay = '10ms' }\n\
           headers = { authorization = { env = 'TOKEN' } }";
    let sendoff =
        Sendoff::on(&database).env("ORDERS_SECRET", SECRET).env("TOKEN", "Bearer abc").config(&toml);
    let server = sendoff.serve(&[]).await;
    database.execute("SELECT outbox.enqueue('order.placed', 'order-1', '{}')").await;
    assert_eq!(server.settled().await, (0, 1));

    let received = received.lock().unwrap();
    assert_eq!(received.len(), 2);
    assert_eq!(received[0]["authorization"], "Bearer abc");
    assert!(received[0].contains_key("webhook-signature"));
}

#[tokio::test]
async fn demo_faults_reach_a_configured_destination() {
    let database = Database::empty().await;
    let (url, received) = receiver(StatusCode::OK).await;
    let sendoff = Sendoff::new().env("ORDERS_SECRET", SECRET).config(&webhook(&url));
    let server = sendoff.serve(&["--demo", "--database-url", &database.url]).await;
    server.set_fault("orders", "fail").await;
    database.execute("SELECT outbox.enqueue('order.placed', 'order-1', '{}')").await;
    assert_eq!(server.settled().await, (0, 1));

    server.set_fault("orders", "none").await;
    server.act("deliveries/1/retry").await;
    assert_eq!(server.settled().await, (1, 0));
    assert_eq!(received.lock().unwrap().len(), 1);
}
