//! All integration tests, in one binary so that they share one build and one PostgreSQL.

#[cfg(feature = "ssr")]
mod access;
#[cfg(feature = "ssr")]
mod alerts;
#[cfg(feature = "ssr")]
mod apps;
mod bench;
mod capture;
#[cfg(feature = "ssr")]
mod database;
mod examples;
#[cfg(feature = "ssr")]
mod hr;
mod inbox;
mod layers;
#[cfg(feature = "ssr")]
mod live;
#[cfg(feature = "ssr")]
mod many;
#[cfg(feature = "ssr")]
mod mileage;
mod outbox;
#[cfg(feature = "ssr")]
mod plain_sql;
mod receipts;
mod reconcile;
#[cfg(feature = "ssr")]
mod releases;
#[cfg(feature = "ssr")]
mod server;
#[cfg(all(feature = "webhook", feature = "kafka", feature = "rabbitmq"))]
mod sinks;
#[cfg(feature = "ssr")]
mod statements;
mod support;
#[cfg(feature = "ssr")]
mod telemetry;
