//! Settings are checked when a sink is built, and never shown. In these tests every secret holds "hush".

use std::error::Error;

use sendoff::outbox::Sink;
use sendoff::sinks::{KafkaConfig, KafkaSink, RabbitMqConfig, RabbitMqSink, WebhookConfig, WebhookSink};
use serde_json::{Value, from_value, json};

use super::rig::PATIENT;
use crate::support::steady_port;

/// Builds a sink from working settings with `changes` laid over them, and gives its `Debug` text.
fn build(kind: &str, changes: Value) -> Result<String, Box<dyn Error>> {
    let closed = format!("127.0.0.1:{}", steady_port());
    let mut settings = match kind {
        "webhook" => json!({ "url": format!("http://ann:hush@{closed}/hush?hush") }),
        "kafka" => json!({ "brokers": closed }),
        _ => json!({ "url": format!("amqp://ann:hush@{closed}"), "exchange": "orders" }),
    };
    settings.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    macro_rules! debug {
        ($sink:ty) => {{
            let config = from_value(settings)?;
            format!("{:?} {config:?}", <$sink>::new(&config, PATIENT)?)
        }};
    }
    Ok(match kind {
        "webhook" => debug!(WebhookSink),
        "kafka" => debug!(KafkaSink),
        _ => debug!(RabbitMqSink),
    })
}

fn assert_refused(kind: &str, cases: &[(Value, &str)]) {
    let shared = [
        (json!({ "sauce": "x" }), "unknown field `sauce`"),
        (json!({ "source": "my shop" }), "`source` must be a URI reference"),
    ];
    for (changes, expected) in cases.iter().chain(&shared) {
        let error = build(kind, changes.clone()).expect_err(expected).to_string();
        assert!(error.contains(expected) && !error.contains("hush"), "{changes} gave: {error}");
    }
}

#[test]
fn sinks_are_built_with_nothing_listening_and_debug_shows_no_secret() {
    let sasl = json!({ "mechanism": "SCRAM-SHA-512", "username": "ann", "password": "hush" });
    let properties =
        json!({ "ssl.key.password": "hush", "linger": { "ms": 5 }, "acks": "all", "log.thread.name": false });
    let cases = [
        (
            "webhook",
            json!({ "secret": "whsec_hush", "previous_secrets": ["hush"], "headers": { "X-Key": "hush" } }),
        ),
        ("kafka", json!({ "tls": true, "sasl": sasl, "properties": properties })),
        (
            "kafka",
            json!({ "brokers": [format!("127.0.0.1:{}", steady_port()), format!("[::1]:{}", steady_port())] }),
        ),
        ("rabbitmq", json!({ "routing_key": "{aggregatetype}" })),
    ];
    for (kind, changes) in cases {
        let debug = build(kind, changes).unwrap();
        assert!(!debug.contains("hush"), "{debug}");
    }
}

#[test]
fn bad_webhook_settings_are_named() {
    assert_refused(
        "webhook",
        &[
            (json!({ "url": "127.0.0.1/hush" }), "`url` must be a whole http:// or https:// address"),
            (json!({ "url": "ftp://ann:hush@127.0.0.1/" }), "`url` must be"),
            (json!({ "secret": "whsec_hush hush" }), "`secret` must be whsec_ and then base64"),
            (json!({ "secret": "whsec_" }), "`secret` must be"),
            (json!({ "secret": 1234 }), "expected a string"),
            (
                json!({ "secret": "hush", "previous_secrets": ["hush!"] }),
                "Each of `previous_secrets` must be",
            ),
            (json!({ "previous_secrets": ["hush"] }), "needs a `secret`"),
            (json!({ "headers": { "X Key": "hush" } }), "\"X Key\" is not a header name"),
            (json!({ "headers": { "X-Key": "hush\r\nHost: x" } }), "\"X-Key\" has a line break"),
            (json!({ "headers": { "Content-Length": "1" } }), "Sendoff sets itself"),
            (json!({ "headers": { "CE-Id": "1" } }), "Sendoff sets itself"),
            (json!({ "ca_file": "missing.pem" }), "`ca_file` missing.pem cannot be read"),
            (json!({ "ca_file": "Cargo.toml" }), "holds no PEM certificate"),
        ],
    );
}

#[test]
fn bad_kafka_settings_are_named() {
    let property = |name: &str, value: &str| json!({ "properties": { name: value } });
    assert_refused(
        "kafka",
        &[
            (json!({ "brokers": [] }), "`brokers` must be host:port"),
            (json!({ "brokers": "kafka://ann:hush@127.0.0.1:1" }), "`brokers` must be host:port"),
            (json!({ "brokers": 9092 }), "expected \"host:port\" or a list"),
            (json!({ "topic": "orders.{key}" }), "`topic` may use only {type} and {aggregatetype}"),
            (json!({ "topic": "${type}" }), "`topic` cannot be \"${type}\""),
            (json!({ "topic": "" }), "`topic` cannot be"),
            (json!({ "ca_file": "ca.pem" }), "`ca_file` needs `tls = true`"),
            (json!({ "sasl": { "mechanism": "MD5", "username": "a", "password": "hush" } }), "SCRAM-SHA-256"),
            (property("sasl.pasword", "hush"), "No such configuration property: \"sasl.pasword\""),
            (property("linger.ms", "soon"), "Kafka's client refuses linger.ms"),
            (property("acks", "1"), "cannot change acks"),
            (property("topic.request.required.acks", "0"), "cannot change acks"),
            (property("delivery.timeout.ms", "0"), "cannot change message.timeout.ms"),
            (property("delivery.report.only.error", "true"), "cannot change delivery.report.only.error"),
            (property("transactional.id", "a"), "cannot set transactional.id"),
        ],
    );
}

#[test]
fn bad_rabbitmq_settings_are_named() {
    assert_refused(
        "rabbitmq",
        &[
            (json!({ "url": "http://ann:hush@127.0.0.1" }), "`url` must look like amqp://"),
            (json!({ "url": "amqp://ann:hush/hush@127.0.0.1" }), "percent-encoded"),
            (json!({ "exchange": "x".repeat(256) }), "`exchange` is longer than AMQP's limit"),
            (json!({ "routing_key": "x".repeat(256) }), "`routing_key` is longer"),
            (json!({ "routing_key": "{type" }), "`routing_key` may use only"),
            (json!({ "ca_file": "ca.pem" }), "`ca_file` needs an amqps:// `url`"),
        ],
    );
}

#[tokio::test]
async fn each_sink_carries_its_timeout_and_the_concurrency_of_its_kind() {
    let closed = format!("127.0.0.1:{}", steady_port());
    let webhook = WebhookSink::new(&WebhookConfig::new(format!("http://{closed}")), PATIENT).unwrap();
    assert_eq!((webhook.timeout(), webhook.concurrency()), (PATIENT, 32));
    let kafka = KafkaSink::new(&KafkaConfig::new(&closed), PATIENT).unwrap();
    assert_eq!((kafka.timeout(), kafka.concurrency()), (PATIENT, 1000));
    let rabbitmq = RabbitMqSink::new(&RabbitMqConfig::new(format!("amqp://{closed}"), ""), PATIENT).unwrap();
    assert_eq!((rabbitmq.timeout(), rabbitmq.concurrency()), (PATIENT, 64));
}
