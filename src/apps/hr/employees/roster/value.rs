//! What the cells of an employee's record may hold.

use unicode_normalization::UnicodeNormalization;

use crate::apps::hr::model::RosterField;
use crate::table::{FORMULA_ERRORS, is_rounded, unwrap_number};
use crate::text::{is_blank, is_control, is_email};

const YES: [&str; 10] = ["y", "yes", "t", "true", "1", "1.0", "o", "예", "네", "참"];
/// An X is left out: it means no in Korea, and yes where it is a tick.
const NO: [&str; 11] = ["", "n", "no", "f", "false", "0", "0.0", "-", "아니오", "아니요", "거짓"];

/// Gives a cell's text without padding and in Unicode's composed form, or says what is wrong with it.
pub(super) fn text(field: RosterField, cell: &str) -> Result<String, String> {
    use RosterField::{Email, EmployeeNo, FamilyName, GivenName};

    let cell = cell.trim_matches(is_blank);
    let cell = if field == EmployeeNo { unwrap_number(cell) } else { cell };
    let text: String = if cell.is_ascii() { cell.to_owned() } else { cell.nfc().collect() };
    let max_chars = if field == EmployeeNo { 64 } else { 255 };
    Err(match field {
        // Some people have only one name.
        GivenName | FamilyName if text.is_empty() => return Ok(text),
        _ if text.is_empty() => "it is empty".to_owned(),
        _ if text.chars().count() > max_chars => format!("it has over {max_chars} characters"),
        _ if text.contains(is_control) => "it holds a line break or a control character".to_owned(),
        _ if FORMULA_ERRORS.contains(&cell) => format!("it holds the spreadsheet error {text}"),
        EmployeeNo if is_rounded(&text) => {
            format!("{text} is a number that a spreadsheet has rounded; format the column as text")
        }
        Email if !is_email(&text) => format!("{text:?} is not an email address"),
        _ => return Ok(text),
    })
}

pub(super) fn flag(cell: &str) -> Result<bool, String> {
    let word: String = cell.trim_matches(is_blank).nfkc().take(40).collect();
    match word.to_lowercase().as_str() {
        known if YES.contains(&known) => Ok(true),
        known if NO.contains(&known) => Ok(false),
        _ => Err(format!("{word:?} is neither yes nor no; write Y or N")),
    }
}

/// Korean, Chinese and Japanese names have the family name first, and no space.
pub(super) fn full_name(given: &str, family: &str) -> String {
    if is_east_asian(given) && is_east_asian(family) {
        format!("{family}{given}")
    } else {
        format!("{given} {family}").trim().to_owned()
    }
}

/// Whether `name` is the rest of a name of which `half` is known, and not the whole of it again.
pub(super) fn is_other_half(name: &str, half: &str) -> bool {
    let [name, half] =
        [name, half].map(|text| text.trim_matches(is_blank).nfc().collect::<String>().to_lowercase());
    let first_word = half.split(|c: char| !c.is_alphanumeric()).next();
    match (is_east_asian(&name), is_east_asian(&half)) {
        (true, true) => !name.starts_with(&half) && !name.ends_with(&half),
        (false, false) => !name.split(|c: char| !c.is_alphanumeric()).any(|word| Some(word) == first_word),
        _ => false,
    }
}

/// Whether it begins in Hangul, kana or Han characters.
fn is_east_asian(text: &str) -> bool {
    text.starts_with(|c: char| {
        matches!(c, '\u{3005}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7a3}')
            || matches!(c, '\u{f900}'..='\u{faff}' | '\u{ff66}'..='\u{ff9f}' | '\u{20000}'..='\u{3ffff}')
    })
}
