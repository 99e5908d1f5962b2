//! Numbers that keep their digits and their exact value.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use minijinja::value::{Object, ObjectRepr, ValueKind};
use minijinja::{Error, Value};

use super::values::invalid;

/// Every whole number below this has a double of its own.
pub(super) const EXACT_DOUBLES: f64 = (1_u64 << 53) as f64;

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
        if Decimal::of(number).is_none() && !double(number).is_finite() {
            return Err(invalid("infinity and NaN are not numbers"));
        }
        Ok(Self::parse(&number.to_string()))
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
    Ok(if exact.digits.len() as i64 <= exact.exponent { whole.into() } else { decimal.double.into() })
}

pub(super) fn double(number: &Value) -> f64 {
    match Decimal::of(number) {
        Some(decimal) => decimal.double,
        None if number.kind() == ValueKind::Bool => number.is_true().into(),
        None => f64::try_from(number.clone()).or_else(|_| number.to_string().parse()).unwrap_or(f64::NAN),
    }
}
