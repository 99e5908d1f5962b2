//! The time zone in which commands show and read times: that of `TZ`, or else the system's.

use std::io::Write;
use std::sync::Once;

use anyhow::{Result, bail};
use chrono::TimeDelta;

use crate::model::{TimeZone, Timestamp, read_clock};

/// With an unknown `TZ` this is UTC, and it says so once on standard error.
pub(super) fn for_showing() -> impl TimeZone {
    static WARNING: Once = Once::new();
    if let Some(mistake) = mistake() {
        WARNING.call_once(|| _ = writeln!(std::io::stderr(), "{mistake} Times are shown in UTC."));
    }
    jiff::tz::TimeZone::system()
}

/// With an unknown `TZ`, a typed time that has no offset is refused: a guess could discard the wrong deliveries.
pub(super) fn for_reading(typed: &[&str]) -> Result<impl TimeZone + use<>> {
    match mistake().filter(|_| typed.iter().any(|text| read_clock(text).is_some())) {
        Some(mistake) => bail!("{mistake} Correct it, or give the time with an offset."),
        None => Ok(jiff::tz::TimeZone::system()),
    }
}

fn mistake() -> Option<String> {
    let name = std::env::var_os("TZ").filter(|_| jiff::tz::TimeZone::try_system().is_err())?;
    Some(format!("TZ is {:?}, which is not a time zone such as Asia/Seoul.", name.to_string_lossy()))
}

impl TimeZone for jiff::tz::TimeZone {
    fn name(&self) -> &str {
        self.iana_name().unwrap_or("the local time zone")
    }

    fn offset(&self, at: Timestamp) -> TimeDelta {
        TimeDelta::seconds(self.to_offset(in_jiff(at)).seconds().into())
    }

    fn abbreviation(&self, at: Timestamp) -> String {
        self.to_offset_info(in_jiff(at)).abbreviation().to_owned()
    }
}

fn in_jiff(at: Timestamp) -> jiff::Timestamp {
    jiff::Timestamp::from_second(at.timestamp()).unwrap_or(jiff::Timestamp::MAX)
}
