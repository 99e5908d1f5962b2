//! Destinations that are defined by data: a table in the configuration file, or JSON that came by API.
//!
//! Both have the same keys, and are read into the same [`Settings`]. What came by API is also [confined](confine), and
//! its secrets are kept in the database, under a [`Keyring`].

mod address;
mod changes;
mod confine;
mod edit;
mod encrypt;
mod fault;
mod keyring;
mod notation;
mod old_errors;
mod restore;
mod secrets;
mod settings;
mod shape;
mod stored;
mod trial;

pub(crate) use self::address::Reader;
pub(crate) use self::changes::changes;
pub(crate) use self::edit::{Definitions, GENERATE, Saved};
pub(crate) use self::fault::{Fault, key_at_fault};
pub(crate) use self::keyring::Keyring;
pub(crate) use self::notation::{from_toml, json_of, to_toml};
pub(crate) use self::secrets::{SIGNING_KEYS, has_secrets};
pub(crate) use self::settings::{Settings, SqlKeys, read_start};
pub(crate) use self::shape::{FilterCache, Template, in_background, mistake};
pub(crate) use self::stored::{Stored, complain, current_versions, versions};
