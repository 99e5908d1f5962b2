use super::at;
use crate::support::{Database, steady_port};

fn password(database: &Database) -> &str {
    database.url.split([':', '@']).nth(2).unwrap()
}

#[tokio::test]
async fn hosts_are_tried_in_turn_however_they_are_listed() {
    let database = Database::new().await;
    let (closed, open, name, password) = (steady_port(), database.port, &database.name, password(&database));
    let login = format!("postgres://postgres:{password}@");
    for sendoff in [
        at(&format!("{login}127.0.0.1:{closed},[::1]:{closed},localhost:{open}/{name}")),
        at(&format!("{login}/{name}?host=127.0.0.1,127.0.0.1&port={closed},{open}")),
        at(&format!("{login}/{name}?hostaddr=127.0.0.1,127.0.0.1&port={closed},{open}")),
        at(&format!("{login}/{name}"))
            .env("PGHOST", "127.0.0.1,127.0.0.1")
            .env("PGPORT", &format!("{closed},{open}")),
        at(&database.url).env("PGPORT", &closed.to_string()),
        at(&format!("postgresql://127.0.0.1:{open}?user=postgres&dbname={name}")).env("PGPASSWORD", password),
    ] {
        sendoff.output(&["status"]).await;
    }

    let line = at(&format!("postgres://app:hunter2@127.0.0.1:{closed},127.0.0.1:{open}/app"))
        .complaint(&["status"])
        .await;
    let causes = [format!("{closed}: Connection refused"), format!("{open}: password authentication failed")];
    assert!(causes.iter().all(|cause| line.contains(cause)) && !line.contains("hunter2"), "{line}");
}

#[tokio::test]
async fn odd_characters_in_a_login_arrive_as_written() {
    let database = Database::empty().await;
    let (name, port) = (&database.name, database.port);
    database.execute(&format!("CREATE ROLE \"{name} é\" SUPERUSER LOGIN PASSWORD '{name}+&=,:/@% '")).await;
    let url = format!("postgres://{name}%20%C3%A9:{name}+&=,:%2F@%25%20@127.0.0.1:{port}/{name}");
    at(&url).output(&["migrate"]).await;
}

#[tokio::test]
async fn setting_without_effect_is_named_and_its_value_is_not() {
    let database = Database::new().await;
    let with = |query: &str| at(&format!("{}?{query}", database.url));
    for (sendoff, names) in [
        (with("channel_binding=require"), "channel_binding"),
        (with("target_session_attrs=standby"), "target_session_attrs"),
        (with("sslcrl=hunter2&sslmod=hunter2&keepalives_idle=5"), "keepalives_idle, sslcrl, sslmod"),
        (
            with("").env("PGCHANNELBINDING", "require").env("PGSERVICE", "hunter2"),
            "PGCHANNELBINDING, PGSERVICE",
        ),
    ] {
        let finished = sendoff.run(&["status"]).await;
        assert!(finished.status.success() && !finished.stderr.contains("hunter2"), "{finished:?}");
        assert!(finished.stderr.ends_with(&format!("not honoured: {names}\n")), "{finished:?}");
    }

    let harmless = "channel_binding=disable&client_encoding=UTF8&connect_timeout=30&application_name=a\
        &target_session_attrs=primary&options=-c%20jit%3Doff&sslcert=absent&sslkey=absent";
    let finished = with(harmless).env("PGCHANNELBINDING", "require").run(&["status"]).await;
    assert!(finished.status.success() && finished.stderr.is_empty(), "{finished:?}");
}

#[tokio::test]
async fn demand_that_cannot_be_met_or_read_is_refused() {
    let database = Database::new().await;
    let with = |query: &str| at(&format!("{}?{query}", database.url));
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let silent = format!("{}?connect_timeout=2", database.url_through(silent.local_addr().unwrap().port()));
    for (sendoff, cause) in [
        (with("").env("PGSSLMODE", "requier"), "sslmode must be"),
        (with("ssl=true"), "does not support TLS"),
        (with("").env("PGREQUIRESSL", "1"), "does not support TLS"),
        (with("sslrootcert=system"), "does not support TLS"),
        (with("port=1,2"), "differ in length"),
        (at("postgres://localhost:1?hunter2@127.0.0.1/app"), "percent-encoded"),
        (at(&silent), "no answer within 2 s"),
    ] {
        let line = sendoff.complaint(&["status"]).await;
        assert!(line.contains(cause) && !line.contains("hunter2"), "{line}");
    }
}
