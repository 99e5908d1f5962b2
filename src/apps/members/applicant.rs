use email_address::{EmailAddress, Options};
use unicode_normalization::UnicodeNormalization;

use crate::model::{FieldErrors, Signup};

/// The longest address that SMTP can carry.
const MAX_EMAIL_BYTES: usize = 254;
const MAX_NAME_CHARS: usize = 100;

/// A signup that keeps the rules, trimmed and in Unicode's composed form.
pub(crate) struct Applicant {
    email: String,
    name: String,
}

impl Applicant {
    pub(crate) fn new(signup: &Signup) -> Result<Self, FieldErrors> {
        let email: String = signup.email.trim().nfc().collect();
        let name: String = signup.name.trim().nfc().collect();
        match (email_error(&email), name_error(&name)) {
            (None, None) => Ok(Self { email, name }),
            (email, name) => Err(FieldErrors { email, name }),
        }
    }

    pub(super) fn email(&self) -> &str {
        &self.email
    }

    /// The address as it is compared.
    pub(super) fn folded_email(&self) -> String {
        self.email.to_lowercase()
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }
}

fn email_error(email: &str) -> Option<String> {
    let options = Options::default().with_required_tld().without_display_text().without_domain_literal();
    if email.is_empty() {
        Some("Enter an email address.".to_owned())
    } else if email.len() > MAX_EMAIL_BYTES {
        Some(format!("An email address can be at most {MAX_EMAIL_BYTES} bytes long."))
    } else if email.chars().any(|c| is_control(c) || is_blank(c))
        || EmailAddress::parse_with_options(email, options).is_err()
    {
        Some("Enter an email address like name@example.com.".to_owned())
    } else {
        None
    }
}

fn name_error(name: &str) -> Option<String> {
    if name.chars().all(is_blank) {
        Some("Enter a name.".to_owned())
    } else if name.chars().count() > MAX_NAME_CHARS {
        Some(format!("A name can be at most {MAX_NAME_CHARS} characters long."))
    } else if name.chars().any(is_control) {
        Some("A name cannot hold line breaks or control characters.".to_owned())
    } else {
        None
    }
}

/// Whether `c` breaks a line, or changes the direction of the text that follows it.
fn is_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Whether `c` leaves no mark. Names in Persian and the Indic scripts need some of these between letters.
fn is_blank(c: char) -> bool {
    c.is_whitespace()
        || matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{3164}' | '\u{feff}')
}
