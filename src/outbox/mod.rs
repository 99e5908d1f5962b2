//! The engine. It knows no application, web framework or broker.
//!
//! Producers call [`enqueue`] inside their own transaction. A [`Relay`] delivers each committed event to
//! every [`Destination`] that wants its type: a [`Handler`] once, and a [`Sink`] at least once.

#[cfg(feature = "ssr")]
mod amend;
mod audit;
mod backfill;
mod destination;
mod enqueue;
mod erasure;
mod error;
mod event;
mod failure;
pub(crate) mod guard;
mod inspect;
mod lane;
mod log;
pub(crate) mod lost;
mod operate;
mod receipts;
mod receiver;
mod relay;
mod replay;
mod retention;
mod retry_policy;
mod routines;
mod schema;
pub(crate) mod trace;
mod transition;
mod unrouted;

pub use audit::{Actor, audit};
pub use destination::{Destination, declare};
pub use enqueue::{DEFAULT_PAYLOAD_LIMIT, NewEvent, enqueue, enqueue_all, set_payload_limit};
pub use erasure::erase;
#[cfg(feature = "ssr")]
pub(crate) use erasure::{
    begin_erasure, finish_erasure,
    preview::{count_erasable, lookalikes, prepare_count},
    rewrite::rewrite_errors,
};
pub use error::Error;
pub(crate) use error::refuse_nul;
pub use event::Event;
pub use failure::Failure;
pub(crate) use failure::clean_error;
pub use inspect::audit::audit_log;
pub use inspect::browse::{deliveries, deliveries_by_id, delivery};
pub use inspect::health::{database_health, relays};
pub(crate) use inspect::keyset::Keyset;
pub use inspect::overview::{history, overview};
pub use inspect::triage::{blocked_keys, failure_groups, unrouted};
pub use operate::{discard, pause, resume, retire, retry};
#[cfg(feature = "ssr")]
pub(crate) use receipts::give_up_receipts_as_of;
pub use receipts::{give_up_overdue_receipts, give_up_receipt, record_receipts, supersede_receipts};
pub use receiver::{Handler, Sink};
#[cfg_attr(not(feature = "ssr"), allow(unused_imports))]
pub(crate) use receiver::{Interceptor, SINK_TIMEOUT};
pub use relay::{Relay, RunningRelay};
pub use replay::{cancel_replay, preview_replay, replay, replays, resume_replay, start_replay};
pub use retention::{purge, set_retention};
pub use retry_policy::RetryPolicy;
pub use schema::migrate;
#[cfg_attr(not(feature = "ssr"), allow(unused_imports))]
pub(crate) use schema::{Routine, Schema, routines, schema};
#[cfg(feature = "ssr")]
pub(crate) use unrouted::{Order, Routed, Routing, discard_unrouted_up_to, route_in_order};
pub use unrouted::{discard_unrouted, route};
#[cfg(feature = "ssr")]
pub(crate) use {
    amend::amend,
    backfill::{backfills, count_past_events, left_out, start_backfill},
    destination::{Definition, begin as begin_declaring, record as record_destination},
    enqueue::MAX_PAYLOAD_LIMIT,
    error::describe,
    inspect::browse::{deliveries_within, ids_within},
    inspect::captures::{captures, check_captures},
    inspect::event::{event, event_as_sent, recent_events, turned_down},
    inspect::overview::throughput_of,
    inspect::sightings::{Traced, events_of_traces, events_with},
    log::{Topic, route_briefly},
    relay::{Crew, Filters},
    schema::INBOX_ALONE,
};
