//! Destinations that are added and changed while the servers run, through the real binary.

mod addresses;
mod amend;
mod backfill;
#[cfg(all(feature = "kafka", feature = "rabbitmq"))]
mod brokers;
mod cli;
mod credentials;
mod definitions;
mod egress;
mod fixture;
mod going_back;
mod order;
mod reload;
mod secrets;
mod shape;
mod stalls;
mod tenants;
mod times;
mod withheld;
