use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio_util::task::AbortOnDropHandle;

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

/// A mail server that refuses `gone…` for good, and puts each `later…` off once. It keeps each greeting, and
/// each recipient of a mail that it takes.
struct Picky {
    port: u16,
    heard: Arc<Mutex<Vec<String>>>,
    _task: AbortOnDropHandle<()>,
}

impl Picky {
    async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (port, heard) = (listener.local_addr().unwrap().port(), Arc::<Mutex<Vec<String>>>::default());
        let log = heard.clone();
        let task = tokio::spawn(async move {
            loop {
                tokio::spawn(Self::talk(listener.accept().await.unwrap().0, log.clone()));
            }
        });
        Self { port, heard, _task: AbortOnDropHandle::new(task) }
    }

    async fn talk(stream: TcpStream, heard: Arc<Mutex<Vec<String>>>) -> Option<()> {
        let (reader, mut writer) = stream.into_split();
        let (mut lines, mut taken) = (BufReader::new(reader).lines(), Vec::new());
        let mut answer = "220 Hello".to_owned();
        loop {
            writer.write_all(format!("{answer}\r\n").as_bytes()).await.ok()?;
            let line = lines.next_line().await.ok()??;
            if line == "DATA" {
                writer.write_all(b"354 Go on\r\n").await.ok()?;
                while lines.next_line().await.ok()?? != "." {}
                heard.lock().unwrap().append(&mut taken);
            }
            let is_new = !heard.lock().unwrap().contains(&line);
            answer = match line.strip_prefix("RCPT TO:") {
                Some(to) if to.starts_with("<gone") => format!("550 No such user {to}"),
                Some(to) if to.starts_with("<later") && is_new => "451 Greylisted".to_owned(),
                to => {
                    taken.extend(to.map(|to| format!("mailed {to}")));
                    "250 OK".to_owned()
                }
            };
            heard.lock().unwrap().push(line);
        }
    }

    fn channel(&self, to: &[String]) -> String {
        format!(
            "[[alerts]]\nkind = 'email'\nhost = '127.0.0.1'\nport = {}\nsecurity = 'none'\n\
             from = 'sendoff@example.com'\nto = {to:?}\n",
            self.port
        )
    }

    fn heard(&self, start: &str) -> Vec<String> {
        let heard = self.heard.lock().unwrap();
        heard.iter().filter_map(|line| line.strip_prefix(start)).map(str::to_owned).collect()
    }
}

#[tokio::test]
async fn refused_recipients_silence_nobody_else_and_are_shown() {
    let (database, picky) = (Database::empty().await, Picky::start().await);
    let name = |n| match n {
        0 | 50 => "gone",
        1 | 99 => "later",
        _ => "ops",
    };
    let to: Vec<_> = (0..100).map(|n| format!("{}{n}@example.com", name(n))).collect();
    let server = Sendoff::on(&database).config(&[QUICK, &picky.channel(&to)].concat()).serve(&[]).await;
    place_orders(&database, 1).await;

    let mut error = String::new();
    eventually("only those who are gone are refused", async || {
        let channel = &server.items("alert-channels").await[0];
        error = channel["last_error"].as_str().unwrap_or_default().to_owned();
        channel["last_sent_at"].is_string() && !error.contains("Greylisted")
    })
    .await;
    assert!(
        error.contains("recipient 1 of `to`: permanent error (550)") && error.contains("recipient 51 "),
        "{error}"
    );
    assert!(!format!("{error}{}", server.log()).contains("gone0@"), "{error}");
    let mailed = picky.heard("mailed ");
    assert_eq!((mailed.len(), BTreeSet::from_iter(&mailed).len()), (98, 98));

    let test = &server.act("alert-channels/test").await.json["items"][0];
    assert_eq!((&test["sent"], &test["error"]), (&json!(true), &json!(error)));
}

#[tokio::test]
async fn mail_that_reaches_nobody_is_not_sent_and_the_greeting_is_a_host_name() {
    let (database, plain, named) = (Database::empty().await, Picky::start().await, Picky::start().await);
    let to = ["gone@example.com".to_owned()];
    let config = [&plain.channel(&to), &named.channel(&to), "hello_name = 'relay.example.org'"].concat();
    let server = Sendoff::on(&database).config(&config).serve(&[]).await;

    let test = &server.act("alert-channels/test").await.json["items"][0];
    assert!(test["sent"] == false && test["error"].as_str().unwrap().contains("550"), "{test}");
    let (host, greeting) = (nix::unistd::gethostname().unwrap(), &plain.heard("EHLO ")[0]);
    assert!(greeting.starts_with(host.to_str().unwrap()) && greeting.contains('.'), "{greeting}");
    assert_eq!(named.heard("EHLO "), ["relay.example.org"]);
}
