use unicode_normalization::UnicodeNormalization;

use crate::apps::mileage::model::{FieldErrors, Signup};
use crate::text::{MAX_EMAIL_BYTES, is_blank, is_control, is_email};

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

    pub(in crate::apps::mileage) fn email(&self) -> &str {
        &self.email
    }

    /// The address as it is compared.
    pub(in crate::apps::mileage) fn folded_email(&self) -> String {
        self.email.to_lowercase()
    }

    pub(in crate::apps::mileage) fn name(&self) -> &str {
        &self.name
    }
}

fn email_error(email: &str) -> Option<String> {
    if email.is_empty() {
        Some("Enter an email address.".to_owned())
    } else if email.len() > MAX_EMAIL_BYTES {
        Some(format!("An email address can be at most {MAX_EMAIL_BYTES} bytes long."))
    } else if !is_email(email) {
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
