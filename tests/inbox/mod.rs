mod fixture;
#[cfg(feature = "kafka")]
mod kafka;
mod receive;
mod resend;
#[cfg(feature = "kafka")]
mod unreadable;
