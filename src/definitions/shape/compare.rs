//! Comparisons that fail where MiniJinja's own would compare types, and so call any text greater than any number.

use std::cmp::Ordering;

use minijinja::{Error, ErrorKind, State, Value};

use super::limits::charge;
use super::values::{Kind, fields, invalid, require_defined};
use super::{decimal, time};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Comparison {
    Equal,
    Unequal,
    /// Equal and of one kind, so that `1` is not `true`.
    Same,
    Less,
    AtMost,
    Greater,
    AtLeast,
    In,
}

/// The tests that compare. Operators are compiled to these too.
pub(super) const COMPARISONS: [(&str, Comparison); 17] = [
    ("==", Comparison::Equal),
    ("eq", Comparison::Equal),
    ("equalto", Comparison::Equal),
    ("!=", Comparison::Unequal),
    ("ne", Comparison::Unequal),
    ("sameas", Comparison::Same),
    ("<", Comparison::Less),
    ("lt", Comparison::Less),
    ("lessthan", Comparison::Less),
    ("<=", Comparison::AtMost),
    ("le", Comparison::AtMost),
    (">", Comparison::Greater),
    ("gt", Comparison::Greater),
    ("greaterthan", Comparison::Greater),
    (">=", Comparison::AtLeast),
    ("ge", Comparison::AtLeast),
    ("in", Comparison::In),
];

impl Comparison {
    pub fn named(name: &str) -> Option<Self> {
        COMPARISONS.iter().find(|(own, _)| *own == name).map(|(_, comparison)| *comparison)
    }

    pub fn test(self, state: &mut State<'_, '_>, one: &Value, other: &Value) -> Result<bool, Error> {
        require_defined(state, one)?;
        require_defined(state, other)?;
        charge(state, one)?;
        // A key is looked up without reading the object.
        if self != Self::In || Kind::of(other) != Kind::Object {
            charge(state, other)?;
        }
        Ok(match self {
            Self::Equal => equal(one, other)?,
            Self::Unequal => !equal(one, other)?,
            Self::Same => equal(one, other)? && Kind::of(one) == Kind::of(other),
            Self::Less => order(one, other)?.is_lt(),
            Self::AtMost => order(one, other)?.is_le(),
            Self::Greater => order(one, other)?.is_gt(),
            Self::AtLeast => order(one, other)?.is_ge(),
            Self::In => contains(other, one)?,
        })
    }

    /// Says why values of these kinds cannot be compared so, and what to write instead.
    pub fn check(self, one: Kind, other: Kind) -> Result<(), String> {
        use Kind::{Boolean, List, Missing, Null, Number, Object, Text, Time};

        let is_equality = matches!(self, Self::Equal | Self::Unequal | Self::Same);
        match (one, other) {
            (Text | Time, Text | Time) | (_, List) if self == Self::In => Ok(()),
            (Null | Boolean | Number | Text | Time, Object) if self == Self::In => Ok(()),
            (Number, Text) if self == Self::In => Err(mismatch(one, other)),
            _ if self == Self::In => Err(format!("{one} cannot be looked for in {other}")),
            (Null | Missing, _) | (_, Null | Missing) | (Boolean, Number) | (Number, Boolean)
                if is_equality =>
            {
                Ok(())
            }
            (Null, _) | (_, Null) => {
                Err("null has no order; test for it first with `is not none`, or use `| default(0, true)`"
                    .into())
            }
            (kind @ (List | Object), _) | (_, kind @ (List | Object)) if !is_equality => Err(format!(
                "{kind} has no order; compare its `| length`, or a value in it, after `| float` if that is text"
            )),
            (Time, Text) | (Text, Time) => Ok(()),
            _ if one == other && one != Missing => Ok(()),
            _ => Err(mismatch(one, other)),
        }
    }
}

