//! The Node and Python examples: their own tests, and then their programs beside a server.

use std::process::Command;

use serde_json::json;

use crate::support::{Database, Folder, Sendoff, Tethered, steady_port};

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples");
const SECRET: &str = "whsec_AQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQE=";

async fn ships_once(example: &str, interpreter: &str, extension: &str, own_tests: &[&str]) {
    let (database, folder, port) = (Database::new().await, Folder::new(), steady_port());
    let role = database.new_role().await;
    database.execute(&include_str!("../../examples/shop.sql").replace("shop_app", &role)).await;
    let (home, url) = (format!("{EXAMPLES}/{example}"), database.url_for(&role));
    let run = |arguments: &[&str]| {
        let ended =
            Command::new(interpreter).args(arguments).current_dir(&home).env("DATABASE_URL", &url).output();
        let ended = ended.expect("scripts/examples install has run");
        assert!(
            ended.status.success(),
            "{}",
            String::from_utf8_lossy(&[ended.stdout, ended.stderr].concat())
        );
    };
    run(own_tests);
    assert_eq!(database.count("SELECT count(*) FROM shipments").await, 1, "its own tests have run");

    let config = include_str!("../../examples/shop.toml").replace(":9000", &format!(":{port}"));
    let server = Sendoff::on(&database).env("WEBHOOK_SECRET", SECRET).config(&config).serve(&[]).await;
    let command = [
        "env".to_owned(),
        format!("DATABASE_URL={url}"),
        format!("WEBHOOK_SECRET={SECRET}"),
        interpreter.to_owned(),
        format!("{home}/receiver.{extension}"),
        port.to_string(),
    ];
    let mut receiver = Tethered::spawn(&command, &folder.path.join("output"));
    receiver.until("it listens", async || std::net::TcpStream::connect(("127.0.0.1", port)).is_ok()).await;
    run(&[&format!("producer.{extension}"), "찻주전자 '1'"]);
    assert_eq!(server.settled().await, (1, 0));

    let resend = json!({ "action": "resend", "filter": { "from": "2000-01-01T00:00:00Z" } });
    assert_eq!(server.post("replays", resend).await.status, 202);
    receiver.until("it is sent again", async || server.items("replays").await[0]["state"] == "done").await;
    assert_eq!(server.settled().await.1, 0);
    assert_eq!(database.texts("SELECT item FROM shipments WHERE order_id > 0").await, ["찻주전자 '1'"]);
}

#[tokio::test]
async fn node_shop_ships_once() {
    ships_once("node", "node", "js", &["--test", "shop.test.js"]).await;
}

#[tokio::test]
async fn python_shop_ships_once() {
    ships_once("python", &format!("{EXAMPLES}/python/.venv/bin/python"), "py", &["-m", "pytest"]).await;
}
