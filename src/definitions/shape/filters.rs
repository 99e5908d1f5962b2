//! The `| filters` that a source may use. MiniJinja does most of the work, once the arguments are paid for and converted.

use minijinja::value::{Kwargs, Rest, ValueKind, ValueOrKwargs, from_args};
use minijinja::{Error, ErrorKind, State, Value};
use serde::de::IgnoredAny;

use super::arithmetic::Operator;
use super::decimal::{self, Decimal, Exact};
use super::limits::{ITEM_BYTES, charge, charge_bytes};
use super::values::{Kind, fields, follow, invalid, require_defined};
use super::{output, sort};

/// The name under which [`apply`] is a filter.
pub(super) const APPLY: &str = "<apply>";
/// These take any value as it is, and do not read into it.
pub(super) const SHALLOW: [&str; 7] = ["bool", "count", "d", "default", "first", "last", "length"];
/// These go through [`apply`]. There is no `safe` or `escape`, which would let an event's text pass as markup.
#[rustfmt::skip]
pub(super) const DEEP: [&str; 38] = [
    "abs", "attr", "batch", "capitalize", "chain", "dictsort", "float", "format", "groupby", "indent", "int", "items", "join",
    "lines", "list", "lower", "map", "max", "min", "reject", "rejectattr", "replace", "reverse", "round", "select",
    "selectattr", "slice", "sort", "split", "string", "sum", "title", "tojson", "trim", "unique", "upper", "urlencode",
    "zip",
];

/// `value | apply(name, ...)` stands for `value | name(...)`.
pub(super) fn apply(state: &mut State<'_, '_>, args: Rest<ValueOrKwargs>) -> Result<Value, Error> {
    let mut args = args.into_values();
    let name = if args.len() > 1 { args.remove(1) } else { Value::UNDEFINED };
    match name.as_str().unwrap_or_default() {
        name if SHALLOW.contains(&name) => state.apply_filter(name, &args),
        // It reads no item, and MiniJinja charges for each that it copies.
        "list" => require_defined(state, &args[0]).and_then(|()| state.apply_filter("list", &args)),
        name if is_known(name) => {
            require_defined(state, &args[0])?;
            pay(state, name, &args[0], &args[1..])?;
            let result = run(state, name, args)?;
            collected(state, result)
        }
        _ => Err(ErrorKind::UnknownFilter.into()),
    }
}

pub(super) fn is_known(name: &str) -> bool {
    SHALLOW.contains(&name) || DEEP.contains(&name)
}

/// Pays for reading the arguments, and for what the filter may do or make beyond that.
fn pay(state: &State<'_, '_>, name: &str, subject: &Value, rest: &[Value]) -> Result<(), Error> {
    charge(state, subject)?;
    let other_bytes = rest.iter().map(|value| charge(state, value)).sum::<Result<usize, _>>()?;
    let (text, first) = (subject.as_str().unwrap_or_default(), rest.first());
    let (count, bytes_each) = match (name, first.and_then(Value::as_str)) {
        ("split", Some(separator)) => (text.matches(separator).count(), ITEM_BYTES),
        ("split" | "lines", _) => (text.matches(char::is_whitespace).count(), ITEM_BYTES),
        ("batch", _) => (first.and_then(Value::as_usize).unwrap_or(0), ITEM_BYTES),
        // `%(name)s` may be written many times.
        ("format", _) => (text.matches("%(").count(), other_bytes),
        ("replace" | "tojson", _) => (0, 0),
        ("trim", _) => (text.len(), other_bytes / 16),
        // The others may read their arguments again for each item.
        _ if other_bytes > ITEM_BYTES => (subject.len().unwrap_or(0), other_bytes),
        _ => (0, 0),
    };
    charge_bytes(state, count.saturating_mul(bytes_each))
}

