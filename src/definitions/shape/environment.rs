//! What a compiled source calls: tests, functions, and the filters that [`rewrite`](super::rewrite) puts around operands.

use std::sync::LazyLock;

use minijinja::value::Kwargs;
use minijinja::{Environment, Error, State, UndefinedBehavior, Value, functions, tests};

use super::arithmetic::{self, Operator, null_operand, require_number};
use super::compare::COMPARISONS;
use super::decimal::{self, Decimal};
use super::limits::{FUEL, charge, check_length};
use super::sort::Key;
use super::values::{Kind, invalid, require_defined};
use super::{filters, output, time};

/// Around each side of `~`.
pub(super) const TEXT: &str = "<text>";
/// Around the operands of `**`, and around a slice and what it is taken from.
pub(super) const OPERAND: &str = "<operand>";
/// In place of `*` beside a text in quotes.
pub(super) const REPEAT: &str = "<repeat>";
/// Around the bounds of a slice or a range.
pub(super) const BOUND: &str = "<bound>";
/// Around each key in `{key: value}`.
pub(super) const KEY: &str = "<key>";
/// In place of `container[key]`.
pub(super) const ITEM: &str = "<item>";
/// Around what `loop.changed` compares.
pub(super) const IDENTITY: &str = "<identity>";
/// Around what `{{ }}` writes.
pub(super) const WRITE: &str = "<write>";

pub(super) static BASE: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut base = Environment::new();
    // A missing field may be tested for. Comparing or writing one is an error, which a silent "no" would hide.
    base.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    base.set_fuel(Some(FUEL));
    base.set_debug(true);
    // A source could otherwise reach these through a variable of that name whose `set` is skipped.
    ["debug", "namespace"].into_iter().for_each(|name| base.remove_global(name));
    base.add_function("dict", dict);
    base.add_filter("tojson", output::to_json);
    base.add_filter(filters::APPLY, filters::apply);
    base.add_filter(TEXT, filters::text);
    base.add_filter(ITEM, filters::item);
    base.add_filter(OPERAND, operand);
    base.add_filter(REPEAT, arithmetic::repeat);
    base.add_filter(BOUND, bound);
    base.add_filter(KEY, key);
    base.add_filter(IDENTITY, identity);
    base.add_filter(WRITE, write);
    for operator in Operator::ALL {
        base.add_filter(operator.sign(), move |state: &mut State<'_, '_>, one: &Value, other: &Value| {
            operator.apply(state, one, other)
        });
    }
    add_tests(&mut base);
    base
});

fn add_tests(base: &mut Environment<'static>) {
    for (name, comparison) in COMPARISONS {
        base.add_test(name, move |state: &mut State<'_, '_>, one: &Value, other: &Value| {
            comparison.test(state, one, other)
        });
    }
    base.add_test("number", |value: &Value| tests::is_number(value) || Decimal::of(value).is_some());
    base.add_test("float", |value: &Value| tests::is_float(value) || Decimal::of(value).is_some());
    base.add_test("string", |value: &Value| matches!(Kind::of(value), Kind::Text | Kind::Time));
    base.add_test("iterable", |value: &Value| value.as_str().is_some() || tests::is_iterable(value));
    base.add_test("odd", |state: &mut State<'_, '_>, value: &Value| number(state, value).map(tests::is_odd));
    base.add_test("even", |state: &mut State<'_, '_>, value: &Value| {
        number(state, value).map(tests::is_even)
    });
    base.add_test("divisibleby", |state: &mut State<'_, '_>, value: &Value, divisor: &Value| {
        let (value, divisor) = (number(state, value)?, number(state, divisor)?);
        Operator::Remainder.apply(state, &value, &divisor).map(|remainder| !remainder.is_true())
    });
    for (name, test) in [("lower", tests::is_lower as fn(&Value) -> bool), ("upper", tests::is_upper)] {
        base.add_test(name, move |state: &mut State<'_, '_>, value: &Value| {
            charge(state, value).map(|_| test(value))
        });
    }
    for (name, is_start) in [("startingwith", true), ("endingwith", false)] {
        base.add_test(name, move |state: &mut State<'_, '_>, value: &Value, part: &Value| {
            // An event need not have a key, and then that starts with nothing.
            if value.is_none() {
                return Ok(false);
            }
            let mut read = |value| scalar(state, value).map(|value| filters::spell(&value).to_string());
            let (text, part) = (read(value)?, read(part)?);
            Ok::<_, Error>(if is_start { text.starts_with(&part) } else { text.ends_with(&part) })
        });
    }
    // These would only tell of the names above.
    ["filter", "test"].into_iter().for_each(|name| base.remove_test(name));
}

fn number(state: &mut State<'_, '_>, value: &Value) -> Result<Value, Error> {
    require_defined(state, value)?;
    require_number(value)?;
    operand(state, value)
}

fn operand(state: &mut State<'_, '_>, value: &Value) -> Result<Value, Error> {
    require_defined(state, value)?;
    match Kind::of(value) {
        Kind::Null => Err(null_operand()),
        Kind::Number => charge(state, value).and_then(|_| decimal::native(value)),
        Kind::Text => check_length(state, value.as_str().map_or(0, str::len)).map(|()| value.clone()),
        _ => filters::collected(state, time::as_text(value)),
    }
}

/// MiniJinja's own sums overflow near the ends of 64 bits.
fn bound(state: &mut State<'_, '_>, value: &Value) -> Result<Value, Error> {
    if value.is_none() {
        return Ok(value.clone());
    }
    let bound = i64::try_from(operand(state, value)?)?;
    if bound.unsigned_abs() < 1 << 60 { Ok(bound.into()) } else { Err(invalid("the number is too large")) }
}

fn key(state: &mut State<'_, '_>, value: &Value) -> Result<Value, Error> {
    decimal::native(&scalar(state, value)?)
}

fn scalar(state: &mut State<'_, '_>, value: &Value) -> Result<Value, Error> {
    require_defined(state, value)?;
    match Kind::of(value) {
        kind @ (Kind::Null | Kind::List | Kind::Object) => {
            Err(invalid(format!("{kind} cannot stand for text here")))
        }
        _ => charge(state, value).map(|_| time::as_text(value)),
    }
}

fn identity(state: &mut State<'_, '_>, value: &Value) -> Result<String, Error> {
    charge(state, value)?;
    Ok(format!("{:?}", Key::of(value)?))
}

/// MiniJinja would charge far more for writing a list or an object than that costs here.
fn write(state: &mut State<'_, '_>, value: Value) -> Result<Value, Error> {
    state.format(value).map(Value::from_safe_string)
}

fn dict(state: &State<'_, '_>, base: Option<Value>, more: Kwargs) -> Result<Value, Error> {
    base.iter().try_for_each(|base| charge(state, base).map(drop))?;
    functions::dict(base, more)
}
