//! What a person says the columns hold.

use std::collections::{BTreeMap, HashMap};
use std::str::FromStr;

use crate::apps::hr::model::{RosterColumn, RosterField};
use crate::table::{Row, bare_name, column_index};

/// The field of each column that was decided on, by its index. `None` is a column that is not to be used.
#[derive(Clone, Debug, Default)]
pub(crate) struct Mapping(pub(super) BTreeMap<usize, Option<RosterField>>);

impl Mapping {
    /// Takes pairs of a column's letter and a field's name. An empty name or `none` leaves the column out.
    pub(crate) fn from_pairs<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> Result<Self, String> {
        let choice = |(letter, field): (&str, &str)| -> Result<(usize, Option<RosterField>), String> {
            let index =
                column_index(letter.trim()).ok_or_else(|| format!("{letter:?} is no column's letter"))?;
            let field = Some(field.trim()).filter(|field| !matches!(*field, "" | "none"));
            Ok((index, field.map(str::parse).transpose()?))
        };
        pairs.map(choice).collect::<Result<_, _>>().map(Self)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn uses(&self, field: RosterField) -> bool {
        self.0.values().any(|other| *other == Some(field))
    }

    /// This mapping, and whatever `older` says about other columns and other fields.
    pub(super) fn over(&self, mut older: Self) -> Self {
        older.0.retain(|_, field| field.is_none_or(|field| !self.uses(field)));
        older.0.extend(&self.0);
        older
    }

    /// The first of the remembered mappings whose used columns are all in this header, wherever they now are.
    pub(super) fn recall(remembered: &[Vec<RosterColumn>], header: &Row) -> Self {
        if remembered.is_empty() {
            return Self::default();
        }
        let indexes: HashMap<_, _> = keyed(header.short_texts()).collect();
        let fit = |columns: &Vec<RosterColumn>| {
            let mut mapping = BTreeMap::new();
            for (key, field) in keyed(columns.iter().map(|column| (column.field, column.heading.as_str()))) {
                match indexes.get(&key) {
                    Some(index) => _ = mapping.insert(*index, field),
                    None if field.is_some() => return None,
                    None => {}
                }
            }
            Some(Self(mapping))
        };
        remembered.iter().find_map(fit).unwrap_or_default()
    }
}

/// A column is known by its heading, and by how many of that name come before it.
fn keyed<'a, T>(columns: impl Iterator<Item = (T, &'a str)>) -> impl Iterator<Item = ((String, usize), T)> {
    let mut seen = HashMap::<String, usize>::new();
    columns.map(move |(value, heading)| {
        let name =
            Some(bare_name(heading)).filter(|bare| !bare.is_empty()).unwrap_or_else(|| heading.to_owned());
        let count = seen.entry(name.clone()).or_default();
        *count += 1;
        ((name, *count), value)
    })
}

/// Reads `A:employee_no,C:name,F:none`.
impl FromStr for Mapping {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let pairs: Option<Vec<_>> = text.split(',').map(|pair| pair.split_once(':')).collect();
        Self::from_pairs(pairs.ok_or("write it like A:employee_no,C:name,F:none")?.into_iter())
    }
}
