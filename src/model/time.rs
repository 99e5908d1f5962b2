use chrono::{DateTime, NaiveDateTime, Utc};

/// Reads RFC 3339, or a shorter form as UTC.
pub(crate) fn read_time(name: &str, text: &str) -> Result<DateTime<Utc>, String> {
    read_time_in(name, text, &|time| time.and_utc())
}

/// Reads a time, which `place` turns into a moment if it names no zone.
pub(crate) fn read_time_in(
    name: &str,
    text: &str,
    place: &dyn Fn(NaiveDateTime) -> DateTime<Utc>,
) -> Result<DateTime<Utc>, String> {
    let mut text = text.trim().replacen(' ', "T", 1);
    // With the year first, slashes and dots leave no doubt about the order.
    if let Some(separator @ ("/" | ".")) = text.get(4..5) {
        text = text.replacen(separator, "-", 2);
    }
    let completed = |rest| format!("{text}{rest}").parse::<NaiveDateTime>().ok().map(place);
    // PostgreSQL writes an offset without its minutes.
    let zoned = DateTime::parse_from_str(&text, "%FT%T%.f%#z").map(|time| time.to_utc());
    let time =
        text.parse().or(zoned).ok().or_else(|| ["", ":00", "T00:00:00"].into_iter().find_map(completed));
    time.filter(|time| (0..253_402_300_800).contains(&time.timestamp()))
        .ok_or_else(|| format!("{name} must be a time such as 2026-03-01T09:30:00Z"))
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
        ] {
            assert_eq!(read_time("from", text).unwrap().to_rfc3339(), "2026-03-01T00:00:00+00:00", "{text}");
        }
        assert!(read_time("from", "01/03/2026").is_err() && read_time("from", "-9999-01-01").is_err());
    }
}
