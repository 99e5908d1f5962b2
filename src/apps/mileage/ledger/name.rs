use crate::text::{is_blank, is_control};

/// Checks a member's id, a key or another name. Its error is a sentence that begins with `what`.
pub(crate) fn check_name(what: &str, name: &str, max_chars: usize) -> Result<(), String> {
    let fault = if name.is_empty() {
        "is empty".to_owned()
    } else if name.chars().count() > max_chars {
        format!("has over {max_chars} characters")
    } else if name.contains(is_control) {
        "holds a line break or a control character".to_owned()
    } else if name.starts_with(is_blank) || name.ends_with(is_blank) {
        "begins or ends with a space".to_owned()
    } else if matches!(name, "." | "..") {
        "is only dots, which no address can hold".to_owned()
    } else {
        return Ok(());
    };
    Err(format!("{what} {fault}."))
}

/// With a type of 255 characters, a business key then still fits a row of an index.
pub(crate) const MAX_ID_CHARS: usize = 200;
