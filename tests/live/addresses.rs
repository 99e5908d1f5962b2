//! A webhook's path and query are secret.

use serde_json::{Value, json};

use super::fixture::{LOOPBACK, Site, text_of};
use crate::access::fixture::add_token;
use crate::support::{Api, Database, Hook, SECRET_KEY, Sendoff, eventually};

/// Neither word looks random, and both are too short to be hidden wherever they stand.
const ENDING: &str = "/in/quokka?shop=numbat";
const NOWHERE: [&str; 0] = [];

fn webhook(url: String) -> Value {
    json!({ "kind": "webhook", "types": ["order.*"], "url": url })
}

/// Checks that no answer or page has either word.
async fn sees_no_address(api: &Api, name: &str) {
    let mut all = String::new();
    for path in "destinations destinations?format=csv destinations/NAME destinations/NAME/versions audit deliveries
        destinations/NAME/versions?format=csv deliveries?format=csv failures / /destinations /destinations/NAME /metrics"
        .split_whitespace()
    {
        all += &text_of(api, &path.replace("NAME", name)).await;
    }
    assert!(
        all.contains("/[hidden]?[hidden]") && !all.contains("quokka") && !all.contains("numbat"),
        "{all}"
    );
}

async fn holders(database: &Database) -> Vec<String> {
    [database.tables_holding("quokka").await, database.tables_holding("numbat").await].concat()
}

#[tokio::test]
async fn only_an_admin_reads_the_path_and_no_table_or_log_holds_it() {
    let (database, hook) = (Database::empty().await, Hook::start(404).await);
    let sendoff = Sendoff::on(&database).env("SENDOFF_SECRET_KEY", SECRET_KEY).env("RUST_LOG", "debug");
    let server = sendoff.config(LOOPBACK).serve(&[]).await;
    let url = format!("{}{ENDING}", hook.url);
    server.put("destinations/partner", webhook(url.clone())).await;
    database.execute("SELECT outbox.enqueue('order.placed', 'a', '1')").await;
    assert_eq!(server.settled().await, (0, 1));

    assert_eq!(hook.received()[0].uri, ENDING);
    assert_eq!(server.get("destinations/partner").await.json["definition"]["url"], url);
    assert!(text_of(&server, "/destinations/partner/edit").await.contains(ENDING));
    for role in ["viewer", "operator"] {
        sees_no_address(&add_token(&server, role, role).await, "partner").await;
    }
    assert!(server.log().contains("no_service at") && !server.log().contains("quokka"));
    assert_eq!(holders(&database).await, NOWHERE);
}

#[tokio::test]
async fn history_names_the_part_that_changed() {
    let site = Site::new().await;
    let url = |ending| format!("{}{ending}", site.hook.url);
    for ending in ["/one?a=1", "/two?a=1", "/two?a=2"] {
        site.define("partner", json!({ "url": url(ending) })).await;
    }
    let versions = add_token(&site, "olga", "operator").await.items("destinations/partner/versions").await;
    for (version, part) in versions.iter().zip(["url.query", "url.path"]) {
        assert_eq!(
            version["changes"],
            json!([{ "path": part, "before": "\"[hidden]\"", "after": "\"[hidden]\"" }])
        );
    }
    let [before, after] = ["/one?a=1", "/two?a=1"].map(|ending| json!(url(ending)).to_string());
    let changes = &site.items("destinations/partner/versions").await[1]["changes"];
    assert_eq!(*changes, json!([{ "path": "url", "before": before, "after": after }]));

    // What anyone reads keeps the address, and only at its host.
    let kept = site.define("partner", json!({ "url": url("/[hidden]?[hidden]") })).await;
    assert_eq!((&kept["version"], &kept["definition"]["url"]), (&json!(3), &json!(url("/two?a=2"))));
    let moved =
        site.put("destinations/partner", webhook("http://127.0.0.1:1/[hidden]?[hidden]".into())).await;
    assert!(moved.problem(422).contains("give the whole value"));
}

