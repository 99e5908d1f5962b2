use nix::sys::signal::Signal;
use serde_json::json;

use super::{CHECK, SHIPPING, check, differences, reconcile, shop};
use crate::support::{Sendoff, eventually};

#[tokio::test]
async fn missing_shipments_are_found_and_repaired_once_with_an_audit() {
    let database = shop().await;
    database
        .execute("INSERT INTO orders SELECT generate_series(1, 4); INSERT INTO shipments VALUES (1)")
        .await;
    let server = Sendoff::on(&database).config(&format!("{SHIPPING}{CHECK}")).serve(&[]).await;
    let found = server.act("reconciliations").await.json;
    assert_eq!(differences(&found), [2, 3, 4].map(|id| format!("{id}: It has no shipment.")));
    eventually("it is an incident", async || !server.items("incidents").await.is_empty()).await;
    let repair = async |subject: &str| {
        let listed =
            found["differences"].as_array().unwrap().iter().find(|one| one["subject"] == subject).unwrap();
        assert!(listed["repair"].as_str().unwrap().starts_with("Run SELECT outbox.enqueue("));
        server.act(&format!("differences/{}/repair", listed["id"])).await
    };

    // Somebody ships one by hand, and sends another's event again, before the click.
    server.act("destinations/shipping/pause").await;
    database.execute(r#"INSERT INTO shipments VALUES (2); SELECT outbox.enqueue('order.paid', 'order-3', '{"id": 3}')"#).await;
    for subject in ["2", "3"] {
        assert!(repair(subject).await.problem(409).starts_with("Nothing differs any more"));
    }
    assert_eq!(repair("4").await.json["state"], "repaired");
    assert_eq!(repair("4").await.problem(409), "It is already repaired.");
    server.act("destinations/shipping/resume").await;
    assert_eq!(server.settled().await, (2, 0));
    assert_eq!(database.texts("SELECT order_id::text FROM shipments ORDER BY 1").await, ["1", "2", "3", "4"]);
    let audited =
        server.items("audit").await.into_iter().filter(|entry| entry["action"] == "difference.repair");
    assert_eq!(Vec::from_iter(audited.map(|entry| entry["actor"].clone())), ["token:tests"]);

    // With no file, the command has the server run the check and make the repairs.
    database.execute("DELETE FROM shipments").await;
    let bare = Sendoff::on(&database);
    let (code, found) = reconcile(&bare).await;
    assert_eq!((code, differences(&found).len()), (1, 4));
    bare.output(&["reconcile", "--repair"]).await;
    server.settled().await;
    assert_eq!(database.count("SELECT count(*) FROM shipments").await, 4);
}

#[tokio::test]
async fn a_subject_stays_text_in_its_repair() {
    let database = shop().await;
    let subject = "x'); DROP TABLE orders; -- $1 \\ 가";
    database
        .execute(&format!("CREATE TABLE todo (name text); INSERT INTO todo VALUES ($x${subject}$x$)"))
        .await;
    let config = "[[checks]]\nname = 'todo'\nclaim = 'Nothing is left'\ngrace = '0s'\nfind = \"SELECT name, NULL FROM todo -- all\"\n";
    let (_, found) = reconcile(&Sendoff::on(&database).config(config)).await;
    assert_eq!(found["differences"][0]["repair"], "None. This check only reports.");
    assert_eq!(
        Sendoff::on(&database).config(config).complaint(&["reconcile", "--repair"]).await,
        "sendoff: Found 1 difference."
    );

    let sendoff =
        Sendoff::on(&database).config(&format!("{config}repair = 'DELETE FROM todo WHERE name = $1'"));
    assert!(sendoff.output(&["reconcile", "--repair"]).await.contains(subject));
    assert_eq!(
        database.count("SELECT count(*) FROM (SELECT FROM todo UNION ALL SELECT FROM orders) AS rows").await,
        0
    );
}

#[tokio::test]
async fn a_wrong_query_is_reported_in_postgresqls_words_and_changes_nothing() {
    let database = shop().await;
    let cases = [
        ("typo", "SELECT id, 'x' FROM odrers", r#"`find`: relation "odrers" does not exist"#),
        ("writes", "SELECT outbox.enqueue('a', 'b', '1'), 'x'", "in a read-only transaction"),
        ("two", "SELECT 1, 2; DELETE FROM orders", "syntax error"),
        ("narrow", "SELECT 1", "has 1 columns available but 2 columns specified"),
        ("nameless", "SELECT NULL, 'x'", "a subject is NULL"),
        ("slow", "SELECT pg_sleep(60), 'x'", "time"),
    ];
    let table = |(name, find, _)| {
        format!(
            "[[checks]]\nname = '{name}'\nclaim = 'c'\nfind = \"{find}\"\ntimeout = '{}s'\n",
            if name == "slow" { 1 } else { 60 }
        )
    };
    let sendoff = Sendoff::on(&database).config(&format!("{}{CHECK}", cases.map(table).concat()));
    let (code, found) = reconcile(&sendoff).await;
    for (name, _, words) in cases {
        assert!(check(&found, name)["error"].as_str().unwrap().contains(words), "{}", check(&found, name));
    }
    assert_eq!((code, &check(&found, "shipments")["error"]), (1, &json!(null)));
    assert!(
        sendoff
            .run(&["reconcile"])
            .await
            .stderr
            .contains("The nameless check came to no end: `find`: a subject is NULL")
    );
    assert_eq!(database.count("SELECT count(*) FROM outbox.event").await, 0);
}

#[tokio::test]
async fn mistakes_in_the_file_name_their_line() {
    let find = "[[checks]]\nname = 'a'\nclaim = 'c'\nfind = 'q'\n";
    let destination = "[[destinations]]\nname = 'a'\nkind = 'sql'\ntypes = ['a']\n";
    for (config, expected) in [
        (
            "[[checks]]\nname = 'a'\nclaim = 'c'\nactual = { query = 'q' }".to_owned(),
            "line 2: check \"a\": give either `find`",
        ),
        (format!("{find}repair = 'DELETE FROM orders'"), "line 5: check \"a\": `repair` must use $1"),
        (format!("{find}timeout = '1h'"), "line 5: `timeout` must be between"),
        (format!("{find}{find}"), "line 6: there is already a check named \"a\""),
        (
            format!("apps = ['mileage']\n{}", find.replace("'a'", "'totals'")),
            "line 3: there is already a check named",
        ),
        (format!("{destination}statement = ' '"), "`statement` is empty"),
        (destination.to_owned(), "missing key `statement`"),
        (
            format!("{destination}statement = 's'\nurl = 'mysql://u:hunter2@db'"),
            "line 6: `url`: The database URL must look like",
        ),
        (format!("{destination}statement = 's'\nbody = '1'"), "`body` has no use here"),
    ] {
        let complaint = Sendoff::new().config(&config).complaint(&["config", "check"]).await;
        assert!(complaint.contains(expected) && !complaint.contains("hunter2"), "{complaint}");
    }
}

#[tokio::test]
async fn sighup_adds_changes_and_forgets_a_check_and_the_schedule_runs_it() {
    let database = shop().await;
    database.execute("INSERT INTO orders VALUES (1)").await;
    let sendoff = Sendoff::on(&database).config("reconcile_every = '1s'\n");
    let server = sendoff.serve(&[]).await;
    for (checks, expected) in [
        (CHECK.to_owned(), vec![json!("It has no shipment.")]),
        (CHECK.replace("no shipment", "none"), vec![json!("It has none.")]),
        (String::new(), vec![]),
    ] {
        std::fs::write(sendoff.path("sendoff.toml"), format!("reconcile_every = '1s'\n{checks}")).unwrap();
        server.signal(Signal::SIGHUP);
        let listed = async || {
            Vec::from_iter(server.items("differences").await.iter().map(|one| one["problem"].clone()))
        };
        eventually("the list follows the file", async || listed().await == expected).await;
    }
    assert!(!server.log().contains("needs a restart"));
}
