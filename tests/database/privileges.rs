//! Each role here has what docs/deployment.md grants it, and nothing else.

use sqlx::PgPool;

use super::{alerted, alerts_to, at, delivered, execute, log_in, place_orders, ready, role};
use crate::support::{Database, Hook, eventually};

const APPS: &str = "apps = ['mileage', 'hr']\n";
const SCHEMAS: [&str; 5] = ["outbox", "members", "mileage", "hr", "directory"];

/// The statements in the manual's section that follow this comment, up to the next one.
fn documented(comment: &str) -> &'static str {
    let (_, rest) =
        include_str!("../../docs/deployment.md").split_once(comment).expect("the comment is there");
    let (_, statements) = rest.split_once('\n').unwrap();
    statements.split("\n--").next().unwrap().split("```").next().unwrap()
}

struct Roles {
    database: Database,
    owner: String,
    server: String,
    producer: String,
}

impl Roles {
    async fn new() -> Self {
        let database = Database::empty().await;
        let name = &database.name;
        database.execute(&format!("REVOKE ALL ON DATABASE {name} FROM PUBLIC; DROP SCHEMA public")).await;
        let (owner, server) = (role(&database, "owner").await.1, role(&database, "server").await.1);
        let producer = role(&database, "producer").await.1;
        Self { database, owner, server, producer }
    }

    async fn grant(&self, comment: &str, schemas: &[&str]) {
        let name = &self.database.name;
        let statements = documented(comment).replace("DATABASE shop", &format!("DATABASE {name}"));
        let statements =
            statements.replace("sendoff_", &format!("{name}_")).replace("shop", &format!("{name}_producer"));
        for schema in schemas {
            self.database.execute(&statements.replace("SCHEMA outbox", &format!("SCHEMA {schema}"))).await;
        }
    }
}

async fn works_with_the_least(migrate: impl AsyncFnOnce(&str)) {
    let (roles, orders, alerts) = (Roles::new().await, Hook::start(400).await, Hook::start(200).await);
    roles.grant("-- Migrating", &SCHEMAS).await;
    roles.grant("-- Serving", &SCHEMAS).await;
    migrate(&roles.owner).await;
    roles.grant("-- Producing", &["outbox"]).await;

    let config = format!("{APPS}retention = '1h'\n{}{}", orders.as_orders(), alerts_to(&alerts));
    let mut server = at(&roles.server).config(&config).start(&["serve", "--no-migrate"]).await;
    log_in(&mut server, &roles.server).await;
    let producer = PgPool::connect(&roles.producer).await.unwrap();
    place_orders(&producer, 1..=1).await;
    alerted(&alerts, "alert.opening", "1 delivery to orders FAILED").await;
    orders.answer(200);
    let failed = server.items("deliveries?status=FAILED").await;
    assert_eq!(server.act(&format!("deliveries/{}/retry", failed[0]["id"])).await.status / 100, 2);
    let keyed = "SELECT outbox.enqueue('order.placed', '2', '2', idempotency_key => '2')";
    execute(&producer, &format!("{keyed}; {keyed}")).await;
    delivered(&orders, 2).await;

    let member = server.sign_up("ada@example.com").await;
    let roster = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/hr/rosters/day1.csv");
    at(&roles.server).output(&["hr", "import", roster]).await;
    assert_eq!(server.settled().await.1, 0);
    assert_eq!(server.balance(member).await, 1000);
    assert_eq!(server.act("reconciliations").await.json["differences"], serde_json::json!([]));
    for path in ["/", "/destinations", "/incidents", "/hr", "/members", "/metrics", "audit"] {
        eventually(path, async || server.get(path).await.status == 200).await;
    }
    ready(&server).await;
    assert!(!server.log().contains("denied"), "{}", server.log());
    assert!(sqlx::query("SELECT FROM outbox.event").execute(&producer).await.is_err());
}

#[tokio::test]
async fn owner_of_ready_made_schemas_migrates_and_the_others_need_no_more() {
    works_with_the_least(async |url| drop(at(url).config(APPS).output(&["migrate"]).await)).await;
}

#[tokio::test]
async fn so_it_is_with_the_printed_script_run_twice() {
    works_with_the_least(async |url| {
        let script = at(url).config(APPS).output(&["migrate", "--print"]).await;
        execute(&PgPool::connect(url).await.unwrap(), &script.repeat(2)).await;
    })
    .await;
}

#[tokio::test]
async fn missing_privilege_is_named_in_postgresqls_own_words() {
    let database = Database::empty().await;
    let (name, url) = role(&database, "guest").await;
    let line = at(&url).complaint(&["migrate"]).await;
    let cause = format!("permission denied for database {}. Have its owner run CREATE SCHEMA", database.name);
    assert!(line.contains(&cause), "{line}");

    database.execute(&format!("CREATE SCHEMA outbox; GRANT USAGE ON SCHEMA outbox TO {name}")).await;
    let line = at(&url).complaint(&["migrate"]).await;
    assert_eq!(line, "sendoff: Cannot migrate the outbox schema: permission denied for schema outbox");

    sendoff::outbox::migrate(&database.pool).await.unwrap();
    assert_eq!(at(&url).complaint(&["status"]).await, "sendoff: permission denied for table migration");
}
