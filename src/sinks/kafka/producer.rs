use std::sync::{Mutex, PoisonError};

use rdkafka::ClientConfig;
use rdkafka::error::{KafkaError, RDKafkaErrorCode};
use rdkafka::producer::future_producer::Delivery;
use rdkafka::producer::{FutureProducer, FutureRecord, Producer as _};

use super::context::Context;

/// A producer that starts when first needed, and again after an error that librdkafka calls fatal.
pub(super) struct Producer {
    config: ClientConfig,
    context: Context,
    running: Mutex<Option<FutureProducer<Context>>>,
}

impl Producer {
    pub(super) fn new(config: ClientConfig, context: Context) -> Self {
        Self { config, context, running: Mutex::default() }
    }

    pub(super) fn start(&self) -> Result<FutureProducer<Context>, KafkaError> {
        let mut running = self.running.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(producer) = running.as_ref().filter(|producer| producer.client().fatal_error().is_none())
        {
            return Ok(producer.clone());
        }
        let producer = self.create()?;
        if let Some(broken) = running.replace(producer.clone()) {
            // Closing a client waits for its threads.
            tokio::task::spawn_blocking(|| drop(broken));
        }
        Ok(producer)
    }

    fn create(&self) -> Result<FutureProducer<Context>, KafkaError> {
        #[cfg(all(feature = "ssr", unix))]
        if self.context.is_guarded {
            let brokers = std::ffi::CString::new(self.config.get("bootstrap.servers").unwrap_or_default())?;
            let producer: FutureProducer<Context> =
                self.config.clone().remove("bootstrap.servers").create_with_context(self.context.clone())?;
            super::guard::start(producer.client(), &brokers);
            return Ok(producer);
        }
        self.config.create_with_context(self.context.clone())
    }

    /// Waits for the broker's answer. Dropping the future does not recall the record, which lives on until
    /// `message.timeout.ms`.
    pub(super) async fn send(
        &self,
        record: FutureRecord<'_, str, str>,
    ) -> Result<Delivery, RDKafkaErrorCode> {
        let code = |error: KafkaError| error.rdkafka_error_code().unwrap_or(RDKafkaErrorCode::Fail);
        let producer = self.start().map_err(code)?;
        let answer = producer.send_result(record).map_err(|(error, _)| code(error))?;
        drop(producer);
        let stored =
            answer.await.map_err(|_| RDKafkaErrorCode::PurgeQueue)?.map_err(|(error, _)| code(error))?;
        self.context.note_trouble(None);
        Ok(stored)
    }
}