#[tokio::test]
async fn without_a_key_a_path_is_saved_and_hidden_and_the_first_key_encrypts_it() {
    let (database, hook) = (Database::empty().await, Hook::start(200).await);
    let keyless = || Sendoff::on(&database).config(LOOPBACK);
    let server = keyless().serve(&[]).await;
    for ending in ["/quokka", ENDING] {
        let saved = server.put("destinations/partner", webhook(format!("{}{ending}", hook.url))).await;
        assert!(saved.json["version"].is_number(), "{saved:?}");
    }
    for ending in ["/x8Jq2LmN4pR7sV0wY3zA6bC9", "/?id=x8Jq2LmN4pR7sV0wY3zA6bC9", "/in?token=1"] {
        let refused = server.put("destinations/chat", webhook(format!("{}{ending}", hook.url))).await;
        assert!(refused.problem(422).contains("SENDOFF_SECRET_KEY"));
    }
    sees_no_address(&add_token(&server, "olga", "operator").await, "partner").await;
    database.execute("SELECT outbox.enqueue('order.placed', 'a', '1')").await;
    hook.accepts(1).await;
    server.stop().await;

    let server = keyless().env("SENDOFF_SECRET_KEY", SECRET_KEY).serve(&[]).await;
    assert_eq!(holders(&database).await, NOWHERE);
    database.execute("SELECT outbox.enqueue('order.placed', 'a', '2')").await;
    assert!(hook.accepts(2).await.iter().all(|request| request.uri == ENDING));
    assert_eq!(server.items("destinations/partner/versions").await.len(), 2);
}

#[tokio::test]
async fn a_server_encrypts_what_a_command_saved_without_the_key() {
    let site = Site::new().await;
    let command = Sendoff::on(&site.database);
    std::fs::write(command.path("server.toml"), LOOPBACK).unwrap();
    std::fs::write(command.path("a.json"), webhook(format!("{}{ENDING}", site.hook.url)).to_string())
        .unwrap();
    command.output(&["destinations", "put", "partner", "a.json", "--config", "server.toml"]).await;
    eventually("it is encrypted", async || holders(&site.database).await.is_empty()).await;
    site.probe(|request| request.uri == ENDING).await;
}

#[tokio::test]
async fn a_mistaken_key_encrypts_nothing() {
    let site = Site::new().await;
    site.define("signed", json!({ "secret": "generate" })).await;
    site.server.stop().await;
    let keyless = || Sendoff::on(&site.database).config(LOOPBACK);
    let server = keyless().serve(&[]).await;
    server.put("destinations/plain", webhook(format!("{}{ENDING}", site.hook.url))).await;
    server.stop().await;

    let mistaken = keyless().env("SENDOFF_SECRET_KEY", &SECRET_KEY.replace("AQEB", "AgIC")).serve(&[]).await;
    mistaken.logs("addresses stay unencrypted").await;
    mistaken.stop().await;
    let server = site.sendoff.serve(&[]).await;
    let url = &server.get("destinations/plain").await.json["definition"]["url"];
    assert_eq!(*url, format!("{}{ENDING}", site.hook.url));
}

#[tokio::test]
async fn a_files_path_is_stored_nowhere_and_leaves_the_errors_of_an_earlier_release() {
    let (database, hook) = (Database::empty().await, Hook::start(404).await);
    let config = hook.as_orders().replace(&hook.url, &format!("{}{ENDING}", hook.url));
    let sendoff = Sendoff::on(&database).config(&config);
    let server = sendoff.serve(&[]).await;
    database.execute("SELECT outbox.enqueue('order.placed', 'a', '1')").await;
    assert_eq!(server.settled().await, (0, 1));
    sees_no_address(&server, "orders").await;
    assert_eq!(holders(&database).await, NOWHERE);
    server.stop().await;

    let error = r"'The webhook answered 404 Not Found: No \/in\/quokka in stock'";
    let as_upgraded = format!(
        "UPDATE outbox.attempt SET error = {error}; UPDATE outbox.open_row SET last_error = {error};
         INSERT INTO outbox.unredacted_destination SELECT id FROM outbox.destination"
    );
    database.execute(&as_upgraded).await;
    let server = sendoff.serve(&[]).await;
    let listed = "SELECT count(*) FROM outbox.unredacted_destination";
    eventually("it is done", async || database.count(listed).await == 0).await;
    assert_eq!(holders(&database).await, NOWHERE);
    let error = &server.items("deliveries").await[0]["last_error"];
    assert_eq!(error, r"The webhook answered 404 Not Found: No \/[hidden]\/[hidden] in stock");
}
