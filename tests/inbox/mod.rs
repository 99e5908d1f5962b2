mod fixture;
#[cfg(feature = "kafka")]
mod kafka;
mod receive;
