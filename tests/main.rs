//! All integration tests, in one binary so that they share one build and one PostgreSQL.

#[cfg(feature = "ssr")]
mod apps;
mod outbox;
#[cfg(feature = "ssr")]
mod server;
mod support;
