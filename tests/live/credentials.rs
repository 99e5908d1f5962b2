//! What a webhook does to be let in, and how it reads the answer.

use std::io::{Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use axum::http::{HeaderMap, StatusCode};
use axum::routing::post;
use axum::{Json, Router};
use openssl::ssl::{SslAcceptor, SslFiletype, SslMethod, SslVerifyMode};
use serde_json::json;

use super::fixture::Site;
use crate::support::{Certificate, eventually};

#[derive(Default)]
struct Issuer {
    issued: AtomicUsize,
    /// Tokens up to this number are refused.
    revoked: AtomicUsize,
    life_secs: AtomicUsize,
}

async fn partner(issuer: Arc<Issuer>) -> String {
    let checker = issuer.clone();
    let token = async move |headers: HeaderMap, body: String| {
        // The id and the secret, `shop:hunter 2`, are escaped before they are encoded.
        if headers["authorization"] != "Basic c2hvcDpodW50ZXIlMjAy"
            || body != "grant_type=client_credentials&scope=orders"
        {
            return (StatusCode::UNAUTHORIZED, Json(json!({ "error": "invalid_client" })));
        }
        let number = issuer.issued.fetch_add(1, SeqCst) + 1;
        (
            StatusCode::OK,
            Json(json!({ "access_token": number.to_string(), "expires_in": issuer.life_secs.load(SeqCst) })),
        )
    };
    let orders = async move |headers: HeaderMap| {
        let number: usize =
            headers["authorization"].to_str().unwrap().strip_prefix("Bearer ").unwrap().parse().unwrap();
        if number > checker.revoked.load(SeqCst) { StatusCode::OK } else { StatusCode::UNAUTHORIZED }
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(
        axum::serve(listener, Router::new().route("/token", post(token)).route("/", post(orders)))
            .into_future(),
    );
    url
}

#[tokio::test]
async fn oauth2_token_is_kept_and_renewed_on_a_401_or_at_its_end() {
    let (site, issuer) =
        (Site::new().await, Arc::new(Issuer { life_secs: 3600.into(), ..Issuer::default() }));
    let url = partner(issuer.clone()).await;
    let define = async |secret| {
        let oauth2 = json!({ "token_url": format!("{url}/token"), "client_id": "shop", "client_secret": secret, "scope": "orders" });
        site.define("partner", json!({ "url": url, "oauth2": oauth2 })).await
    };
    define("wrong").await;
    site.place(0..100, 100).await;
    let outage = async || site.get("destinations/partner").await.json["outage"].to_string();
    eventually("it is an outage", async || outage().await.contains("invalid_client")).await;
    define("hunter 2").await;
    assert_eq!((site.settled().await, issuer.issued.load(SeqCst)), ((100, 0), 1));

    issuer.revoked.store(1, SeqCst);
    site.place(100..200, 100).await;
    assert_eq!((site.settled().await, issuer.issued.load(SeqCst)), ((200, 0), 2));
    assert!(site.items("deliveries").await.iter().all(|delivery| delivery["retry_count"] == 0));

    issuer.life_secs.store(1, SeqCst);
    issuer.revoked.store(2, SeqCst);
    eventually("a token has run out", async || {
        site.place(0..1, 1).await;
        issuer.issued.load(SeqCst) >= 4
    })
    .await;
}

/// Answers each request of a client that shows `client`.
fn demanding(own: &Certificate, client: &Certificate) -> String {
    let mut acceptor = SslAcceptor::mozilla_intermediate_v5(SslMethod::tls()).unwrap();
    acceptor.set_certificate_file(&own.file, SslFiletype::PEM).unwrap();
    acceptor.set_private_key_file(&own.key_file, SslFiletype::PEM).unwrap();
    acceptor.set_ca_file(&client.file).unwrap();
    acceptor.set_verify(SslVerifyMode::PEER | SslVerifyMode::FAIL_IF_NO_PEER_CERT);
    let (acceptor, listener) = (acceptor.build(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let url = format!("https://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().filter_map(|stream| acceptor.accept(stream.ok()?).ok()) {
            let mut buffer = [0; 4096];
            if stream.read(&mut buffer).is_ok() {
                stream.write_all(b"HTTP/1.1 204 No Content\r\nConnection: close\r\n\r\n").ok();
                while let Ok(1..) = stream.read(&mut buffer) {}
            }
        }
    });
    url
}

#[tokio::test]
async fn client_certificate_lets_it_in() {
    let (site, theirs, ours) = (Site::new().await, Certificate::new(), Certificate::new());
    let (url, [ca, other_key], [cert, key]) = (demanding(&theirs, &ours), theirs.pem(), ours.pem());
    site.define("partner", json!({ "url": url, "ca": ca })).await;
    site.place(0..1, 1).await;
    eventually("it is refused", async || site.items("deliveries").await[0]["last_error"].is_string()).await;

    let with =
        |key: &str| json!({ "url": url, "ca": ca, "client_certificate": { "cert": cert, "key": key } });
    let mismatch = site.put("destinations/partner", site.webhook("partner", with(&other_key))).await;
    assert!(mismatch.problem(422).contains("not its certificate's"));
    assert!(!site.define("partner", with(&key)).await.to_string().contains("PRIVATE KEY"));
    site.place(1..2, 2).await;
    eventually("it is delivered", async || site.items("deliveries").await[0]["status"] == "SUCCESS").await;
}

#[tokio::test]
async fn own_classes_take_the_place_of_the_usual_ones() {
    let site = Site::new().await;
    site.define(
        "partner",
        json!({ "answers": { "404": "unavailable", "409": "delivered", "5xx": "reject" } }),
    )
    .await;
    site.hook.answer(404);
    site.place(0..1, 1).await;
    eventually("it is an outage", async || site.get("destinations/partner").await.json["outage"].is_object())
        .await;
    site.hook.answer(409);
    assert_eq!(site.settled().await, (1, 0));
    site.hook.answer(503);
    site.place(1..2, 1).await;
    assert_eq!(site.settled().await, (1, 1));
}
