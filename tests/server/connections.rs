//! Clients that say nothing, or too little, beside honest ones that are only slow.

use std::time::Duration;

use futures_util::future::{join, join_all};
use nix::sys::signal::Signal;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpSocket, TcpStream};
use tokio_util::sync::CancellationToken;

use crate::support::{Api, Database, Hook, Sendoff, Server, TOKEN};

const HALF_A_HEAD: &str = "GET /healthz HTTP/1.1\r\nhost: localhost\r\nx-more: ";
const HALF_A_BODY: &str =
    "POST /console/log-in HTTP/1.1\r\nhost: localhost\r\ncontent-length: 9000\r\n\r\nname=";
const PROBE: &str = "GET /healthz HTTP/1.1\r\nhost: localhost\r\n\r\n";
const STYLES: &str = "GET /assets/console.css HTTP/1.1\r\nhost: localhost\r\n\r\n";
const PAUSE: Duration = Duration::from_millis(250);

/// Its small buffer makes the server notice when it does not read.
async fn connect(server: &Server, says: &str) -> TcpStream {
    let socket = TcpSocket::new_v4().unwrap();
    socket.set_recv_buffer_size(16 * 1024).unwrap();
    let mut stream = socket.connect(server.url.trim_start_matches("http://").parse().unwrap()).await.unwrap();
    stream.write_all(says.as_bytes()).await.unwrap();
    stream
}

async fn rest_of(mut stream: TcpStream) -> String {
    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes).await.ok();
    String::from_utf8_lossy(&bytes).into_owned()
}

/// A roster that is sent row by row.
struct Upload {
    stream: TcpStream,
    rows: usize,
}

impl Upload {
    /// Returns once the server has checked the token, and asks for the body.
    async fn begin(server: &Server) -> Self {
        let head = format!(
            "POST /api/v1/hr/imports?preview=true HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer {TOKEN}\r\n\
             transfer-encoding: chunked\r\nexpect: 100-continue\r\nconnection: close\r\n\r\n"
        );
        let mut upload = Self { stream: connect(server, &head).await, rows: 0 };
        let mut answer = [0; 25];
        upload.stream.read_exact(&mut answer).await.unwrap();
        assert_eq!(&answer, b"HTTP/1.1 100 Continue\r\n\r\n");
        upload.send("employee_no,name,email,department,is_admin\n").await;
        upload
    }

    async fn send(&mut self, text: &str) {
        let chunk = format!("{:x}\r\n{text}\r\n", text.len());
        self.stream.write_all(chunk.as_bytes()).await.expect("the upload is still open");
    }

    async fn add_rows(&mut self, count: usize) {
        let numbers = self.rows..self.rows + count;
        self.rows += count;
        self.send(
            &numbers.map(|n| format!("E{n},Ada Lovelace,e{n}@example.com,Sales,N\n")).collect::<String>(),
        )
        .await;
    }

    async fn finish(mut self) {
        self.send("").await;
        let answer = rest_of(self.stream).await;
        assert!(answer.contains(&format!("\"registered\":{},", self.rows)), "{answer}");
    }
}

