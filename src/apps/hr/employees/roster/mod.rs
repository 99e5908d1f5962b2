//! Reads a roster as people save it. An error is a message for the person who has the file open.

mod header;
mod heading;
mod leaving;
mod mapping;
mod people;
mod value;

use chrono::NaiveDate;

use self::header::{Head, Header, printable};
pub(crate) use self::mapping::Mapping;
use crate::apps::hr::model::{RosterColumn, RosterLayout};
use crate::table::{self, Asker, Delimited, MAX_BYTES, Row, Sheet, Workbook};

const NO_HEADER: &str = "The file has no header row that names the columns employee number (사번), name (이름), \
                         email (이메일), department (부서).";
const HOW_TO_MAP: &str = "Say which column holds what: under Choose the columns in the console's preview, or \
                          with the API's `columns` parameter or --columns.";

/// One employee of a roster, with their values checked.
#[derive(Debug, PartialEq)]
pub(super) struct Person {
    pub employee_no: String,
    pub name: String,
    pub email: String,
    pub department: String,
    /// `None` if the roster has no such column.
    pub is_admin: Option<bool>,
}

impl Person {
    fn bytes(&self) -> usize {
        self.employee_no.len() + self.name.len() + self.email.len() + self.department.len()
    }
}

/// How to read a file.
pub(super) struct Guide {
    pub encoding: Option<String>,
    pub chosen: Mapping,
    /// The columns of earlier imports that a person mapped, newest first.
    pub remembered: Vec<Vec<RosterColumn>>,
    pub today: NaiveDate,
}

pub(super) struct Reading {
    pub people: Result<Vec<Person>, String>,
    /// There is one as soon as a header is found, even if the roster is refused.
    pub layout: Option<RosterLayout>,
}

impl Reading {
    pub(super) fn refused(reason: String) -> Self {
        Self { people: Err(reason), layout: None }
    }
}

/// Reads a CSV or xlsx file, whole or not at all.
pub(super) fn read(bytes: &[u8], guide: &Guide, asker: &Asker) -> Reading {
    let reading = match bytes {
        _ if bytes.len() > MAX_BYTES => {
            Err(format!("The file is over the limit of {} MiB.", MAX_BYTES >> 20))
        }
        [] => Err("The file is empty.".to_owned()),
        [b'P', b'K', 3, 4, ..] => read_workbook(bytes, guide, asker),
        _ => match other_kind(bytes) {
            Some(kind) => Err(format!(
                "The file is {kind}. Open it in a spreadsheet, and save it as plain xlsx or CSV."
            )),
            None => read_csv(bytes, guide, asker),
        },
    };
    reading.unwrap_or_else(Reading::refused)
}

/// What else HR systems hand out under a spreadsheet's name.
fn other_kind(bytes: &[u8]) -> Option<&'static str> {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(2048)]).replace('\0', "").to_lowercase();
    let start = start.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{fffd}'));
    let has_tag = |tags: &[&str]| start.starts_with('<') && tags.iter().any(|tag| start.contains(tag));
    if bytes.starts_with(&[0xd0, 0xcf, 0x11, 0xe0]) {
        Some("an old .xls workbook, or has a password")
    } else if has_tag(&["<html", "<table", "<meta", "<style", "<!doctype html"])
        || start.starts_with("mime-version:")
    {
        Some("a web page, which some systems save under a spreadsheet's name")
    } else if has_tag(&["<?xml"]) {
        Some("an XML document")
    } else {
        None
    }
}

fn read_csv(bytes: &[u8], guide: &Guide, asker: &Asker) -> Result<Reading, String> {
    let (mut best, mut error) = (None::<(Header, Delimited)>, None);
    for text in table::readings(bytes, table::encoding(guide.encoding.as_deref())?)? {
        let head = Head::read(text.rows().map(|row| asker.check().and(row)));
        error = error.or(head.error);
        if keep_better(&mut best, Header::find(head.rows, &guide.remembered), text) {
            break;
        }
    }
    let (mut header, text) = best.ok_or_else(|| error.unwrap_or_else(|| NO_HEADER.to_owned()))?;
    Ok(read_rows(&mut header, text.rows().map(|row| asker.check().and(row)), guide))
}

fn read_workbook(bytes: &[u8], guide: &Guide, asker: &Asker) -> Result<Reading, String> {
    let (mut workbook, sheets) = Workbook::open(bytes, asker)?;
    let visible = || sheets.iter().filter(|sheet| sheet.is_visible());
    let mut best = None::<(Header, &Sheet)>;
    for sheet in visible() {
        let header = Header::find(head(&mut workbook, sheet)?, &guide.remembered);
        if keep_better(&mut best, header, sheet) {
            break;
        }
    }
    let (mut header, sheet) = best.ok_or(NO_HEADER)?;
    let Reading { people, mut layout } = read_rows(&mut header, workbook.rows(sheet)?, guide);
    let is_other = |other: &&Sheet| !std::ptr::eq(*other, sheet);
    if let Some(layout) = &mut layout {
        layout.sheet = Some(printable(&sheet.name).collect());
        layout.unused_sheets =
            sheets.iter().filter(is_other).map(|other| printable(&other.name).collect()).collect();
    }
    // Leaving such a sheet out would remove everyone on it, and reading it might register those who have left.
    for other in visible().filter(is_other).filter(|_| header.is_complete()) {
        let rows = head(&mut workbook, other)?;
        let goes_on = rows.iter().any(|row| people::fits(&header, row, guide.today));
        if goes_on || Header::find(rows, &guide.remembered).is_some_and(|header| header.is_like_a_roster()) {
            return Err(format!(
                "The sheets {:?} and {:?} both hold a roster. Put everyone on one, and delete or hide the other.",
                sheet.name, other.name
            ));
        }
    }
    Ok(Reading { people: people.map_err(|fault| on_sheet(sheet, &fault)), layout })
}

fn head(workbook: &mut Workbook<'_>, sheet: &Sheet) -> Result<Vec<Row>, String> {
    let Head { rows, error } = Head::read(workbook.rows(sheet)?);
    error.map_or(Ok(rows), |fault| Err(on_sheet(sheet, &fault)))
}

fn on_sheet(sheet: &Sheet, fault: &str) -> String {
    format!("Sheet {:?}: {fault}", sheet.name)
}

/// Keeps the likelier header, with where it was found. Says whether there is no need to look further.
fn keep_better<T>(best: &mut Option<(Header, T)>, found: Option<Header>, place: T) -> bool {
    let Some(header) = found else { return false };
    let is_complete = header.is_complete();
    if best.as_ref().is_none_or(|(other, _)| header.likeness() > other.likeness()) {
        *best = Some((header, place));
    }
    is_complete
}

fn read_rows(header: &mut Header, rows: impl Iterator<Item = Result<Row, String>>, guide: &Guide) -> Reading {
    header.choose(&guide.chosen);
    let mut layout = header.layout();
    let people = match header.check() {
        Ok(()) => people::read(header, rows, guide.today, &mut layout),
        Err(fault) => {
            layout.needs_mapping = true;
            Err(format!("{fault} {HOW_TO_MAP}"))
        }
    };
    Reading { people, layout: Some(layout) }
}
