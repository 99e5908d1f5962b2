//! Numbers and times as people read them.

use chrono::{Datelike, TimeDelta, Timelike};

use crate::model::{ErasurePreview, PastEvents, Timestamp, Wait};

/// `1,234,567`
pub fn number(value: i64) -> String {
    total(value.into())
}

/// A [`number`] that is a sum of many.
pub fn total(value: i128) -> String {
    let digits = value.unsigned_abs().to_string();
    let mut text = String::from(if value < 0 { "-" } else { "" });
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// `1 delivery`, `2 deliveries`
pub fn count(value: i64, one: &str, many: &str) -> String {
    format!("{} {}", number(value), if value == 1 { one } else { many })
}

/// What an erasure would find. The key is quoted and escaped, so that a space or an invisible character shows.
pub(crate) fn erasable(preview: &ErasurePreview) -> String {
    let (key, events) = (&preview.key, count(preview.events, "event", "events"));
    match (preview.is_empty(), preview.is_person) {
        (true, _) => format!("Nothing to erase is stored under the key {key:?}."),
        (false, true) => format!("The key {key:?} has {events} to erase, and a person's records."),
        (false, false) => format!("The key {key:?} has {events} to erase."),
    }
}

/// `1 point`, `1,000 points`
pub fn points(value: impl Into<i128>) -> String {
    let value = value.into();
    format!("{} {}", total(value), if value == 1 { "point" } else { "points" })
}

/// A length of time in its largest whole unit.
pub fn span(length: TimeDelta) -> String {
    match length.num_seconds() {
        ..1 => "<1 s".into(),
        seconds @ ..60 => format!("{seconds} s"),
        seconds @ ..3600 => format!("{} min", seconds / 60),
        seconds @ ..172_800 => format!("{} h", seconds / 3600),
        seconds => format!("{} days", seconds / 86_400),
    }
}

/// `3 min ago`, `in 8 s`
pub fn relative(at: Timestamp, now: Timestamp) -> String {
    match (now - at).num_seconds() {
        ..-1 => format!("in {}", span(at - now)),
        // A row can be a little newer than the snapshot that gave the time.
        -1..=1 => "just now".into(),
        _ => format!("{} ago", span(now - at)),
    }
}

/// `14:03:09`, in UTC.
pub fn clock(at: Timestamp) -> String {
    format!("{:02}:{:02}:{:02}", at.hour(), at.minute(), at.second())
}

/// `2026-03-01 14:03:09.120`, in UTC.
pub fn exact(at: Timestamp) -> String {
    let millis = at.timestamp_subsec_millis();
    format!("{}-{:02}-{:02} {}.{millis:03}", at.year(), at.month(), at.day(), clock(at))
}

/// `2026-03-01 14:03`, in UTC.
pub fn date_and_minute(at: Timestamp) -> String {
    format!("{}-{:02}-{:02} {:02}:{:02}", at.year(), at.month(), at.day(), at.hour(), at.minute())
}

/// `2026-03-01 14:03 UTC`
pub fn minute(at: Timestamp) -> String {
    date_and_minute(at) + " UTC"
}

/// Why a PENDING delivery has not gone yet, in a few words.
pub fn wait_reason(wait: Wait, now: Timestamp) -> String {
    match wait {
        Wait::Queued => "queued".into(),
        Wait::Backoff { until } if now - until > TimeDelta::seconds(2) => "awaiting its next try".into(),
        Wait::Backoff { until } => format!("retry in {}", span(until - now)),
        Wait::Scheduled { until } => format!("due in {}", span(until - now)),
        Wait::Blocked { by } => format!("behind #{by}"),
        Wait::Paused => "destination paused".into(),
        Wait::Outage => "destination down".into(),
        Wait::NoRelay => "no relay running".into(),
    }
}

/// As much of a body as a page that is read again and again can carry.
#[cfg(feature = "ssr")]
pub(crate) fn shortened(mut text: String) -> String {
    const MAX_BYTES: usize = 16 * 1024;
    if text.len() > MAX_BYTES {
        text.replace_range(text.floor_char_boundary(MAX_BYTES).., "…");
    }
    text
}

/// What a backfill would find, and where the retention ends.
pub(crate) fn past_events(past: &PastEvents) -> String {
    let found =
        past.count.map_or("Too many past events to count".into(), |n| count(n, "past event", "past events"));
    let left_out = match past.left_out {
        None | Some(0) => String::new(),
        Some(n) => format!(
            "{} more would be left out, since they could arrive after newer events of their keys. ",
            number(n)
        ),
    };
    format!(
        "{found}, before any filter. {left_out}The purge may have removed events that finished before {}.",
        minute(past.retained_since)
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_grouped_in_threes() {
        let texts = [0, 999, 1000, -123_456, 1_234_567].map(number);
        assert_eq!(texts, ["0", "999", "1,000", "-123,456", "1,234,567"]);
    }

    #[test]
    fn times_are_told_from_now_in_their_largest_unit() {
        let now = Timestamp::UNIX_EPOCH;
        let texts = [1, 8, -59, -60, -7200, -172_800].map(|s| relative(now + TimeDelta::seconds(s), now));
        assert_eq!(texts, ["just now", "in 8 s", "59 s ago", "1 min ago", "2 h ago", "2 days ago"]);
    }
}
