//! One database in trouble, while the rest are well.

use super::{Company, await_health, text_at};
use crate::alerts::QUICK;
use crate::support::{Condition, Hook, PgBouncer, Sendoff, eventually};

#[tokio::test]
async fn database_that_is_down_at_start_or_later_is_told_by_name_and_holds_up_no_other() {
    let (company, channel) = (Company::new().await, Hook::start(200).await);
    company.proxies[1].cut();
    let sendoff = company.sendoff(&format!("{QUICK}[[alerts]]\nkind = 'webhook'\nurl = '{}'", channel.url));
    let server = sendoff.serve(&[]).await;
    let told = |title: &str| {
        channel
            .accepted()
            .into_iter()
            .map(|it| it.json())
            .filter(|it| it["title"] == title)
            .collect::<Vec<_>>()
    };

    for round in 1..=2 {
        await_health(&server, "up down up").await;
        server.get("databases/billing/stats").await.problem(503);
        assert_eq!(
            (server.get("/readyz").await.status, text_at(&server, "/databases/billing/").await.0),
            (200, 503)
        );
        let (status, overview) = text_at(&server, "/").await;
        assert!(status == 200 && overview.contains("The database cannot be reached"));
        let (_, metrics) = text_at(&server, "/metrics").await;
        assert!(
            metrics.contains(r#"database_up{database="billing"} 0"#)
                && metrics.contains(r#"database_up{database="main"} 1"#)
        );
        company.place_orders(2, 100).await;
        company.hooks[2].accepts(round * 100).await;
        eventually("it is told", async || told("[billing] The database is unreachable").len() == round).await;

        company.proxies[1].restore();
        await_health(&server, "up up up").await;
        company.place_orders(1, 1).await;
        company.hooks[1].accepts(round).await;
        eventually("its end is told", async || {
            told("[billing] Resolved: The database was unreachable").len() == round
        })
        .await;
        company.proxies[1].cut();
    }
    let alert = &told("[billing] The database is unreachable")[0];
    assert!(
        alert["database"] == "billing" && alert["url"].as_str().unwrap().contains("/databases/billing/"),
        "{alert}"
    );
    server.stop().await;
}

#[tokio::test]
async fn silent_and_slow_databases_are_shown_as_such() {
    let company = Company::new().await;
    let server = company.serve("").await;
    company.proxies[2].set(Condition::BlackHole);
    let mut lock = company.databases[1].pool.begin().await.unwrap();
    sqlx::query("LOCK outbox.unrouted").execute(&mut *lock).await.unwrap();
    await_health(&server, "up slow down").await;
    company.place_orders(0, 100).await;
    company.hooks[0].accepts(100).await;
    eventually("the search finds what is in the first, and names the others", async || {
        let found = server.get("search?q=order-7").await.json;
        found["unsearched"] == serde_json::json!(["billing", "shipping"])
            && found["ways"][0][0]["database"] == "main"
    })
    .await;

    lock.rollback().await.unwrap();
    company.proxies[2].restore();
    await_health(&server, "up up up").await;
}

#[tokio::test]
async fn silent_database_costs_the_others_at_its_address_no_connection() {
    let company = Company::new().await;
    let [main, billing, shipping] = [0, 1, 2].map(|index| &company.databases[index]);
    let routes = [(main, main.port), (billing, company.proxies[1].port), (shipping, shipping.port)];
    let pooler = PgBouncer::before_all(&routes).await;
    let [billing_url, shipping_url] = [billing, shipping].map(|database| database.url_through(pooler.port));
    let destination = |name: &str, more: &str| {
        format!(
            "[[destinations]]\nname = '{name}'\nkind = 'sql'\ntypes = ['order.*']\ntimeout = '10m'\n{more}\n\
             statement = \"SELECT nextval('attempts'), pg_advisory_xact_lock(7)\"\n"
        )
    };
    let config = [
        format!("[[databases]]\nname = 'billing'\nurl = '{billing_url}'\n"),
        destination("here", ""),
        destination("elsewhere", &format!("url = '{shipping_url}'")),
        destination("silent", "database = 'billing'"),
    ];
    sendoff::outbox::migrate(&shipping.pool).await.unwrap();
    let mut locks = Vec::new();
    for database in &company.databases {
        database.execute("CREATE SEQUENCE attempts").await;
        locks.push(database.pool.begin_with("BEGIN; SELECT pg_advisory_xact_lock(7)").await.unwrap());
    }
    let sendoff = Sendoff::new().env("DATABASE_URL", &pooler.url).config(&config.concat());
    let server = sendoff.start(&["serve"]).await;
    server.setup_link().await;
    let token = Sendoff::on(main).output(&["tokens", "create", "tests", "--role", "admin"]).await;
    let api = server.with_token(Some(token.trim()));
    await_health(&api, "up up").await;
    company.place_orders(0, 1).await;
    company.place_orders(1, 1).await;
    let attempts = "SELECT CASE WHEN is_called THEN last_value ELSE 0 END FROM attempts";
    for database in &company.databases {
        eventually("its statement waits", async || database.count(attempts).await == 1).await;
    }

    company.proxies[1].set(Condition::BlackHole);
    server.logs("others at its address answer").await;
    locks.clear();
    assert_eq!(api.settled().await, (2, 0));
    assert_eq!((main.count(attempts).await, shipping.count(attempts).await), (1, 1));
}

#[tokio::test]
async fn database_that_is_behind_is_taken_up_once_it_is_migrated() {
    let company = Company::new().await;
    for index in [0, 1] {
        Sendoff::on(&company.databases[index]).output(&["migrate"]).await;
    }
    let server = company.sendoff("").serve(&["--no-migrate"]).await;
    await_health(&server, "up up behind").await;
    assert!(server.get("databases/shipping/deliveries").await.problem(503).contains("behind on migrations"));
    assert!(text_at(&server, "/databases/shipping/deliveries").await.1.contains("behind on migrations"));
    assert_eq!(server.log().matches("cannot begin work on the database").count(), 1);

    Sendoff::on(&company.databases[2]).output(&["migrate"]).await;
    await_health(&server, "up up up").await;
    company.place_orders(2, 1).await;
    company.hooks[2].accepts(1).await;
}

#[tokio::test]
async fn others_deliver_while_the_first_is_down_at_start() {
    let company = Company::new().await;
    let sendoff = company.sendoff("");
    sendoff.output(&["migrate"]).await;
    company.proxies[0].cut();
    let server = sendoff.start(&["serve"]).await;
    company.place_orders(1, 100).await;
    company.hooks[1].accepts(100).await;
    assert_eq!((server.get("/healthz").await.status, server.get("/readyz").await.status), (200, 503));
    server.get("databases/billing/stats").await.problem(503);

    company.proxies[0].restore();
    server.setup_link().await;
    company.place_orders(0, 1).await;
    company.hooks[0].accepts(1).await;
    server.stop().await;
}
