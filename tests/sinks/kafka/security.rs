//! TLS and SASL, against listeners that demand them.

use sendoff::outbox::{Event, Sink};
use sendoff::sinks::{KafkaConfig, KafkaSasl, KafkaSink, SaslMechanism};

use super::java_client;
use crate::sinks::rig::{BRIEF, PATIENT, Rig, destination, event};
use crate::support::{Certificate, Kafka, steady_port};

const PASSWORD: &str = "correct-horse";

/// A broker whose third port asks for a client certificate, and whose fourth for a login over TLS.
async fn guarded_broker(port: u16, certificate: &Certificate) -> Kafka {
    let keystore = certificate.folder.path.join("keystore.pem");
    std::fs::write(&keystore, certificate.pem().concat()).unwrap();
    let listeners = ["PLAINTEXT", "CONTROLLER", "SSL", "SASL_SSL"].iter().zip(port..);
    let listeners = Vec::from_iter(listeners.map(|(name, port)| format!("{name}://127.0.0.1:{port}")));
    let login = |mechanism: &str, module: &str| {
        format!(
            "listener.name.sasl_ssl.{mechanism}.sasl.jaas.config=org.apache.kafka.common.security.{module};"
        )
    };
    let settings = [
        format!("listeners={}", listeners.join(",")),
        "listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SSL:SSL,SASL_SSL:SASL_SSL"
            .into(),
        "ssl.keystore.type=PEM".into(),
        format!("ssl.keystore.location={}", keystore.display()),
        "ssl.truststore.type=PEM".into(),
        format!("ssl.truststore.location={}", certificate.file.display()),
        "listener.name.ssl.ssl.client.auth=required".into(),
        "sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512".into(),
        login("plain", &format!("plain.PlainLoginModule required user_ann=\"{PASSWORD}\"")),
        login("scram-sha-256", "scram.ScramLoginModule required"),
        login("scram-sha-512", "scram.ScramLoginModule required"),
    ];
    let kafka = Kafka::with_settings(port, &settings).await;
    java_client(&kafka, &["add-user", "ann"], PASSWORD);
    kafka.create_topic("outbox.event.order", 1, &[]).await;
    kafka
}

/// Gives the error of the outage that `config` must cause.
async fn outage_with(config: &KafkaConfig, words: &str) -> String {
    let rig = Rig::with([destination("out", KafkaSink::new(config, BRIEF).unwrap(), BRIEF)]).await;
    rig.enqueue([event("k", "{}")]).await;
    rig.outage(words).await
}

#[tokio::test]
async fn right_credentials_deliver_and_wrong_ones_are_an_outage() {
    let (port, certificate) = (steady_port(), Certificate::new());
    let kafka = guarded_broker(port, &certificate).await;
    let over_tls = |port: u16| {
        let mut config = KafkaConfig::new(format!("127.0.0.1:{port}"));
        (config.tls, config.ca_file) = (true, Some(certificate.file.clone()));
        config
    };
    let logging_in = |mechanism, password: &str| {
        let mut config = over_tls(port + 3);
        config.sasl = Some(KafkaSasl::new(mechanism, "ann", password));
        config
    };

    let mut mutual = over_tls(port + 2);
    for (name, path) in
        [("ssl.certificate.location", &certificate.file), ("ssl.key.location", &certificate.key_file)]
    {
        mutual.properties.insert(name.into(), path.to_str().unwrap().into());
    }
    let mechanisms = [SaslMechanism::Plain, SaslMechanism::ScramSha256, SaslMechanism::ScramSha512];
    for config in mechanisms.map(|mechanism| logging_in(mechanism, PASSWORD)).iter().chain([&mutual]) {
        let sink = KafkaSink::new(config, PATIENT).unwrap();
        assert_eq!(sink.send(&Event::new("order.placed", None, "{}")).await, Ok(()), "{config:?}");
    }

    let wrong_password = logging_in(SaslMechanism::ScramSha512, "hush-wrong");
    let mut untrusted = logging_in(SaslMechanism::Plain, PASSWORD);
    untrusted.ca_file = None;
    let (error, _) = tokio::join!(
        outage_with(&wrong_password, "Authentication failed"),
        outage_with(&untrusted, "certificate verify failed"),
    );
    assert!(!error.contains("hush"), "{error}");
    assert_eq!(kafka.records("outbox.event.order").await.len(), 4);
}