fn run(state: &mut State<'_, '_>, name: &str, mut args: Vec<Value>) -> Result<Value, Error> {
    let (subject, rest) = args.split_first_mut().expect("it has a subject");
    match name {
        "sort" | "min" | "max" | "unique" | "dictsort" | "groupby" => {
            return sort::apply(state, name, subject, rest);
        }
        "int" | "float" => return convert(state, name, args),
        "sum" => return sum(state, subject, rest),
        "join" => return join(state, subject, rest),
        "attr" => return item(state, subject, from_args::<(&Value,)>(rest)?.0),
        "chain" => {
            let chain = state.apply_filter(name, &args)?;
            let is_object = Kind::of(&chain) == Kind::Object;
            return Ok(if is_object { Value::from_pairs(fields(&chain)) } else { list(state, &chain)? });
        }
        "map" if rest.first().is_some_and(|first| !first.is_kwargs()) => args.insert(1, APPLY.into()),
        "abs"
            if rest.is_empty()
                && let Some(number) = Decimal::of(subject) =>
        {
            return Ok(Decimal::parse(number.text.trim_start_matches('-')).unwrap_or_default());
        }
        "abs" | "round" => *subject = decimal::native(subject)?,
        // It leaves out the fields that are null.
        "urlencode" if Kind::of(subject) == Kind::Object => {
            let present = fields(subject).filter(|(_, value)| !value.is_none());
            let texts = present.map(|(name, value)| Ok((name, text(state, &value)?)));
            *subject = Value::from_pairs(texts.collect::<Result<Vec<_>, Error>>()?);
        }
        "format" => {
            for value in rest {
                *value = formattable(state, value, true)?;
            }
        }
        "capitalize" | "indent" | "lower" | "replace" | "string" | "title" | "trim" | "upper"
        | "urlencode" => {
            *subject = text(state, subject)?;
            if name == "replace" && rest.first().is_some_and(Value::is_none) {
                return Err(invalid("null cannot be looked for in text"));
            }
            for value in rest.iter_mut().take(2).filter(|value| name == "replace" && !value.is_kwargs()) {
                *value = text(state, value)?;
            }
        }
        _ => {}
    }
    state.apply_filter(name, &args)
}

/// Makes a value fit to be turned into text by MiniJinja, which would write null as `None`, also inside a list.
pub(super) fn text(state: &mut State<'_, '_>, value: &Value) -> Result<Value, Error> {
    require_defined(state, value)?;
    match Kind::of(value) {
        Kind::Null => Ok("".into()),
        Kind::List | Kind::Object => output::json(state, value).map(Value::from),
        _ => Ok(value.clone()),
    }
}

/// `container[key]`
pub(super) fn item(state: &mut State<'_, '_>, container: &Value, key: &Value) -> Result<Value, Error> {
    if Kind::of(key).is_container() {
        return Err(invalid(format!("{} cannot be a key", Kind::of(key))));
    }
    charge(state, key)?;
    collected(state, container.clone())?.get_item(&decimal::native(key)?)
}

/// MiniJinja makes some lists only as they are read, and so hides their cost from whoever reads them.
pub(super) fn collected(state: &State<'_, '_>, value: Value) -> Result<Value, Error> {
    if value.kind() == ValueKind::Iterable { list(state, &value) } else { Ok(value) }
}

fn list(state: &State<'_, '_>, items: &Value) -> Result<Value, Error> {
    let paid = |item: Value| match item.kind() {
        ValueKind::Invalid => Err(invalid("only lists, objects and text have items")),
        _ => state.consume_fuel(1).map(|()| item),
    };
    items.try_iter()?.map(paid).collect::<Result<Vec<_>, _>>().map(Value::from)
}

/// `%(name)s` takes the fields of an object, so an outermost object stays one.
fn formattable(state: &mut State<'_, '_>, value: &Value, is_outermost: bool) -> Result<Value, Error> {
    if !is_outermost || Kind::of(value) != Kind::Object {
        return text(state, &decimal::native(value)?);
    }
    let fields = fields(value).map(|(name, value)| Ok((name, formattable(state, &value, false)?)));
    Ok(Value::from_pairs(fields.collect::<Result<Vec<_>, Error>>()?))
}

