//! One session with a mail server. The mail library's own ends at the first recipient that is refused.

use lettre::Address;
use lettre::transport::smtp::Error;
use lettre::transport::smtp::authentication::{Credentials, DEFAULT_MECHANISMS};
use lettre::transport::smtp::client::{AsyncSmtpConnection, TlsParameters};
use lettre::transport::smtp::commands::{Data, Mail, Rcpt};
use lettre::transport::smtp::extension::{ClientId, Extension, MailBodyParameter, MailParameter};

pub(super) struct Server {
    pub host: String,
    pub port: u16,
    pub hello_name: ClientId,
    /// Set to connect with TLS.
    pub tls: Option<TlsParameters>,
    /// Set to require STARTTLS.
    pub starttls: Option<TlsParameters>,
    pub credentials: Option<Credentials>,
}

impl Server {
    /// Sends `mail` to those of `to` that the server takes, and gives each one's refusal, if there was one.
    pub async fn send(
        &self,
        from: &Address,
        to: &[Address],
        mail: &[u8],
    ) -> Result<Vec<Option<Error>>, Error> {
        let mut session = self.connect().await?;
        let wanted = [
            (
                to.iter().chain([from]).any(|one| !one.to_string().is_ascii()),
                Extension::SmtpUtfEight,
                MailParameter::SmtpUtfEight,
            ),
            (!mail.is_ascii(), Extension::EightBitMime, MailParameter::Body(MailBodyParameter::EightBitMime)),
        ];
        let parameters = wanted.into_iter().filter_map(|(is_needed, extension, parameter)| {
            (is_needed && session.server_info().supports_feature(extension)).then_some(parameter)
        });
        let opening = Mail::new(Some(from.clone()), parameters.collect());
        session.command(opening).await?;

        let mut refusals = Vec::new();
        for recipient in to {
            refusals.push(match session.command(Rcpt::new(recipient.clone(), Vec::new())).await {
                Err(error) if error.status().is_none() => return Err(error),
                answer => answer.err(),
            });
        }
        if refusals.iter().any(Option::is_none) {
            session.command(Data).await?;
            session.message(mail).await?;
        }
        session.abort().await;
        Ok(refusals)
    }

    async fn connect(&self) -> Result<AsyncSmtpConnection, Error> {
        let (address, name) = ((self.host.as_str(), self.port), &self.hello_name);
        let mut session =
            AsyncSmtpConnection::connect_tokio1(address, None, name, self.tls.clone(), None).await?;
        if let Some(tls) = &self.starttls {
            session.starttls(tls.clone(), name).await?;
        }
        if let Some(credentials) = &self.credentials {
            session.auth(DEFAULT_MECHANISMS, credentials).await?;
        }
        Ok(session)
    }
}
