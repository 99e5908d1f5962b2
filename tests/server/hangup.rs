use nix::sys::signal::Signal;

use crate::support::{Database, Hook, Sendoff, Server, eventually};

async fn hang_up_twice(server: &Server) {
    for count in 1..=2 {
        server.signal(Signal::SIGHUP);
        eventually("it is logged", async || server.log().matches("SIGHUP").count() == count).await;
        assert_eq!(server.get("/readyz").await.status, 200);
    }
}

#[tokio::test]
async fn server_logs_a_hangup_and_goes_on_delivering() {
    let (database, orders) = (Database::empty().await, Hook::start(200).await);
    let server = Sendoff::on(&database).config(&orders.as_orders()).serve(&[]).await;
    hang_up_twice(&server).await;
    database.execute("SELECT outbox.enqueue('order.placed', 'a', '{}')").await;
    assert_eq!((server.settled().await, orders.accepted().len()), ((1, 0), 1));
    server.stop().await;
}

#[cfg(feature = "kafka")]
#[tokio::test]
async fn directory_logs_a_hangup_and_goes_on() {
    let (database, port) = (Database::empty().await, crate::support::free_port());
    let config = format!(
        "token = 'a-token-for-the-directory'\n[kafka]\nbrokers = '127.0.0.1:{port}'\ntopic = 'people'"
    );
    let directory = Sendoff::on(&database).config(&config).start(&["directory"]).await;
    hang_up_twice(&directory).await;
    directory.stop().await;
}

/// `script` holds the terminal, so killing it closes that.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn closing_its_terminal_stops_a_demo_with_its_database_but_no_other_server() {
    use nix::sys::signal::kill;
    use nix::unistd::Pid;

    const IN_A_TERMINAL: &str = r#"SHELL=$BASH exec script -qfc "echo \$\$ > pid; exec ${*@Q}" /dev/null"#;
    let database = Database::empty().await;
    let (real, demo) = (Sendoff::on(&database).through(IN_A_TERMINAL), Sendoff::new().through(IN_A_TERMINAL));
    let (server, demo_server) = (real.serve(&[]).await, demo.serve(&["--demo"]).await);
    let member = demo_server.sign_up("ada@example.com").await;
    server.signal(Signal::SIGKILL);
    demo_server.signal(Signal::SIGKILL);

    let lock = std::fs::File::open(demo.path(".sendoff/lock")).unwrap();
    eventually("the demo lets go of its data directory", async || lock.try_lock().is_ok()).await;
    drop(lock);
    let status = server.get("/readyz").await.status;
    let pid = std::fs::read_to_string(real.path("pid")).unwrap();
    kill(Pid::from_raw(pid.trim().parse().unwrap()), Signal::SIGTERM).unwrap();
    assert_eq!(status, 200);
    assert!(!demo.path(".sendoff/postgres/postmaster.pid").exists(), "PostgreSQL has shut down");

    let again = demo.through(r#"exec "$@""#);
    let demo_server = again.serve(&["--demo"]).await;
    hang_up_twice(&demo_server).await;
    demo_server.settled().await;
    assert_eq!(demo_server.balance(member).await, 1000);
    demo_server.stop().await;
}
