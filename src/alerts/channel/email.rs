use std::path::{Path, PathBuf};
use std::sync::Arc;

use lettre::message::Mailbox;
use lettre::message::header::ContentType;
use lettre::transport::smtp::authentication::Credentials;
use lettre::transport::smtp::client::{Certificate, TlsParameters};
use lettre::transport::smtp::extension::ClientId;
use serde::Deserialize;

use super::recipients::Recipients;
use super::smtp::Server;
use crate::alerts::message::{Console, Message};
use crate::outbox::{Error, Failure};
use crate::secret::Secret;
use crate::sinks::ca_file;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct EmailConfig {
    host: String,
    port: Option<u16>,
    hello_name: Option<String>,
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
    recipients: Arc<Recipients>,
    from: Mailbox,
    to: Vec<Mailbox>,
}

impl Mailer {
    pub fn new(config: &EmailConfig) -> Result<Self, Error> {
        let invalid = |text: &str| Err(Error::Invalid(text.to_owned()));
        if !is_host_name(&config.host) && config.host.parse::<std::net::IpAddr>().is_err() {
            return invalid("`host` must be a name or an IP address alone, such as smtp.example.com.");
        }
        if config.to.is_empty() {
            return invalid("`to` must list at least one address.");
        }
        if config.hello_name.as_deref().is_some_and(|name| !is_host_name(name)) {
            return invalid("`hello_name` must be a host name, such as sendoff.example.com.");
        }
        let (tls, starttls, usual_port) = match config.security {
            Security::StartTls => (None, Some(config.tls()?), 587),
            Security::Tls => (Some(config.tls()?), None, 465),
            Security::None => (None, None, 25),
        };
        let credentials = match (&config.username, &config.password) {
            (None, None) => None,
            (Some(_), Some(_)) if config.security == Security::None => {
                return invalid("with `security = \"none\"` the password would be sent in the clear.");
            }
            (Some(name), Some(password)) => {
                Some(Credentials::new(name.clone(), password.expose().to_owned()))
            }
            _ => return invalid("`username` and `password` go together."),
        };
        let from = mailbox("`from`", &config.from)?;
        let to: Vec<_> =
            config.to.iter().map(|text| mailbox("each of `to`", text)).collect::<Result<_, _>>()?;
        let hello_name =
            ClientId::Domain(config.hello_name.clone().unwrap_or_else(|| own_name(from.email.domain())));
        let (host, port) = (config.host.clone(), config.port.unwrap_or(usual_port));
        let server = Server { host, port, hello_name, tls, starttls, credentials };
        let addresses = to.iter().map(|mailbox| mailbox.email.clone()).collect();
        Ok(Self { recipients: Recipients::new(server, from.email.clone(), addresses), from, to })
    }

    pub fn refusals(&self) -> Option<String> {
        self.recipients.refusals()
    }

    pub fn addresses(&self) -> impl Iterator<Item = String> {
        self.to.iter().chain([&self.from]).map(|mailbox| mailbox.email.to_string())
    }

    pub async fn send(&self, message: &Message, console: &Console) -> Result<(), Failure> {
        let sent = self.recipients.send(self.compose(message, console)?.formatted()).await;
        sent.map_err(|error| Failure::Retry(format!("The mail was not sent: {error}")))
    }

    fn compose(&self, message: &Message, console: &Console) -> Result<lettre::Message, Failure> {
        let mail = lettre::Message::builder()
            .from(self.from.clone())
            .message_id(Some(format!("<{}@{}>", message.message_id, self.from.email.domain())))
            .date(message.created_at.into())
            .subject(format!("[Sendoff] {}", message.headline(console)))
            .header(ContentType::TEXT_PLAIN);
        let mail = self.to.iter().cloned().fold(mail, |mail, to| mail.to(to));
        mail.body(message.for_email(console))
            .map_err(|error| Failure::Reject(format!("The mail cannot be written: {error}")))
    }
}

fn is_host_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

/// Strict servers refuse a name without a domain, which is all that a container has.
fn own_name(domain: &str) -> String {
    let name = nix::unistd::gethostname().ok().and_then(|name| name.into_string().ok());
    let name = name.filter(|name| is_host_name(name)).unwrap_or_else(|| "sendoff".to_owned());
    if name.contains('.') || !is_host_name(domain) { name } else { format!("{name}.{domain}") }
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
        let mail =
            String::from_utf8(mailer.compose(&message, &Console::default()).unwrap().formatted()).unwrap();
        let (headers, _body) = mail.split_once("\r\n\r\n").unwrap();
        assert!(headers.contains("Subject: ") && !headers.contains("\nBcc"), "{headers}");
    }
}
