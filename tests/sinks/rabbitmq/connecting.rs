//! Logins, TLS, and connections that stop answering.

use sendoff::outbox::{Event, Failure, Sink};
use sendoff::sinks::{RabbitMqConfig, RabbitMqSink};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;

use super::Queue;
use crate::sinks::contract::Target;
use crate::sinks::rig::{BRIEF, PATIENT, Rig, destination, event, why_unavailable};
use crate::support::{Certificate, eventually, steady_port};

fn sink_at(url: String, queue: &Queue) -> RabbitMqSink {
    RabbitMqSink::new(&RabbitMqConfig::new(url, &queue.name), PATIENT).unwrap()
}

fn plain_event() -> Event {
    Event::new("order.placed", None, "{}")
}

#[tokio::test]
async fn bad_credential_is_an_outage_that_does_not_show_it() {
    let queue = Queue::shared().await;
    let rig = Rig::new(sink_at(queue.rabbitmq().url.replace(":guest@", ":hush-wrong@"), &queue)).await;
    rig.enqueue([event("k", "{}")]).await;
    let error = rig.outage("ACCESS_REFUSED").await;
    assert!(!error.contains("hush"), "{error}");
}

#[tokio::test]
async fn missing_virtual_host_is_named_and_a_bare_slash_means_the_default() {
    let queue = Queue::shared().await;
    let url = &queue.rabbitmq().url;
    let reason = why_unavailable(&sink_at(format!("{url}/nowhere"), &queue)).await;
    assert!(reason.contains("nowhere"), "{reason}");
    assert_eq!(sink_at(format!("{url}/"), &queue).send(&plain_event()).await, Ok(()));
}

#[tokio::test]
async fn amqps_needs_a_trusted_certificate() {
    let (port, certificate) = (steady_port(), Certificate::new());
    let queue = Queue::on_own_broker(&[
        format!("listeners.ssl.1=127.0.0.1:{port}"),
        format!("ssl_options.certfile={}", certificate.file.display()),
        format!("ssl_options.keyfile={}", certificate.key_file.display()),
    ])
    .await;
    // The broker opens this port after its plain one.
    eventually("it listens for TLS", async || TcpStream::connect(("127.0.0.1", port)).await.is_ok()).await;
    let mut config = RabbitMqConfig::new(format!("amqps://guest:guest@127.0.0.1:{port}"), &queue.name);

    let reason = why_unavailable(&RabbitMqSink::new(&config, PATIENT).unwrap()).await;
    assert!(reason.contains("certificate verify failed"), "{reason}");
    config.ca_file = Some(certificate.file.clone());
    RabbitMqSink::new(&config, PATIENT).unwrap().send(&plain_event()).await.unwrap();
    assert_eq!(queue.take().await.len(), 1);
}

#[tokio::test]
async fn broker_short_of_disk_says_so() {
    let queue = Queue::on_own_broker(&["disk_free_limit.absolute=1000000000GB".into()]).await;
    let rig = Rig::with([destination("out", queue.sink(BRIEF), BRIEF)]).await;
    rig.enqueue([event("k", "{}")]).await;
    rig.outage("short of memory or disk space").await;
    assert_eq!(rig.stats().await.pending, 1);
}

#[tokio::test]
async fn connection_that_goes_silent_is_replaced() {
    let queue = Queue::shared().await;
    let (listener, port) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), queue.rabbitmq().port);
    let url = format!("amqp://guest:guest@{}?heartbeat=600", listener.local_addr().unwrap());
    let silence = watch::Sender::new(());
    let signal = silence.clone();
    tokio::spawn(async move {
        while let Ok((mut client, _)) = listener.accept().await {
            let mut silenced = signal.subscribe();
            tokio::spawn(async move {
                let mut broker = TcpStream::connect(("127.0.0.1", port)).await.unwrap();
                tokio::select! {
                    biased;
                    _ = silenced.changed() => std::future::pending().await,
                    _ = tokio::io::copy_bidirectional(&mut client, &mut broker) => {}
                }
            });
        }
    });
    let sink = RabbitMqSink::new(&RabbitMqConfig::new(url, &queue.name), BRIEF).unwrap();
    eventually("a send succeeds", async || sink.send(&plain_event()).await.is_ok()).await;

    silence.send_replace(());
    assert!(matches!(sink.send(&plain_event()).await, Err(Failure::Unanswered(_))));
    eventually("a send succeeds again", async || sink.send(&plain_event()).await.is_ok()).await;
}
