//! CSV, with any of the separators that spreadsheets write.

use std::io::Read;

use csv::{ReaderBuilder, StringRecord};
use encoding_rs::Encoding;

use super::Row;
use super::row::{Cell, MAX_COLUMNS, MAX_ROW_MIB, MAX_ROWS};

const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// A file can triple in UTF-8, and each reading is a copy.
const MAX_TEXT_MIB: usize = 128;

/// A file, as one separator would split it.
pub(crate) struct Delimited {
    text: String,
    separator: u8,
}

/// Gives a way to read the file for each separator. The right one is that under which a row is the header.
pub(crate) fn readings(
    bytes: &[u8],
    encoding: &'static Encoding,
) -> Result<impl Iterator<Item = Delimited>, String> {
    let (text, encoding, has_errors) = encoding.decode(bytes);
    if has_errors || text.contains('\0') {
        let fault = if has_errors { "is not" } else { "holds a NUL character, so it is not" };
        return Err(format!(
            "The file {fault} {} text. Save it as UTF-8, or name its encoding, such as euc-kr: with the console's \
             encoding field, the API's `encoding` parameter, --encoding, or the schedule's `encoding`.",
            encoding.name()
        ));
    }
    if text.len() > MAX_TEXT_MIB << 20 {
        return Err(format!("The file's text is over the limit of {MAX_TEXT_MIB} MiB as UTF-8."));
    }
    Ok(SEPARATORS
        .into_iter()
        .map(move |separator| Delimited { text: tidy(without_hint(&text), separator.into()), separator }))
}

/// Excel obeys a first line such as `sep=;`, and does not show it as a row.
fn without_hint(text: &str) -> &str {
    let rest = text.strip_prefix("sep=").and_then(|rest| rest.get(1..));
    rest.and_then(|rest| rest.strip_prefix("\r\n").or(rest.strip_prefix(['\r', '\n']))).unwrap_or(text)
}

impl Delimited {
    pub(crate) fn rows(&self) -> impl Iterator<Item = Result<Row, String>> {
        rows(&self.text, self.separator)
    }
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = Result<Row, String>> {
    let mut builder = ReaderBuilder::new();
    let mut reader =
        builder.delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes().take(0));
    let (mut record, mut number, mut count) = (StringRecord::new(), 0, 0);
    std::iter::from_fn(move || {
        let start = reader.position().byte() as usize;
        // The reader keeps eight bytes for each separator of a row.
        reader.get_mut().set_limit((MAX_ROW_MIB as u64) << 20);
        let outcome = reader.read_record(&mut record);
        if reader.get_ref().limit() == 0 {
            return Some(Err(format!(
                "Row {} is over the limit of {MAX_ROW_MIB} MiB, or opens a quotation mark that is not closed.",
                number + 1
            )));
        }
        count += 1;
        match outcome {
            Ok(true) if count > MAX_ROWS => {
                return Some(Err(format!("The file is over the limit of {MAX_ROWS} rows.")));
            }
            Ok(true) => {}
            Ok(false) => return None,
            Err(error) => return Some(Err(format!("The file cannot be read as CSV: {error}."))),
        }
        // The reader skips empty lines, which a spreadsheet counts. A line break in a cell starts no row.
        let source = &text[start..reader.position().byte() as usize];
        number += 1 + source.bytes().take_while(|&byte| byte == b'\n').count();
        // The rows after such a quote would vanish into its cell.
        if record.as_slice().contains('\n') && source.matches('"').count() % 2 == 1 {
            return Some(Err(format!("Row {number} opens a quotation mark that is not closed.")));
        }
        let mut row = Row::new(number);
        for (index, text) in record.iter().take(MAX_COLUMNS).enumerate().filter(|(_, text)| !text.is_empty())
        {
            row.set(index, Some(Cell::Text(text.to_owned())));
        }
        row.width = Some(record.len());
        Some(Ok(row))
    })
}

/// Ends each line with a line feed, and drops the spaces before a cell's opening quote, which would make the
/// reader take that for a letter.
fn tidy(text: &str, separator: char) -> String {
    let mut unpadded = String::with_capacity(text.len());
    let mut is_quoted = false;
    let mut pieces = text.split('"').peekable();
    let mut is_first = true;
    while let Some(piece) = pieces.next() {
        if pieces.peek().is_none() {
            push_lines(&mut unpadded, piece);
            break;
        }
        let bare = piece.trim_end_matches([' ', '\u{a0}']);
        let starts_cell =
            !is_quoted && (bare.ends_with([separator, '\n', '\r']) || is_first && bare.is_empty());
        push_lines(&mut unpadded, if starts_cell { bare } else { piece });
        unpadded.push('"');
        // A doubled quote closes the cell and opens it again.
        is_quoted = starts_cell || !is_quoted && piece.is_empty();
        is_first = false;
    }
    unpadded
}

fn push_lines(text: &mut String, lines: &str) {
    let mut lines = lines.split('\r');
    text.extend(lines.next());
    for line in lines {
        text.push('\n');
        text.push_str(line.strip_prefix('\n').unwrap_or(line));
    }
}
