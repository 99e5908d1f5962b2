use lapin::message::Delivery;
use lapin::options::{BasicGetOptions, ExchangeDeclareOptions, QueueDeclareOptions, QueueDeleteOptions};
use lapin::types::FieldTable;
use lapin::{Channel, Connection, ConnectionProperties, ExchangeKind};
use tokio::sync::OnceCell;

use super::broker::Broker;
use super::ports::steady_port;

/// A real RabbitMQ on loopback.
pub struct RabbitMq {
    pub port: u16,
    pub url: String,
    broker: Broker,
}

impl RabbitMq {
    pub const SHARED_MESSAGE_LIMIT: usize = 1 << 20;

    /// The broker of all the tests that do it no harm. Name exchanges and queues with `unique`.
    pub async fn shared() -> &'static Self {
        static SHARED: OnceCell<RabbitMq> = OnceCell::const_new();
        let settings = [format!("max_message_size={}", Self::SHARED_MESSAGE_LIMIT)];
        SHARED.get_or_init(|| Self::with_settings(&settings)).await
    }

    /// A broker of one's own, with more `name=value` settings.
    pub async fn with_settings(settings: &[String]) -> Self {
        let port = steady_port();
        let url = format!("amqp://guest:guest@127.0.0.1:{port}");
        let mut rabbitmq = Self { port, url, broker: Broker::new("rabbitmq", port, settings) };
        rabbitmq.restart().await;
        rabbitmq
    }

    /// Sends SIGKILL.
    pub fn kill(&mut self) {
        self.broker.kill();
    }

    /// Starts the broker on the same port and data, and waits until it answers.
    pub async fn restart(&mut self) {
        self.broker.start(async || channel(&self.url).await.is_ok()).await;
    }

    /// Declares a durable topic exchange.
    pub async fn declare_exchange(&self, name: &str) {
        let options = ExchangeDeclareOptions { durable: true, ..Default::default() };
        let channel = channel(&self.url).await.unwrap();
        channel
            .exchange_declare(name.into(), ExchangeKind::Topic, options, FieldTable::default())
            .await
            .unwrap();
    }

    /// Declares a durable queue, and binds it to the exchange of the same name.
    pub async fn bind_queue(&self, name: &str, pattern: &str, arguments: FieldTable) {
        self.bind_queue_to(name, name, pattern, arguments).await;
    }

    pub async fn bind_queue_to(&self, exchange: &str, name: &str, pattern: &str, arguments: FieldTable) {
        let channel = channel(&self.url).await.unwrap();
        channel.queue_declare(name.into(), QueueDeclareOptions::durable(), arguments).await.unwrap();
        let (options, arguments) = Default::default();
        channel.queue_bind(name.into(), exchange.into(), pattern.into(), options, arguments).await.unwrap();
    }

    pub async fn delete_queue(&self, name: &str) {
        let channel = channel(&self.url).await.unwrap();
        channel.queue_delete(name.into(), QueueDeleteOptions::default()).await.unwrap();
    }

    /// Empties a queue.
    pub async fn take(&self, queue: &str) -> Vec<Delivery> {
        let channel = channel(&self.url).await.unwrap();
        let mut messages = Vec::new();
        while let Some(message) =
            channel.basic_get(queue.into(), BasicGetOptions { no_ack: true }).await.unwrap()
        {
            messages.push(message.delivery);
        }
        messages
    }
}

async fn channel(url: &str) -> lapin::Result<Channel> {
    Connection::connect(url, ConnectionProperties::default()).await?.create_channel().await
}
