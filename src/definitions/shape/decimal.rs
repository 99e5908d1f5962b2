//! Numbers that keep their digits and their exact value.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use minijinja::value::{Object, ObjectRepr, ValueKind};
use minijinja::{Error, Value};

use super::values::invalid;

/// Every whole number below this has a double of its own.
pub(super) const EXACT_DOUBLES: f64 = (1_u64 << 53) as f64;
/// A double that needs more digits than this has been rounded, as `1 / 3` has.
pub(super) const DOUBLE_DIGITS: usize = f64::DIGITS as usize;
/// Up to here, a double has all of those digits.
const DOUBLE_EXPONENT: u64 = 300;

/// A number as JSON wrote it. MiniJinja has only integers and doubles, and takes this for an object.
#[derive(Debug)]
pub(super) struct Decimal {
    pub text: String,
    /// The nearest one, which may be infinite.
    double: f64,
    is_zero: bool,
}

impl Decimal {
    /// `None` unless `text` is a number in decimal digits.
    pub fn parse(text: &str) -> Option<Value> {
        let double = text.parse().ok().filter(|_| text.contains(|c: char| c.is_ascii_digit()))?;
        // A tiny number is also rounded to zero.
        let is_zero = double == 0.0 && Exact::parse(text).digits.is_empty();
        Some(Value::from_object(Self { text: text.to_owned(), double, is_zero }))
    }

    pub fn of(value: &Value) -> Option<&Self> {
        value.downcast_object_ref()
    }
}

impl Object for Decimal {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn is_true(self: &Arc<Self>) -> bool {
        !self.is_zero
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Rounding {
    /// A tie goes away from zero, as with PostgreSQL's `numeric`.
    Nearest,
    Floor,
    Ceil,
}

/// The value of a number, whatever its spelling: `0.digits` times ten to the `exponent`.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Exact {
    is_negative: bool,
    exponent: i64,
    /// With no zero at either end, so zero has none.
    digits: String,
}

impl Exact {
    pub fn of(number: &Value) -> Result<Self, Error> {
        match double(number) {
            _ if number.is_integer() || Decimal::of(number).is_some() => Ok(Self::parse(&number.to_string())),
            double if double.is_finite() => Ok(Self::parse(&format!("{double:e}"))),
            _ => Err(invalid("infinity and NaN are not numbers")),
        }
    }

    fn parse(text: &str) -> Self {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let mantissa = mantissa.trim_start_matches(['-', '+']);
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all = [whole, fraction].concat();
        let digits = all.trim_start_matches('0');
        if digits.is_empty() {
            return Self::default();
        }
        let farthest = if exponent.starts_with('-') { i64::MIN } else { i64::MAX };
        let point = digits.len() as i64 - fraction.len() as i64;
        Self {
            is_negative: text.starts_with('-'),
            exponent: exponent.parse().unwrap_or(farthest).saturating_add(point),
            digits: digits.trim_end_matches('0').to_owned(),
        }
    }

    /// How many significant digits it has.
    pub fn precision(&self) -> usize {
        self.digits.len()
    }

    pub fn is_negative(&self) -> bool {
        self.is_negative
    }

    pub fn is_whole(&self) -> bool {
        self.digits.len() as i64 <= self.exponent
    }

    /// How many digits stand before the point.
    pub fn whole_digits(&self) -> usize {
        usize::try_from(self.exponent.max(1)).unwrap_or(usize::MAX)
    }

    /// To this many digits after the point. Negative `places` round to tens, hundreds and so on.
    pub fn round(mut self, places: i64, rounding: Rounding) -> Self {
        let kept = self.exponent.saturating_add(places);
        if self.digits.is_empty() || kept >= self.digits.len() as i64 {
            return self;
        }
        let is_away_from_zero = match rounding {
            Rounding::Nearest => kept >= 0 && self.digits.as_bytes()[kept as usize] >= b'5',
            Rounding::Floor => self.is_negative,
            Rounding::Ceil => !self.is_negative,
        };
        // Nines carry into the digit before them, and so become zeros.
        let zero = if is_away_from_zero { '9' } else { '0' };
        self.digits.truncate(self.digits[..kept.max(0) as usize].trim_end_matches(zero).len());
        match self.digits.pop() {
            Some(last) => self.digits.push(char::from(last as u8 + u8::from(is_away_from_zero))),
            None if is_away_from_zero => {
                self.digits.push('1');
                self.exponent = self.exponent.max(places.saturating_neg()).saturating_add(1);
            }
            None => return Self::default(),
        }
        self
    }

