use reqwest::Method;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use crate::support::{Answer, Database, Server};

#[tokio::test]
async fn only_loopback_names_are_served() {
    let database = Database::empty().await;
    let server = Server::mileage(&database).await;
    for path in ["stats", "/healthz", "/", "/no-such-page"] {
        for host in ["evil.example", "localhost.evil.example:3000", "127.0.0.1.evil.example", "0.0.0.0:3000"]
        {
            let answer = Answer::to(server.request(Method::GET, path).header("host", host)).await;
            assert!(answer.problem(403).contains("Host"));
        }
    }
    for host in ["localhost", "LOCALHOST:8080", "127.0.0.1:1", "[::1]:3000"] {
        assert_eq!(Answer::to(server.request(Method::GET, "stats").header("host", host)).await.status, 200);
    }
}

#[tokio::test]
async fn another_origin_cannot_act() {
    let database = Database::empty().await;
    let server = Server::mileage(&database).await;
    let sign_up = async |name, value: &str| {
        let request = server.request(Method::POST, "signups").header(name, value);
        Answer::to(request.json(&json!({ "email": "ada@example.com", "name": "Ada" }))).await
    };
    for origin in
        ["http://evil.example", "null", "http://127.0.0.1:1", &format!("{}.evil.example", server.url)]
    {
        sign_up("origin", origin).await.problem(403);
    }
    sign_up("sec-fetch-site", "cross-site").await.problem(403);
    sign_up("sec-fetch-site", "same-site").await.problem(403);
    assert!(server.items("members").await.is_empty());

    assert_eq!(sign_up("origin", &server.url).await.status, 201);
    let link = server.request(Method::GET, "stats").header("sec-fetch-site", "cross-site");
    assert_eq!(Answer::to(link).await.status, 200);
}

#[tokio::test]
async fn answers_are_compressed_and_carry_security_headers() {
    let database = Database::empty().await;
    let server = Server::mileage(&database).await;
    for path in ["stats", "nothing"] {
        let Answer { headers, .. } =
            Answer::to(server.request(Method::GET, path).header("accept-encoding", "gzip")).await;
        let names = ["content-encoding", "x-content-type-options", "x-frame-options", "referrer-policy"];
        assert_eq!(names.map(|name| &headers[name]), ["gzip", "nosniff", "DENY", "same-origin"]);
    }
}

#[tokio::test]
async fn body_of_unstated_length_is_cut_off_at_the_limit() {
    let database = Database::empty().await;
    let server = Server::mileage(&database).await;
    let mut stream = TcpStream::connect(server.url.trim_start_matches("http://")).await.unwrap();
    let request = format!(
        "POST /api/v1/signups HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json\r\n\
         transfer-encoding: chunked\r\n\r\n10001\r\n{}",
        " ".repeat(0x10001)
    );
    stream.write_all(request.as_bytes()).await.unwrap();
    let status_line = BufReader::new(stream).lines().next_line().await.unwrap().unwrap();
    assert!(status_line.starts_with("HTTP/1.1 413"), "{status_line}");
}
