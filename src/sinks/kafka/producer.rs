use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rdkafka::ClientConfig;
use rdkafka::error::{KafkaError, RDKafkaErrorCode};
use rdkafka::producer::future_producer::Delivery;
use rdkafka::producer::{FutureProducer, FutureRecord, Producer as _};

use super::context::Context;

/// A producer that starts when first needed, again after an error that librdkafka calls fatal, and when it is renewed.
pub(super) struct Producer {
    config: ClientConfig,
    context: Context,
    running: Mutex<Option<FutureProducer<Context>>>,
    is_renewing: AtomicBool,
}

impl Producer {
    pub(super) fn new(config: ClientConfig, context: Context) -> Arc<Self> {
        Arc::new(Self { config, context, running: Mutex::default(), is_renewing: AtomicBool::new(false) })
    }

    fn running(&self) -> MutexGuard<'_, Option<FutureProducer<Context>>> {
        self.running.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn start(&self) -> Result<FutureProducer<Context>, KafkaError> {
        let mut running = self.running();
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

    /// Replaces the client in the background, in case what it remembers of the cluster is wrong.
    ///
    /// librdkafka ignores a partition's leader whose epoch is lower than one that it has seen. A topic that is created
    /// again counts its epochs from 0, so its records would go to the old topic's leader for ever.
    pub(super) fn renew(self: &Arc<Self>, topic: &str, timeout: Duration) {
        if self.running().is_none() || self.is_renewing.swap(true, Ordering::Relaxed) {
            return;
        }
        let (this, topic) = (self.clone(), topic.to_owned());
        // The runtime would wait for one of its own threads when it shuts down.
        let renewal = std::thread::Builder::new().spawn(move || {
            // The old client may know brokers that are up while those in the settings are down. Then it must stay.
            let is_connected =
                |new: &FutureProducer<Context>| new.client().fetch_metadata(Some(&topic), timeout).is_ok();
            let old = this.create().ok().filter(is_connected).and_then(|new| this.running().replace(new));
            // Closing the old client would fail the sends that it still has in flight.
            std::thread::sleep(timeout);
            drop(old);
            this.is_renewing.store(false, Ordering::Relaxed);
        });
        if renewal.is_err() {
            self.is_renewing.store(false, Ordering::Relaxed);
        }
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
