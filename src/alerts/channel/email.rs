use std::path::{Path, PathBuf};

use lettre::message::Mailbox;
use lettre::message::header::ContentType;
use lettre::transport::smtp::authentication::Credentials;
use lettre::transport::smtp::client::{Certificate, Tls, TlsParameters};
use lettre::{AsyncSmtpTransport, AsyncTransport, Tokio1Executor};
use serde::Deserialize;

use crate::alerts::message::Message;
use crate::outbox::{Error, Failure};
use crate::sinks::{Secret, ca_file};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct EmailConfig {
    host: String,
    port: Option<u16>,
    #[serde(default)]
    security: Security,
    username: Option<String>,
    password: Option<Secret>,
    ca_file: Option<PathBuf>,
    from: String,
    to: Vec<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Security {
    /// A server that does not offer it gets nothing.
    #[default]
    StartTls,
    Tls,
    None,
}

impl EmailConfig {
    pub(super) fn credentials(&self) -> impl Iterator<Item = String> {
        let password = self.password.as_ref().map(|password| password.expose().to_owned());
        password.into_iter().chain(self.username.clone()).filter(|text| !text.is_empty())
    }

    fn tls(&self) -> Result<TlsParameters, Error> {
        let certificates = self.ca_file.as_deref().map(read_certificates).transpose()?;
        let builder = TlsParameters::builder(self.host.clone());
        let builder =
            certificates.into_iter().flatten().fold(builder, |all, one| all.add_root_certificate(one));
        builder.build().map_err(|error| Error::Invalid(format!("TLS cannot be set up: {error}")))
    }
}

pub(super) struct Mailer {
    transport: AsyncSmtpTransport<Tokio1Executor>,
    from: Mailbox,
    to: Vec<Mailbox>,
}

impl Mailer {
    pub fn new(config: &EmailConfig) -> Result<Self, Error> {
        let invalid = |text: &str| Err(Error::Invalid(text.to_owned()));
        let is_name = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
        let is_host = config.host.chars().all(is_name) || config.host.parse::<std::net::IpAddr>().is_ok();
        if config.host.is_empty() || !is_host {
            return invalid("`host` must be a name or an IP address alone, such as smtp.example.com.");
        }
        if config.to.is_empty() {
            return invalid("`to` must list at least one address.");
        }
        let (tls, usual_port) = match config.security {
            Security::StartTls => (Tls::Required(config.tls()?), 587),
            Security::Tls => (Tls::Wrapper(config.tls()?), 465),
            Security::None => (Tls::None, 25),
        };
        let builder = AsyncSmtpTransport::<Tokio1Executor>::builder_dangerous(&config.host);
        let builder = builder.tls(tls).port(config.port.unwrap_or(usual_port));
        let builder = match (&config.username, &config.password) {
            (None, None) => builder,
            (Some(_), Some(_)) if config.security == Security::None => {
                return invalid("with `security = \"none\"` the password would be sent in the clear.");
            }
            (Some(name), Some(password)) => {
                builder.credentials(Credentials::new(name.clone(), password.expose().to_owned()))
            }
            _ => return invalid("`username` and `password` go together."),
        };
        Ok(Self {
            transport: builder.build(),
            from: mailbox("`from`", &config.from)?,
            to: config.to.iter().map(|text| mailbox("each of `to`", text)).collect::<Result<_, _>>()?,
        })
    }

    pub fn addresses(&self) -> impl Iterator<Item = String> {
        self.to.iter().chain([&self.from]).map(|mailbox| mailbox.email.to_string())
    }

    pub async fn send(&self, message: &Message, console_url: &str) -> Result<(), Failure> {
        let sent = self.transport.send(self.compose(message, console_url)?).await;
        sent.map(drop).map_err(|error| Failure::Retry(format!("The mail was not sent: {error}")))
    }

    fn compose(&self, message: &Message, console_url: &str) -> Result<lettre::Message, Failure> {
        let mail = lettre::Message::builder()
            .from(self.from.clone())
            .message_id(Some(format!("<{}@{}>", message.message_id, self.from.email.domain())))
            .date(message.created_at.into())
            .subject(format!("[Sendoff] {}", message.headline()))
            .header(ContentType::TEXT_PLAIN);
        let mail = self.to.iter().cloned().fold(mail, |mail, to| mail.to(to));
        mail.body(message.for_email(console_url))
            .map_err(|error| Failure::Reject(format!("The mail cannot be written: {error}")))
    }
}

fn mailbox(setting: &str, text: &str) -> Result<Mailbox, Error> {
    text.parse().ok().filter(|_| !text.contains(char::is_control)).ok_or_else(|| {
        Error::Invalid(format!("{setting} must be one address, such as \"Ops <ops@example.com>\"."))
    })
}

/// The mail library reads only the first certificate of a text, so a bundle is given to it piece by piece.
fn read_certificates(path: &Path) -> Result<Vec<Certificate>, Error> {
    let bundle = ca_file::read(path)?;
    let pieces = bundle.match_indices("-----BEGIN CERTIFICATE-----").map(|(start, _)| &bundle[start..]);
    let certificates: Result<_, _> = pieces.map(|pem| Certificate::from_pem(pem.as_bytes())).collect();
    certificates
        .map_err(|_| Error::Invalid(format!("`ca_file` {} holds a damaged certificate.", path.display())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_break_in_a_title_adds_no_header() {
        let config = "host = 'localhost'\nsecurity = 'none'\nfrom = 'a@example.com'\nto = ['b@example.com']";
        let mailer = Mailer::new(&toml::from_str(config).unwrap()).unwrap();
        let message = Message::unstored(None, "Hello\r\nBcc: c@example.com", String::new());
        let mail = String::from_utf8(mailer.compose(&message, "").unwrap().formatted()).unwrap();
        let (headers, _body) = mail.split_once("\r\n\r\n").unwrap();
        assert!(headers.contains("Subject: ") && !headers.contains("\nBcc"), "{headers}");
    }
}
