//! Turns the rows of one sheet into people, whatever kind of file they came from.

use std::collections::HashMap;

use super::column::{self, Column};
use super::{MAX_EMPLOYEES, Person};
use crate::apps::text::is_blank;

/// How far down the header is looked for, in rows that are not blank.
const MAX_TITLE_ROWS: usize = 50;
/// No value or header is this long, so reading no more than this of a cell changes nothing.
const MAX_CELL_BYTES: usize = 4096;
const MAX_FAULTS: usize = 5;

/// The cells of a row that are not blank, each with the index of its column.
pub(super) struct Row {
    /// As a spreadsheet shows it.
    pub number: usize,
    cells: Vec<(usize, Cell)>,
    /// How many cells a CSV row has, blank ones included.
    pub width: Option<usize>,
}

enum Cell {
    Text(String),
    Date,
}

impl Row {
    pub(super) fn new(number: usize) -> Self {
        Self { number, cells: Vec::new(), width: None }
    }

    pub(super) fn push(&mut self, index: usize, text: &str) {
        let start = &text[..text.floor_char_boundary(MAX_CELL_BYTES)];
        if !start.chars().all(is_blank) {
            self.cells.push((index, Cell::Text(start.to_owned())));
        }
    }

    pub(super) fn push_date(&mut self, index: usize) {
        self.cells.push((index, Cell::Date));
    }

    fn text(&self, index: usize) -> Result<&str, String> {
        match self.cells.iter().find(|(other, _)| *other == index) {
            None => Ok(""),
            Some((_, Cell::Text(text))) => Ok(text),
            Some((_, Cell::Date)) => Err("it holds a date; format the column as text".to_owned()),
        }
    }

    /// The indexes of the cells that name each column. A bare name wins over one with a remark.
    fn headings(&self) -> [Vec<usize>; 5] {
        let naming = |named: fn(&str) -> Option<Column>| -> Vec<(usize, Column)> {
            let heading = |(index, cell): &(usize, Cell)| match cell {
                Cell::Text(text) if text.len() < 200 => Some((*index, named(text)?)),
                _ => None,
            };
            self.cells.iter().filter_map(heading).collect()
        };
        let found = [naming(Column::named), naming(Column::named_with_remark)];
        Column::ALL.map(|column| {
            let indexes = |all: &Vec<(usize, Column)>| -> Vec<usize> {
                all.iter().filter(|(_, other)| *other == column).map(|(index, _)| *index).collect()
            };
            found.iter().map(indexes).find(|indexes| !indexes.is_empty()).unwrap_or_default()
        })
    }
}

/// What a sheet turned out to be.
pub(super) enum Reading {
    Roster(Vec<Person>),
    NoHeader(NearMiss),
}

/// The row that came closest to being a header.
#[derive(Default)]
pub(super) struct NearMiss {
    row: usize,
    found: Vec<Column>,
}

impl NearMiss {
    pub(super) fn or_closer(self, other: Self) -> Self {
        if other.found.len() > self.found.len() { other } else { self }
    }

    pub(super) fn message(&self) -> String {
        let missing = |found: &[Column]| {
            let missing = Column::ALL.into_iter().filter(|column| !found.contains(column));
            missing.map(Column::title).collect::<Vec<_>>().join(", ")
        };
        match self.found.len() {
            0 | 1 => format!("The file has no header row that names the columns {}.", missing(&[])),
            _ => format!("The header in row {} has no column for {}.", self.row, missing(&self.found)),
        }
    }
}

pub(super) fn read(rows: impl Iterator<Item = Result<Row, String>>) -> Result<Reading, String> {
    let mut rows = rows.filter(|row| !row.as_ref().is_ok_and(|row| row.cells.is_empty()));
    let mut miss = NearMiss::default();
    for _ in 0..MAX_TITLE_ROWS {
        let Some(row) = rows.next().transpose()? else { break };
        let headings = row.headings();
        let found: Vec<_> =
            Column::ALL.into_iter().filter(|&named| !headings[named as usize].is_empty()).collect();
        if found.len() == Column::ALL.len() {
            return Header::new(row, &headings)?.people(rows).map(Reading::Roster);
        }
        miss = miss.or_closer(NearMiss { row: row.number, found });
    }
    Ok(Reading::NoHeader(miss))
}

