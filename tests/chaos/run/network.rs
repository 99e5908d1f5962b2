//! What the relays reach over the network: the proxies, and the brokers and receivers behind them.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::Result;
use lapin::{Connection, ConnectionProperties};
use rdkafka::producer::{FutureProducer, FutureRecord};
use tokio::net::TcpListener;
use tokio::sync::Mutex;
use tokio::task::JoinSet;

use super::event::Destination;
use super::receivers::{CHANNEL, END, PARTITIONS, Receivers};
use super::schedule::Route;
use super::support::eventually;
use super::support::kafka::Kafka;
use super::support::ports::steady_port;
use super::support::proxy::Proxy;
use super::support::rabbitmq::RabbitMq;

#[derive(Default)]
pub struct Network {
    pub receivers: Receivers,
    receiving: JoinSet<Result<()>>,
    pub links: HashMap<Route, Mutex<Proxy>>,
    pub kafka: Option<Mutex<Kafka>>,
    pub rabbitmq: Option<Mutex<RabbitMq>>,
}

impl Network {
    /// Makes a proxy, and gives its port.
    pub async fn link(&mut self, route: Route, target_port: u16) -> u16 {
        let link = Proxy::start(target_port).await;
        let port = link.port;
        self.links.insert(route, Mutex::new(link));
        port
    }

    /// Starts a sink's far end, and gives the settings that lead to it.
    pub async fn start_sink(&mut self, destination: Destination) -> Result<String> {
        let (route, receivers) = (Route::RelaysTo(destination), self.receivers.clone());
        Ok(match destination {
            Destination::Kafka => {
                // Clients go where the broker tells them, so the relays get a listener that names the proxy.
                let port = steady_port();
                let proxy = self.link(route, port + 2).await;
                let at = |name, port| format!("{name}://127.0.0.1:{port}");
                let (direct, controller) = (at("PLAINTEXT", port), at("CONTROLLER", port + 1));
                let settings = [
                    format!("listeners={direct},{controller},{}", at("PROXIED", port + 2)),
                    format!("advertised.listeners={direct},{}", at("PROXIED", proxy)),
                    "listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,PROXIED:PLAINTEXT".into(),
                ];
                let kafka = Kafka::with_settings(port, &settings).await;
                kafka.create_topic(CHANNEL, PARTITIONS, &[]).await;
                self.receiving.spawn(receivers.read_kafka(kafka.client()));
                self.kafka = Some(Mutex::new(kafka));
                format!("brokers = '127.0.0.1:{proxy}'\ntopic = '{CHANNEL}'")
            }
            Destination::Rabbitmq => {
                let rabbitmq = RabbitMq::with_settings(&[]).await;
                rabbitmq.declare_exchange(CHANNEL).await;
                rabbitmq.bind_queue(CHANNEL, "#", Default::default()).await;
                self.receiving.spawn(receivers.read_rabbitmq(rabbitmq.url.clone()));
                let proxy = self.link(route, rabbitmq.port).await;
                self.rabbitmq = Some(Mutex::new(rabbitmq));
                format!("url = 'amqp://guest:guest@127.0.0.1:{proxy}'\nexchange = '{CHANNEL}'")
            }
            Destination::Webhook => {
                let listener = TcpListener::bind("127.0.0.1:0").await?;
                let proxy = self.link(route, listener.local_addr()?.port()).await;
                self.receiving.spawn(receivers.serve_webhook(listener));
                format!("url = 'http://127.0.0.1:{proxy}/'")
            }
            other => unreachable!("{other:?} is no sink of the config file"),
        })
    }

    /// Starts the far end of `changing`, and gives its address.
    pub async fn start_changing(&mut self) -> Result<String> {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let proxy = self.link(Route::RelaysTo(Destination::Changing), listener.local_addr()?.port()).await;
        self.receiving.spawn(self.receivers.clone().serve_changing(listener));
        Ok(format!("http://127.0.0.1:{proxy}/"))
    }

    /// Waits until the receivers have read all that the brokers hold.
    pub async fn read_to_the_end(&mut self) -> Result<()> {
        let mut ends = 0;
        if let Some(kafka) = &mut self.kafka {
            let producer: FutureProducer = kafka.get_mut().client().create()?;
            for partition in 0..PARTITIONS {
                let record = FutureRecord::<(), _>::to(CHANNEL).partition(partition).payload(END);
                producer.send(record, Duration::ZERO).await.map_err(|(error, _)| error)?;
                ends += 1;
            }
        }
        if let Some(rabbitmq) = &mut self.rabbitmq {
            let connection =
                Connection::connect(&rabbitmq.get_mut().url, ConnectionProperties::default()).await?;
            let (channel, (options, properties)) = (connection.create_channel().await?, Default::default());
            channel.confirm_select(Default::default()).await?;
            channel.basic_publish(CHANNEL.into(), "end".into(), options, END, properties).await?.await?;
            ends += 1;
        }
        if let Some(ended) = self.receiving.try_join_next() {
            ended??;
        }
        eventually("the receivers have read everything", async || self.receivers.ends() >= ends).await;
        Ok(())
    }
}
