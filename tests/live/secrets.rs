use serde_json::json;

use super::fixture::{LOOPBACK, Site, is_signed_by, text_of};
use crate::access::fixture::{Browser, add_user};
use crate::support::{Database, Hook, SECRET_KEY, Sendoff, eventually};

const OTHER_KEY: &str = "AgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgI=";

#[tokio::test]
async fn secret_is_used_and_never_comes_back() {
    let site = Site::new().await;
    let url = site.hook.url.replace("//", "//ann:hunter2-login@") + "/in?token=hunter2-query";
    let more = json!({ "url": url, "headers": { "x-api-key": "hunter2-header" }, "secret": "generate" });
    let mut saved = site.define("partner", more).await;
    let secret = saved.as_object_mut().unwrap().remove("secret").unwrap();
    let request = site.probe(|_| true).await;
    assert!(is_signed_by(&request, &secret) && request.headers["x-api-key"] == "hunter2-header");

    // What was read can be put back, with a change.
    let mut shown = site.get("destinations/partner").await.json["definition"].clone();
    shown["method"] = json!("PATCH");
    assert_eq!(site.put("destinations/partner", shown).await.status, 200);
    let request = site.probe(|request| request.method == "PATCH").await;
    assert!(is_signed_by(&request, &secret) && request.uri.query() == Some("token=hunter2-query"));
    site.hook.answer(400);
    site.place(0..1, 1).await;
    let failed = site.failures(1).await.remove(0);

    let mut all = saved.to_string() + &site.log();
    for path in "destinations destinations?format=csv destinations/partner destinations/partner/versions audit deliveries
        destinations/partner/versions?format=csv /destinations/partner /destinations/partner/edit /metrics"
        .split_whitespace()
        .chain([format!("deliveries/{}", failed["id"]).as_str()])
    {
        all += &text_of(&site, path).await;
    }
    let stored = "SELECT string_agg(content::text || encode(secrets, 'escape'), '') FROM outbox.definition";
    all += &sqlx::query_scalar::<_, String>(stored).fetch_one(&site.database.pool).await.unwrap();
    assert!(
        all.contains("[hidden]") && !all.contains("hunter2") && !all.contains(&secret.as_str().unwrap()[6..])
    );
}

#[tokio::test]
async fn stored_secret_goes_to_no_new_address_and_no_other_place() {
    let (site, stranger) = (Site::new().await, Hook::start(200).await);
    site.define("partner", json!({ "headers": { "authorization": "Bearer hunter2" }, "secret": "generate" }))
        .await;
    let kept = json!({ "authorization": "[hidden]" });
    for (name, more) in [
        ("partner", json!({ "headers": kept, "url": stranger.url })),
        ("partner", json!({ "headers": kept, "url": format!("{}/elsewhere", site.hook.url) })),
        ("partner", json!({ "headers": kept, "secret": "[hidden]", "url": stranger.url })),
        ("partner", json!({ "headers": { "x-copy": "[hidden]" } })),
        ("other", json!({ "headers": kept })),
    ] {
        let (path, definition) = (format!("destinations/{name}"), site.webhook("partner", more));
        assert_eq!(site.post(&format!("{path}/test"), definition.clone()).await.json["key"], "headers");
        assert_eq!(site.put(&path, definition).await.json["key"], "headers");
    }
    assert!(stranger.received().is_empty() && site.hook.received().is_empty());
}

#[tokio::test]
async fn definition_names_no_variable_and_no_file() {
    let site = Site::new().await;
    let file = site.sendoff.path("sendoff.toml");
    for (key, value) in [
        ("secret", json!({ "env": "SENDOFF_SECRET_KEY" })),
        ("headers", json!({ "x": { "file": file } })),
        ("previous_secrets", json!([{ "env": "HOME" }])),
        ("ca_file", json!(file)),
        ("client_certificate", json!({ "cert_file": file, "key_file": file })),
        ("properties", json!({ "ssl.key.location": file })),
        ("properties", json!({ "plugin": { "library": { "paths": file } } })),
        ("properties", json!({ "bootstrap.servers": "127.0.0.1:1" })),
    ] {
        let answer = site.put("destinations/partner", site.webhook("partner", json!({ key: value }))).await;
        assert!(answer.problem(422).contains("config file") && answer.json["key"] == key, "{answer:?}");
    }
}