/// `int` and `float`. MiniJinja would make 0 of null, and round a long number.
fn convert(state: &mut State<'_, '_>, name: &str, mut args: Vec<Value>) -> Result<Value, Error> {
    let text = args[0].as_str().unwrap_or_default();
    let is_nan = text.contains(['n', 'N']) && text.parse::<f64>().is_ok();
    if args[0].is_none() || is_nan {
        if args.len() == 1 {
            return Err(invalid(format!(
                "null and NaN are not numbers; give a default, as in `| {name}(0)`"
            )));
        }
        args[0] = "".into();
    } else if let Some(number) = Decimal::parse(text) {
        // With a base, `1e5` is another number. A double that is not rounded is written more briefly.
        let is_needed = match name {
            "int" => args.len() == 1 || text.contains('.'),
            _ => decimal::is_rounded(&number) && serde_json::from_str::<IgnoredAny>(text).is_ok(),
        };
        if is_needed {
            args[0] = number;
        }
    }
    match name {
        "int" if Kind::of(&args[0]) == Kind::Number && !args[0].is_integer() => {
            Exact::of(&args[0])?.whole().map(Value::from)
        }
        "float" if Decimal::of(&args[0]).is_some() => Ok(args.swap_remove(0)),
        _ if args.len() == 1 && args[0].as_str().is_some_and(|text| text.parse::<f64>().is_err()) => {
            let why = || invalid(format!("the text is not a number; give a default, as in `| {name}(0)`"));
            state.apply_filter(name, &args).map_err(|_| why())
        }
        _ => state.apply_filter(name, &args),
    }
}

/// The items of a list, or one field of each.
fn column(list: &Value, attribute: Option<&str>) -> Result<impl Iterator<Item = Value>, Error> {
    Ok(list.try_iter()?.map(move |item| attribute.map_or(item.clone(), |path| follow(&item, path))))
}

fn join(state: &mut State<'_, '_>, list: &Value, args: &[Value]) -> Result<Value, Error> {
    let (joiner, attribute, options): (Option<Value>, Option<&str>, Kwargs) = from_args(args)?;
    let (joiner, attribute) = (joiner.or(options.get("d")?), attribute.or(options.get("attribute")?));
    options.assert_all_used()?;
    charge_bytes(state, list.len().unwrap_or(0) * ITEM_BYTES)?;
    let texts = column(list, attribute)?.map(|item| text(state, &item)).collect::<Result<Vec<_>, _>>()?;
    let joiner = text(state, &joiner.unwrap_or("".into()))?;
    state.apply_filter("join", &[texts.into(), joiner])
}

fn sum(state: &mut State<'_, '_>, list: &Value, args: &[Value]) -> Result<Value, Error> {
    let (attribute, start, options): (Option<&str>, Option<Value>, Kwargs) = from_args(args)?;
    let (attribute, start) = (attribute.or(options.get("attribute")?), start.or(options.get("start")?));
    options.assert_all_used()?;
    charge_bytes(state, list.len().unwrap_or(0) * ITEM_BYTES)?;
    let mut terms = column(list, attribute)?;
    // Adding lists one by one would copy the first of them again for each.
    let Some(start) = start.clone().filter(|start| Kind::of(start) == Kind::List) else {
        return terms
            .try_fold(start.unwrap_or(0.into()), |sum, term| Operator::Add.apply(state, &sum, &term));
    };
    let mut items = Vec::from_iter(start.try_iter()?);
    for term in terms {
        match Kind::of(&term) {
            Kind::List => items.extend(term.try_iter()?),
            kind => return Err(invalid(format!("{kind} cannot be added to a list"))),
        }
    }
    Ok(items.into())
}
