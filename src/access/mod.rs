//! Who may use the console and the API: users and their sessions, tokens, and the first admin's link.
//!
//! All of it is in the database, so any number of instances agree. Which role an operation needs is for
//! [`crate::service`] to say.

mod callers;
mod cookie;
mod credential;
mod hashing;
mod name;
mod oidc;
mod password;
mod scope;
mod sessions;
mod setup;
mod throttle;
mod tokens;
mod users;

pub(crate) use self::callers::Access;
pub(crate) use self::cookie::{SessionCookie, read_cookie};
pub(crate) use self::credential::{Credential, random_secret};
pub(crate) use self::name::check as check_name;
pub(crate) use self::oidc::{Attempt, AuthMethod, Groups, Oidc, Refusal};
pub(crate) use self::password::check as check_password;
pub(crate) use self::scope::check as check_scope;
pub(crate) use self::sessions::Login;
pub(crate) use self::throttle::Visitor;
pub(crate) use self::tokens::NewToken;