struct Header {
    row: Row,
    indexes: [usize; 5],
}

impl Header {
    fn new(row: Row, headings: &[Vec<usize>; 5]) -> Result<Self, String> {
        for (column, indexes) in Column::ALL.into_iter().zip(headings) {
            if let [first, second, ..] = indexes[..] {
                let (first, second, title) = (letters(first), letters(second), column.title());
                return Err(format!(
                    "Row {}: columns {first} and {second} both name the {title}. Rename or delete one.",
                    row.number
                ));
            }
        }
        Ok(Self { row, indexes: headings.each_ref().map(|indexes| indexes[0]) })
    }

    fn people(&self, rows: impl Iterator<Item = Result<Row, String>>) -> Result<Vec<Person>, String> {
        let (mut people, mut faults) = (Vec::new(), Vec::new());
        let mut first_rows = HashMap::new();
        for row in rows {
            let row = row?;
            match self.person(&row) {
                Ok(person) => match first_rows.insert(person.employee_no.clone(), row.number) {
                    None => people.push(person),
                    Some(first) => faults.push(format!(
                        "Employee number {} is repeated in rows {first} and {}, {}.",
                        person.employee_no,
                        row.number,
                        self.place(Column::Number)
                    )),
                },
                Err(_) if self.is_filler(&row) => {}
                Err(fault) => faults.push(format!("Row {}, {fault}.", row.number)),
            }
            if people.len() > MAX_EMPLOYEES {
                return Err(format!("The roster is over the limit of {MAX_EMPLOYEES} employees."));
            }
            if faults.len() > MAX_FAULTS {
                faults[MAX_FAULTS] = "More rows are at fault.".to_owned();
                break;
            }
        }
        if faults.is_empty() { Ok(people) } else { Err(faults.join(" ")) }
    }

    /// Whether a row fills only extra columns, or repeats the header as each page of a printed report does.
    fn is_filler(&self, row: &Row) -> bool {
        let cells = self.indexes.map(|index| row.text(index));
        cells.iter().all(|cell| *cell == Ok("")) || cells == self.indexes.map(|index| self.row.text(index))
    }

    fn person(&self, row: &Row) -> Result<Person, String> {
        // A separator in a value that is not quoted shifts the cells after it.
        if let Some((index, _)) = row.cells.last()
            && self.row.width.is_some_and(|width| *index >= width)
        {
            let letters = letters(*index);
            return Err(format!(
                "column {letters}: it is past the header's end; quote values that hold a separator"
            ));
        }
        let cell = |column: Column| row.text(self.indexes[column as usize]);
        let at = |column| move |fault| format!("{}: {fault}", self.place(column));
        let text = |column: Column| cell(column).and_then(|cell| column.text(cell)).map_err(at(column));
        Ok(Person {
            employee_no: text(Column::Number)?,
            name: text(Column::Name)?,
            email: text(Column::Email)?,
            department: text(Column::Department)?,
            is_admin: cell(Column::Admin).and_then(column::flag).map_err(at(Column::Admin))?,
        })
    }

    /// Names a column by its letter, and by the file's own header.
    fn place(&self, column: Column) -> String {
        let index = self.indexes[column as usize];
        format!(
            "column {} ({})",
            letters(index),
            self.row.text(index).unwrap_or_default().trim_matches(is_blank)
        )
    }
}

/// A, B, ..., Z, AA, AB.
fn letters(index: usize) -> String {
    let last = char::from(b'A' + (index % 26) as u8);
    if index < 26 { last.into() } else { format!("{}{last}", letters(index / 26 - 1)) }
}
