use crate::model::User;
use crate::outbox::Error;

/// A user's or a token's name as it is stored, in lower case.
///
/// It is ASCII so that no name in the audit log can pass for another, and has no colon so that no user can
/// pass for a token or a command.
pub(crate) fn check(typed: &str) -> Result<String, Error> {
    let name = typed.trim().to_ascii_lowercase();
    let is_sound = name.len() <= 64
        && name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-@+".contains(c));
    if is_sound {
        return Ok(name);
    }
    Err(Error::Invalid(
        "A name has 1 to 64 Latin letters, digits or . _ - @ +, and begins with a letter or a digit."
            .to_owned(),
    ))
}

/// The name of a user who exists, and who may have come by single sign-on.
pub(super) fn of_user(typed: &str) -> Result<String, Error> {
    match typed.trim().strip_prefix(User::SINGLE_SIGN_ON) {
        Some(rest) => Ok(format!("{}{}", User::SINGLE_SIGN_ON, check(rest)?)),
        None => check(typed),
    }
}

/// The name of a user who has a password.
pub(super) fn of_local_user(typed: &str) -> Result<String, Error> {
    match of_user(typed)? {
        name if name.starts_with(User::SINGLE_SIGN_ON) => {
            Err(Error::Conflict(format!("{name} logs in by single sign-on, and has no password here.")))
        }
        name => Ok(name),
    }
}
