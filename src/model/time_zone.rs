//! Reading a typed time in the zone in which times are shown.

use chrono::{NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};

use super::Timestamp;
use super::time::{read_clock, read_time};

/// The last day that can be read, 9999-12-31, in days since 1970.
const LAST_DAY: i64 = 2_932_896;

pub(crate) trait TimeZone {
    fn name(&self) -> &str;

    /// How far its clocks are ahead of UTC at this moment.
    fn offset(&self, at: Timestamp) -> TimeDelta;

    /// What its times are marked with at this moment, such as `KST`.
    fn abbreviation(&self, at: Timestamp) -> String;

    /// The moments at which its clocks show a time, in order. Where they change, there are two or none.
    fn moments(&self, shown: NaiveDateTime) -> Vec<Timestamp> {
        let mut offsets = [-1, 1].map(|days| self.offset(shown.and_utc() + TimeDelta::days(days))).to_vec();
        offsets.dedup();
        offsets.retain(|offset| self.offset(shown.and_utc() - *offset) == *offset);
        offsets.into_iter().map(|offset| shown.and_utc() - offset).collect()
    }

    /// `2026-03-01 09:00:00+09:00`
    fn with_offset(&self, at: Timestamp) -> String {
        let offset = self.offset(at);
        let (sign, minutes) =
            (if offset < TimeDelta::zero() { '-' } else { '+' }, offset.num_minutes().abs());
        format!("{}{sign}{:02}:{:02}", (at + offset).naive_utc(), minutes / 60, minutes % 60)
    }

    /// The first moment of a day. Some zones skip midnight when their clocks change.
    fn start_of(&self, day: NaiveDate) -> Timestamp {
        let midnight = day.and_time(NaiveTime::MIN);
        let skipped = || midnight.and_utc() - self.offset(midnight.and_utc() - TimeDelta::days(1));
        let start = self.moments(midnight).first().copied().unwrap_or_else(skipped);
        start.clamp(Timestamp::UNIX_EPOCH, Timestamp::UNIX_EPOCH + TimeDelta::days(LAST_DAY))
    }

    /// Adds the offset that a typed time needs in order to mean the same everywhere. A date is the start of that day,
    /// and a time may end in the zone's abbreviation, as it is shown. Other text stays as it is.
    fn qualify(&self, field: &str, typed: &str) -> Result<String, String> {
        if let Some((shown, word)) = read_abbreviated(typed) {
            let is_named = |at: &Timestamp| self.abbreviation(*at).eq_ignore_ascii_case(word);
            let in_utc =
                ["UTC", "GMT"].iter().any(|utc| utc.eq_ignore_ascii_case(word)).then(|| shown.and_utc());
            let at = in_utc.or_else(|| self.moments(shown).into_iter().find(is_named));
            return at.map(|at| self.with_offset(at)).ok_or_else(|| {
                format!(
                    "{field} ends in {word}, which {} does not use at that time. Write an offset in its place, such as +09:00.",
                    self.name()
                )
            });
        }
        let Some(shown) = read_clock(typed) else { return Ok(typed.to_owned()) };
        let moments = read_day(typed).map_or_else(|| self.moments(shown), |day| vec![self.start_of(day)]);
        match moments[..] {
            [at] if at.naive_utc() == shown => Ok(typed.to_owned()),
            [at] => Ok(self.with_offset(at)),
            [first, second] => Err(format!(
                "{field} happens twice in {}, as the clocks go back. Write {} for the first, or {} for the second.",
                self.name(),
                self.with_offset(first),
                self.with_offset(second),
            )),
            _ => Err(format!(
                "{field} does not exist in {}, as the clocks skip {shown}. Give another time, or add an offset.",
                self.name()
            )),
        }
    }

    /// The same for the end of a range, where a date is the end of that day.
    fn qualify_end(&self, field: &str, typed: &str) -> Result<String, String> {
        match read_day(typed).and_then(|day| day.succ_opt()).map(|next| self.start_of(next)) {
            Some(end) if self.offset(end).is_zero() => Ok(end.naive_utc().to_string()),
            Some(end) => Ok(self.with_offset(end)),
            None => self.qualify(field, typed),
        }
    }

    /// The same for both ends, each with the name of its field. A range that holds no moment is refused.
    fn qualify_range(&self, [from, to]: [(&str, &str); 2]) -> Result<[String; 2], String> {
        let (start, end) = (self.qualify(from.0, from.1)?, self.qualify_end(to.0, to.1)?);
        match (read_time("", &start), read_time("", &end)) {
            (Ok(start), Ok(end)) if start >= end => Err(format!("{} must be earlier than {}.", from.0, to.0)),
            _ => Ok([start, end]),
        }
    }

    /// Rewrites the times that a sentence gives in UTC, such as `2026-03-01 14:03 UTC`, in this zone.
    fn localize(&self, sentence: &str) -> String {
        let rewrite = |piece: &str, length: usize| {
            let piece = piece.strip_suffix(" UTC")?;
            let (before, time) = piece.split_at_checked(piece.len().checked_sub(length)?)?;
            let at = read_clock(time).filter(|clock| clock.to_string().starts_with(time))?.and_utc();
            let shown = (at + self.offset(at)).naive_utc().to_string();
            Some(format!("{before}{shown:.length$} {}", self.abbreviation(at)))
        };
        let lengths = ["2026-03-01 14:03:09".len(), "2026-03-01 14:03".len()];
        let local = |piece: &str| lengths.into_iter().find_map(|length| rewrite(piece, length));
        sentence
            .split_inclusive(" UTC")
            .map(|piece| local(piece).unwrap_or_else(|| piece.to_owned()))
            .collect()
    }
}

/// Reads a date that has no time of day.
fn read_day(text: &str) -> Option<NaiveDate> {
    read_clock(text).filter(|_| !text.contains(':')).map(|midnight| midnight.date())
}

/// Reads a time of day that ends in a word, such as `2026-03-01 14:03 KST`.
fn read_abbreviated(text: &str) -> Option<(NaiveDateTime, &str)> {
    let (time, word) = text.trim().rsplit_once(' ')?;
    let is_word = word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_alphabetic());
    Some((read_clock(time).filter(|_| is_word && time.contains(':'))?, word))
}
