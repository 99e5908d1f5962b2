mod connecting;
mod routing;

use std::time::Duration;

use lapin::message::Delivery;
use lapin::types::FieldTable;
use sendoff::sinks::{RabbitMqConfig, RabbitMqSink};

use super::contract::{Arrival, Target, contract_tests};
use crate::support::{RabbitMq, unique};

contract_tests!(Queue);

/// An exchange and a queue of one name, on the shared broker unless they have their own.
struct Queue {
    name: String,
    own: Option<RabbitMq>,
    shared: Option<&'static RabbitMq>,
}

impl Queue {
    /// Only a name so far.
    async fn undeclared() -> Self {
        Self { name: unique("orders"), own: None, shared: Some(RabbitMq::shared().await) }
    }

    async fn on_own_broker(settings: &[String]) -> Self {
        let queue =
            Self { name: unique("orders"), own: Some(RabbitMq::with_settings(settings).await), shared: None };
        queue.bound_to("#").await
    }

    async fn bound_to(self, pattern: &str) -> Self {
        self.rabbitmq().declare_exchange(&self.name).await;
        self.rabbitmq().bind_queue(&self.name, pattern, FieldTable::default()).await;
        self
    }

    fn rabbitmq(&self) -> &RabbitMq {
        self.own.as_ref().or(self.shared).unwrap()
    }

    fn config(&self) -> RabbitMqConfig {
        RabbitMqConfig::new(self.rabbitmq().url.as_str(), &self.name)
    }

    async fn take(&self) -> Vec<Delivery> {
        self.rabbitmq().take(&self.name).await
    }
}

impl Target for Queue {
    type Sink = RabbitMqSink;

    async fn shared() -> Self {
        Self::undeclared().await.bound_to("#").await
    }

    async fn private() -> Self {
        Self::on_own_broker(&[]).await
    }

    fn sink(&self, timeout: Duration) -> RabbitMqSink {
        RabbitMqSink::new(&self.config(), timeout).unwrap()
    }

    fn kill(&mut self) {
        self.own.as_mut().unwrap().kill();
    }

    async fn restart(&mut self) {
        self.own.as_mut().unwrap().restart().await;
    }

    async fn arrivals(&self) -> Vec<Arrival> {
        let arrival = |Delivery { properties, data, .. }| {
            let headers = properties.headers().iter().flatten();
            let headers = Vec::from_iter(
                headers.map(|(name, value)| (name.to_string(), value.as_long_string().unwrap().to_string())),
            );
            let key = headers
                .iter()
                .find(|(name, _)| name == "cloudEvents_partitionkey")
                .map(|(_, key)| key.clone());
            Arrival { id: properties.message_id().as_ref().unwrap().to_string(), key, headers, body: data }
        };
        self.take().await.into_iter().map(arrival).collect()
    }

    fn header_of(attribute: &str) -> String {
        format!("cloudEvents_{attribute}")
    }
}
