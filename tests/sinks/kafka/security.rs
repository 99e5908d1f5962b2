//! TLS and SASL, against listeners that demand them.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use sendoff::outbox::{Event, Sink};
use sendoff::sinks::{KafkaConfig, KafkaSasl, KafkaSink, OAuth2, SaslMechanism};
use serde_json::{Value, json};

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
        "sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER".into(),
        login(
            "oauthbearer",
            "oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub=\"broker\"",
        ),
        login("plain", &format!("plain.PlainLoginModule required user_ann=\"{PASSWORD}\"")),
        login("scram-sha-256", "scram.ScramLoginModule required"),
        login("scram-sha-512", "scram.ScramLoginModule required"),
    ];
    let kafka = Kafka::with_settings(port, &settings).await;
    java_client(&kafka, &["add-user", "ann"], PASSWORD);
    kafka.create_topic("outbox.event.order", 1, &[]).await;
    kafka
}

/// Gives a port that speaks TLS, and forwards to `target_port`.
async fn behind_tls(target_port: u16, certificate: &Certificate) -> u16 {
    let [certificate, key] = certificate.pem();
    let identity = native_tls::Identity::from_pkcs8(certificate.as_bytes(), key.as_bytes()).unwrap();
    let acceptor = tokio_native_tls::TlsAcceptor::from(native_tls::TlsAcceptor::new(identity).unwrap());
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port();
    tokio::spawn(async move {
        loop {
            let ((client, _), acceptor) = (listener.accept().await.unwrap(), acceptor.clone());
            tokio::spawn(async move {
                let mut client = acceptor.accept(client).await.ok()?;
                let mut target = tokio::net::TcpStream::connect(("127.0.0.1", target_port)).await.ok()?;
                tokio::io::copy_bidirectional(&mut client, &mut target).await.ok()
            });
        }
    });
    port
}

/// Gives out the unsigned tokens that the broker takes when it is told of no key, over TLS and to the right secret alone.
async fn issuer(secret: &str, certificate: &Certificate) -> OAuth2 {
    let token = async |body: String| {
        let (now, part) =
            (chrono::Utc::now().timestamp(), |json: Value| URL_SAFE_NO_PAD.encode(json.to_string()));
        let claims = json!({ "sub": "ann", "iat": now - 10, "exp": now + 3600 });
        let token = format!("{}.{}.", part(json!({ "alg": "none" })), part(claims));
        axum::Json(if body.contains(PASSWORD) {
            json!({ "access_token": token })
        } else {
            json!({ "error": "invalid_client" })
        })
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = behind_tls(listener.local_addr().unwrap().port(), certificate).await;
    let mut client = OAuth2::new(format!("https://127.0.0.1:{port}"), "ann", secret);
    tokio::spawn(axum::serve(listener, axum::Router::new().fallback(token)).into_future());
    client.credentials_in_body = true;
    client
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
    let [mut bearer, mut wrong_client] = [over_tls(port + 3), over_tls(port + 3)];
    bearer.oauth2 = Some(issuer(PASSWORD, &certificate).await);
    wrong_client.oauth2 = Some(issuer("hush-wrong", &certificate).await);
    let mechanisms = [SaslMechanism::Plain, SaslMechanism::ScramSha256, SaslMechanism::ScramSha512];
    for config in mechanisms.map(|mechanism| logging_in(mechanism, PASSWORD)).iter().chain([&mutual, &bearer])
    {
        let sink = KafkaSink::new(config, PATIENT).unwrap();
        assert_eq!(sink.send(&Event::new("order.placed", None, "{}")).await, Ok(()), "{config:?}");
    }

    let wrong_password = logging_in(SaslMechanism::ScramSha512, "hush-wrong");
    let mut untrusted = logging_in(SaslMechanism::Plain, PASSWORD);
    untrusted.ca_file = None;
    let (error, _, _) = tokio::join!(
        outage_with(&wrong_password, "Authentication failed"),
        outage_with(&untrusted, "certificate verify failed"),
        outage_with(&wrong_client, "invalid_client"),
    );
    assert!(!error.contains("hush"), "{error}");
    assert_eq!(kafka.records("outbox.event.order").await.len(), 5);
}
