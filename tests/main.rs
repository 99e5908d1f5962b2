//! All integration tests, in one binary so that they share one build and one PostgreSQL.

mod outbox;
mod support;
