//! Arithmetic in decimal digits. In MiniJinja's doubles, `19.99 * 100` is less than 1999.

use minijinja::{Error, State, Value};

use super::decimal::{self, DOUBLE_DIGITS, Decimal, Exact};
use super::limits::{ITEM_BYTES, charge, charge_bytes, charge_text};
use super::time;
use super::values::{Kind, invalid, require_defined};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Remainder,
}

impl Operator {
    pub const ALL: [Self; 6] =
        [Self::Add, Self::Subtract, Self::Multiply, Self::Divide, Self::FloorDivide, Self::Remainder];

    /// Also the name of the filter that it is compiled to.
    pub fn sign(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::FloorDivide => "//",
            Self::Remainder => "%",
        }
    }

    pub fn apply(self, state: &mut State<'_, '_>, one: &Value, other: &Value) -> Result<Value, Error> {
        use Kind::{Boolean, List, Null, Number, Text};

        require_defined(state, one)?;
        require_defined(state, other)?;
        let (one, other) = (&time::as_text(one), &time::as_text(other));
        match (Kind::of(one), self, Kind::of(other)) {
            (Number | Boolean, _, Number | Boolean) => {
                charge(state, one)?;
                charge(state, other)?;
                self.of_numbers(one, other)
            }
            (Text, Self::Add, Text) => {
                charge(state, one)?;
                charge(state, other)?;
                Ok(format!("{one}{other}").into())
            }
            (List, Self::Add, List) => {
                charge_bytes(state, (one.len().unwrap_or(0) + other.len().unwrap_or(0)) * ITEM_BYTES)?;
                Ok(one.try_iter()?.chain(other.try_iter()?).collect())
            }
            // Nobody who writes `payload.price * 100` wants a hundred copies of "5.00".
            (Text | List, Self::Multiply, Number) if !is_numeric(state, one)? => repeat(state, one, other),
            (Number, Self::Multiply, Text | List) if !is_numeric(state, other)? => repeat(state, other, one),
            (Null, ..) | (.., Null) => Err(null_operand()),
            (Text, ..) | (.., Text) => Err(text_operand()),
            (one, _, other) => Err(invalid(format!("`{}` cannot take {one} and {other}", self.sign()))),
        }
    }

    fn of_numbers(self, one: &Value, other: &Value) -> Result<Value, Error> {
        if matches!(self, Self::Divide | Self::FloorDivide | Self::Remainder) && !other.is_true() {
            return Err(invalid("nothing can be divided by zero"));
        }
        let is_whole = |value: &Value| value.is_integer() || Kind::of(value) == Kind::Boolean;
        if self != Self::Divide && is_whole(one) && is_whole(other) {
            let exact =
                Scaled::of(one).zip(Scaled::of(other)).and_then(|(one, other)| self.exactly(one, other));
            return exact.map(|exact| exact.units.into()).ok_or_else(decimal::too_large);
        }
        let exact = Scaled::of(one).zip(Scaled::of(other)).and_then(|(one, other)| match self {
            Self::Divide => one.align(other).map(|(one, other, _)| (one as f64 / other as f64).into()),
            _ => self.exactly(one, other)?.value(),
        });
        exact.map_or_else(|| self.roughly(decimal::double(one), decimal::double(other)), Ok)
    }

    /// `None` if the result has too many digits.
    fn exactly(self, one: Scaled, other: Scaled) -> Option<Scaled> {
        if self == Self::Multiply {
            return Some(Scaled {
                units: one.units.checked_mul(other.units)?,
                places: one.places + other.places,
            });
        }
        let (one, other, places) = one.align(other)?;
        // The quotient is rounded down, so the remainder has the sign of the divisor.
        let floor =
            || Some(one.checked_div(other)? - i128::from(one % other != 0 && (one < 0) != (other < 0)));
        Some(match self {
            Self::Add => Scaled { units: one.checked_add(other)?, places },
            Self::Subtract => Scaled { units: one.checked_sub(other)?, places },
            Self::Remainder => Scaled { units: one.checked_sub(floor()?.checked_mul(other)?)?, places },
            _ => Scaled { units: floor()?, places: 0 },
        })
    }

    fn roughly(self, one: f64, other: f64) -> Result<Value, Error> {
        let result = match self {
            Self::Add => one + other,
            Self::Subtract => one - other,
            Self::Multiply => one * other,
            Self::Divide => one / other,
            // These depend on the very digits that a double has lost.
            _ if one.abs() >= decimal::EXACT_DOUBLES => f64::NAN,
            Self::FloorDivide => (one / other).floor(),
            Self::Remainder => one - (one / other).floor() * other,
        };
        if result.is_finite() { Ok(result.into()) } else { Err(decimal::too_large()) }
    }
}

