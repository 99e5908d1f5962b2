//! Reads a history from CSV. An error is a message for the person who has the file open.

use std::collections::HashMap;

use super::{History, time};
use crate::apps::mileage::ledger::book::NewEntry;
use crate::apps::mileage::ledger::{MAX_ID_CHARS, check_name};
use crate::apps::mileage::model::EntryKind;
use crate::table::{
    self, FORMULA_ERRORS, MAX_BYTES, MAX_TITLE_ROWS, Row, bare_name, is_rounded, unwrap_number,
};
use crate::text::is_blank;

const MAX_ROWS: usize = 500_000;
/// The first three are needed.
const COLUMNS: [&str; 7] =
    ["member_id", "points", "business_key", "created_at", "expires_at", "kind", "reason"];
/// Other names for `expires_at`, as [`bare_name`] writes them. Points whose expiry went unread would last for ever.
const EXPIRY_NAMES: &str = "expires expiry expiration expireat expiredate expireson expirydate expiryat \
    expirationdate validuntil 만료일 만료일자 만료일시 소멸일 소멸일자 소멸일시 소멸예정일 유효기간";
const NEEDED: usize = 3;
/// The longest key that an event's credit can have.
const MAX_KEY_CHARS: usize = 463;

/// An entry, with the number of the row that it came from.
pub(super) struct Line {
    pub row: usize,
    pub entry: NewEntry,
}

/// Reads the file whole or not at all.
pub(super) fn read(bytes: &[u8], encoding: Option<&str>) -> Result<History, String> {
    if bytes.len() > MAX_BYTES {
        return Err(format!("The file is over the limit of {} MiB. Split it by member.", MAX_BYTES >> 20));
    }
    if bytes.starts_with(b"PK\x03\x04") {
        return Err("The file is a workbook. Save it as CSV.".to_owned());
    }
    let mut fewest_missing = COLUMNS[..NEEDED].to_vec();
    for reading in table::readings(bytes, table::encoding(encoding)?)? {
        let mut rows = reading.rows().filter(|row| !row.as_ref().is_ok_and(Row::is_blank));
        for _ in 0..MAX_TITLE_ROWS {
            let Some(row) = rows.next().transpose()? else { break };
            let header = Header::new(row);
            let missing: Vec<_> =
                COLUMNS[..NEEDED].iter().copied().filter(|name| header.index(name).is_none()).collect();
            if missing.is_empty() {
                return Ok(History { lines: header.lines(rows)?, ignored_columns: header.ignored() });
            }
            fewest_missing = std::cmp::min_by_key(fewest_missing, missing, Vec::len);
        }
    }
    Err(format!("The file has no header row with a column for {}.", fewest_missing.join(", ")))
}

struct Header {
    row: Row,
    columns: Vec<(usize, &'static str)>,
}

impl Header {
    fn new(row: Row) -> Self {
        let named = |heading: &str| {
            let without_remark = bare_name(heading.split(['(', '[']).next().unwrap_or_default());
            let is_expiry = EXPIRY_NAMES.split(' ').any(|name| name == without_remark);
            COLUMNS
                .into_iter()
                .find(|name| bare_name(name) == without_remark)
                .or(is_expiry.then_some("expires_at"))
        };
        Self { columns: row.headings(named), row }
    }

    fn ignored(&self) -> Vec<String> {
        let all = self.row.headings(|_| Some(())).into_iter().map(|(index, ())| index);
        let unused = all.filter(|index| self.columns.iter().all(|(used, _)| used != index));
        unused.map(|index| self.row.place(index)).collect()
    }

    fn index(&self, name: &str) -> Option<usize> {
        self.columns.iter().find(|(_, other)| *other == name).map(|(index, _)| *index)
    }

    fn lines(&self, rows: impl Iterator<Item = Result<Row, String>>) -> Result<Vec<Line>, String> {
        if let Some((index, _)) = self.columns.iter().find(|(index, name)| self.index(name) != Some(*index)) {
            return Err(format!(
                "Row {}: {} repeats an earlier one.",
                self.row.number,
                self.row.place(*index)
            ));
        }
        let (mut lines, mut first_rows) = (Vec::new(), HashMap::new());
        for row in rows {
            let row = row?;
            // It fills only extra columns, or repeats the header as each page of a printed report does.
            let is_like =
                |other: &Row| self.columns.iter().all(|(index, _)| row.text(*index) == other.text(*index));
            if is_like(&Row::new(0)) || is_like(&self.row) {
                continue;
            }
            let entry = self
                .entry(&row)
                .map_err(|fault| format!("Row {}, {}.", row.number, fault.trim_end_matches('.')))?;
            if let Some(first) = first_rows.insert(entry.business_key.clone(), row.number) {
                return Err(format!("Rows {first} and {} have the same business_key.", row.number));
            }
            if lines.len() == MAX_ROWS {
                return Err(format!("The file is over the limit of {MAX_ROWS} rows. Split it by member."));
            }
            lines.push(Line { row: row.number, entry });
        }
        Ok(lines)
    }

    fn entry(&self, row: &Row) -> Result<NewEntry, String> {
        row.check_width(&self.row)?;
        let member = self.cell(row, "member_id", |text| id(text, MAX_ID_CHARS))?;
        let business_key = self.cell(row, "business_key", |text| id(text, MAX_KEY_CHARS))?;
        let points = self.cell(row, "points", |text| {
            table::whole_number(text).ok_or_else(|| {
                format!("{text:?} is not a whole number that the ledger can hold; write it like 1000 or -250")
            })
        })?;
        let kind = self.cell(row, "kind", |text| kind(text, points))?;
        let time = |text: &str| (!text.is_empty()).then(|| time::read(text)).transpose();
        let created_at = self.cell(row, "created_at", |text| match time(text)? {
            None if self.index("created_at").is_some() => Err("it is empty".to_owned()),
            at => Ok(at),
        })?;
        let expires_at = self.cell(row, "expires_at", time)?.filter(|_| points > 0);
        let reason = self.cell(row, "reason", |text| {
            let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
            (!text.is_empty()).then(|| check_name("it", &text, 500).map(|()| text)).transpose()
        })?;
        Ok(NewEntry {
            member,
            business_key,
            kind,
            points,
            created_at,
            expires_at,
            reason,
            ..NewEntry::default()
        })
    }

    /// Reads a cell without its padding. A column that the file lacks is empty.
    fn cell<T>(&self, row: &Row, name: &str, read: impl Fn(&str) -> Result<T, String>) -> Result<T, String> {
        let Some(index) = self.index(name) else { return read("") };
        let value = row.text(index).and_then(|text| read(text.trim_matches(is_blank)));
        value.map_err(|fault| format!("{}: {fault}", self.row.place(index)))
    }
}

fn id(text: &str, max_chars: usize) -> Result<String, String> {
    let text = unwrap_number(text);
    if is_rounded(text) || FORMULA_ERRORS.contains(&text) {
        return Err(format!("a spreadsheet has turned it into {text}; format the column as text"));
    }
    check_name("it", text, max_chars).map(|()| text.to_owned())
}

fn kind(text: &str, points: i64) -> Result<EntryKind, String> {
    match (text.to_lowercase().as_str(), points) {
        ("" | "earn", 0..) => Ok(EntryKind::Earn),
        ("" | "spend", ..0) => Ok(EntryKind::Spend),
        ("expiry", ..0) => Ok(EntryKind::Expiry),
        ("adjustment", ..=-1 | 1..) => Ok(EntryKind::Adjustment),
        _ => Err(format!(
            "{text:?} does not fit {points} points. Write earn, or below zero spend or expiry, or adjustment"
        )),
    }
}