fn mismatch(one: Kind, other: Kind) -> String {
    let hint = match (one, other) {
        (Kind::Text, Kind::Number) | (Kind::Number, Kind::Text) => {
            "convert the text with `| float` or `| int`, or the number with `| string`"
        }
        (Kind::Time, _) | (_, Kind::Time) => time::HOW_TO_WRITE,
        _ => "test the type first, as in `is string` or `is boolean`",
    };
    format!("{one} cannot be compared with {other}; {hint}")
}

fn equal(one: &Value, other: &Value) -> Result<bool, Error> {
    let kinds = (Kind::of(one), Kind::of(other));
    Comparison::Equal.check(kinds.0, kinds.1).map_err(invalid)?;
    match kinds {
        (Kind::Number, Kind::Number) => Ok(decimal::order(one, other)?.is_eq()),
        (Kind::Time, Kind::Time | Kind::Text) | (Kind::Text, Kind::Time) => Ok(order(one, other)?.is_eq()),
        (Kind::List, Kind::List) | (Kind::Object, Kind::Object) if one.len() != other.len() => Ok(false),
        (Kind::List, Kind::List) => all_equal(one.try_iter()?.zip(other.try_iter()?)),
        (Kind::Object, Kind::Object) => {
            all_equal(fields(one).map(|(name, value)| (value, other.get_item(&name).unwrap_or_default())))
        }
        (Kind::Boolean, Kind::Number) | (Kind::Number, Kind::Boolean) => {
            Ok(decimal::native(one)? == decimal::native(other)?)
        }
        _ => Ok(one == other),
    }
}

fn all_equal(pairs: impl Iterator<Item = (Value, Value)>) -> Result<bool, Error> {
    pairs
        .map(|(one, other)| equal(&one, &other))
        .find(|is_equal| !matches!(is_equal, Ok(true)))
        .unwrap_or(Ok(true))
}

fn order(one: &Value, other: &Value) -> Result<Ordering, Error> {
    let kinds = (Kind::of(one), Kind::of(other));
    Comparison::Less.check(kinds.0, kinds.1).map_err(invalid)?;
    match kinds {
        (Kind::Number, _) => decimal::order(one, other),
        (Kind::Time, _) | (_, Kind::Time) => Ok(time::instant(one)?.cmp(&time::instant(other)?)),
        _ => Ok(one.cmp(other)),
    }
}

/// `container[key]`. "There is none" is right only if the key is of the kind that the container has.
pub(super) fn look_up(container: &Value, key: &Value) -> Result<Value, Error> {
    let key = decimal::native(&time::as_text(key))?;
    let found = container.get_item(&key)?;
    let usual = match Kind::of(container) {
        _ if !found.is_undefined() => return Ok(found),
        Kind::List => Kind::Number,
        Kind::Object => container.try_iter()?.next().map_or(Kind::Null, |key| Kind::of(&key)),
        _ => Kind::Null,
    };
    let why = |why| invalid(format!("the key is of another kind than those it is looked for in: {why}"));
    Comparison::Equal.check(Kind::of(&key), usual).map(|()| found).map_err(why)
}

fn contains(container: &Value, wanted: &Value) -> Result<bool, Error> {
    Comparison::In.check(Kind::of(wanted), Kind::of(container)).map_err(invalid)?;
    if let (Some(text), Some(part)) = (time::as_text(container).as_str(), time::as_text(wanted).as_str()) {
        return Ok(text.contains(part));
    }
    if Kind::of(container) == Kind::Object {
        return Ok(!look_up(container, wanted)?.is_undefined());
    }
    // A match is right whatever else the list holds. "No" is right only if every item could be compared.
    let mut answer = Ok(false);
    for item in container.try_iter()? {
        match equal(&item, wanted) {
            Ok(true) => return Ok(true),
            Ok(false) if item.is_undefined() => answer = Err(ErrorKind::UndefinedError.into()),
            Ok(false) => {}
            Err(error) => answer = Err(error),
        }
    }
    answer
}
