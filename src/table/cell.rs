//! What spreadsheets do to values.

use unicode_normalization::UnicodeNormalization;

/// What a spreadsheet shows for a formula that failed.
pub(crate) const FORMULA_ERRORS: [&str; 9] =
    ["#N/A", "#REF!", "#NAME?", "#VALUE!", "#DIV/0!", "#NULL!", "#NUM!", "#SPILL!", "#DATA!"];

/// A header's letters and digits, in lower case.
pub(crate) fn bare_name(header: &str) -> String {
    header.nfkc().filter(|c| c.is_alphanumeric()).collect::<String>().to_lowercase()
}

/// Undoes what exports write to make a spreadsheet keep leading zeros, and the `.0` of a column of floats.
pub(crate) fn unwrap_number(cell: &str) -> &str {
    let formula = cell.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"'));
    let whole = cell.strip_suffix(".0").filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()));
    formula.or(cell.strip_prefix('\'')).or(whole).unwrap_or(cell)
}

/// Whether this is written like 1.23457E+11.
pub(crate) fn is_rounded(number: &str) -> bool {
    (number.contains("E+") || number.contains("e+")) && number.replace(',', ".").parse::<f64>().is_ok()
}

/// Reads a whole number. `1.000` is none: it is one in some countries, and a thousand in others.
pub(crate) fn whole_number(text: &str) -> Option<i64> {
    let plain = unwrap_number(text).replace('\u{2212}', "-");
    let in_brackets = plain.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let plain = in_brackets.map_or(plain.clone(), |amount| format!("-{amount}"));
    let whole =
        [".0", ".00", ",0", ",00"].into_iter().find_map(|zero| plain.strip_suffix(zero)).unwrap_or(&plain);
    let groups: Vec<_> = whole.split([',', ' ', '\'', '\u{a0}', '\u{202f}', '\u{2019}']).collect();
    groups.concat().parse().ok().filter(|_| groups[1..].iter().all(|group| group.len() == 3))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_as_spreadsheets_write_them_and_never_guessed() {
        for text in ["-1200", "\u{2212}1,200", "(1 200)", "-1'200.00", "-1200,0"] {
            assert_eq!(whole_number(text), Some(-1200), "{text}");
        }
        for text in ["", "1.200", "1,20", "12,5", "1.5", "1e3", "9223372036854775808"] {
            assert!(whole_number(text).is_none(), "{text}");
        }
    }
}
