mod answers;
mod connections;
mod flow;
#[cfg(feature = "ssr")]
mod lifetime;
mod raw;
mod receiver;
mod requests;
mod responses;
mod tokens;

use std::time::Duration;

use percent_encoding::percent_decode_str;
use receiver::Receiver;
use sendoff::sinks::WebhookSink;

use super::contract::{Arrival, Target, contract_tests};

contract_tests!(Receiver);

impl Target for Receiver {
    type Sink = WebhookSink;

    async fn shared() -> Self {
        Self::accepting()
    }

    async fn private() -> Self {
        Self::accepting()
    }

    fn sink(&self, timeout: Duration) -> WebhookSink {
        WebhookSink::new(&self.config(), timeout).unwrap()
    }

    fn kill(&mut self) {
        self.stop();
    }

    async fn restart(&mut self) {
        self.start();
    }

    async fn arrivals(&self) -> Vec<Arrival> {
        let decode = |value| percent_decode_str(value).decode_utf8().unwrap().into_owned();
        let requests = self.requests();
        requests
            .iter()
            .map(|request| Arrival {
                id: request.header("webhook-id").unwrap().to_owned(),
                key: request.header("ce-partitionkey").map(decode),
                headers: Vec::from_iter(
                    request
                        .headers
                        .iter()
                        .map(|(name, value)| (name.to_string(), decode(value.to_str().unwrap()))),
                ),
                body: request.body.to_vec(),
            })
            .collect()
    }

    fn header_of(attribute: &str) -> String {
        format!("ce-{attribute}")
    }
}
