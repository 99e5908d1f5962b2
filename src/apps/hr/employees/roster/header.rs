//! Finds the header among the first rows of a sheet, and decides which column holds what.

use std::collections::{BTreeMap, BTreeSet};

use super::heading::{self, Guess, Rank};
use super::{Mapping, value};
use crate::apps::hr::model::RosterField::{self, Department, Email, EmployeeNo, FamilyName, GivenName, Name};
use crate::apps::hr::model::{RosterColumn, RosterLayout};
use crate::table::{MAX_TITLE_ROWS, Row, letters};
use crate::text::{is_control, is_email};

/// Enough for the header, and for a sample of what is below it.
const HEAD_ROWS: usize = MAX_TITLE_ROWS + 20;
const NEEDED: [(RosterField, &str); 4] = [
    (EmployeeNo, "employee number (사번)"),
    (Name, "name (이름)"),
    (Email, "email (이메일)"),
    (Department, "department (부서)"),
];
const MAX_UNUSED_LISTED: usize = 300;
const MAX_NAME_COLUMNS: usize = 3;
const MAX_HALF_BYTES: usize = 200;
const SAMPLES: usize = 3;
const SAMPLE_CHARS: usize = 40;

/// The columns that are taken for each field. More than one is for a person to settle.
type Claims = BTreeMap<RosterField, Vec<usize>>;

/// The first rows of a sheet that are not blank.
pub(super) struct Head {
    pub rows: Vec<Row>,
    /// Why there are no more.
    pub error: Option<String>,
}

impl Head {
    pub(super) fn read(rows: impl Iterator<Item = Result<Row, String>>) -> Self {
        let mut head = Self { rows: Vec::new(), error: None };
        for row in rows.filter(|row| !row.as_ref().is_ok_and(Row::is_blank)).take(HEAD_ROWS) {
            match row {
                Ok(row) => head.rows.push(row),
                Err(error) => return Self { error: Some(error), ..head },
            }
        }
        head
    }
}

pub(super) struct Header {
    pub row: Row,
    below: Vec<Row>,
    claims: Claims,
    mapping: Mapping,
}

/// How much a row is like a header: whether it has all that is needed, whether it is wider than a title, how
/// much of what is needed it has, and its width.
type Likeness = (bool, usize, usize, usize);

fn likeness(row: &Row, claims: &Claims) -> Likeness {
    let found = NEEDED.len() - missing(claims).len();
    let is_complete = found == NEEDED.len();
    // Of two whole headers, the first is the one.
    let width = if is_complete { NEEDED.len() } else { row.short_texts().count() };
    (is_complete, width.min(NEEDED.len()), found, width)
}

fn missing(claims: &Claims) -> Vec<&'static str> {
    let has = |field| claims.contains_key(&field);
    let is_there = |field| has(field) || field == Name && has(GivenName) && has(FamilyName);
    NEEDED.into_iter().filter(|(field, _)| !is_there(*field)).map(|(_, title)| title).collect()
}

impl Header {
    /// The first row with every column that is needed, or else the one that is most like a header.
    pub(super) fn find(mut rows: Vec<Row>, remembered: &[Vec<RosterColumn>]) -> Option<Self> {
        let mut best: Option<(Likeness, usize, Claims, Mapping)> = None;
        for (at, row) in rows.iter().enumerate().take(MAX_TITLE_ROWS) {
            let mapping = Mapping::recall(remembered, row);
            let claims = claims(row, &rows[at + 1..], &mapping);
            let likeness @ (is_complete, width, ..) = likeness(row, &claims);
            // Taking an employee for the header would lose them.
            let may_be_header =
                is_complete || width > 1 && !row.short_texts().any(|(_, text)| is_email(text));
            if may_be_header && best.as_ref().is_none_or(|(other, ..)| likeness > *other) {
                best = Some((likeness, at, claims, mapping));
            }
            if is_complete {
                break;
            }
        }
        let (_, at, claims, mapping) = best?;
        let below = rows.split_off(at + 1);
        Some(Self { row: rows.pop()?, below, claims, mapping })
    }

    pub(super) fn likeness(&self) -> Likeness {
        likeness(&self.row, &self.claims)
    }

    pub(super) fn is_complete(&self) -> bool {
        missing(&self.claims).is_empty()
    }

    /// Whether it lacks one needed column at most, and has employees below it.
    pub(super) fn is_like_a_roster(&self) -> bool {
        missing(&self.claims).len() <= 1 && self.column(EmployeeNo).is_some() && !self.below.is_empty()
    }

    pub(super) fn choose(&mut self, chosen: &Mapping) {
        self.mapping = chosen.over(std::mem::take(&mut self.mapping));
        self.claims = claims(&self.row, &self.below, &self.mapping);
    }

    pub(super) fn column(&self, field: RosterField) -> Option<usize> {
        self.claims.get(&field)?.first().copied()
    }

    /// Says what a person has to settle before the rows can be read.
    pub(super) fn check(&self) -> Result<(), String> {
        let (number, missing) = (self.row.number, missing(&self.claims));
        let has_heading = |index: &usize| self.row.short_texts().any(|(other, _)| other == *index);
        if let Some(index) = self.claims.values().map(|indexes| indexes[0]).find(|index| !has_heading(index))
        {
            return Err(format!("The header in row {number} has no heading in column {}.", letters(index)));
        }
        if !missing.is_empty() {
            return Err(format!("The header in row {number} has no column for {}.", missing.join(", ")));
        }
        for (field, indexes) in &self.claims {
            if let [first, second, ..] = indexes[..] {
                let (first, second, title) = (letters(first), letters(second), field.label().to_lowercase());
                return Err(format!("Row {number}: columns {first} and {second} both name the {title}."));
            }
        }
        Ok(())
    }

