//! The reader's time zone. The server works out its offsets, so the browser needs no table of zones and both write the
//! same text.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use crate::format;
use crate::model::{TimeZone, Timestamp, read_time};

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

    /// That of a form, which sends the name that it showed. The reader may have chosen another since.
    #[cfg(feature = "ssr")]
    pub fn named(name: &str) -> Result<Self, String> {
        use chrono::Datelike;

        if !name.is_empty() && jiff::tz::TimeZone::get(name).is_err() {
            return Err("There is no such time zone.".into());
        }
        Ok(Self::new(name, false, chrono::Utc::now().year()))
    }

    /// Outside its periods it keeps to the nearest, which its abbreviation then says.
    fn period(&self, at: Timestamp) -> Option<&Period> {
        self.periods.iter().rfind(|period| period.0 <= at.timestamp()).or(self.periods.first())
    }

    /// Writes a moment as `form` would in UTC, and adds the abbreviation.
    pub fn write(&self, at: Timestamp, form: fn(Timestamp) -> String) -> String {
        format!("{} {}", form(at + self.offset(at)), self.abbreviation(at))
    }

    /// Turns a time in UTC, or with an offset, into what one would type. An offset stays where the time alone would be
    /// ambiguous. Other text stays as it is.
    pub fn for_field(&self, text: &str) -> String {
        let Some(at) = read_time("", text).ok().filter(|_| !self.is_utc()) else { return text.to_owned() };
        let shown = (at + self.offset(at)).naive_utc();
        if self.moments(shown) == [at] { shown.to_string() } else { self.with_offset(at) }
    }

    /// `2026-03-01 14:03 KST`
    pub fn minute(&self, at: Timestamp) -> String {
        self.write(at, format::date_and_minute)
    }
}

impl TimeZone for Zone {
    fn name(&self) -> &str {
        self.own.as_deref().filter(|_| !self.is_utc()).unwrap_or("UTC")
    }

    fn offset(&self, at: Timestamp) -> TimeDelta {
        TimeDelta::seconds(self.period(at).map_or(0, |period| period.1.into()))
    }

    fn abbreviation(&self, at: Timestamp) -> String {
        self.period(at).map_or("UTC", |period| &period.2).to_owned()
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
            ("Asia/Seoul", "2026-03-01T00:00:00Z", "2026-03-01T00:00:00Z"),
            ("America/St_Johns", "2026-01-01 09:30", "2026-01-01 09:30:00-03:30"),
            ("Europe/Berlin", "2026-10-25 01:59", "2026-10-25 01:59:00+02:00"),
            ("Europe/Berlin", "2026-10-25 03:00", "2026-10-25 03:00:00+01:00"),
            ("Europe/Berlin", "2026-03-29 03:00", "2026-03-29 03:00:00+02:00"),
            ("Europe/Berlin", "soon", "soon"),
            ("America/Santiago", "2026-09-06", "2026-09-06 01:00:00-03:00"),
            ("Asia/Seoul", "1970-01-01", "1970-01-01"),
            ("Asia/Seoul", "2026-03-01 14:03:09.120 KST", "2026-03-01 14:03:09.120+09:00"),
            ("Asia/Seoul", "2026-03-01 14:03 UTC", "2026-03-01 23:03:00+09:00"),
            ("Europe/Berlin", "2026-10-25 02:30 CET", "2026-10-25 02:30:00+01:00"),
        ] {
            assert_eq!(Zone::new(name, false, 2026).qualify("From", typed).unwrap(), meant);
        }
    }

    #[test]
    fn time_at_a_clock_change_is_not_guessed() {
        let refusal = |typed| Zone::new("Europe/Berlin", false, 2026).qualify("From", typed).unwrap_err();
        assert!(
            refusal("2026-10-25 02:30")
                .contains("02:30:00+02:00 for the first, or 2026-10-25 02:30:00+01:00")
        );
        assert!(refusal("2026-03-29 02:00").contains("does not exist in Europe/Berlin"));
    }

    #[test]
    fn a_time_can_be_pasted_as_it_is_shown_but_not_from_another_zone() {
        let at = read_time("", "2026-07-01 14:03").unwrap();
        for name in
            ["UTC", "Asia/Seoul", "Asia/Dubai", "America/Sao_Paulo", "Asia/Kathmandu", "Europe/London"]
        {
            let zone = Zone::new(name, false, 2026);
            for shown in [zone.minute(at), zone.write(at, format::exact)] {
                assert_eq!(read_time("", &zone.qualify("", &shown).unwrap()), Ok(at), "{shown}");
            }
        }
        let refusal = Zone::default().qualify("From", "2026-03-01 14:03 KST").unwrap_err();
        assert!(refusal.starts_with("From ends in KST, which UTC does not use"), "{refusal}");
    }

    #[test]
    fn a_range_ends_with_the_whole_of_a_date_or_at_a_time() {
        for (name, typed, end) in [
            ("Asia/Seoul", "2026-03-02", "2026-03-03 00:00:00+09:00"),
            ("Asia/Seoul", "2026-03-02 00:00", "2026-03-02 00:00:00+09:00"),
            ("Asia/Seoul", "2026-03-02T00:00:00Z", "2026-03-02T00:00:00Z"),
            ("Asia/Seoul", "9999-12-31", "9999-12-31 09:00:00+09:00"),
            ("Europe/Berlin", "2026-10-25", "2026-10-26 00:00:00+01:00"),
            ("America/Santiago", "2026-09-05", "2026-09-06 01:00:00-03:00"),
            ("UTC", "2026/3/2", "2026-03-03 00:00:00"),
        ] {
            for from in ["", "2026-03-01"] {
                let range = Zone::new(name, false, 2026).qualify_range([("", from), ("", typed)]).unwrap();
                assert_eq!(range[1], end);
                assert_eq!(Zone::default().qualify_range([("", &range[0]), ("", end)]).as_ref(), Ok(&range));
            }
        }
    }

    #[test]
    fn a_range_that_holds_no_moment_is_refused() {
        let range =
            |from, to| Zone::new("Asia/Seoul", false, 2026).qualify_range([("From", from), ("To", to)]);
        for (from, to) in [("2026-03-03", "2026-03-02"), ("2026-03-02 09:00", "2026-03-02T00:00:00Z")] {
            assert_eq!(range(from, to).unwrap_err(), "From must be earlier than To.");
        }
        assert!(range("2026-03-02 23:00", "2026-03-02").is_ok());
    }

    #[test]
    fn times_in_a_sentence_are_rewritten() {
        assert_eq!(
            Zone::new("Asia/Seoul", false, 2026)
                .localize("한글 UTC from 2026-03-01 15:00:09 UTC to 2026-03-01 16:00 UTC."),
            "한글 UTC from 2026-03-02 00:00:09 KST to 2026-03-02 01:00 KST."
        );
    }

    #[test]
    fn searching_again_keeps_every_moment_of_a_year() {
        for zone in ["Europe/Berlin", "Australia/Lord_Howe"].map(|name| Zone::new(name, false, 2026)) {
            for step in 0..366 * 48 {
                let at = read_time("", "2026-01-01").unwrap() + TimeDelta::minutes(step * 30);
                assert_eq!(
                    read_time("", &zone.qualify("", &zone.for_field(&at.to_rfc3339())).unwrap()),
                    Ok(at)
                );
            }
        }
    }
}