    /// To the nearest number with this many significant digits.
    pub fn round_to_digits(self, digits: usize) -> Self {
        let places = (digits as i64).saturating_sub(self.exponent);
        self.round(places, Rounding::Nearest)
    }

    /// Written with no sign and this many digits after the point. It must have been rounded to those.
    pub fn fixed(&self, places: usize) -> String {
        let digit = |index: i64| {
            let digit = usize::try_from(index).ok().and_then(|index| self.digits.as_bytes().get(index));
            digit.map_or('0', |digit| char::from(*digit))
        };
        let whole = (self.exponent.min(1) - 1..self.exponent).map(digit);
        let fraction = (self.exponent..self.exponent + places as i64).map(digit);
        whole.chain((places > 0).then_some('.')).chain(fraction).collect()
    }

    /// A double if one can hold its digits, and otherwise a [`Decimal`].
    pub fn fraction(&self) -> Value {
        let sign = if self.is_negative { "-" } else { "" };
        if self.exponent.unsigned_abs() > DOUBLE_EXPONENT {
            let (first, rest) = self.digits.split_at(1);
            let (point, exponent) = (if rest.is_empty() { "" } else { "." }, self.exponent.saturating_sub(1));
            return Decimal::parse(&format!("{sign}{first}{point}{rest}e{exponent}")).unwrap_or_default();
        }
        let places = (self.digits.len() as i64 - self.exponent).max(1) as usize;
        let number = Decimal::parse(&format!("{sign}{}", self.fixed(places))).unwrap_or_default();
        if self.precision() <= DOUBLE_DIGITS { double(&number).into() } else { number }
    }

    /// As a whole number, and how many of its digits stand after the point. `None` if there are too many.
    pub fn scaled(&self) -> Option<(i128, u32)> {
        let places = u8::try_from((self.digits.len() as i64).checked_sub(self.exponent)?.max(0)).ok()?;
        Some((self.leading(self.exponent + i64::from(places))?, places.into()))
    }

    /// Without its fraction.
    pub fn whole(&self) -> Result<i128, Error> {
        self.leading(self.exponent).ok_or_else(too_large)
    }

    /// The whole number that its first digits make.
    fn leading(&self, count: i64) -> Option<i128> {
        let mut digits = self.digits.bytes().map(|digit| i128::from(digit - b'0'));
        let whole = (0..count)
            .try_fold(0_i128, |whole, _| whole.checked_mul(10)?.checked_add(digits.next().unwrap_or(0)));
        whole.map(|whole| if self.is_negative { -whole } else { whole })
    }
}

impl Ord for Exact {
    fn cmp(&self, other: &Self) -> Ordering {
        let size = (!self.digits.is_empty(), self.exponent, &self.digits);
        let by_size = size.cmp(&(!other.digits.is_empty(), other.exponent, &other.digits));
        other.is_negative.cmp(&self.is_negative).then(if self.is_negative {
            by_size.reverse()
        } else {
            by_size
        })
    }
}

impl PartialOrd for Exact {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

pub(super) fn too_large() -> Error {
    invalid("the number is too large to compute with")
}

pub(super) fn order(one: &Value, other: &Value) -> Result<Ordering, Error> {
    if one.is_integer() && other.is_integer() {
        return Ok(one.cmp(other));
    }
    // Rounding never swaps two numbers, so their digits matter only if they round to the same double.
    match (double(one), double(other)) {
        (one, other) if one != other && one.is_finite() && other.is_finite() => Ok(one.total_cmp(&other)),
        _ => Ok(Exact::of(one)?.cmp(&Exact::of(other)?)),
    }
}

/// Whether the nearest double would be written as another number.
pub(super) fn is_rounded(number: &Value) -> bool {
    !order(number, &double(number).into()).is_ok_and(Ordering::is_eq)
}

/// Gives a [`Decimal`] as a number with which MiniJinja can compute, and any other value as it is.
pub(super) fn native(value: &Value) -> Result<Value, Error> {
    let Some(decimal) = Decimal::of(value) else { return Ok(value.clone()) };
    if decimal.double.abs() < EXACT_DOUBLES {
        return Ok(decimal.double.into());
    }
    let exact = Exact::parse(&decimal.text);
    let whole = exact.whole()?;
    Ok(if exact.is_whole() { whole.into() } else { decimal.double.into() })
}

pub(super) fn double(number: &Value) -> f64 {
    match Decimal::of(number) {
        Some(decimal) => decimal.double,
        None if number.kind() == ValueKind::Bool => number.is_true().into(),
        None => f64::try_from(number.clone()).or_else(|_| number.to_string().parse()).unwrap_or(f64::NAN),
    }
}
