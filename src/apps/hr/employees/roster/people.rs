//! Turns the rows below a header into people, whatever kind of file they came from.

use std::collections::{BTreeSet, HashMap};

use chrono::NaiveDate;

use super::header::Header;
use super::{Person, leaving, value};
use crate::apps::hr::model::RosterField::{self, *};
use crate::apps::hr::model::RosterLayout;
use crate::table::{MAX_BYTES, Row, bare_name};

const MAX_EMPLOYEES: usize = 300_000;
const MAX_FAULTS: usize = 5;
const MAX_LEAVERS_NAMED: usize = 20;
/// What the last line of a report begins with.
const TOTALS: [&str; 8] = ["total", "grandtotal", "총", "합계", "총계", "소계", "총원", "총인원"];

/// Reads every row, and adds to the layout what a person should know about them.
pub(super) fn read(
    header: &Header,
    rows: impl Iterator<Item = Result<Row, String>>,
    today: NaiveDate,
    layout: &mut RosterLayout,
) -> Result<Vec<Person>, String> {
    let mut reader = Reader::new(header, today);
    let (mut people, mut faults, mut first_rows) = (Vec::new(), Vec::new(), HashMap::new());
    let (mut leavers, mut hidden, mut bytes) = (BTreeSet::new(), 0, 0);
    for row in rows {
        let row = row?;
        // Sorting a sheet can move its header down among the employees.
        if row.number < header.row.number && reader.person(&row).is_ok() {
            return Err(format!(
                "Row {} is an employee above the header in row {}.",
                row.number, header.row.number
            ));
        }
        if row.number <= header.row.number || reader.is_filler(&row) {
            continue;
        }
        hidden += usize::from(row.is_hidden);
        match reader.entry(&row) {
            Ok(Entry::Leaver(number)) => {
                bytes += number.len();
                leavers.insert(number);
            }
            Ok(Entry::Employee(person)) => match first_rows.insert(person.employee_no.clone(), row.number) {
                None => {
                    bytes += person.bytes();
                    people.push(person);
                }
                Some(first) => faults.push(format!(
                    "Employee number {} is repeated in rows {first} and {}, {}.",
                    person.employee_no,
                    row.number,
                    reader.place(EmployeeNo)
                )),
            },
            Err(_) if reader.is_total(&row) => {}
            Err(fault) => faults.push(format!("Row {}, {fault}.", row.number)),
        }
        if people.len() > MAX_EMPLOYEES {
            return Err(format!("The roster is over the limit of {MAX_EMPLOYEES} employees."));
        }
        if bytes > MAX_BYTES {
            return Err(format!("The roster's values are over the limit of {} MiB.", MAX_BYTES >> 20));
        }
        if faults.len() > MAX_FAULTS {
            faults[MAX_FAULTS] = "More rows are at fault.".to_owned();
            break;
        }
    }
    match reader.unknown_status.take() {
        Some(fault) if reader.knows_a_status => faults.push(fault),
        // A column of that name may be about anything.
        Some(_) => {
            layout.notes.push(format!("No value in {} says whether someone has left.", reader.place(Status)));
            for column in layout.columns.iter_mut().filter(|column| column.field == Some(Status)) {
                column.field = None;
            }
        }
        None => {}
    }
    if !faults.is_empty() {
        return Err(faults.join(" "));
    }
    // Someone who was hired again may have a row for each time.
    leavers.retain(|number| !first_rows.contains_key(number));
    layout.leavers = leavers.len() as i32;
    layout.notes.extend(leavers_note(&leavers));
    layout.notes.extend(reader.notes(hidden));
    if people.is_empty() {
        return Err(
            "The roster lists no employees. It is refused, since it would remove everyone.".to_owned()
        );
    }
    Ok(people)
}

/// Whether the row would be an employee if it stood below this header.
pub(super) fn fits(header: &Header, row: &Row, today: NaiveDate) -> bool {
    Reader::new(header, today).person(row).is_ok()
}

fn leavers_note(leavers: &BTreeSet<String>) -> Option<String> {
    let named = leavers.iter().take(MAX_LEAVERS_NAMED).cloned().collect::<Vec<_>>().join(", ");
    Some(match leavers.len() {
        0 => return None,
        1 => format!("{named} has left."),
        2..=MAX_LEAVERS_NAMED => format!("{named} have left."),
        count => format!("{named} and {} more have left.", count - MAX_LEAVERS_NAMED),
    })
}

enum Entry {
    Employee(Person),
    /// Only their number is read, since exports often empty the rest.
    Leaver(String),
}

struct Reader<'a> {
    header: &'a Header,
    used: Vec<usize>,
    today: NaiveDate,
    knows_a_status: bool,
    unknown_status: Option<String>,
    /// How many are employees by their status, though their leaving date has passed.
    rehired: usize,
}

impl<'a> Reader<'a> {
    fn new(header: &'a Header, today: NaiveDate) -> Self {
        let used = RosterField::ALL.into_iter().filter_map(|field| header.column(field)).collect();
        Self { header, used, today, knows_a_status: false, unknown_status: None, rehired: 0 }
    }

