//! Reads `Retry-After` as the standard has it, and as servers write it.

use std::time::Duration;

use chrono::{DateTime, Utc};
use reqwest::header::{self, HeaderMap};

const DAY_SECS: f64 = 86_400.0;
const UNITS: [(&str, f64); 8] = [
    ("", 1.0),
    ("s", 1.0),
    ("sec", 1.0),
    ("second", 1.0),
    ("seconds", 1.0),
    ("ms", 0.001),
    ("m", 60.0),
    ("h", 3600.0),
];

/// The longest wait that the response asks for, if it asks for any.
pub(super) fn read(headers: &HeaderMap) -> Option<Duration> {
    let texts = |name| headers.get_all(name).into_iter().filter_map(|value| value.to_str().ok());
    // A date is by the receiver's clock, which may differ from ours.
    let now = texts(header::DATE).find_map(date).unwrap_or_else(Utc::now);
    let longest = texts(header::RETRY_AFTER).flat_map(|list| waits(list, now)).fold(0.0, f64::max);
    Some(Duration::from_secs_f64(longest.min(u32::MAX.into()))).filter(|wait| !wait.is_zero())
}

/// A proxy joins repeats with commas, and most dates hold a comma too.
fn waits(list: &str, now: DateTime<Utc>) -> Vec<f64> {
    let parts: Vec<_> = list.split(',').collect();
    let pairs = parts.windows(2).map(|pair| pair.join(","));
    let seconds = |item: String| {
        let item = item.trim().trim_matches('"');
        date(item).map(|at| (at - now).as_seconds_f64()).or_else(|| number(item, now))
    };
    parts.iter().map(|&part| part.to_owned()).chain(pairs).filter_map(seconds).collect()
}

fn date(text: &str) -> Option<DateTime<Utc>> {
    let text = text.replace("UTC", "GMT");
    let standard = httpdate::parse_http_date(&text).ok().map(DateTime::from);
    let other = || DateTime::parse_from_rfc2822(&text).or_else(|_| DateTime::parse_from_rfc3339(&text)).ok();
    standard.or_else(|| Some(other()?.to_utc()))
}

fn number(text: &str, now: DateTime<Utc>) -> Option<f64> {
    let digits = text.trim_end_matches(char::is_alphabetic);
    let (_, unit_secs) = UNITS.iter().find(|(unit, _)| text[digits.len()..].eq_ignore_ascii_case(unit))?;
    let number: f64 = digits.trim().parse().ok()?;
    // Nobody asks for a wait of decades. A number that is close to now is a Unix time, in s or in ms.
    let until = [number, number / 1000.0].map(|time| time - now.timestamp() as f64);
    Some(until.into_iter().find(|wait| wait.abs() < DAY_SECS).unwrap_or(number * unit_secs))
}
