use chrono::{DateTime, NaiveDateTime, TimeDelta, Timelike, Utc};

/// Reads RFC 3339, or a shorter form as UTC.
pub(crate) fn read_time(name: &str, text: &str) -> Result<DateTime<Utc>, String> {
    let iso = in_iso(text);
    // PostgreSQL writes an offset without its minutes.
    let zoned = |form| DateTime::parse_from_str(&iso, form).ok().map(|time| time.to_utc());
    let time = iso.parse().ok().or_else(|| ["%FT%T%.f%#z", "%FT%R%#z"].into_iter().find_map(zoned));
    time.filter(is_in_range)
        .or_else(|| Some(read_clock(text)?.and_utc()))
        .ok_or_else(|| format!("{name} must be a time such as 2026-03-01T09:30:00Z"))
}

/// Reads a time that has no offset.
pub(crate) fn read_clock(text: &str) -> Option<NaiveDateTime> {
    let iso = in_iso(text);
    let completed = |rest| format!("{iso}{rest}").parse::<NaiveDateTime>().ok();
    ["", ":00", "T00:00:00"].into_iter().find_map(completed).filter(|time| is_in_range(&time.and_utc()))
}

/// What a time stands for when it is both ends of a range: its day, its minute or its second.
pub(super) fn implied_span(time: NaiveDateTime) -> TimeDelta {
    TimeDelta::seconds(match time.num_seconds_from_midnight() {
        0 => 86_400,
        seconds if seconds % 60 == 0 => 60,
        _ => 1,
    })
}

fn in_iso(text: &str) -> String {
    let text = text.trim().replacen(' ', "T", 1);
    // With the year first, slashes and dots leave no doubt about the order.
    match text.get(4..5) {
        Some(separator @ ("/" | ".")) => text.replacen(separator, "-", 2),
        _ => text,
    }
}

fn is_in_range(time: &DateTime<Utc>) -> bool {
    (0..253_402_300_800).contains(&time.timestamp())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_read_with_or_without_seconds_and_zone() {
        for text in [
            "2026-03-01",
            "2026/3/1",
            "2026.03.01 00:00:00.000",
            "2026-03-01T00:00",
            "2026-03-01 00:00:00",
            "2026-03-01T09:00:00+09:00",
            "2026-03-01 09:00:00+09",
            "2026-03-01 09:00+09:00",
        ] {
            assert_eq!(read_time("from", text).unwrap().to_rfc3339(), "2026-03-01T00:00:00+00:00", "{text}");
        }
        assert!(read_time("from", "01/03/2026").is_err() && read_time("from", "-9999-01-01").is_err());
    }
}
