//! The rows of one sheet.

use chrono::NaiveDate;

use super::xml::{Tag, Xml};
use super::{MAX_SHEETS_MIB, Values, inflates, unreadable};
use crate::table::row::{Cell, MAX_COLUMNS, MAX_ROW_MIB, MAX_ROWS};
use crate::table::{Row, column_index, letters};

/// What a cell costs besides its text.
const CELL_BYTES: usize = 8;

/// A range of merged cells, by the numbers of its rows and the indexes of its columns.
pub(super) struct Merge {
    pub top: usize,
    bottom: usize,
    left: usize,
    right: usize,
}

impl Merge {
    /// Reads a range such as `E2:E4`.
    pub(super) fn new(range: &str) -> Option<Self> {
        let (first, last) = range.split_once(':')?;
        let ((left, top), (right, bottom)) = (coordinates(first)?, coordinates(last)?);
        Some(Self { top, bottom, left, right })
    }
}

fn coordinates(name: &str) -> Option<(usize, usize)> {
    let (column, row) = name.split_at(name.find(|c: char| c.is_ascii_digit())?);
    Some((column_index(column)?, row.parse().ok()?))
}

pub(super) struct Rows<'a> {
    xml: Xml<'a>,
    values: &'a Values,
    merges_ahead: &'a [Merge],
    /// The ranges that the last row was in, each with what it shows.
    merging: Vec<(&'a Merge, Option<Cell>)>,
    number: usize,
    row_bytes: usize,
    /// Shared strings and merged ranges repeat a text at no cost to the file, so each showing is counted.
    room_bytes: &'a mut u64,
}

impl Iterator for Rows<'_> {
    type Item = Result<Row, String>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            match self.xml.tag().transpose()? {
                Ok(tag) if tag.is("row") => return Some(self.row(&tag)),
                Ok(_) => {}
                Err(error) => return Some(Err(error)),
            }
        }
    }
}

impl<'a> Rows<'a> {
    pub(super) fn new(
        xml: Xml<'a>,
        values: &'a Values,
        merges: &'a [Merge],
        room_bytes: &'a mut u64,
    ) -> Self {
        Self { xml, values, merges_ahead: merges, merging: Vec::new(), number: 0, row_bytes: 0, room_bytes }
    }

    fn row(&mut self, tag: &Tag) -> Result<Row, String> {
        let number = tag.number("r").map_or(self.number + 1, |number| number as usize);
        if number <= self.number || number > MAX_ROWS {
            return Err(unreadable(format!("row {number} is out of order, or past the last of a sheet")));
        }
        (self.number, self.row_bytes) = (number, 0);
        let (mut row, mut next_index) = (Row::new(number), 0);
        row.is_hidden = tag.flag("hidden");
        while let Some(cell) = self.xml.tag_in(tag)? {
            if cell.is("c") {
                let index =
                    cell.get("r").as_deref().and_then(coordinates).map_or(next_index, |(index, _)| index);
                if index >= MAX_COLUMNS {
                    return Err(format!("Row {number} has over {MAX_COLUMNS} cells."));
                }
                next_index = index + 1;
                let shown = self.cell(&cell, index)?;
                self.put(&mut row, index, shown)?;
            }
        }
        self.merge(&mut row)?;
        Ok(row)
    }

    fn cell(&mut self, cell: &Tag, index: usize) -> Result<Option<Cell>, String> {
        let (mut value, mut has_formula) = (None, false);
        while let Some(tag) = self.xml.tag_in(cell)? {
            has_formula |= tag.is("f");
            if tag.is("v") {
                value = Some(self.xml.text(&tag)?);
            } else if tag.is("is") {
                value = Some(self.xml.string(&tag)?);
            }
        }
        let (values, kind) = (self.values, cell.get("t").unwrap_or_default());
        let value = value.filter(|value| !value.is_empty() || kind == "str");
        // Some programs store 0 for every formula, and ask whatever opens the file to work them out.
        if has_formula && value.as_ref().is_none_or(|value| values.is_uncalculated && value == "0") {
            return Ok(Some(Cell::Unreadable(format!(
                "the formula in {}{} has no stored value; open the file in a spreadsheet, and save it again",
                letters(index),
                self.number
            ))));
        }
        let Some(value) = value else { return Ok(None) };
        let format = values.format(cell.number("s").unwrap_or(0));
        self.spend(format.cost())?;
        let shown = match kind.as_str() {
            "s" => value.trim().parse().ok().and_then(|at| values.string(at)).map(|text| format.text(text)),
            "str" | "inlineStr" => Some(format.text(&value)),
            "b" => Some(Cell::Text((!matches!(value.trim(), "0" | "false")).to_string())),
            "e" => Some(Cell::Unreadable(format!("it holds the spreadsheet error {value}"))),
            "d" => NaiveDate::parse_and_remainder(&value, "%F").ok().map(|(date, _)| Cell::Date(date)),
            _ => match value.trim().parse::<f64>() {
                Ok(number) if number.is_finite() => Some(format.number(number, values.day_zero)),
                _ => Some(format.text(&value)),
            },
        };
        Ok(shown.or_else(|| Some(Cell::Unreadable("it is damaged".to_owned()))))
    }

    /// A value that is merged downwards belongs to each of its rows. Nothing says whose it is across columns.
    fn merge(&mut self, row: &mut Row) -> Result<(), String> {
        let mut merging = std::mem::take(&mut self.merging);
        let reached = self.merges_ahead.partition_point(|merge| merge.top <= row.number);
        let (begun, ahead) = self.merges_ahead.split_at(reached);
        self.merges_ahead = ahead;
        for merge in begun {
            let shown = row.cell(merge.left).filter(|_| merge.top == row.number).cloned();
            self.spend(shown.as_ref().map_or(0, Cell::bytes))?;
            merging.push((merge, shown));
        }
        merging.retain(|(merge, _)| merge.bottom >= row.number);
        for (merge, shown) in &merging {
            self.put(row, merge.left, shown.clone())?;
            let fault = || Cell::Unreadable(format!("it is merged with column {}", letters(merge.left)));
            for index in merge.left + 1..=merge.right {
                self.put(row, index, shown.is_some().then(fault))?;
            }
            if merge.top < row.number {
                row.continued.extend(merge.left..=merge.right);
            }
        }
        self.merging = merging;
        Ok(())
    }

    fn put(&mut self, row: &mut Row, index: usize, cell: Option<Cell>) -> Result<(), String> {
        self.spend(CELL_BYTES + cell.as_ref().map_or(0, Cell::bytes))?;
        row.set(index, cell);
        Ok(())
    }

    fn spend(&mut self, bytes: usize) -> Result<(), String> {
        self.row_bytes += bytes;
        if self.row_bytes > MAX_ROW_MIB << 20 {
            return Err(format!("Row {} is over the limit of {MAX_ROW_MIB} MiB.", self.number));
        }
        let left = self.room_bytes.checked_sub(bytes as u64);
        *self.room_bytes = left.ok_or_else(|| inflates(MAX_SHEETS_MIB, "the text of its cells"))?;
        Ok(())
    }
}