/// `units`, with a decimal point before the last `places` digits.
#[derive(Clone, Copy)]
struct Scaled {
    units: i128,
    places: u32,
}

impl Scaled {
    /// `None` if it has too many digits, or has been rounded.
    fn of(number: &Value) -> Option<Self> {
        if number.is_integer() || Kind::of(number) == Kind::Boolean {
            return Some(Self { units: number.clone().try_into().ok()?, places: 0 });
        }
        // Most numbers are amounts of money, whose digits a double gives quickly.
        let (double, is_short) =
            (decimal::double(number), Decimal::of(number).is_none_or(|it| it.text.len() <= DOUBLE_DIGITS));
        let cents = (double * 100.0).round();
        if is_short && (1.0..1e15).contains(&cents.abs()) && cents / 100.0 == double {
            return Some(Self { units: cents as i128, places: 2 });
        }
        let exact = Exact::of(number).ok()?;
        let (units, places) = exact.scaled()?;
        (Decimal::of(number).is_some() || exact.precision() <= DOUBLE_DIGITS)
            .then_some(Self { units, places })
    }

    /// The units of both, at the same number of places.
    fn align(self, other: Self) -> Option<(i128, i128, u32)> {
        let places = self.places.max(other.places);
        let units = |it: Self| it.units.checked_mul(10_i128.checked_pow(places - it.places)?);
        Some((units(self)?, units(other)?, places))
    }

    /// A double, if one can hold its digits.
    fn value(self) -> Option<Value> {
        let (size, one) = (self.units.unsigned_abs(), 10_u128.checked_pow(self.places)?);
        if size.max(one) < 10_u128.pow(f64::DIGITS) {
            return Some((self.units as f64 / one as f64).into());
        }
        let (sign, places) = (if self.units < 0 { "-" } else { "" }, self.places as usize);
        Decimal::parse(&format!("{sign}{}.{:0places$}", size / one, size % one))
    }
}

pub(super) fn null_operand() -> Error {
    invalid("null cannot be computed with; test for it first with `is not none`")
}

fn text_operand() -> Error {
    invalid("text is not a number; convert it with `| float` or `| int`, or join it with `~`")
}

pub(super) fn require_number(value: &Value) -> Result<(), Error> {
    match Kind::of(value) {
        Kind::Number => Ok(()),
        Kind::Null => Err(null_operand()),
        Kind::Text => Err(text_operand()),
        kind => Err(invalid(format!("{kind} is not a number"))),
    }
}

/// Whether it is a text that spells a number.
fn is_numeric(state: &State<'_, '_>, value: &Value) -> Result<bool, Error> {
    charge_text(state, value.as_str().map_or(0, str::len))?;
    Ok(value.as_str().and_then(Decimal::parse).is_some())
}

pub(super) fn repeat(state: &mut State<'_, '_>, value: &Value, times: &Value) -> Result<Value, Error> {
    require_defined(state, times)?;
    charge(state, times)?;
    let times =
        i128::try_from(decimal::native(times)?).map_err(|_| invalid("only a whole number can repeat"))?;
    let times = usize::try_from(times.max(0)).unwrap_or(usize::MAX);
    let Some(text) = value.as_str() else {
        let items = Vec::from_iter(value.try_iter()?);
        let length = items.len().saturating_mul(times);
        charge_bytes(state, length.max(items.len()).saturating_mul(ITEM_BYTES))?;
        return Ok(items.into_iter().cycle().take(length).collect());
    };
    charge_text(state, text.len().saturating_mul(times))?;
    Ok(text.repeat(times).into())
}
