//! Reading a typed time in the zone in which times are shown.

use chrono::{NaiveDateTime, TimeDelta};

use super::Timestamp;
use super::time::{implied_span, read_clock, read_time};

pub(crate) trait TimeZone {
    fn name(&self) -> &str;

    /// How far its clocks are ahead of UTC at this moment.
    fn offset(&self, at: Timestamp) -> TimeDelta;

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

    /// Adds the offset that a typed time needs in order to mean the same everywhere. Other text stays as it is.
    fn qualify(&self, field: &str, typed: &str) -> Result<String, String> {
        let Some(shown) = read_clock(typed) else { return Ok(typed.to_owned()) };
        match self.moments(shown)[..] {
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

    /// The same for the ends of a range. A `to` that equals `from` stands for the end of that local day, minute or second.
    fn qualify_range(&self, [from, to]: [(&str, &str); 2]) -> Result<[String; 2], String> {
        let (from, to) = (self.qualify(from.0, from.1)?, self.qualify(to.0, to.1)?);
        let Some(at) = read_time("", &from).ok().filter(|at| read_time("", &to) == Ok(*at)) else {
            return Ok([from, to]);
        };
        let shown = (at + self.offset(at)).naive_utc();
        let span = implied_span(shown);
        // A day on which the clocks change is shorter or longer.
        let next_day = self.moments(shown + span).first().copied().filter(|_| span == TimeDelta::days(1));
        let end = next_day.unwrap_or(at + span);
        Ok([from, if end == at + implied_span(at.naive_utc()) { to } else { self.with_offset(end) }])
    }
}