#[tokio::test]
async fn rotation_signs_with_both_secrets_until_the_overlap_ends() {
    let site = Site::new().await;
    let rotate = async |overlap| {
        site.post("destinations/partner/rotate-secret", json!({ "overlap": overlap })).await.json["secret"]
            .clone()
    };
    let first = site.define("partner", json!({ "secret": "generate" })).await["secret"].clone();
    let second = rotate("1h").await;
    assert!(is_signed_by(&site.probe(|request| is_signed_by(request, &second)).await, &first));

    let third = rotate("1s").await;
    let request = site.probe(|request| !is_signed_by(request, &second)).await;
    assert!(is_signed_by(&request, &third) && !is_signed_by(&request, &first));

    site.define("partner", json!({ "secret": "[hidden]", "method": "PUT" })).await;
    site.probe(|request| request.method == "PUT").await;
    site.act("destinations/partner/versions/1/restore").await;
    assert!(is_signed_by(&site.probe(|request| request.method == "POST").await, &third));
}

#[tokio::test]
async fn signing_secret_follows_a_new_address_and_going_back_leaves_it_as_it_is() {
    let site = Site::new().await;
    let back_to = async |version: i32, path: &str| {
        assert_eq!(site.act(&format!("destinations/partner/versions/{version}/restore")).await.status, 200);
        site.probe(|request| request.uri.path() == path).await
    };
    let at = |path| format!("{}{path}", site.hook.url);
    site.define("partner", json!({ "url": at("/unsigned") })).await;
    let revoked =
        site.define("partner", json!({ "url": at("/old"), "secret": "generate" })).await["secret"].clone();
    let rotated = site.post("destinations/partner/rotate-secret", json!({ "overlap": "0s" })).await;
    let current = &rotated.json["secret"];
    site.define("partner", json!({ "url": at("/new"), "secret": "[hidden]" })).await;
    assert!(is_signed_by(&site.probe(|request| request.uri == "/new").await, current));

    for (version, path) in [(2, "/old"), (1, "/unsigned")] {
        let request = back_to(version, path).await;
        assert!(is_signed_by(&request, current) && !is_signed_by(&request, &revoked), "{path}");
    }

    // A secret that is being phased out moves too.
    site.post("destinations/partner/rotate-secret", json!({ "overlap": "1h" })).await;
    let mut shown = site.get("destinations/partner").await.json["definition"].clone();
    shown["url"] = json!(at("/moved"));
    assert_eq!(site.put("destinations/partner", shown).await.status, 200);
    assert!(is_signed_by(&site.probe(|request| request.uri == "/moved").await, current));

    site.define("partner", json!({})).await;
    assert!(!back_to(2, "/old").await.headers.contains_key("webhook-signature"));
}

#[tokio::test]
async fn form_stops_signing_only_when_asked_to() {
    let site = Site::new().await;
    add_user(&site, "admin", "admin").await;
    let mut browser = Browser::logged_in(&site, "admin").await;
    let first = site.define("partner", json!({ "secret": "generate" })).await["secret"].clone();
    let second = site.post("destinations/partner/rotate-secret", json!({})).await.json["secret"].clone();
    assert!(browser.open("/destinations/partner/edit").await.text.contains("Stop signing"));

    let mut save = async |path: &str, signing: &str, more: &str| {
        let version = site.get("destinations/partner").await.json["version"].to_string();
        let fields = [
            ("draft[name]", "partner"),
            ("draft[kind]", "webhook"),
            ("draft[address]", &format!("{}{path}", site.hook.url)),
            ("draft[types]", "order.*"),
            ("draft[signing]", signing),
            ("draft[more]", more),
            ("version", &version),
            ("intent", "save"),
        ];
        assert_eq!(browser.submit("define", &fields).await.json()["tone"], "Done");
        site.probe(|request| request.uri == path).await
    };
    let kept = save("/kept", "", "").await;
    assert!(is_signed_by(&kept, &first) && is_signed_by(&kept, &second));
    let own = json!(format!("whsec_{OTHER_KEY}"));
    let replaced = save("/own", "", &format!("secret = {own}\nprevious_secrets = []")).await;
    assert!(is_signed_by(&replaced, &own) && !is_signed_by(&replaced, &first));
    assert!(!save("/off", "off", "").await.headers.contains_key("webhook-signature"));
    assert!(!browser.open("/destinations/partner/edit").await.text.contains("Stop signing"));
}