    /// Whether a row fills only extra columns, or repeats the header as each page of a printed report does.
    fn is_filler(&self, row: &Row) -> bool {
        !self.used.iter().any(|index| row.has_own(*index))
            || self.used.iter().all(|index| row.text(*index) == self.header.row.text(*index))
    }

    /// Whether a row is a report's count of its employees, such as `Total: 120`.
    fn is_total(&self, row: &Row) -> bool {
        let texts: Vec<_> = row.short_texts().map(|(_, text)| text).collect();
        let is_count = |text: &&str| {
            let word = bare_name(text).replace(|c: char| c.is_ascii_digit() || c == '명', "");
            TOTALS.contains(&word.as_str())
        };
        texts.len() <= 2 && texts.first().is_some_and(is_count)
    }

    fn entry(&mut self, row: &Row) -> Result<Entry, String> {
        row.check_width(&self.header.row)?;
        if self.has_left(row)? {
            self.text(row, EmployeeNo).map(Entry::Leaver)
        } else {
            self.person(row).map(Entry::Employee)
        }
    }

    fn person(&self, row: &Row) -> Result<Person, String> {
        let employee_no = self.text(row, EmployeeNo)?;
        let name = if self.header.column(Name).is_some() {
            self.text(row, Name)?
        } else {
            let name = value::full_name(&self.text(row, GivenName)?, &self.text(row, FamilyName)?);
            value::text(Name, &name).map_err(|fault| format!("{}: {fault}", self.place(GivenName)))?
        };
        Ok(Person {
            employee_no,
            name,
            email: self.text(row, Email)?,
            department: self.text(row, Department)?,
            is_admin: self.cell(row, IsAdmin, value::flag)?,
        })
    }

    /// A status counts before a date, since someone who is hired again often keeps their old leaving date.
    fn has_left(&mut self, row: &Row) -> Result<bool, String> {
        let is_inactive = self.cell(row, IsActive, |text| match text {
            "" => Err("it is empty; write Y or N".to_owned()),
            _ => {
                value::flag(text).map(|is_active| !is_active).or_else(|no| leaving::by_status(text).ok_or(no))
            }
        })?;
        let has_left = self
            .cell(row, HasLeft, |text| value::flag(text).or_else(|no| leaving::by_status(text).ok_or(no)))?;
        let by_date = match self.header.column(LeavingDate).and_then(|index| row.date(index)) {
            Some(date) => Ok(Some(leaving::by_date(date, self.today))),
            None => self.cell(row, LeavingDate, |text| leaving::by_written_date(text, self.today)),
        };
        // That nobody has ticked them as gone is no statement that they are here.
        let stated = [self.status(row)?, is_inactive, has_left.filter(|has_left| *has_left)];
        let Some(has_left) = stated.into_iter().flatten().max() else { return Ok(by_date? == Some(true)) };
        self.rehired += usize::from(!has_left && by_date == Ok(Some(true)));
        Ok(has_left)
    }

    fn status(&mut self, row: &Row) -> Result<Option<bool>, String> {
        let status = self.cell(row, Status, |text| Ok(text.to_owned()))?.unwrap_or_default();
        if !status.contains(char::is_alphanumeric) {
            return Ok(None);
        }
        let has_left = leaving::by_status(&status);
        self.knows_a_status |= has_left.is_some();
        if has_left.is_none() && self.unknown_status.is_none() {
            self.unknown_status = Some(format!(
                "Row {}, {}: {status:?} does not say whether they have left; write Active or Terminated.",
                row.number,
                self.place(Status)
            ));
        }
        Ok(has_left)
    }

    fn notes(&self, hidden: usize) -> impl Iterator<Item = String> {
        let rehired = self.rehired;
        [
            (rehired > 0)
                .then(|| format!("Employees by their status, despite a past leaving date: {rehired}.")),
            (hidden > 0).then(|| format!("Hidden rows that were read like the others: {hidden}.")),
            self.header
                .column(IsAdmin)
                .is_none()
                .then(|| "With no admin column, nobody's rights change.".into()),
        ]
        .into_iter()
        .flatten()
    }

    /// Reads a field's cell, if the roster has that column.
    fn cell<T>(
        &self,
        row: &Row,
        field: RosterField,
        read: impl Fn(&str) -> Result<T, String>,
    ) -> Result<Option<T>, String> {
        let Some(index) = self.header.column(field) else { return Ok(None) };
        let value = row.text(index).and_then(|text| read(text.trim()));
        value.map(Some).map_err(|fault| format!("{}: {fault}", self.place(field)))
    }

    fn text(&self, row: &Row, field: RosterField) -> Result<String, String> {
        Ok(self.cell(row, field, |text| value::text(field, text))?.unwrap_or_default())
    }

    fn place(&self, field: RosterField) -> String {
        self.header.column(field).map(|index| self.header.row.place(index)).unwrap_or_default()
    }
}
