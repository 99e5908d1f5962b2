//! xlsx workbooks, as their owner sees them. A few kilobytes can describe gigabytes, so all that is kept has
//! a limit, and sheets are read a row at a time.

mod format;
mod package;
mod rows;
mod xml;

use std::collections::HashMap;

use chrono::NaiveDate;

use self::format::Format;
use self::package::Package;
use self::rows::{Merge, Rows};
use self::xml::Xml;
use super::{Asker, Row};

const MAX_SHEETS: usize = 1000;
const MAX_FORMATS: usize = 10_000;
const MAX_MERGES: usize = 1_000_000;
/// For all sheets together: once for their XML, and once for the text that their cells show.
const MAX_SHEETS_MIB: u64 = 512;
const MAX_STRINGS_MIB: u64 = 128;
const MAX_OTHER_PART_MIB: u64 = 16;

pub(crate) struct Workbook<'a> {
    package: Package<'a>,
    values: Values,
    room_bytes: u64,
}

pub(crate) struct Sheet {
    pub name: String,
    /// `None` if it is hidden, or is a chart.
    part: Option<String>,
    /// By their first row.
    merges: Vec<Merge>,
}

impl Sheet {
    pub(crate) fn is_visible(&self) -> bool {
        self.part.is_some()
    }
}

/// What the cells of all sheets refer to.
struct Values {
    /// The shared strings, end to end, and where each starts and ends.
    strings: String,
    bounds: Vec<u32>,
    formats: HashMap<u32, Format>,
    general: Format,
    /// The format of each style.
    styles: Vec<u32>,
    day_zero: NaiveDate,
    /// Set by a program that writes formulas and cannot work them out.
    is_uncalculated: bool,
}

impl<'a> Workbook<'a> {
    pub(crate) fn open(bytes: &'a [u8], asker: &'a Asker) -> Result<(Self, Vec<Sheet>), String> {
        let mut package = Package::open(bytes, asker)?;
        let main = package.links("")?.of_kind("/officeDocument").filter(|path| path.ends_with(".xml"));
        let main = main.ok_or("The file is a zip archive, but no xlsx workbook. Save it as xlsx or CSV.")?;
        let links = package.links(&main)?;

        let (mut sheets, mut is_1904, mut is_uncalculated) = (Vec::new(), false, false);
        let mut xml = package.part(&main, MAX_OTHER_PART_MIB)?;
        while let Some(tag) = xml.tag()? {
            is_1904 |= tag.is("workbookPr") && tag.flag("date1904");
            is_uncalculated |= tag.is("calcPr") && tag.flag("fullCalcOnLoad");
            if tag.is("sheet") {
                check_count(sheets.len(), MAX_SHEETS, "sheets")?;
                let link = links.get(&tag.get("id").unwrap_or_default());
                let link = link.ok_or_else(|| unreadable("a sheet of it is missing"))?;
                let is_visible = tag.get("state").is_none_or(|state| state == "visible");
                let part = (is_visible && link.kind.ends_with("/worksheet")).then(|| link.path.clone());
                let name = tag.get("name").unwrap_or_default().chars().take(100).collect();
                sheets.push(Sheet { name, part, merges: Vec::new() });
            }
        }
        drop(xml);

        let (year, month, day) = if is_1904 { (1904, 1, 1) } else { (1899, 12, 30) };
        let mut values = Values {
            strings: String::new(),
            bounds: vec![0],
            formats: Format::built_in().collect(),
            general: Format::new(""),
            styles: Vec::new(),
            day_zero: NaiveDate::from_ymd_opt(year, month, day).expect("both are dates"),
            is_uncalculated,
        };
        let path = |kind: &str| links.of_kind(kind).unwrap_or_else(|| format!("xl{kind}.xml"));
        let (styles, strings) = (path("/styles"), path("/sharedStrings"));
        if package.size(&styles).is_some() {
            values.read_styles(package.part(&styles, MAX_OTHER_PART_MIB)?)?;
        }
        if package.size(&strings).is_some() {
            values.read_strings(package.part(&strings, MAX_STRINGS_MIB)?)?;
        }
        read_merges(&mut package, &mut sheets)?;
        Ok((Self { package, values, room_bytes: MAX_SHEETS_MIB << 20 }, sheets))
    }

    /// The rows of a visible sheet. Stop at the first error.
    pub(crate) fn rows<'b>(
        &'b mut self,
        sheet: &'b Sheet,
    ) -> Result<impl Iterator<Item = Result<Row, String>>, String> {
        let xml = self.package.part(sheet.part.as_deref().unwrap_or_default(), MAX_SHEETS_MIB)?;
        Ok(Rows::new(xml, &self.values, &sheet.merges, &mut self.room_bytes))
    }
}

/// A sheet lists its merged cells after its rows, so they take a pass of their own.
fn read_merges(package: &mut Package<'_>, sheets: &mut [Sheet]) -> Result<(), String> {
    let sizes = sheets.iter().filter_map(|sheet| package.size(sheet.part.as_ref()?));
    if sizes.fold(0, u64::saturating_add) > MAX_SHEETS_MIB << 20 {
        return Err(inflates(MAX_SHEETS_MIB, "its sheets"));
    }
    let mut count = 0;
    for Sheet { part, merges, .. } in sheets {
        let Some(part) = part else { continue };
        let mut xml = package.part(part, MAX_SHEETS_MIB)?;
        while let Some(tag) = xml.tag()? {
            if tag.is("mergeCell") {
                check_count(count, MAX_MERGES, "merged ranges")?;
                count += 1;
                merges.extend(tag.get("ref").as_deref().and_then(Merge::new));
            }
        }
        merges.sort_by_key(|merge| merge.top);
    }
    Ok(())
}

impl Values {
    fn read_styles(&mut self, mut xml: Xml<'_>) -> Result<(), String> {
        while let Some(list) = xml.tag()? {
            let (has_formats, has_styles) = (list.is("numFmts"), list.is("cellXfs"));
            while (has_formats || has_styles)
                && let Some(tag) = xml.tag_in(&list)?
            {
                let id = tag.number("numFmtId").unwrap_or(0);
                if tag.is("numFmt") {
                    check_count(self.formats.len(), MAX_FORMATS, "number formats")?;
                    self.formats.insert(id, Format::new(&tag.get("formatCode").unwrap_or_default()));
                } else if tag.is("xf") {
                    self.styles.push(id);
                }
            }
        }
        Ok(())
    }

    fn read_strings(&mut self, mut xml: Xml<'_>) -> Result<(), String> {
        while let Some(tag) = xml.tag()? {
            if tag.is("si") {
                self.strings += &xml.string(&tag)?;
                self.bounds.push(self.strings.len() as u32);
            }
        }
        Ok(())
    }

    fn string(&self, index: usize) -> Option<&str> {
        let [start, end] = *self.bounds.get(index..)?.first_chunk::<2>()?;
        Some(&self.strings[start as usize..end as usize])
    }

    fn format(&self, style: u32) -> &Format {
        self.styles.get(style as usize).and_then(|id| self.formats.get(id)).unwrap_or(&self.general)
    }
}

/// Refuses one more than `limit`.
fn check_count(count: usize, limit: usize, things: &str) -> Result<(), String> {
    if count < limit {
        return Ok(());
    }
    Err(format!("The workbook is over the limit of {limit} {things}. Save it as CSV."))
}

fn inflates(mib: u64, what: &str) -> String {
    format!("The workbook inflates past the limit of {mib} MiB for {what}. Save it as CSV.")
}

fn unreadable(error: impl std::fmt::Display) -> String {
    format!("The file is not an xlsx workbook that can be read: {error}.")
}