#[cfg(feature = "rabbitmq")]
#[tokio::test]
async fn going_back_from_another_kind_signs_with_the_latest_secret() {
    let site = Site::new().await;
    let revoked = site.define("partner", json!({ "secret": "generate" })).await["secret"].clone();
    let latest = site.define("partner", json!({ "secret": "generate" })).await["secret"].clone();
    site.define("partner", json!({ "kind": "rabbitmq", "url": "amqp://127.0.0.1:1", "exchange": "" })).await;
    site.act("destinations/partner/versions/1/restore").await;
    let request = site.probe(|_| true).await;
    assert!(is_signed_by(&request, &latest) && !is_signed_by(&request, &revoked));
}

#[tokio::test]
async fn without_a_key_only_saving_a_secret_is_refused() {
    let site = Site::new().await;
    site.define("signed", json!({ "secret": "generate" })).await;
    let keyless = Sendoff::on(&site.database).config(LOOPBACK).serve(&[]).await;
    let answer =
        keyless.put("destinations/plain", site.webhook("plain", json!({ "secret": "generate" }))).await;
    assert!(answer.problem(422).contains("openssl rand -base64 32"));
    assert_eq!(keyless.put("destinations/plain", site.webhook("plain", json!({}))).await.status, 201);

    let page = async || text_of(&site, "/destinations").await;
    eventually("the console tells", async || page().await.contains("cannot serve signed")).await;
    site.place(0..50, 50).await;
    assert_eq!(site.settled().await, (100, 0));
    assert!(site.sent("signed").iter().all(|request| request.headers.contains_key("webhook-signature")));
}

#[tokio::test]
async fn key_is_rotated_by_encrypting_anew() {
    let mut site = Site::new().await;
    let secret = site.define("partner", json!({ "secret": "generate" })).await["secret"].clone();
    let with_new_key = || Sendoff::on(&site.database).env("SENDOFF_SECRET_KEY", OTHER_KEY);
    assert!(
        with_new_key()
            .complaint(&["destinations", "reencrypt"])
            .await
            .contains("SENDOFF_PREVIOUS_SECRET_KEYS")
    );
    let with_both = with_new_key().env("SENDOFF_PREVIOUS_SECRET_KEYS", SECRET_KEY);
    assert!(with_both.output(&["destinations", "reencrypt"]).await.contains("1 version"));

    site.server.stop().await;
    site.server = with_new_key().config(LOOPBACK).serve(&[]).await;
    assert!(is_signed_by(&site.probe(|_| true).await, &secret));
    let short = Sendoff::on(&Database::new().await).env("SENDOFF_SECRET_KEY", "aHVudGVyMg==");
    assert!(short.complaint(&["serve", "--listen", "127.0.0.1:0"]).await.contains("32 bytes"));
}

#[tokio::test]
async fn data_directory_keeps_a_key_of_its_own() {
    let (sendoff, hook) = (Sendoff::new().config(LOOPBACK), Hook::start(200).await);
    let server = sendoff.serve(&["--data-dir", "data"]).await;
    let definition = json!({ "kind": "webhook", "types": ["*"], "url": hook.url, "secret": "generate" });
    assert_eq!(server.put("destinations/partner", definition).await.status, 201);
    server.stop().await;
    let server = sendoff.serve(&["--data-dir", "data"]).await;
    assert_eq!(server.get("destinations/partner").await.json["relays"], 1);
    server.stop().await;
}
