//! What a receiver gets.

use std::time::Duration;

use sendoff::outbox::{Event, Sink};
use sendoff::sinks::{WebhookConfig, WebhookSink};
use standardwebhooks::Webhook;
use tokio::net::{TcpListener, TcpStream};
use tokio_native_tls::{TlsAcceptor, native_tls};

use super::receiver::{Receiver, Request};
use crate::sinks::rig::{PATIENT, Rig, event, why_unavailable};
use crate::support::Certificate;

const SECRET: &str = "whsec_YSBzaWduaW5nIGtleSBmb3IgdGhlIHRlc3Rz";
const OLD_SECRET: &str = "whsec_dGhlIGtleSB0aGF0IGNhbWUgYmVmb3JlIGl0";

fn verifies(request: &Request, secret: &str) -> bool {
    Webhook::new(secret).unwrap().verify(&request.body, &request.headers).is_ok()
}

async fn request_for(event: &Event, change: impl FnOnce(&mut WebhookConfig)) -> Request {
    let receiver = Receiver::accepting();
    let mut config = receiver.config();
    change(&mut config);
    WebhookSink::new(&config, PATIENT).unwrap().send(event).await.unwrap();
    receiver.requests().remove(0)
}

fn plain_event() -> Event {
    Event::new("order.placed", Some("k"), "{}")
}

#[tokio::test]
async fn reference_library_accepts_the_signature() {
    let receiver = Receiver::accepting();
    let mut config = receiver.config();
    config.secret = Some(SECRET.into());
    let rig = Rig::new(WebhookSink::new(&config, PATIENT).unwrap()).await;
    rig.enqueue([event("k", "{ \"name\":\n\"김하늘\" }")]).await;
    rig.settled(1, 0).await;

    let request = receiver.requests().remove(0);
    assert!(verifies(&request, SECRET));
    assert!(!verifies(&request, OLD_SECRET));
    assert_eq!(request.header("content-type"), Some("application/json"));
}

#[tokio::test]
async fn old_event_is_signed_with_a_fresh_timestamp() {
    let mut event = plain_event();
    event.created_at -= Duration::from_secs(86_400);
    assert!(verifies(&request_for(&event, |config| config.secret = Some(SECRET.into())).await, SECRET));
}

#[tokio::test]
async fn either_secret_verifies_during_a_rotation() {
    let request = request_for(&plain_event(), |config| {
        config.secret = Some(SECRET.into());
        config.previous_secrets = vec![OLD_SECRET.into()];
    })
    .await;
    assert!(verifies(&request, SECRET) && verifies(&request, OLD_SECRET));
}

#[tokio::test]
async fn hangul_is_percent_encoded_in_headers() {
    let mut event = Event::new("주문.접수", Some("김 \"1%\""), "{}");
    event.headers.insert("baggage".into(), "city=서울, rate=5%25".into());
    let request = request_for(&event, |_| ()).await;
    assert_eq!(request.header("ce-subject"), Some("%EA%B9%80%20%221%25%22"));
    assert_eq!(request.header("ce-type"), Some("%EC%A3%BC%EB%AC%B8.%EC%A0%91%EC%88%98"));
    assert_eq!(request.header("baggage"), Some("city=%EC%84%9C%EC%9A%B8, rate=5%25"));
}

#[tokio::test]
async fn event_headers_cannot_frame_route_or_vouch_for_the_request() {
    let mut event = plain_event();
    let names = "Host Content-Length Transfer-Encoding Connection Upgrade Expect TE Content-Type Content-Encoding \
                 Authorization Cookie Webhook-Id Webhook-Timestamp Webhook-Signature X-Api-Key";
    event.headers.extend(names.split(' ').map(|name| (name.to_owned(), "7777".to_owned())));
    let request =
        request_for(&event, |config| drop(config.headers.insert("x-api-key".into(), "ours".into()))).await;

    assert_eq!(request.body, "{}");
    assert_eq!(request.header("x-api-key"), Some("ours"));
    assert_eq!(request.header("webhook-signature"), None);
    assert!(request.headers.values().all(|value| value != "7777"), "{:?}", request.headers);
}

#[tokio::test]
async fn credentials_in_the_url_become_basic_authentication() {
    let receiver = Receiver::accepting();
    let config = WebhookConfig::new(format!("http://ann:p%40ss@127.0.0.1:{}/", receiver.port));
    WebhookSink::new(&config, PATIENT).unwrap().send(&plain_event()).await.unwrap();
    assert_eq!(receiver.requests()[0].header("authorization"), Some("Basic YW5uOnBAc3M="));
}

#[tokio::test]
async fn https_needs_a_trusted_certificate() {
    let (receiver, certificate) = (Receiver::accepting(), Certificate::new());
    let [chain, key] = certificate.pem();
    let identity = native_tls::Identity::from_pkcs8(chain.as_bytes(), key.as_bytes()).unwrap();
    let acceptor = TlsAcceptor::from(native_tls::TlsAcceptor::new(identity).unwrap());
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let mut config = WebhookConfig::new(format!("https://{}/", listener.local_addr().unwrap()));
    let port = receiver.port;
    tokio::spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            let Ok(mut client) = acceptor.accept(client).await else { continue };
            let mut plain = TcpStream::connect(("127.0.0.1", port)).await.unwrap();
            tokio::io::copy_bidirectional(&mut client, &mut plain).await.ok();
        }
    });

    let reason = why_unavailable(&WebhookSink::new(&config, PATIENT).unwrap()).await;
    assert!(reason.contains("certificate verify failed"), "{reason}");
    config.ca_file = Some(certificate.file.clone());
    WebhookSink::new(&config, PATIENT).unwrap().send(&plain_event()).await.unwrap();
    assert_eq!(receiver.requests().len(), 1);
}
