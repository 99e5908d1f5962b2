//! The reader's time zone. The server works out its offsets, so the browser needs no table of zones and both write the
//! same text.

use chrono::{NaiveDateTime, TimeDelta};
use serde::{Deserialize, Serialize};

use crate::format;
use crate::model::{Timestamp, read_time, read_time_in};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Zone {
    /// The browser's own, such as `Asia/Seoul`, unless that is UTC or unknown.
    pub own: Option<String>,
    /// In order, for some years round the present. With none, times are in UTC.
    periods: Vec<Period>,
}

/// From this second on, clocks are so many seconds ahead of UTC, under this abbreviation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Period(i64, i32, String);

impl Zone {
    /// For a browser in the zone `name`, whose reader may have asked for UTC all the same.
    #[cfg(feature = "ssr")]
    pub fn new(name: &str, wants_utc: bool, this_year: i32) -> Self {
        let new_year = |year: i32| jiff::Timestamp::from_second(i64::from(year - 1970) * 31_556_952).ok();
        let known = || {
            let (zone, first, last) =
                (jiff::tz::TimeZone::get(name).ok()?, new_year(this_year - 3)?, new_year(this_year + 3)?);
            let start = zone.to_offset_info(first);
            let start = Period(first.as_second(), start.offset().seconds(), start.abbreviation().to_owned());
            let changes =
                zone.following(first).take_while(|change| change.timestamp() < last).map(|change| {
                    Period(
                        change.timestamp().as_second(),
                        change.offset().seconds(),
                        change.abbreviation().to_owned(),
                    )
                });
            let periods: Vec<_> = [start].into_iter().chain(changes).collect();
            let own = Some(zone.iana_name()?.to_owned());
            let differs = periods.iter().any(|Period(_, offset, _)| *offset != 0);
            differs.then(|| Self { own, periods: if wants_utc { Vec::new() } else { periods } })
        };
        known().unwrap_or_default()
    }

    pub fn is_utc(&self) -> bool {
        self.periods.is_empty()
    }

    /// That in which times are shown.
    pub fn name(&self) -> &str {
        self.own.as_deref().filter(|_| !self.is_utc()).unwrap_or("UTC")
    }

    /// Outside its periods it keeps to the nearest, which its abbreviation then says.
    fn offset(&self, at: Timestamp) -> (TimeDelta, &str) {
        let period = self.periods.iter().rfind(|period| period.0 <= at.timestamp()).or(self.periods.first());
        period.map_or((TimeDelta::zero(), "UTC"), |period| (TimeDelta::seconds(period.1.into()), &period.2))
    }

    /// Writes a moment as `form` would in UTC, and adds the abbreviation.
    pub fn write(&self, at: Timestamp, form: fn(Timestamp) -> String) -> String {
        let (offset, abbreviation) = self.offset(at);
        format!("{} {abbreviation}", form(at + offset))
    }

    /// Of a time that the clocks show twice, this is the first.
    fn place(&self, shown: NaiveDateTime) -> Timestamp {
        let under = |days| {
            let near = shown.and_utc().checked_add_signed(TimeDelta::days(days))?;
            let offset = self.offset(near).0;
            Some((shown.and_utc().checked_sub_signed(offset)?, offset))
        };
        let fitting =
            [-1, 1].into_iter().filter_map(under).find(|(at, offset)| self.offset(*at).0 == *offset);
        fitting.or(under(-1)).map_or(shown.and_utc(), |(at, _)| at)
    }

    /// Adds its offset to a typed time, so that an address means the same to every reader.
    pub fn for_address(&self, typed: &str) -> String {
        let at = read_time_in("", typed, &|shown| self.place(shown)).ok().filter(|_| !self.is_utc());
        at.map_or(typed.to_owned(), |at| self.with_offset(at))
    }

    /// The other way round. An offset stays where the time alone would mean another moment.
    pub fn for_field(&self, in_address: &str) -> String {
        let Some(at) = read_time("", in_address).ok().filter(|_| !self.is_utc()) else {
            return in_address.to_owned();
        };
        let shown = (at + self.offset(at).0).naive_utc();
        if self.place(shown) == at { shown.to_string() } else { self.with_offset(at) }
    }

    fn with_offset(&self, at: Timestamp) -> String {
        let offset = self.offset(at).0;
        let (sign, minutes) =
            (if offset < TimeDelta::zero() { '-' } else { '+' }, offset.num_minutes().abs());
        format!("{}{sign}{:02}:{:02}", (at + offset).naive_utc(), minutes / 60, minutes % 60)
    }

    /// `2026-03-01 14:03 KST`
    pub fn minute(&self, at: Timestamp) -> String {
        self.write(at, format::date_and_minute)
    }
}

#[cfg(all(test, feature = "ssr"))]
mod tests {
    use super::*;

    #[test]
    fn each_moment_is_written_under_the_offset_of_its_day() {
        let write = |name, at: &str| Zone::new(name, false, 2026).minute(at.parse().unwrap());
        assert_eq!(write("Europe/Berlin", "2026-03-29T00:59:00Z"), "2026-03-29 01:59 CET");
        assert_eq!(write("Europe/Berlin", "2026-03-29T01:00:00Z"), "2026-03-29 03:00 CEST");
        assert_eq!(write("Asia/Seoul", "1999-12-31T15:00:00Z"), "2000-01-01 00:00 KST");
        for name in ["", "UTC", "Etc/Unknown", "../../etc/passwd", "<b>"] {
            assert_eq!(Zone::new(name, false, 2026), Zone::default(), "{name}");
        }
    }

    #[test]
    fn typed_times_get_their_offset() {
        for (name, typed, meant) in [
            ("Asia/Seoul", "2026-03-01", "2026-03-01 00:00:00+09:00"),
            ("Asia/Seoul", "2026-03-01T00:00:00Z", "2026-03-01 09:00:00+09:00"),
            ("America/St_Johns", "2026-01-01 09:30", "2026-01-01 09:30:00-03:30"),
            ("Europe/Berlin", "2026-10-25 02:30", "2026-10-25 02:30:00+02:00"),
            ("Europe/Berlin", "2026-03-29 02:30", "2026-03-29 03:30:00+02:00"),
            ("Europe/Berlin", "soon", "soon"),
        ] {
            assert_eq!(Zone::new(name, false, 2026).for_address(typed), meant);
        }
    }

    #[test]
    fn searching_again_keeps_every_moment_of_a_year() {
        for zone in ["Europe/Berlin", "Australia/Lord_Howe"].map(|name| Zone::new(name, false, 2026)) {
            for step in 0..366 * 48 {
                let at = read_time("", "2026-01-01").unwrap() + TimeDelta::minutes(step * 30);
                assert_eq!(read_time("", &zone.for_address(&zone.for_field(&at.to_rfc3339()))), Ok(at));
            }
        }
    }
}
