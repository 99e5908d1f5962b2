use super::{Company, await_health};
use crate::support::{Database, Sendoff, Server};

#[tokio::test]
async fn mistakes_about_databases_are_told_with_their_line_and_no_password() {
    let table = |name: &str, rest: &str| {
        format!("[[databases]]\nname = '{name}'\nurl = 'postgres://a:hunter2@127.0.0.1:1/a'\n{rest}\n")
    };
    for (config, complaint) in [
        (table("main", ""), "line 2: there is already a database named \"main\""),
        (table("a", "") + &table("a", ""), "line 6: there is already"),
        (table("a/b", ""), "line 2: a database's name must be"),
        ("database_name = '..'".to_owned(), "line 1: a database's name must be"),
        (table("a", "apps = ['hr']"), "line 4: unknown key `apps`"),
        (table("a", "max_connections = 2"), "line 4: `max_connections` must be at least"),
        (table("a", "").replace("postgres:", "mysql:"), "line 3: `url`"),
        (table("a", "[[checks]]\ndatabase = 'b'"), "line 5: `database`: \"b\" is none of main, a"),
        (String::from_iter((0..100).map(|n| table(&n.to_string(), ""))), "100 databases at most"),
    ] {
        let line = Sendoff::new().config(&config).complaint(&["config", "check"]).await;
        assert!(line.contains(complaint) && !line.contains("hunter2"), "{line}");
    }
    let sendoff = Sendoff::new().config(&table("a", ""));
    assert!(sendoff.output(&["config", "check"]).await.contains("2 databases"));
    assert!(sendoff.complaint(&["serve", "--demo"]).await.contains("the demo has no logins"));
}

#[tokio::test]
async fn settings_hold_for_all_unless_a_database_has_its_own_and_applications_run_in_the_first() {
    let company = Company::new().await;
    let config = company.config("retention = '1h'\napps = ['mileage']") + "retention = '2h'";
    let server = company.sendoff("").config(&config).serve(&[]).await;
    await_health(&server, "up up up").await;
    for (database, secs) in company.databases.iter().zip([3600, 3600, 7200]) {
        assert_eq!(database.count("SELECT retention_secs::bigint FROM outbox.setting").await, secs);
    }
    server.sign_up("ada@example.com").await;
    server.get("databases/billing/members").await.problem(404);
    assert_eq!(
        company.databases[1].count("SELECT count(*) FROM pg_namespace WHERE nspname = 'mileage'").await,
        0
    );
}

#[tokio::test]
async fn only_database_is_named_nowhere_but_in_its_list() {
    let database = Database::empty().await;
    let server = Server::mileage(&database).await;
    server.act("destinations/mileage/pause").await;
    assert_eq!(server.items("databases").await[0]["name"], "main");
    assert!(server.items("audit").await[0].get("database").is_none());
    for path in ["/", "/deliveries", "/access", "/metrics", "/api/v1/openapi.json"] {
        let (_, text) = super::text_at(&server, path).await;
        assert!(
            !["All databases", "/databases/", "database=", ">Databases<"]
                .iter()
                .any(|word| text.contains(word)),
            "{path}"
        );
    }
}