#[tokio::test]
async fn relay_probes_and_an_upload_go_on_among_more_silent_clients_than_descriptors() {
    let (database, orders) = (Database::empty().await, Hook::start(200).await);
    let sendoff = Sendoff::on(&database).config(&format!("apps = ['hr']\n{}", orders.as_orders()));
    let server = sendoff.through(r#"ulimit -n 256; exec "$@""#).serve(&[]).await;

    let unread = STYLES.repeat(20);
    for (round, says) in ["", HALF_A_HEAD, HALF_A_BODY, PROBE, &unread].into_iter().enumerate() {
        // It is silent for longer than any of the others, so it also shows that no timeout made the room.
        let mut upload = Upload::begin(&server).await;
        let mut silent = Vec::new();
        for _ in 0..400 {
            silent.push(connect(&server, says).await);
        }
        for probe in ["/healthz", "/readyz", "stats"] {
            assert_eq!(Api::new(&server.url).get(probe).await.status, 200, "{probe} in round {round}");
        }
        database
            .execute("SELECT outbox.enqueue('order.placed', n::text, '{}') FROM generate_series(1, 20) n")
            .await;
        orders.accepts(20 * (round + 1)).await;
        upload.add_rows(3).await;
        upload.finish().await;
    }
    let log = server.log();
    assert!(log.contains("too many connections") && !log.contains("open files"), "{log}");
    server.stop().await;
}

#[tokio::test]
async fn more_honest_clients_than_descriptors_all_get_their_answers_from_a_server_that_lags() {
    let database = Database::empty().await;
    let server = Sendoff::on(&database).through(r#"ulimit -n 256; exec "$@""#).serve(&[]).await;
    // While it is frozen, each client has said all that it has to say before the server sees it.
    server.signal(Signal::SIGSTOP);
    let mut clients = Vec::new();
    for _ in 0..400 {
        clients.push(connect(&server, &PROBE.replace("\r\n\r\n", "\r\nconnection: close\r\n\r\n")).await);
    }
    for _ in 0..10 {
        server.signal(Signal::SIGCONT);
        tokio::time::sleep(Duration::from_millis(10)).await;
        server.signal(Signal::SIGSTOP);
        tokio::time::sleep(PAUSE + Duration::from_millis(50)).await;
    }
    server.signal(Signal::SIGCONT);
    for answer in join_all(clients.into_iter().map(rest_of)).await {
        assert!(answer.starts_with("HTTP/1.1 200"), "{answer:?}");
    }
}

/// This takes as long as the server's patience, which is 30 s.
#[tokio::test]
async fn stalled_clients_are_closed_while_a_slow_upload_and_a_slow_export_finish() {
    const TYPES: usize = 8000;
    let database = Database::empty().await;
    let server = Sendoff::on(&database).config("apps = ['hr']").serve(&[]).await;
    let enqueue = "SELECT outbox.enqueue(rpad('type.' || n, 255, 'x'), NULL, '{}') FROM generate_series";
    database.execute(&format!("{enqueue}(1, {TYPES}) n")).await;
    let export = format!(
        "GET /api/v1/unrouted?format=csv HTTP/1.0\r\nhost: localhost\r\nauthorization: Bearer {TOKEN}\r\n\r\n"
    );

    let (mut upload, mut download) = (Upload::begin(&server).await, connect(&server, &export).await);
    let (stalled_are_closed, mut start) = (CancellationToken::new(), Vec::new());
    let honest = async {
        while !stalled_are_closed.is_cancelled() {
            upload.add_rows(20).await;
            (&mut download).take(4096).read_to_end(&mut start).await.unwrap();
            tokio::time::sleep(PAUSE).await;
        }
    };
    let stalled = async {
        let falls_silent = async |says| rest_of(connect(&server, says).await).await;
        let trickles = async |says| {
            let mut stream = connect(&server, says).await;
            while stream.write_all(b"x").await.is_ok() {
                tokio::time::sleep(PAUSE).await;
            }
        };
        let all = join(
            join_all(["", HALF_A_HEAD, HALF_A_BODY, PROBE].map(falls_silent)),
            join_all([HALF_A_HEAD, HALF_A_BODY, &export].map(trickles)),
        );
        let (answers, _) = tokio::time::timeout(Duration::from_secs(120), all).await.expect("all are closed");
        assert!(answers[3].starts_with("HTTP/1.1 200"), "{answers:?}");
        stalled_are_closed.cancel();
    };
    join(honest, stalled).await;

    upload.finish().await;
    let file = String::from_utf8_lossy(&start).into_owned() + &rest_of(download).await;
    let types: std::collections::HashSet<_> =
        file.lines().filter(|line| line.starts_with("\"type.")).collect();
    assert_eq!((types.len(), file.matches("\n\"type.").count()), (TYPES, TYPES));
}
