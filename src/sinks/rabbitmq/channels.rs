//! One connection, and a channel for each send in flight.
//!
//! On a shared channel lapin hands a returned message to whichever confirm completes next, so the lost one
//! would pass as delivered. One refused message would also close the channel under its neighbours.

use std::sync::{Arc, Mutex, PoisonError};

use lapin::options::ConfirmSelectOptions;
use lapin::tcp::{AsyncTcpStream, OwnedTLSConfig};
use lapin::uri::{AMQPScheme, AMQPUri};
use lapin::{Channel, Connection, ConnectionProperties};

use super::RabbitMqConfig;
use crate::outbox::Error;
use crate::sinks::{ca_file, egress};

pub(super) struct Channels {
    uri: AMQPUri,
    certificates: Option<String>,
    is_guarded: bool,
    current: tokio::sync::Mutex<Option<Arc<Link>>>,
}

struct Link {
    connection: Connection,
    idle: Mutex<Vec<Channel>>,
}

/// A channel with one user. If dropped it closes, since an answer may still be on its way.
pub(super) struct Lease {
    pub(super) channel: Channel,
    link: Arc<Link>,
}

impl Channels {
    pub(super) fn new(config: &RabbitMqConfig) -> Result<Self, Error> {
        let mut uri: AMQPUri = config.url.expose().parse().map_err(|_| {
            Error::Invalid(
                "`url` must look like amqp://user:password@host:5672/vhost, with any punctuation in the \
                 password percent-encoded."
                    .into(),
            )
        })?;
        // People end a URL with a slash. By the letter that names an empty virtual host, which none has.
        if uri.vhost.is_empty() {
            uri.vhost = "/".to_owned();
        }
        if (config.ca_file.is_some() || config.ca.is_some()) && uri.scheme != AMQPScheme::AMQPS {
            let setting = if config.ca.is_some() { "ca" } else { "ca_file" };
            return Err(Error::Invalid(format!("`{setting}` needs an amqps:// `url`.")));
        }
        let certificates = ca_file::or_text(config.ca_file.as_deref(), config.ca.as_deref())?;
        Ok(Self { uri, certificates, is_guarded: config.is_guarded, current: tokio::sync::Mutex::default() })
    }

    pub(super) fn address(&self) -> String {
        format!("{}:{}", self.uri.authority.host, self.uri.authority.port)
    }

    pub(super) async fn lease(&self) -> lapin::Result<Lease> {
        let link = self.link().await?;
        let idle = link.idle.lock().unwrap_or_else(PoisonError::into_inner).pop();
        if let Some(channel) = idle.filter(|channel| channel.status().connected()) {
            return Ok(Lease { channel, link });
        }
        let channel = link.connection.create_channel().await?;
        channel.confirm_select(ConfirmSelectOptions::default()).await?;
        Ok(Lease { channel, link })
    }

    /// Whether the broker has said that it is short of memory or disk, and has stopped reading from us.
    pub(super) fn is_blocked(&self) -> bool {
        self.current.try_lock().is_ok_and(|current| current.as_ref().is_some_and(|link| link.is_blocked()))
    }

    /// Makes the next send connect afresh. Heartbeats take minutes to notice a connection that went silent.
    pub(super) fn abandon(&self) {
        if let Ok(mut current) = self.current.try_lock() {
            *current = None;
        }
    }

    async fn link(&self) -> lapin::Result<Arc<Link>> {
        let mut current = self.current.lock().await;
        if let Some(link) = current.as_ref().filter(|link| link.connection.status().connected()) {
            return Ok(link.clone());
        }
        let connection = self.connect().await?;
        Ok(current.insert(Arc::new(Link { connection, idle: Mutex::default() })).clone())
    }

    async fn connect(&self) -> lapin::Result<Connection> {
        let properties = ConnectionProperties::default().with_connection_name("sendoff".into());
        let tls = OwnedTLSConfig { identity: None, cert_chain: self.certificates.clone() };
        let (uri, runtime) = (self.uri.clone(), lapin::runtime::default_runtime()?);
        if !self.is_guarded {
            return Connection::connect_uri_with_config(uri, properties, tls, runtime).await;
        }
        let addresses = egress::resolve(&uri.authority.host, uri.authority.port).await?;
        let connect = async move |uri: AMQPUri, runtime| {
            let stream = AsyncTcpStream::connect(&runtime, addresses.clone()).await?;
            Ok(match uri.scheme {
                AMQPScheme::AMQP => stream,
                AMQPScheme::AMQPS => stream.into_tls(&uri.authority.host, tls.as_ref()).await?,
            })
        };
        Connection::connector(uri, runtime, connect, properties).await
    }
}

impl Link {
    fn is_blocked(&self) -> bool {
        self.connection.status().connected() && self.connection.status().blocked()
    }
}

impl Lease {
    /// Offers the channel to the next send, once its answer has come.
    pub(super) fn release(self) {
        self.link.idle.lock().unwrap_or_else(PoisonError::into_inner).push(self.channel);
    }
}
