//! What producers' tests, consumers and the owners of captured tables see.

use serde_json::{Value, json};

use crate::support::{Database, Sendoff};

#[tokio::test]
async fn enqueued_gives_only_this_transactions_events_with_a_producers_grants() {
    let database = Database::new().await;
    let role = database.new_role().await;
    database
        .execute(&format!("GRANT USAGE ON SCHEMA outbox TO {role}; GRANT INSERT ON outbox.event TO {role}"))
        .await;
    database.execute("SELECT outbox.enqueue('committed', 'k', '1')").await;
    let mut other = database.pool.begin().await.unwrap();
    sqlx::query("SELECT outbox.enqueue('of.another', 'k', '1')").execute(&mut *other).await.unwrap();

    let insert = |event_type| {
        format!(
            r#"INSERT INTO outbox.event (type, key, payload) VALUES ('{event_type}', 'k', '{{"b":1, "a":2}}')"#
        )
    };
    let [first, released, undone, last] = ["z.first", "released", "undone", "a.last"].map(insert);
    let look = "SELECT concat_ws(' ', type, key, payload, headers) FROM outbox.enqueued()";
    let work = format!(
        "BEGIN; SET LOCAL ROLE {role}; {look}; {first}; SAVEPOINT a; {released}; RELEASE a; SAVEPOINT b; {undone}; ROLLBACK TO b; {last}; {look}; COMMIT; {look}"
    );
    assert_eq!(
        database.texts(&work).await,
        ["z.first", "released", "a.last"].map(|name| format!(r#"{name} k {{"b":1, "a":2}} {{}}"#))
    );
}

#[tokio::test]
async fn the_inbox_stands_alone_is_purged_and_survives_a_full_migration() {
    for by_script in [false, true] {
        let database = Database::empty().await;
        let (sendoff, role) = (Sendoff::on(&database), database.new_role().await);
        let migrate = async |flags: &[&str]| match by_script {
            true => database.execute(&sendoff.output(&[&["migrate", "--print"], flags].concat()).await).await,
            false => drop(sendoff.output(&[&["migrate"], flags].concat()).await),
        };
        for _ in 0..2 {
            migrate(&["--inbox-only"]).await;
        }
        assert_eq!(
            database.texts("SELECT tablename::text FROM pg_tables WHERE schemaname = 'outbox'").await,
            ["inbox"]
        );
        database
            .execute(&format!(
                "GRANT USAGE ON SCHEMA outbox TO {role}; GRANT INSERT ON outbox.inbox TO {role}"
            ))
            .await;
        let receive = async |consumer: &str| {
            let call = format!(
                "SET ROLE {role}; SELECT outbox.receive('{consumer}', '0194f3a2-7c1e-7d40-9b55-3f0c2e6a8d11')::text"
            );
            database.texts(&call).await == ["true"]
        };
        assert_eq!([receive("a").await, receive("a").await, receive("b").await], [true, false, true]);
        assert_eq!(database.count("SELECT outbox.purge_inbox('1 day')").await, 0);
        assert_eq!(database.count("SELECT outbox.purge_inbox('0 s', consumer => 'b')").await, 1);

        migrate(&[]).await;
        migrate(&["--inbox-only"]).await;
        assert_eq!([receive("a").await, receive("b").await], [false, true]);
        assert_eq!(database.count("SELECT outbox.purge_inbox('0 s')").await, 2);
        sendoff.output(&["status"]).await;
    }
}

#[tokio::test]
async fn captured_tables_are_listed_with_what_is_wrong_with_them() {
    let database = Database::new().await;
    let tables = ["dropped", "off", "renamed", "sound"].map(|name| {
        format!("CREATE TABLE {name} (id int PRIMARY KEY, a int); INSERT INTO {name} VALUES (1); SELECT outbox.capture('{name}', '{{a}}');")
    });
    database.execute(&tables.concat()).await;
    database
        .execute(
            "DROP TABLE dropped; ALTER TABLE off DISABLE TRIGGER USER; ALTER TABLE renamed RENAME a TO b;
             CREATE TABLE parted (id int PRIMARY KEY) PARTITION BY LIST (id); SELECT outbox.capture('parted');
             CREATE TABLE later PARTITION OF parted DEFAULT",
        )
        .await;
    database.execute("CALL outbox.snapshot('sound')").await;
    let sendoff = Sendoff::on(&database);
    let listed = sendoff.serve(&[]).await.get("captures").await.json;
    let told = |table: &Value| {
        format!("{} {:.26}", table["table"].as_str().unwrap(), table["problem"].as_str().unwrap_or("-"))
    };
    assert_eq!(
        Vec::from_iter(listed["items"].as_array().unwrap().iter().map(told)),
        [
            "public.dropped The table has been dropped",
            "public.off The triggers on public.off",
            "public.renamed It no longer has the colum",
            "public.parted -",
            "public.sound -"
        ]
    );
    assert_eq!(
        [&listed["items"][4]["snapshot_rows"], &listed["items"][4]["columns"]],
        [&json!(1), &json!(["a"])]
    );
    let finished = sendoff.run(&["captures", "--json"]).await;
    assert_eq!(serde_json::from_str::<Value>(&finished.stdout).unwrap(), listed);
    assert!(finished.stderr.contains("3 captured tables have missed changes"), "{}", finished.stderr);
}
