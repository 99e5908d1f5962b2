//! The filters `int`, `float` and `round`. MiniJinja's own go through a double, and make 0 of null.

use std::num::IntErrorKind;

use minijinja::value::{Kwargs, from_args};
use minijinja::{Error, Value};

use super::arithmetic::require_number;
use super::decimal::{Decimal, Exact, Rounding, too_large};
use super::values::{Kind, invalid};

pub(super) fn int(value: &Value, args: &[Value]) -> Result<Value, Error> {
    let (default, base, options): (Option<Value>, Option<u32>, Kwargs) = from_args(args)?;
    let (default, base) = (default.or(options.get("default")?), base.or(options.get("base")?));
    options.assert_all_used()?;
    let whole = match (value.as_str(), base) {
        (Some(text), Some(base)) if base != 10 => in_base(text, base)?,
        _ if value.is_integer() => return Ok(value.clone()),
        _ => exact(value).map(|exact| exact.whole()).transpose()?,
    };
    whole.map(Value::from).or(default).ok_or_else(|| no_number(value, "int"))
}

pub(super) fn float(value: &Value, args: &[Value]) -> Result<Value, Error> {
    let (default, options): (Option<Value>, Kwargs) = from_args(args)?;
    let default = default.or(options.get("default")?);
    options.assert_all_used()?;
    if Kind::of(value) == Kind::Number && !value.is_integer() {
        return Ok(value.clone());
    }
    exact(value).map(|exact| exact.fraction()).or(default).ok_or_else(|| no_number(value, "float"))
}

pub(super) fn round(value: &Value, args: &[Value]) -> Result<Value, Error> {
    let (places, method, options): (Option<i32>, Option<&str>, Kwargs) = from_args(args)?;
    let (places, method) = (places.or(options.get("precision")?), method.or(options.get("method")?));
    options.assert_all_used()?;
    let rounding = match method {
        None | Some("common") => Rounding::Nearest,
        Some("floor") => Rounding::Floor,
        Some("ceil") => Rounding::Ceil,
        Some(_) => return Err(invalid("the method must be 'common', 'ceil' or 'floor'")),
    };
    require_number(value)?;
    let rounded = Exact::of(value)?.round(places.unwrap_or(0).into(), rounding);
    if value.is_integer() { rounded.whole().map(Value::from) } else { Ok(rounded.fraction()) }
}

/// `None` if it neither is a number nor stands for one.
fn exact(value: &Value) -> Option<Exact> {
    match Kind::of(value) {
        Kind::Number => Exact::of(value).ok(),
        Kind::Boolean => Exact::of(&u8::from(value.is_true()).into()).ok(),
        _ => Exact::of(&Decimal::parse(value.as_str()?)?).ok(),
    }
}

fn in_base(text: &str, base: u32) -> Result<Option<i128>, Error> {
    let prefix = match base {
        2 => "0b",
        8 => "0o",
        16 => "0x",
        3..=36 => "",
        _ => return Err(invalid("the base must be from 2 to 36")),
    };
    let text = text.to_ascii_lowercase();
    let (sign, digits) = text.split_at(usize::from(text.starts_with(['-', '+'])));
    match i128::from_str_radix(&[sign, digits.strip_prefix(prefix).unwrap_or(digits)].concat(), base) {
        Err(error) if matches!(error.kind(), IntErrorKind::PosOverflow | IntErrorKind::NegOverflow) => {
            Err(too_large())
        }
        parsed => Ok(parsed.ok()),
    }
}

fn no_number(value: &Value, filter: &str) -> Error {
    let problem = match Kind::of(value) {
        Kind::Text if value.as_str().is_some_and(|text| text.parse::<f64>().is_err()) => {
            "the text is not a number".to_owned()
        }
        Kind::Null | Kind::Number | Kind::Text => "null, NaN and infinity are not numbers".to_owned(),
        kind => format!("{kind} is not a number"),
    };
    invalid(format!("{problem}; give a default, as in `| {filter}(0)`"))
}
