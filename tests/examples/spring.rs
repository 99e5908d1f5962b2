use std::process::Command;
use std::sync::{Mutex, Once, PoisonError};
use std::time::Duration;

use reqwest::StatusCode;
use sendoff::outbox::{Destination, Relay};
use sendoff::sinks::{KafkaConfig, KafkaSink};

use crate::support::{Database, Folder, Kafka, Tethered, steady_port, unique};

const PROJECT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/spring");
const STARTER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/clients/spring");
const STARTER_TESTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/clients/spring/tests");
const SETUP: &str = include_str!("../../examples/spring/setup.sql");
const TOPIC: &str = "orders";

fn jdbc_url(database: &Database) -> String {
    format!("jdbc:postgresql://127.0.0.1:{}/{}", database.port, database.name)
}

fn maven(project: &str, arguments: &[&str], variables: &[(&str, &str)]) {
    // Maven does not lock its local repository.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let mut maven = Command::new("mvn");
    maven.args(["--batch-mode", "--quiet"]).args(arguments).current_dir(project);
    let output = maven.envs(variables.iter().copied()).output().expect("Maven is installed");
    assert!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stdout));
}

fn install_starter() {
    static INSTALL: Once = Once::new();
    INSTALL.call_once_force(|_| maven(STARTER, &["install"], &[]));
}

fn start_shop(database: &Database, password: &str, kafka: &Kafka, port: u16, folder: &Folder) -> Tethered {
    install_starter();
    maven(PROJECT, &["package"], &[]);

    let java = ["java", "-Xmx256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"].map(String::from);
    let arguments = [
        format!("-Djava.io.tmpdir={}", folder.path.display()),
        "-jar".to_owned(),
        format!("{PROJECT}/target/shop.jar"),
        format!("--server.port={port}"),
        format!("--spring.datasource.url={}", jdbc_url(database)),
        format!("--spring.datasource.password={password}"),
        format!("--spring.kafka.bootstrap-servers={}", kafka.brokers),
    ];
    Tethered::spawn(&[java.as_slice(), &arguments].concat(), &folder.path.join("output"))
}

#[tokio::test]
async fn starter_passes_its_own_tests_on_spring_boot_3_and_4() {
    let database = Database::new().await;
    let (url, role) = (jdbc_url(&database), database.new_role().await);
    database.execute(&SETUP.replace("TO shop", &format!("TO {role}"))).await;
    database.execute(&format!("GRANT SELECT ON outbox.event TO {role}")).await;
    let login = [
        ("SPRING_DATASOURCE_URL", url.as_str()),
        ("SPRING_DATASOURCE_USERNAME", role.as_str()),
        ("SPRING_DATASOURCE_PASSWORD", role.as_str()),
    ];
    install_starter();
    for profile in ["-Pboot3", "-Pboot4"] {
        maven(STARTER_TESTS, &[profile, "test"], &login);
    }
}

#[tokio::test]
async fn spring_service_produces_and_consumes_once_with_the_minimal_grants() {
    let (database, kafka) = (Database::new().await, Kafka::shared().await);
    let (folder, port, password) = (Folder::new(), steady_port(), unique("password"));
    database.execute(&format!("CREATE ROLE shop LOGIN PASSWORD '{password}'")).await;
    database.execute(SETUP).await;
    // With one partition, a later order's shipment shows that all before it was consumed.
    kafka.create_topic(TOPIC, 1, &[]).await;
    let mut config = KafkaConfig::new(&kafka.brokers);
    config.topic = TOPIC.into();
    let sink = KafkaSink::new(&config, Duration::from_secs(15)).unwrap();
    let relay = Relay::new(database.pool.clone()).destination(Destination::sink("orders", ["order.*"], sink));
    let _relay = relay.start().await.unwrap();

    let mut shop = start_shop(&database, &password, kafka, port, &folder);
    shop.until("the shop listens", async || std::net::TcpStream::connect(("127.0.0.1", port)).is_ok()).await;
    let order = async |item: &str| {
        let request = reqwest::Client::new().post(format!("http://127.0.0.1:{port}/orders?item={item}"));
        request.send().await.unwrap().status()
    };
    let shipped = async |item: &str| {
        database.count(&format!("SELECT count(*) FROM shipment WHERE item = '{item}'")).await
    };

    assert_eq!(order("찻주전자").await, StatusCode::OK);
    shop.until("the order ships", async || shipped("찻주전자").await > 0).await;

    // The record comes again, and the next one meets a consumer whose effect fails for a while.
    let record = kafka.records(TOPIC).await.remove(0);
    let headers = Vec::from_iter(record.headers.iter().map(|(name, value)| (name.as_str(), value.as_str())));
    kafka.produce(TOPIC, record.key.as_deref(), &headers, &record.value).await;
    database
        .execute(
            "CREATE SEQUENCE tries; GRANT USAGE ON tries TO shop;
             ALTER TABLE shipment ADD CHECK (nextval('tries') > 11) NOT VALID",
        )
        .await;
    assert_eq!(order("cup").await, StatusCode::OK);
    shop.until("the next order ships", async || shipped("cup").await > 0).await;
    assert_eq!((shipped("찻주전자").await, shipped("cup").await), (1, 1));

    // An order whose event is refused is rolled back with it.
    sendoff::outbox::set_payload_limit(&database.pool, 10).await.unwrap();
    assert_eq!(order("saucer").await, StatusCode::INTERNAL_SERVER_ERROR);
    assert_eq!(database.count("SELECT count(*) FROM purchase_order").await, 2);
}