    pub(super) fn layout(&self) -> RosterLayout {
        let is_settled = |(_, indexes): &(&RosterField, &Vec<usize>)| indexes.len() == 1;
        let fields: BTreeMap<_, _> =
            self.claims.iter().filter(is_settled).map(|(field, indexes)| (indexes[0], *field)).collect();
        let headings: BTreeMap<_, _> = self.row.short_texts().collect();
        let filled: BTreeSet<_> =
            self.below.iter().flat_map(Row::filled).chain(headings.keys().copied()).collect();
        let unused: Vec<_> = filled.into_iter().filter(|index| !fields.contains_key(index)).collect();
        let listed: BTreeSet<_> = unused.iter().take(MAX_UNUSED_LISTED).chain(fields.keys()).collect();
        let column = |index: &usize| RosterColumn {
            letter: letters(*index),
            heading: printable(headings.get(index).copied().unwrap_or_default()).collect(),
            field: fields.get(index).copied(),
            samples: self.below.iter().filter_map(|row| sample(row, *index)).take(SAMPLES).collect(),
        };
        let unlisted = unused.len().saturating_sub(MAX_UNUSED_LISTED);
        RosterLayout {
            header_row: self.row.number as i32,
            columns: listed.into_iter().map(column).collect(),
            is_mapped: !self.mapping.is_empty(),
            notes: Vec::from_iter((unlisted > 0).then(|| format!("{unlisted} more columns are not used."))),
            ..RosterLayout::default()
        }
    }
}

fn sample(row: &Row, index: usize) -> Option<String> {
    let text = row.text(index).ok().filter(|text| !text.is_empty());
    let date = || row.date(index).map(|date| date.to_string());
    text.map(|text| printable(text).take(SAMPLE_CHARS).collect()).or_else(date)
}

pub(super) fn printable(text: &str) -> impl Iterator<Item = char> {
    text.chars().map(|c| if is_control(c) { ' ' } else { c })
}

/// What a person has decided stands. The other columns go by their headings.
fn claims(row: &Row, below: &[Row], mapping: &Mapping) -> Claims {
    let mut guesses = row.headings(heading::guess);
    guesses.retain(|(index, _)| !mapping.0.contains_key(index));
    guesses.extend(mapping.0.iter().filter_map(|(index, field)| Some((*index, Guess::chosen((*field)?)))));
    pair_halves(&mut guesses, below);
    if let (Some((_, given)), Some((_, family))) = (surest(&guesses, GivenName), surest(&guesses, FamilyName))
    {
        // The halves come before a whole name that is less sure, and that nobody chose.
        let least = if given.min(family) == Rank::Chosen { Rank::Plain } else { Rank::Fallback };
        guesses.retain(|(_, guess)| guess.field != Name || guess.doubt.0 < least);
    }
    if surest(&guesses, Name).is_some() {
        guesses.retain(|(_, guess)| !matches!(guess.field, GivenName | FamilyName));
    }
    let claim = |field| {
        let rivals = guesses.iter().filter(|(_, guess)| guess.field == field);
        let least = rivals.clone().map(|(_, guess)| guess.doubt).min()?;
        Some((field, rivals.filter(|(_, guess)| guess.doubt == least).map(|(index, _)| *index).collect()))
    };
    RosterField::ALL.into_iter().filter_map(claim).collect()
}

fn surest(guesses: &[(usize, Guess)], field: RosterField) -> Option<(usize, Rank)> {
    let rivals = guesses.iter().filter(|(_, guess)| guess.field == field);
    rivals.min_by_key(|(_, guess)| guess.doubt).map(|(index, guess)| (*index, guess.doubt.0))
}

/// Beside a column for only one half of a name, the column of names may hold the other half.
fn pair_halves(guesses: &mut [(usize, Guess)], below: &[Row]) {
    let (half, other_half) = match (surest(guesses, GivenName), surest(guesses, FamilyName)) {
        (Some((given, _)), None) => (given, FamilyName),
        (None, Some((family, _))) => (family, GivenName),
        _ => return,
    };
    for (index, guess) in guesses.iter_mut().filter(|(_, guess)| guess.may_be_half).take(MAX_NAME_COLUMNS) {
        if holds_other_halves(below, *index, half) {
            guess.field = other_half;
        }
    }
}

/// Goes by most of the rows, since a given name can begin with the family name, as 이안 does with 이.
fn holds_other_halves(below: &[Row], name: usize, half: usize) -> bool {
    let pairs = below.iter().filter_map(|row| row.text(name).ok().zip(row.text(half).ok()));
    let pairs: Vec<_> = pairs
        .filter(|(name, half)| [name, half].iter().all(|text| (1..MAX_HALF_BYTES).contains(&text.len())))
        .collect();
    let halves = pairs.iter().filter(|(name, half)| value::is_other_half(name, half)).count();
    halves > 0 && halves * 2 >= pairs.len()
}
