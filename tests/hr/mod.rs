#[cfg(feature = "kafka")]
pub mod arrangement;
mod bounds;
mod cli;
#[cfg(feature = "kafka")]
mod directory_service;
mod exports;
pub mod fixture;
mod imports;
mod mapping;
mod roster;
mod schedule;
#[cfg(feature = "kafka")]
mod stalled_directory;
mod viewer;
mod workbook;
mod xlsx;
