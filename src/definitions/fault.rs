use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_path_to_error::Segment;

use crate::outbox::Error;

/// What is wrong with a definition. It never quotes a value, which may be a secret.
pub(crate) struct Fault {
    /// The keys that lead to it. It is empty for a fault of the whole.
    pub path: Vec<String>,
    pub message: String,
    /// Whether the keys and values are of the right kinds, and only what they say is wrong.
    pub is_in_meaning: bool,
}

impl Fault {
    pub(super) fn at(key: &str, message: String) -> Self {
        Self { path: vec![key.to_owned()], message, is_in_meaning: true }
    }

    pub(super) fn of_whole(error: Error) -> Self {
        Self { path: Vec::new(), message: error.to_string(), is_in_meaning: true }
    }
}

impl From<Fault> for Error {
    fn from(Fault { mut message, .. }: Fault) -> Self {
        message[..1].make_ascii_uppercase();
        Self::Invalid(if message.ends_with('.') { message } else { message + "." })
    }
}

/// Each refusal of a definition names its key first, in backticks.
pub(crate) fn key_at_fault(message: &str) -> Option<&str> {
    message.split('`').nth(1)?.split('.').next()
}

pub(super) fn parse<T: DeserializeOwned>(content: &Value) -> Result<T, Fault> {
    serde_path_to_error::deserialize(content).map_err(|error| {
        let key =
            |segment: &Segment| if let Segment::Map { key } = segment { Some(key.clone()) } else { None };
        let path: Vec<String> = error.path().iter().filter_map(key).collect();
        let mut message = error
            .inner()
            .to_string()
            .replace("unknown field", "unknown key")
            .replace("missing field", "missing key");
        if message.starts_with("invalid ")
            && let Some((_value, expected)) = message.rsplit_once(", expected ")
        {
            message = format!("expected {expected}");
        }
        let within = &path[..path.len().saturating_sub(usize::from(message.starts_with("unknown key")))];
        if !within.is_empty() {
            message = format!("`{}`: {message}", within.join("."));
        }
        Fault { path, message, is_in_meaning: false }
    })
}
