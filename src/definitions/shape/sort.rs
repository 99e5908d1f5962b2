//! The filters that compare the items of a list with each other, by the rules of [`Comparison`].

use std::collections::BTreeSet;
use std::sync::Arc;

use chrono::{DateTime, Utc};
use minijinja::value::{Enumerator, Kwargs, Object, ObjectRepr, from_args};
use minijinja::{Error, ErrorKind, State, Value};

use super::compare::Comparison;
use super::decimal::Exact;
use super::limits::{ITEM_BYTES, charge, charge_bytes};
use super::time;
use super::values::{Kind, fields, follow, invalid};

/// A value in a form that can be sorted. Two are equal if their values are.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Key {
    Null,
    Boolean(bool),
    Number(Exact),
    Text(String),
    Time(DateTime<Utc>),
    List(Vec<Key>),
    /// Its fields, sorted.
    Object(Vec<(Key, Key)>),
}

impl Key {
    /// The value must have been paid for.
    pub fn of(value: &Value) -> Result<Self, Error> {
        Ok(match Kind::of(value) {
            Kind::Missing | Kind::Null => Self::Null,
            Kind::Boolean => Self::Boolean(value.is_true()),
            Kind::Number => Self::Number(Exact::of(value)?),
            Kind::Text => Self::Text(value.to_string()),
            Kind::Time => Self::Time(time::instant(value)?),
            Kind::List => {
                let mut keys = Vec::with_capacity(value.len().unwrap_or(0));
                for item in value.try_iter()? {
                    keys.push(Self::of(&item)?);
                }
                Self::List(keys)
            }
            Kind::Object => {
                let keys = fields(value).map(|(name, value)| Ok((Self::of(&name)?, Self::of(&value)?)));
                let mut keys = keys.collect::<Result<Vec<_>, Error>>()?;
                keys.shrink_to_fit();
                keys.sort_unstable();
                Self::Object(keys)
            }
        })
    }
}

/// `name` is `sort`, `min`, `max`, `unique`, `dictsort` or `groupby`. The list must have been paid for.
pub(super) fn apply(state: &State<'_, '_>, name: &str, list: &Value, args: &[Value]) -> Result<Value, Error> {
    let (first, options): (Option<&str>, Kwargs) = from_args(args)?;
    let (items, attribute) = match name {
        "groupby" if first.is_some() => (list.try_iter()?.collect(), first),
        _ if first.is_some() => return Err(ErrorKind::TooManyArguments.into()),
        "dictsort" if Kind::of(list) != Kind::Object => return Err(invalid("dictsort needs an object")),
        "dictsort" => {
            let column = if options.get::<Option<&str>>("by")? == Some("value") { "1" } else { "0" };
            (Vec::from_iter(fields(list).map(Value::from)), Some(column))
        }
        _ => (list.try_iter()?.collect(), options.get("attribute")?),
    };
    let flag = |name| options.get::<Option<bool>>(name).map(|flag| flag == Some(true));
    let is_reversed = name == "max" || name.ends_with("sort") && flag("reverse")?;
    let default = if name == "groupby" { options.get::<Option<Value>>("default")? } else { None };
    let count = attribute.map_or(1, |paths| paths.split(',').count());
    charge_bytes(state, 4 * ITEM_BYTES * items.len().max(1) * count)?;
    let columns = Columns {
        paths: attribute.map_or(vec![None], |paths| paths.split(',').map(|path| Some(path.trim())).collect()),
        comparison: if matches!(name, "unique" | "groupby") { Comparison::Equal } else { Comparison::Less },
        is_case_sensitive: flag("case_sensitive")?,
        default: default.unwrap_or_default(),
    };
    options.assert_all_used()?;

    let mut rows = Vec::from_iter(columns.keys(state, &items)?.into_iter().zip(items));
    if name == "unique" {
        let mut seen = BTreeSet::new();
        return Ok(rows.into_iter().filter_map(|(keys, item)| seen.insert(keys).then_some(item)).collect());
    }
    rows.sort_by(|(one, _), (other, _)| if is_reversed { other.cmp(one) } else { one.cmp(other) });
    Ok(match name {
        "min" | "max" => rows.into_iter().next().map(|(_, item)| item).unwrap_or_default(),
        "groupby" => Value::from_iter(rows.chunk_by(|(one, _), (other, _)| one == other).map(|rows| {
            let list = rows.iter().map(|(_, item)| item.clone()).collect();
            Value::from_object(Group { grouper: columns.value(&rows[0].1, attribute), list })
        })),
        _ => rows.into_iter().map(|(_, item)| item).collect(),
    })
}

/// What items are compared by.
struct Columns<'a> {
    /// `None` is the item itself.
    paths: Vec<Option<&'a str>>,
    comparison: Comparison,
    is_case_sensitive: bool,
    default: Value,
}

impl Columns<'_> {
    fn value(&self, item: &Value, path: Option<&str>) -> Value {
        let value = path.map_or(item.clone(), |path| follow(item, path));
        if value.is_undefined() { self.default.clone() } else { value }
    }

    fn keys(&self, state: &State<'_, '_>, items: &[Value]) -> Result<Vec<Vec<Key>>, Error> {
        let mut rows = Vec::from_iter(items.iter().map(|_| Vec::with_capacity(self.paths.len())));
        for path in &self.paths {
            let values = Vec::from_iter(items.iter().map(|item| self.value(item, *path)));
            let (mut usual, has_time) = (None, values.iter().any(|value| Kind::of(value) == Kind::Time));
            for (value, keys) in values.into_iter().zip(&mut rows) {
                let kind = Kind::of(&value);
                if kind == Kind::Missing {
                    return Err(ErrorKind::UndefinedError.into());
                }
                usual = usual.filter(|usual| *usual != Kind::Null).or(Some(kind));
                self.comparison.check(usual.unwrap_or(kind), kind).map_err(invalid)?;
                charge(state, &value)?;
                keys.push(match Key::of(&value)? {
                    Key::Text(_) if has_time => Key::Time(time::instant(&value)?),
                    Key::Text(text) if !self.is_case_sensitive => Key::Text(text.to_lowercase()),
                    key => key,
                });
            }
        }
        Ok(rows)
    }
}

/// What `groupby` makes a list of: a pair, whose halves also have names.
#[derive(Debug)]
struct Group {
    grouper: Value,
    list: Value,
}

impl Object for Group {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Seq
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        match (key.as_usize(), key.as_str()) {
            (Some(0), _) | (_, Some("grouper")) => Some(self.grouper.clone()),
            (Some(1), _) | (_, Some("list")) => Some(self.list.clone()),
            _ => None,
        }
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Seq(2)
    }
}
