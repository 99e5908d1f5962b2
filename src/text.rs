//! Rules for the names and addresses that people type.

use email_address::{EmailAddress, Options};

/// The longest address that SMTP can carry.
pub(crate) const MAX_EMAIL_BYTES: usize = 254;

pub(crate) fn is_email(text: &str) -> bool {
    let options = Options::default().with_required_tld().without_display_text().without_domain_literal();
    text.len() <= MAX_EMAIL_BYTES
        && !text.chars().any(|c| is_control(c) || is_blank(c))
        && EmailAddress::parse_with_options(text, options).is_ok()
}

/// Whether `c` breaks a line, or changes the direction of the text that follows it.
pub(crate) fn is_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Whether `c` leaves no mark. Names in Persian and the Indic scripts need some of these between letters.
pub(crate) fn is_blank(c: char) -> bool {
    c.is_whitespace()
        || matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{3164}' | '\u{feff}')
}
