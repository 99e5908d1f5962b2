use serde_json::{Value, json};

use super::{QUICK, place_orders};
use crate::support::{
    Api, Certificate, Database, MONITORING_SCRIPT, Sendoff, Tethered, eventually, steady_port,
};

const PASSWORD: &str = "hunter2hunter2";

/// A real mail server, which takes mail only from the user `sendoff`.
struct Mailpit {
    port: u16,
    api: Api,
    _process: Tethered,
    certificate: Certificate,
}

impl Mailpit {
    /// `security` is `starttls`, `tls` or `none`.
    async fn start(security: &str) -> Self {
        let (port, certificate) = (steady_port(), Certificate::new());
        let path = |name| certificate.folder.path.join(name).display().to_string();
        std::fs::write(path("users"), format!("sendoff:{PASSWORD}")).unwrap();
        let mut flags = vec![
            format!("--smtp=127.0.0.1:{port}"),
            format!("--listen=127.0.0.1:{}", port + 1),
            format!("--database={}", path("mail.db")),
        ];
        if security != "none" {
            flags.extend([
                format!("--smtp-require-{security}"),
                format!("--smtp-auth-file={}", path("users")),
                format!("--smtp-tls-cert={}", certificate.file.display()),
                format!("--smtp-tls-key={}", certificate.key_file.display()),
            ]);
        }
        let command = [MONITORING_SCRIPT, "mailpit", "--disable-version-check", "--smtp-disable-rdns"];
        let command: Vec<String> = command.map(String::from).into_iter().chain(flags).collect();
        let mut process = Tethered::spawn(&command, path("output").as_ref());
        let listens = |port| std::net::TcpStream::connect(("127.0.0.1", port)).is_ok();
        process.until("Mailpit is ready", async || listens(port) && listens(port + 1)).await;
        Self {
            port,
            api: Api::new(&format!("http://127.0.0.1:{}", port + 1)),
            _process: process,
            certificate,
        }
    }

    fn channel(&self, security: &str) -> String {
        format!(
            "[[alerts]]\nkind = 'email'\nhost = '127.0.0.1'\nport = {}\nsecurity = '{security}'\n\
             username = 'sendoff'\npassword = '{PASSWORD}'\nca_file = '{}'\n\
             from = 'Sendoff <sendoff@example.com>'\nto = ['ops@example.com', '김당직 <oncall@example.com>']\n",
            self.port,
            self.certificate.file.display(),
        )
    }

    async fn messages(&self) -> Vec<Value> {
        self.api.get("messages").await.json["messages"].as_array().unwrap().clone()
    }
}

#[tokio::test]
async fn opening_is_mailed_over_starttls_and_over_tls() {
    let mailpits = [Mailpit::start("starttls").await, Mailpit::start("tls").await];
    // The certificate that counts is the second of a bundle.
    let bundle = [&Certificate::new(), &mailpits[0].certificate].map(|one| one.pem()[0].clone()).concat();
    std::fs::write(&mailpits[0].certificate.file, bundle).unwrap();
    let database = Database::empty().await;
    let config = [QUICK, &mailpits[0].channel("starttls"), &mailpits[1].channel("tls")].concat();
    let server = Sendoff::on(&database).config(&config).serve(&[]).await;
    place_orders(&database, 2).await;

    for mailpit in &mailpits {
        eventually("the mail arrives", async || !mailpit.messages().await.is_empty()).await;
        let mail = mailpit.api.get("message/latest").await.json;
        assert_eq!(mail["Subject"], "[Sendoff] 2 events matched no destination");
        assert_eq!(mail["To"][1], json!({ "Name": "김당직", "Address": "oncall@example.com" }));
        assert!(mail["Text"].as_str().unwrap().contains(&format!("{}/unrouted", server.url)), "{mail}");
    }
}

#[tokio::test]
async fn wrong_password_unknown_certificate_and_missing_starttls_send_nothing() {
    let (secure, plain) = (Mailpit::start("starttls").await, Mailpit::start("none").await);
    let good = secure.channel("starttls");
    let config =
        [good.replace(PASSWORD, "hunter2-wrong"), good.replace("ca_file", "#"), plain.channel("starttls")];
    let database = Database::empty().await;
    let server = Sendoff::on(&database).config(&config.concat()).serve(&[]).await;

    let tests = server.act("alert-channels/test").await.json["items"].clone();
    for (n, cause) in ["535", "certificate", "STARTTLS"].into_iter().enumerate() {
        let error = tests[n]["error"].as_str().unwrap();
        assert!(error.contains(cause) && !error.contains("hunter2"), "{error}");
    }
    assert!(secure.messages().await.is_empty() && plain.messages().await.is_empty());
}
