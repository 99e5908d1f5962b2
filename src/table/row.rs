use std::collections::{BTreeMap, BTreeSet};

use chrono::NaiveDate;

use crate::text::is_blank;

/// No value or header is this long, so reading no more than this of a cell changes nothing.
pub(super) const MAX_CELL_BYTES: usize = 4096;
const MAX_HEADING_BYTES: usize = 200;
pub(super) const MAX_ROW_MIB: usize = 1;
/// A spreadsheet has no more rows or columns.
pub(super) const MAX_ROWS: usize = 1 << 20;
pub(super) const MAX_COLUMNS: usize = 16_384;

/// The cells of a row that are not blank, by the index of their column.
pub(crate) struct Row {
    /// As a spreadsheet shows it.
    pub number: usize,
    pub is_hidden: bool,
    cells: BTreeMap<usize, Cell>,
    /// The columns in which it is merged with the row above.
    pub(super) continued: BTreeSet<usize>,
    /// How many cells a CSV row has, blank ones included.
    pub(super) width: Option<usize>,
}

#[derive(Clone)]
pub(super) enum Cell {
    Text(String),
    Date(NaiveDate),
    /// Why nobody can tell what it holds. That matters only in a column that is used.
    Unreadable(String),
}

impl Cell {
    pub(super) fn bytes(&self) -> usize {
        match self {
            Self::Text(text) | Self::Unreadable(text) => text.len(),
            Self::Date(_) => 0,
        }
    }
}

impl Row {
    pub(crate) fn new(number: usize) -> Self {
        Self { number, is_hidden: false, cells: BTreeMap::new(), continued: BTreeSet::new(), width: None }
    }

    pub(super) fn set(&mut self, index: usize, mut cell: Option<Cell>) {
        if let Some(Cell::Text(text)) = &mut cell {
            text.truncate(text.floor_char_boundary(MAX_CELL_BYTES));
        }
        match cell.filter(|cell| !matches!(cell, Cell::Text(text) if text.chars().all(is_blank))) {
            Some(cell) => self.cells.insert(index, cell),
            None => self.cells.remove(&index),
        };
    }

    pub(super) fn cell(&self, index: usize) -> Option<&Cell> {
        self.cells.get(&index)
    }

    pub(crate) fn text(&self, index: usize) -> Result<&str, String> {
        match self.cell(index) {
            None => Ok(""),
            Some(Cell::Text(text)) => Ok(text),
            Some(Cell::Date(_)) => Err("it holds a date; format the column as text".to_owned()),
            Some(Cell::Unreadable(why)) => Err(why.clone()),
        }
    }

    /// The date in a workbook's cell that is formatted as one.
    pub(crate) fn date(&self, index: usize) -> Option<NaiveDate> {
        if let Some(Cell::Date(date)) = self.cell(index) { Some(*date) } else { None }
    }

    pub(crate) fn is_blank(&self) -> bool {
        self.cells.is_empty()
    }

    /// Whether a cell holds something that is not merged down from the row above.
    pub(crate) fn has_own(&self, index: usize) -> bool {
        self.cells.contains_key(&index) && !self.continued.contains(&index)
    }

    /// The columns that are not blank.
    pub(crate) fn filled(&self) -> impl Iterator<Item = usize> {
        self.cells.keys().copied()
    }

    /// Each text that is short enough to be a heading, without its padding, by its index.
    pub(crate) fn short_texts(&self) -> impl Iterator<Item = (usize, &str)> {
        self.cells.iter().filter_map(|(index, cell)| match cell {
            Cell::Text(text) if text.len() < MAX_HEADING_BYTES => Some((*index, text.trim_matches(is_blank))),
            _ => None,
        })
    }

    /// Each cell that is the name of a column, by its index.
    pub(crate) fn headings<C>(&self, named: impl Fn(&str) -> Option<C>) -> Vec<(usize, C)> {
        self.short_texts().filter_map(|(index, text)| Some((index, named(text)?))).collect()
    }

    /// Names a column of this header by its letter, and by the file's own word for it.
    pub(crate) fn place(&self, index: usize) -> String {
        format!("column {} ({})", letters(index), self.text(index).unwrap_or_default().trim_matches(is_blank))
    }

    /// A separator in a value that is not quoted shifts the cells after it.
    pub(crate) fn check_width(&self, header: &Self) -> Result<(), String> {
        match self.cells.last_key_value().zip(header.width) {
            Some(((index, _), width)) if *index >= width => Err(format!(
                "column {}: it is past the header's end; quote values that hold a separator",
                letters(*index)
            )),
            _ => Ok(()),
        }
    }
}

/// A, B, ..., Z, AA, AB.
pub(crate) fn letters(index: usize) -> String {
    let last = char::from(b'A' + (index % 26) as u8);
    if index < 26 { last.into() } else { format!("{}{last}", letters(index / 26 - 1)) }
}

/// The reverse of [`letters`], for the columns that a spreadsheet has.
pub(crate) fn column_index(letters: &str) -> Option<usize> {
    let number = letters.bytes().try_fold(0, |number: usize, letter| {
        let is_letter = letter.is_ascii_alphabetic() && number <= MAX_COLUMNS;
        is_letter.then(|| number * 26 + usize::from(letter.to_ascii_uppercase() - b'A') + 1)
    })?;
    number.checked_sub(1).filter(|index| *index < MAX_COLUMNS)
}
