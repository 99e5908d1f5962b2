//! The `| filters` that a source may use. MiniJinja does most of the work, once the arguments are paid for and converted.

use minijinja::value::{Kwargs, Rest, ValueKind, ValueOrKwargs, from_args};
use minijinja::{Error, ErrorKind, State, Value};

use super::arithmetic::Operator;
use super::decimal::Decimal;
use super::limits::{ITEM_BYTES, charge, charge_bytes, check_length};
use super::values::{Kind, fields, follow, invalid, require_defined};
use super::{compare, numbers, output, printf, sort, time};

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
/// These go through the items of a list. They take no text, each byte of which would become an item 32 times its size.
#[rustfmt::skip]
const OF_LISTS: [&str; 16] = [
    "batch", "chain", "groupby", "join", "map", "max", "min", "reject", "rejectattr", "select", "selectattr", "slice", "sort",
    "sum", "unique", "zip",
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
            args[0] = time::as_text(&args[0]);
            refuse_text_as_list(name, &args)?;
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

fn refuse_text_as_list(name: &str, args: &[Value]) -> Result<(), Error> {
    let lists = if matches!(name, "chain" | "zip") { args } else { &args[..1] };
    if OF_LISTS.contains(&name) && lists.iter().any(|list| Kind::of(list) == Kind::Text) {
        return Err(invalid(format!(
            "`{name}` takes a list, not text; make one with `| split(',')` or `| list`"
        )));
    }
    Ok(())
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
        ("slice", _) => (first.and_then(Value::as_usize).unwrap_or(0), 4 * ITEM_BYTES),
        ("format" | "replace" | "tojson", _) => (0, 0),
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
        "int" => return numbers::int(subject, rest),
        "float" => return numbers::float(subject, rest),
        "round" => return numbers::round(subject, rest),
        "format" => return printf::format(state, subject, rest),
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
        // It leaves out the fields that are null.
        "urlencode" if Kind::of(subject) == Kind::Object => {
            let present = fields(subject).filter(|(_, value)| !value.is_none());
            let mut query = String::new();
            for (name, value) in present {
                let mut encode =
                    |value| text(state, value).and_then(|text| state.apply_filter("urlencode", &[text]));
                let separator = if query.is_empty() { "" } else { "&" };
                query.push_str(&format!("{separator}{}={}", encode(&name)?, encode(&value)?));
                check_length(state, query.len())?;
            }
            return Ok(query.into());
        }
        "capitalize" | "indent" | "lower" | "replace" | "string" | "title" | "trim" | "upper"
        | "urlencode" => {
            *subject = text(state, subject)?;
            let texts = match (name, rest.first().is_some_and(Value::is_none)) {
                ("replace", true) => return Err(invalid("null cannot be looked for in text")),
                ("replace", false) => 2,
                ("trim", false) => 1,
                _ => 0,
            };
            for value in rest.iter_mut().take(texts).filter(|value| !value.is_kwargs()) {
                *value = text(state, value)?;
            }
            check_length(state, growth(name, subject.as_str().unwrap_or_default(), rest))?;
        }
        _ => {}
    }
    state.apply_filter(name, &args)
}

/// How many bytes a filter may add to a text, where its arguments decide that.
fn growth(name: &str, text: &str, args: &[Value]) -> usize {
    match (name, args) {
        ("replace", [old, new, ..]) if let (Some(old), Some(new)) = (old.as_str(), new.as_str()) => {
            text.matches(old).count().saturating_mul(new.len().saturating_sub(old.len()))
        }
        ("indent", _) => {
            let named = || args.last()?.get_attr("width").ok()?.as_usize();
            let width = args.first().and_then(Value::as_usize).or_else(named).unwrap_or(4);
            text.split('\n').count().saturating_mul(width)
        }
        _ => 0,
    }
}

/// A value as text. MiniJinja would write `None` and `True`, also inside a list.
pub(super) fn text(state: &mut State<'_, '_>, value: &Value) -> Result<Value, Error> {
    require_defined(state, value)?;
    check_length(state, value.as_str().map_or(0, str::len))?;
    if Kind::of(value).is_container() {
        output::json(state, value).map(Value::from)
    } else {
        Ok(spell(value))
    }
}

/// The same for a value that is neither a list nor an object.
pub(super) fn spell(value: &Value) -> Value {
    match Kind::of(value) {
        Kind::Text => value.clone(),
        Kind::Null => "".into(),
        Kind::Boolean => value.is_true().to_string().into(),
        _ => value.to_string().into(),
    }
}

/// `container[key]`
pub(super) fn item(state: &mut State<'_, '_>, container: &Value, key: &Value) -> Result<Value, Error> {
    if Kind::of(key).is_container() {
        return Err(invalid(format!("{} cannot be a key", Kind::of(key))));
    }
    charge(state, key)?;
    compare::look_up(&collected(state, time::as_text(container))?, key)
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

/// The items of a list, or one field of each.
fn column(list: &Value, attribute: Option<&str>) -> Result<impl Iterator<Item = Value>, Error> {
    Ok(list.try_iter()?.map(move |item| attribute.map_or(item.clone(), |path| follow(&item, path))))
}

fn join(state: &mut State<'_, '_>, list: &Value, args: &[Value]) -> Result<Value, Error> {
    let (joiner, attribute, options): (Option<Value>, Option<&str>, Kwargs) = from_args(args)?;
    let (joiner, attribute) = (joiner.or(options.get("d")?), attribute.or(options.get("attribute")?));
    options.assert_all_used()?;
    charge_bytes(state, list.len().unwrap_or(0) * ITEM_BYTES)?;
    let (joiner, mut joined) = (text(state, &joiner.unwrap_or("".into()))?, String::new());
    for (index, item) in column(list, attribute)?.enumerate() {
        joined.push_str(joiner.as_str().filter(|_| index > 0).unwrap_or_default());
        joined.push_str(text(state, &item)?.as_str().unwrap_or_default());
        check_length(state, joined.len())?;
    }
    Ok(joined.into())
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
