//! Times as Korean systems and spreadsheets write them. The year comes first, so the order is never in doubt.

use chrono::SubsecRound;

use crate::model::{Timestamp, read_time};

const WEEKDAYS: [&str; 7] = ["월", "화", "수", "목", "금", "토", "일"];

pub(super) fn read(text: &str) -> Result<Timestamp, String> {
    let time = read_time("it", text).or_else(|fault| read_time("it", &in_iso(text).ok_or(fault)?))?;
    // The database keeps no more, and a lot is known by its time.
    Ok(time.trunc_subsecs(6))
}

/// Rewrites `2025. 3. 1.`, `20250301`, `2025-03-01 오후 2:30:00` or `2025년 3월 1일 (토) 14시 30분 KST`.
fn in_iso(text: &str) -> Option<String> {
    let mut text = text.to_uppercase();
    let mut remove = |words: &[&str]| {
        let word = words.iter().find(|word| text.contains(**word));
        word.map(|word| text = text.replacen(*word, " ", 1)).is_some()
    };
    for day in WEEKDAYS {
        remove(&[&format!("({day})"), &format!("{day}요일")]);
    }
    let (is_am, is_pm) = (remove(&["오전", "AM"]), remove(&["오후", "PM"]));
    let offset = if remove(&["+09:00", "+0900", "KST"]) { "+09:00" } else { "Z" };

    // A dash or a dot past the date would be an offset or a fraction, and must not be read as seconds.
    let is_gap = |c: char| c.is_whitespace() || "년월일시분초:".contains(c);
    let mut parts = Vec::new();
    for word in text.split(is_gap).filter(|word| !word.is_empty()) {
        if parts.len() >= 3 {
            parts.push(word);
        } else if parts.is_empty() && matches!(word.len(), 8 | 12 | 14) && is_number(word) {
            parts.push(&word[..4]);
            parts.extend((4..word.len()).step_by(2).map(|at| &word[at..at + 2]));
        } else {
            parts.extend(word.split(['.', '-', '/']).filter(|part| !part.is_empty()));
            (parts.len() <= 3).then_some(())?;
        }
    }
    let numbers = parts.iter().map(|part| part.parse::<u32>().ok().filter(|_| is_number(part)));
    let mut numbers: Vec<u32> = numbers.collect::<Option<_>>()?;
    (matches!(numbers.len(), 3..=6) && parts[0].len() == 4).then_some(())?;
    numbers.resize(6, 0);
    let [year, month, day, hour, minute, second] = numbers[..] else { return None };
    let hour = match (is_am, is_pm, hour) {
        (false, false, _) => hour,
        (true, false, 1..=12) => hour % 12,
        (false, true, 1..=12) => hour % 12 + 12,
        _ => return None,
    };
    Some(format!("{year}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}{offset}"))
}

fn is_number(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}
