//! Busy connections are replaced too. A name is only looked up for a new connection.

use std::convert::Infallible;
use std::io::{ErrorKind, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use axum::http::{Request, Response, Version};
use hyper::body::Incoming;
use hyper::server::conn::{http1, http2};
use hyper_util::rt::{TokioExecutor, TokioIo};
use openssl::ssl::{AlpnError, SslAcceptor, SslFiletype, SslMethod, select_next_proto};
use sendoff::outbox::{Event, Sink};
use sendoff::sinks::{OAuth2, WebhookConfig, WebhookSink};
use tokio::sync::Notify;

use crate::support::{Certificate, eventually};

/// An address that moves as a DNS name does: new connections go to the new server, and old ones stay.
#[derive(Default)]
struct Endpoint {
    has_moved: AtomicBool,
    old_connections: AtomicUsize,
    new_requests: AtomicUsize,
    held_requests: AtomicUsize,
    release: Notify,
}

impl Endpoint {
    /// Answers each request with a token that has expired. It holds the requests for the type `held`.
    async fn start(version: Version) -> (Arc<Self>, u16) {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (endpoint, port) = (Arc::new(Self::default()), listener.local_addr().unwrap().port());
        let serving = endpoint.clone();
        tokio::spawn(async move {
            loop {
                let (stream, _) = listener.accept().await.unwrap();
                tokio::spawn(serving.clone().serve(stream, version));
            }
        });
        (endpoint, port)
    }

    async fn serve(self: Arc<Self>, stream: tokio::net::TcpStream, version: Version) {
        let (is_old, endpoint) = (!self.has_moved.load(SeqCst), self.clone());
        let service = hyper::service::service_fn(move |request: Request<Incoming>| {
            let endpoint = endpoint.clone();
            async move {
                if request.headers().get("ce-type").is_some_and(|event_type| event_type == "held") {
                    endpoint.held_requests.fetch_add(1, SeqCst);
                    endpoint.release.notified().await;
                }
                endpoint.new_requests.fetch_add((!is_old).into(), SeqCst);
                Ok::<_, Infallible>(Response::new(r#"{"access_token": "t", "expires_in": 0}"#.to_owned()))
            }
        });
        self.old_connections.fetch_add(is_old.into(), SeqCst);
        let stream = TokioIo::new(stream);
        match version {
            Version::HTTP_2 => {
                http2::Builder::new(TokioExecutor::new()).serve_connection(stream, service).await
            }
            _ => http1::Builder::new().serve_connection(stream, service).await,
        }
        .ok();
        self.old_connections.fetch_sub(is_old.into(), SeqCst);
    }
}

/// Gives a port that agrees on HTTP/2 over TLS, and forwards to `target_port`.
fn offering_http2(target_port: u16, certificate: &Certificate) -> u16 {
    let mut acceptor = SslAcceptor::mozilla_intermediate_v5(SslMethod::tls()).unwrap();
    acceptor.set_certificate_file(&certificate.file, SslFiletype::PEM).unwrap();
    acceptor.set_private_key_file(&certificate.key_file, SslFiletype::PEM).unwrap();
    acceptor
        .set_alpn_select_callback(|_, offered| select_next_proto(b"\x02h2", offered).ok_or(AlpnError::NOACK));
    let (acceptor, listener) = (acceptor.build(), TcpListener::bind("127.0.0.1:0").unwrap());
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for mut client in listener.incoming().filter_map(|stream| acceptor.accept(stream.ok()?).ok()) {
            let mut target = TcpStream::connect(("127.0.0.1", target_port)).unwrap();
            for stream in [client.get_ref(), &target] {
                stream.set_read_timeout(Some(Duration::from_millis(10))).unwrap();
            }
            std::thread::spawn(
                move || while pass(&mut client, &mut target) && pass(&mut target, &mut client) {},
            );
        }
    });
    port
}

/// Passes on what has come, and gives whether both sides are still open.
fn pass(from: &mut impl Read, to: &mut impl Write) -> bool {
    let mut buffer = [0; 4096];
    match from.read(&mut buffer) {
        Ok(count) => count > 0 && to.write_all(&buffer[..count]).is_ok(),
        Err(error) => matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted),
    }
}

async fn follows_a_move(version: Version) {
    let (certificate, (receiver, port)) = (Certificate::new(), Endpoint::start(version).await);
    let (issuer, issuer_port) = Endpoint::start(Version::HTTP_11).await;
    let mut config = WebhookConfig::new(match version {
        Version::HTTP_2 => format!("https://127.0.0.1:{}", offering_http2(port, &certificate)),
        _ => format!("http://127.0.0.1:{port}"),
    });
    config.ca_file = Some(certificate.file.clone());
    config.oauth2 = Some(OAuth2::new(format!("http://127.0.0.1:{issuer_port}"), "shop", "secret"));
    let sink = WebhookSink::new(&config, Duration::from_secs(300)).unwrap();
    let send = async |event_type| sink.send(&Event::new(event_type, None, "{}")).await.unwrap();

    send("steady").await;
    let traffic = async {
        eventually("a request is held", async || receiver.held_requests.load(SeqCst) == 1).await;
        send("steady").await;
        [&receiver, &issuer].iter().for_each(|endpoint| endpoint.has_moved.store(true, SeqCst));
        eventually("both new servers have requests", async || {
            send("steady").await;
            [&receiver, &issuer].iter().all(|endpoint| endpoint.new_requests.load(SeqCst) > 0)
        })
        .await;
        receiver.release.notify_one();
    };
    tokio::join!(send("held"), traffic);

    assert_eq!(receiver.held_requests.load(SeqCst), 1);
    eventually("the old connections are closed", async || {
        send("steady").await;
        [&receiver, &issuer].iter().all(|endpoint| endpoint.old_connections.load(SeqCst) == 0)
    })
    .await;
}

#[tokio::test]
async fn steady_traffic_follows_a_moved_address_and_the_request_in_flight_is_answered() {
    tokio::join!(follows_a_move(Version::HTTP_11), follows_a_move(Version::HTTP_2));
}
