use serde_json::{Value, json};

use super::fixture::{LOOPBACK, Site, is_signed_by};
use crate::support::{SECRET_KEY, Sendoff};

#[tokio::test]
async fn commands_take_a_destination_through_its_life() {
    let site = Site::new().await;
    let sendoff = Sendoff::on(&site.database).env("SENDOFF_SECRET_KEY", SECRET_KEY);
    let run = async |line: &str| sendoff.output(&Vec::from_iter(line.split(' '))).await;
    let refusal = async |line: &str| sendoff.run(&Vec::from_iter(line.split(' '))).await;
    let write = |name, text: &str| std::fs::write(sendoff.path(name), text).unwrap();
    let event = site.enqueue("order.placed", "a", r#"{"n": 1}"#).await;
    write("server.toml", LOOPBACK);
    let url = &site.hook.url;
    write(
        "a.toml",
        &format!(
            "\u{feff}kind = 'webhook'\r\ntypes = ['order.*']\r\nurl = '{url}/partner'\r\nbody = '[{{{{ payload.n }}}}]'\r\n"
        ),
    );
    write("b.json", &site.webhook("partner", json!({ "method": "PUT" })).to_string());

    assert!(refusal("destinations put partner a.toml").await.stderr.contains("--config"));
    assert!(run("destinations preview partner a.toml --config server.toml").await.contains("[1]"));
    assert!(
        run("destinations test partner a.toml --config server.toml --json")
            .await
            .contains(r#""connected":true"#)
    );
    assert_eq!(
        run("destinations put partner a.toml --config server.toml").await,
        "partner is at version 1.\n"
    );
    run("destinations put partner b.json --config server.toml").await;
    assert!(run("destinations versions partner").await.contains(r#"method: - -> "PUT""#));
    assert_eq!(run("destinations restore partner 1").await, "partner is at version 3.\n");
    assert!(run("destinations show partner").await.contains(r#"types = ["order.*"]"#));
    assert!(run("destinations list").await.contains("partner  webhook  api"));
    let rotated: Value = run("destinations rotate-secret partner --json").await.parse().unwrap();

    assert!(
        refusal("destinations backfill partner --from earliest").await.stdout.starts_with("1 past event,")
    );
    site.hook.answer(400);
    run("destinations backfill partner --from earliest --yes").await;
    let id = site.failures(1).await[0]["id"].clone();
    assert!(run(&format!("event {event}")).await.contains("FAILED  It takes this event."));
    site.hook.answer(200);
    write("payload.json", "{\"n\": 2}\n");
    assert_eq!(refusal(&format!("amend {id} payload.json --reason typo")).await.stdout, "n: 1 -> 2\n");
    run(&format!("amend {id} payload.json --reason typo --yes")).await;
    assert_eq!(site.settled().await, (1, 0));
    let sent = site.sent("partner").pop().unwrap();
    assert!(sent.body == "[2]" && is_signed_by(&sent, &rotated["secret"]), "{sent:?}");

    run("tokens create shop --role viewer --destination partner --destination other").await;
    assert!(run("tokens list").await.contains("viewer for partner, other"));
}
